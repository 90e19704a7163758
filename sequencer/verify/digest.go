package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
)

// These tables of the scratch schema hold the snapshot of the live one, so that it takes no memory and no lasting transaction.
const (
	createDigests     = `CREATE UNLOGGED TABLE live_digests (kind text, id text COLLATE "C", source text, digest text)`
	createFirstEvents = `CREATE UNLOGGED TABLE live_first_events (conv_id text COLLATE "C", log_seq bigint, ts bigint)`
)

// selectDigests gives a row of live_digests for each owner's rows in each table, in whichever schema it is run.
// No two rows of a table are alike, so none cancel out in the XOR, which needs no sorting.
func selectDigests(tables []table) (string, error) {
	var parts []string
	for _, t := range tables {
		if slices.Contains(notHistory, t.name) {
			continue
		}
		kind, column, err := t.owner()
		if err != nil {
			return "", err
		}
		values, from := t.history()
		parts = append(parts, fmt.Sprintf(`SELECT '%s' AS kind, m.%[2]s::text COLLATE "C" AS id, '%s' AS source,
			count(*) || ':' || bit_xor(hashtextextended(ROW(%s)::text COLLATE "C", 0)) AS digest FROM %s GROUP BY m.%[2]s`,
			kind, column, t.name, values, from))
	}
	return strings.Join(parts, "\nUNION ALL "), nil
}

// takeSnapshot is one statement, so the digests are of exactly the rows that the checkpoints stand for.
func (v *verifier) takeSnapshot(ctx context.Context) error {
	sql := "SELECT " + postgres.CheckpointColumns + " FROM partitions ORDER BY id"
	if v.scratch != nil {
		digests, err := selectDigests(v.scratch.tables)
		if err != nil {
			return err
		}
		sql = fmt.Sprintf(`WITH digests AS (INSERT INTO %[1]s.live_digests %s),
			first_events AS (INSERT INTO %[1]s.live_first_events SELECT conv_id, log_seq, ts FROM events WHERE seq = 1) %[3]s`, v.scratch.name, digests, sql)
	}
	v.began = time.Now()
	var rows []Coverage
	err := scan(ctx, v.DB, func(r postgres.Row) error {
		var c Coverage
		err := c.Scan(r)
		rows = append(rows, c)
		return err
	}, sql)
	if err != nil {
		return err
	}
	return v.chooseLogs(rows)
}

// chooseLogs keeps the rows of the shard's partitions, and of those that they were split from.
func (v *verifier) chooseLogs(rows []Coverage) error {
	var lineages []int
	for _, c := range rows {
		if !c.Covers(v.partitions.On(v.Name)) {
			continue
		}
		if !c.Whole() {
			return fmt.Errorf("the database doesn't have the rows of partition %d", c.Partition)
		}
		v.own, lineages = v.own.With(c.Partition, c.Modulus), append(lineages, command.Lineage(c.Partition, c.Start)...)
	}
	for _, c := range rows {
		c.Own = v.own.Has(c.Partition)
		if slices.Contains(lineages, c.Partition) {
			v.logs = append(v.logs, c)
		}
	}
	for i := range v.logs {
		if lineage := command.Lineage(v.logs[i].Partition, v.logs[i].Start); len(lineage) > 1 {
			v.logs[i].parent = v.logOf(lineage[1])
		}
	}
	if v.own.Empty() {
		return errors.New("the database has none of its partitions")
	}
	return nil
}

// logOf returns nil for a partition that has made none of the shard's rows.
func (v *verifier) logOf(partition int) *Coverage {
	if i, found := slices.BinarySearchFunc(v.logs, partition, func(c Coverage, p int) int { return c.Partition - p }); found {
		return &v.logs[i]
	}
	return nil
}
