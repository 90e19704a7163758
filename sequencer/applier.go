package sequencer

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"

	"github.com/natter-chat/natter/fanout"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/tracing"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sequencer/store"
)

// Store is where the log's effects go.
type Store interface {
	Load(context.Context, *rules.State, *rules.Needs, store.MemberLists) error
	Commit(ctx context.Context, from, to postgres.Checkpoint, c *rules.Changes) error
}

// Entry is one entry of the log.
type Entry struct {
	Position command.Position
	Data     []byte
	Trace    tracing.Parent // From its header. No decision may depend on it.
}

// ErrLoss means that the log lacks entries that the database never got.
var ErrLoss = errors.New("the log has lost entries")

// lossAt is the error for a database that is from before a break in the log.
func lossAt(partition int, end command.Position) error {
	return fmt.Errorf("%w: partition %d once went on to entry %d, of %s, and this database is from before that", ErrLoss, partition, end.Seq, end.When())
}

var (
	errUnstorable = protocol.Errorf(protocol.BadRequest, "the database can't store this")
	errSplitOff   = protocol.Errorf(protocol.Unavailable, "this has just gone to another partition; retry with the same client_msg_id")
	errShutOut    = protocol.Errorf(protocol.Unavailable, "this node is of an older release than the installation's format: retry on another")
)

// batchRows bounds the rows that one transaction writes, and with that its time, since every write of the partition waits for it.
const batchRows = 5000

// Applier applies one partition's log to the store: it loads, decides and commits, a batch at a time.
// It has no goroutine and no clock, so live traffic, replay and the simulation all drive the same code.
//
// After any error, throw it away and claim the partition again.
type Applier struct {
	// At is the checkpoint that the store has.
	At postgres.Checkpoint
	// AcceptLoss lets the applier pass a break in the log.
	AcceptLoss bool

	store     Store
	threshold int64
	cache     *cache
	wary      int // For how many more batches it looks keys up. See guess.go.
	log       *slog.Logger
}

// NewApplier starts from a checkpoint that the caller has claimed. It loads the member
// lists of conversations up to the threshold, for fan-out; no decision depends on that.
func NewApplier(s Store, at postgres.Checkpoint, threshold int64, log *slog.Logger) *Applier {
	return &Applier{At: at, store: s, threshold: threshold, cache: newCache(), log: log}
}

// step is an entry with its command, which is nil if the entry is not one.
type step struct {
	at      command.Position
	cmd     *command.Command
	refusal *protocol.Error // If set, it is the answer, and the rules are not asked.
}

// Apply commits the entries in as few transactions as it can, and yields each batch after its commit.
// A batch points into the cache, so it is good only until the loop goes on. An error ends the loop.
func (a *Applier) Apply(ctx context.Context, entries []Entry) iter.Seq2[*fanout.Batch, error] {
	return func(yield func(*fanout.Batch, error) bool) {
		steps, halt := a.decode(entries)
		for len(steps) > 0 {
			batch := steps[:batchLength(steps)]
			a.refuseStrays(batch)
			modulus := a.At.Modulus
			committed, n, err := a.commitSome(ctx, batch)
			if !yield(committed, err) || err != nil {
				return
			}
			a.cache.trim(steps[:n], a.threshold)
			if steps = steps[n:]; a.At.Modulus != modulus {
				a.cache = newCache() // Half of it is now another owner's.
			}
		}
		if halt != nil {
			yield(nil, halt)
		}
	}
}

// ApplyQuietly is Apply for a caller that delivers nothing.
func (a *Applier) ApplyQuietly(ctx context.Context, entries []Entry) error {
	for _, err := range a.Apply(ctx, entries) {
		if err != nil {
			return err
		}
	}
	return nil
}

// applyToPlace is ApplyQuietly, but ends with errChanged after a split or a move.
func (a *Applier) applyToPlace(ctx context.Context, entries []Entry) error {
	epoch := a.At.Epoch
	for _, err := range a.Apply(ctx, entries) {
		if err != nil {
			return err
		}
		if a.At.Epoch != epoch {
			return errChanged
		}
	}
	return nil
}

// decode stops at an entry that must halt the partition, and says why.
func (a *Applier) decode(entries []Entry) ([]step, error) {
	steps := make([]step, 0, len(entries))
	for _, e := range entries {
		cmd, err := command.Decode(e.Data)
		switch {
		case errors.Is(err, command.ErrTooNew):
			return steps, fmt.Errorf("entry %d: %w", e.Position.Seq, err)
		case err == nil && !aboutPartition(cmd) && !rules.Knows(cmd):
			return steps, fmt.Errorf("entry %d is a %q: %w", e.Position.Seq, cmd.Kind, command.ErrTooNew)
		case err != nil || !wellFormed(cmd):
			a.log.Error("skipped a log entry that is not a command", "partition", a.At.Partition, "entry", e.Position.Seq)
			cmd = nil
		case cmd.Mark != nil && cmd.Mark.After.Time > a.At.CrossedNS && !a.AcceptLoss:
			return steps, lossAt(a.At.Partition, cmd.Mark.After)
		}
		steps = append(steps, step{at: e.Position, cmd: cmd})
	}
	return steps, nil
}

