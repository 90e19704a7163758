// Package verify checks a database against the log and against itself. It is safe beside live traffic, and writes only
// to a scratch schema of its own.
//
// It has three steps for each shard, and the memory of none grows with the store:
//
//  1. One statement notes the checkpoints, and a digest of each conversation's and user's rows (digest.go).
//  2. The log is read up to those checkpoints (walk.go). It is replayed into the scratch schema, whose digests must
//     be the same for all that began within the log (compare.go). Each event is also compared with its command, and
//     cursors and revocations must have got as far as the commands say.
//  3. The conversations are read, a span at a time (span.go), and their other rows must follow from their events.
//     That needs no log, so it covers what the log has lost.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
)

// Shard is one database to check.
type Shard struct {
	Name string
	DB   *postgres.DB
	URL  string // For the connections to the scratch schema.
}

// Fault is told of each fault as it is found. The subject is a conversation's id, "user ID" or "partition N".
type Fault func(subject, problem string)

// verifier checks one shard.
type verifier struct {
	Shard
	bus    *cluster.Bus
	tell   Fault
	all    []Shard
	report *Report // Of all shards.

	partitions *command.PartitionMap
	own        command.PartitionSet // It says nothing of other rows, which a move has left behind.
	logs       []Coverage           // Those that made its own rows, in order: so a parent comes before its children.
	scratch    *scratch             // Nil if it could not be made.
	began      time.Time            // When the snapshot was taken.
}

// Run checks all that it can, one shard after another, and reports how much that was.
func Run(ctx context.Context, b *cluster.Bus, shards []Shard, fault Fault) (*Report, error) {
	report, m := newReport(), b.Map()
	for _, shard := range shards {
		v := &verifier{Shard: shard, all: shards, bus: b, tell: fault, report: report, partitions: m}
		if err := v.run(ctx); err != nil {
			return nil, fmt.Errorf("the shard %s: %w", shard.Name, err)
		}
		report.Partitions = append(report.Partitions, v.logs...)
	}
	report.checkEventCounts(fault)
	return report, nil
}

func (v *verifier) run(ctx context.Context) (err error) {
	if err := v.DB.RequireMigrated(ctx); err != nil {
		return err
	}
	var noScratch error
	if v.scratch, noScratch = openScratch(ctx, v.bus, v.DB, v.URL); noScratch != nil {
		v.report.NoScratch = noScratch
	} else {
		defer func() { err = errors.Join(err, v.scratch.drop(ctx)) }()
	}
	return inTurn(ctx, v.takeSnapshot, v.walkLogs, v.compareDigests, v.countEvents, v.checkSpans, v.checkTenants, v.checkStillHeld)
}

// WithoutLog makes only the checks that need no log, of an installation with one shard.
func WithoutLog(ctx context.Context, db *postgres.DB, m *command.PartitionMap, fault Fault) error {
	v := &verifier{Shard: Shard{Name: command.MainShard, DB: db}, tell: fault, report: newReport(), partitions: m}
	err := inTurn(ctx, v.takeSnapshot, v.countEvents, v.checkSpans)
	v.report.checkEventCounts(fault)
	return err
}

func (v *verifier) checkStillHeld(ctx context.Context) error {
	rows, err := v.DB.Checkpoints(ctx)
	if slices.ContainsFunc(rows, func(at postgres.Checkpoint) bool { return v.own.Has(at.Partition) && !at.Whole() }) {
		return errors.New("a partition was moved away meanwhile, so any fault above may be none: run verify again")
	}
	return err
}

func inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// longestStatement only stands in for no limit, since a batch with no deadline gets a short one.
const longestStatement = 24 * time.Hour

// scan runs a statement that reads many rows, and streams its result. The planner can't estimate the rows that
// come out of JSON, and a nested loop that it chose for a few of them would take for ever on many.
func scan(ctx context.Context, db *postgres.DB, each func(postgres.Row) error, sql string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, longestStatement)
	defer cancel()
	b := postgres.NewScan()
	b.Exec(`SELECT set_config('statement_timeout', '0', true), set_config('plan_cache_mode', 'force_custom_plan', true),
		set_config('enable_nestloop', 'off', true), set_config('jit', 'off', true)`)
	b.Query(each, sql, args...)
	return db.Send(ctx, b)
}

// faultRows is the row function of a statement that selects a subject and a problem.
func (v *verifier) faultRows(r postgres.Row) error {
	var subject, problem string
	if err := r.Scan(&subject, &problem); err != nil {
		return err
	}
	v.fault(subject, problem)
	return nil
}

func (v *verifier) faultf(subject, format string, args ...any) {
	v.fault(subject, fmt.Sprintf(format, args...))
}

// fault passes on those that are about the shard's own rows.
func (v *verifier) fault(subject, problem string) {
	if id := strings.TrimPrefix(subject, ofUser+" "); v.own.Holds(id) || strings.HasPrefix(subject, ofPartition+" ") {
		v.tell(subject, problem)
	}
}