// batchLength returns how many of the steps can share a transaction. That is at least one.
func batchLength(steps []step) int {
	rows, alone := 0, map[string]bool{} // For each conversation so far, whether its command must be alone.
	for i, s := range steps {
		if s.cmd != nil && s.cmd.Place != nil { // What follows it may be another partition's, or another shard's.
			return i + 1
		}
		if s.cmd == nil || aboutPartition(s.cmd) {
			continue
		}
		rows += rules.Rows(s.cmd)
		earlierAlone, earlier := alone[s.cmd.Conv]
		alone[s.cmd.Conv] = rules.Alone(s.cmd)
		if earlierAlone || earlier && alone[s.cmd.Conv] || rows > batchRows && i > 0 {
			return i
		}
	}
	return len(steps)
}

// refuseStrays refuses the commands of nodes that had not yet heard of a split. To pass one on could put it behind a later one.
func (a *Applier) refuseStrays(steps []step) {
	for i, s := range steps {
		if s.cmd != nil && s.cmd.ID() != "" && !a.At.Holds(s.cmd.ID()) {
			steps[i].refusal = errSplitOff
		}
	}
}

// commitSome commits the first n steps: all of them, unless that takes longer than Postgres allows, or it will
// never take one of them. Then it tries half. A command that can't be stored even by itself is refused.
func (a *Applier) commitSome(ctx context.Context, steps []step) (_ *fanout.Batch, n int, _ error) {
	for {
		committed, err := a.commit(ctx, steps)
		if errors.Is(err, errGuessedWrong) {
			a.stopGuessing(steps)
			continue
		}
		if !postgres.Unstorable(err) && !postgres.TimedOut(err) {
			return committed, len(steps), err
		}
		a.cache = newCache() // It holds decisions that were not committed.
		switch first := &steps[0]; {
		case len(steps) > 1:
			steps = steps[:len(steps)/2]
		case first.cmd == nil || first.refusal != nil || postgres.TimedOut(err):
			return nil, 0, err
		default:
			a.log.Error("refused a command that the database can't store", "partition", a.At.Partition, "entry", first.at.Seq, "err", err)
			first.refusal = errUnstorable
		}
	}
}

func (a *Applier) commit(ctx context.Context, steps []step) (*fanout.Batch, error) {
	state, needs, lists := a.needs(steps)
	guessed := a.guessKeysAreNew(steps, needs, lists)
	if err := a.store.Load(ctx, state, needs, lists); err != nil {
		return nil, err
	}
	batch, to := rules.NewBatch(state), a.At
	answers := make([]fanout.Answer, 0, len(steps))
	for _, s := range steps {
		to.Position = s.at
		if s.cmd == nil {
			continue
		}
		to.Format = max(to.Format, s.cmd.V)
		result := command.Result{Ref: s.cmd.Ref, Err: s.refusal}
		switch {
		case s.refusal != nil:
		case aboutPartition(s.cmd):
			passMark(&to, s.cmd.Mark)
			passPlace(&to, s.cmd)
			continue
		case max(s.cmd.V, command.KnownFormat(s.cmd.Node)) < to.Format:
			result.Err = errShutOut
		default:
			result = batch.Decide(s.cmd, s.at)
		}
		answers = append(answers, fanout.Answer{Node: s.cmd.Node, Result: result})
	}
	if !allMadeEvents(guessed, state) {
		return nil, errGuessedWrong
	}
	to.EventCount += int64(len(batch.Changes.Events))
	if err := a.store.Commit(ctx, a.At, to, &batch.Changes); errors.Is(err, store.ErrKeyUsed) && guessed != nil {
		return nil, errGuessedWrong
	} else if err != nil {
		return nil, err
	}
	a.At = to
	return forFanOut(batch, answers), nil
}

// needs returns what is cached for the steps, and what must be loaded besides.
func (a *Applier) needs(steps []step) (*rules.State, *rules.Needs, store.MemberLists) {
	state, needs, lists := rules.NewState(), new(rules.Needs), store.MemberLists{Limit: a.threshold}
	state.Convs = a.cache.convs
	for _, s := range steps {
		if s.cmd == nil || s.cmd.Conv == "" || s.refusal != nil || aboutPartition(s.cmd) {
			continue
		}
		needs.Add(state, s.cmd, s.at)
		if c := state.Convs[s.cmd.Conv]; a.threshold > 0 && (c == nil || !c.Complete && c.MemberCount <= a.threshold) {
			lists.Convs = append(lists.Convs, s.cmd.Conv)
		}
	}
	return state, needs, lists
}
