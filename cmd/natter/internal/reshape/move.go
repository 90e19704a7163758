package reshape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer"
	"github.com/natter-chat/natter/sequencer/store"
)

const (
	// closeEnough is how short a round of catching up must be. Writes then wait about that long.
	closeEnough = 250 * time.Millisecond
	// tolerable is enough where rounds have stopped getting shorter. It leaves room within the promised 2 s.
	tolerable = 750 * time.Millisecond
	// stuckRounds is how many rounds in a row may fail to be the shortest yet.
	stuckRounds = 20
)

// move is one run of Move.
type move struct {
	*Tool
	partitions []int
	to         string
	source     string // Empty if the map has them all on the target already.
	target     store.Store
	replay     *sequencer.Replay
}

// Move gives partitions to a shard whose database is a copy of theirs. showProgress shows the replay's until its result is called.
func (t *Tool) Move(ctx context.Context, partitions []int, to string, replay *sequencer.Replay, showProgress func() (stop func())) (err error) {
	m := &move{Tool: t, to: to, replay: replay}
	if m.partitions, err = t.known(partitions); err != nil {
		return err
	}
	if err := m.checkMap(ctx); err != nil {
		return err
	}
	if m.target.DB, err = t.Reach(ctx, to); err != nil {
		return err
	}
	if err := m.checkTarget(ctx); err != nil {
		return fmt.Errorf("nothing was moved to %s: %w", to, err)
	}
	stop := showProgress()
	err = m.catchUp(ctx)
	stop()
	if err != nil {
		return err
	}
	if err := m.handOver(ctx); err != nil {
		return err
	}
	if err := m.dropEmptySource(ctx); err != nil {
		return err
	}
	t.Say("Done. The shard %s has the partitions %v. Take a backup of it now.", to, t.Bus.Map().On(to))
	return nil
}

func (m *move) checkMap(ctx context.Context) error {
	for _, p := range m.partitions {
		switch shard := m.Bus.Map().Get(p).Shard; {
		case shard == m.to:
		case m.source != "" && m.source != shard:
			return fmt.Errorf("one run moves the partitions of one shard, but these are on %s and %s", m.source, shard)
		default:
			m.source = shard
		}
	}
	switch others := slices.ContainsFunc(m.Bus.Map().On(m.to), func(p int) bool { return !slices.Contains(m.partitions, p) }); {
	case m.source == "":
		m.partitions = m.Bus.Map().On(m.to) // It may be an old copy, from which all of the shard is to be made again.
		return nil
	case others || m.to == command.MainShard:
		return fmt.Errorf("the shard %s is in use: partitions move only to a new one", m.to)
	}
	return m.awaitSequencer(ctx)
}

// checkTarget changes nothing.
func (m *move) checkTarget(ctx context.Context) error {
	label, err := m.target.Label(ctx)
	switch {
	case err != nil:
		return err
	case label.Prefix != string(m.Bus.Names) || m.source != "" && label.Shard != m.source && label.Shard != m.to:
		return fmt.Errorf("its database must be a copy of the shard %s, taken since the upgrade to this release", cmp.Or(m.source, "that they came from"))
	}
	if err := m.target.Ping(ctx); err != nil {
		return err
	}
	if err := m.checkDistinct(ctx); err != nil {
		return err
	}
	if err := m.checkNoneLeftOut(ctx); err != nil {
		return err
	}
	if err := m.AllHave(ctx, m.to, m.target.DB, m.leases.Roster()); err != nil {
		return err
	}
	if err := m.replay.Survey(ctx, m.target, m.partitions); err != nil {
		return err
	}
	if len(m.replay.Losses) > 0 {
		return fmt.Errorf("the copy can't be brought up to date, so take a new one: %w", errors.Join(m.replay.Losses...))
	}
	return nil
}

// checkDistinct fails if the target is another shard's own database. Were it the source, the two clean-ups would delete everything.
func (m *move) checkDistinct(ctx context.Context) error {
	return m.target.HoldToken(ctx, func(token int64) error {
		for _, name := range slices.DeleteFunc(m.Shards.InUse(), func(name string) bool { return name == m.to }) {
			db, err := m.Checked(ctx, name)
			if err != nil {
				return err
			}
			if same, err := db.HasToken(ctx, token); err != nil {
				return err
			} else if same {
				return fmt.Errorf("its URL leads to the database of the shard %s, and not to a copy", name)
			}
		}
		return nil
	})
}

// checkNoneLeftOut fails if an earlier run has logged a move to the target that this one would delete the rows for.
func (m *move) checkNoneLeftOut(ctx context.Context) error {
	all, err := m.target.Checkpoints(ctx)
	if err != nil {
		return err
	}
	for _, at := range all {
		if !at.Whole() || at.Covers(m.partitions) {
			continue
		}
		now, coming := m.Bus.Map().Get(at.Partition), false
		if err := cmdlog.Of(m.Bus, at.Partition).EachAboutItself(ctx, func(cmd *command.Command, _ command.Position) {
			coming = coming || cmd.Place != nil && cmd.Place.Shard == m.to && cmd.Place.Epoch > now.Epoch
		}); err != nil {
			return err
		}
		if coming {
			return fmt.Errorf("an earlier run has begun to hand over partition %d, so name that too", at.Partition)
		}
	}
	return nil
}

// catchUp replays the log into the copy until little is left to apply.
func (m *move) catchUp(ctx context.Context) error {
	if err := m.target.Migrate(ctx); err != nil {
		return err
	}
	// Nodes look after what the map has on the target, and two writers would only fence each other.
	wanted := func(at postgres.Checkpoint) bool {
		taken := m.hasSequencer() && m.Bus.Map().Get(at.Partition).Shard == m.to
		return at.Covers(m.partitions) && !taken && (m.source == "" || at.Shard != m.to)
	}
	shortest := time.Duration(1<<63 - 1)
	for stuck := 0; stuck < stuckRounds; stuck++ {
		began := time.Now()
		// Before every round, since the last may have split off a partition that stays behind.
		if err := m.target.Adopt(ctx, m.to, m.partitions); err != nil {
			return err
		}
		if err := m.replay.CatchUp(ctx, m.target, wanted); err != nil {
			return fmt.Errorf("bringing %s up to date: %w", m.to, err)
		}
		if took := time.Since(began); took < closeEnough || took < tolerable && stuck >= stuckRounds/4 {
			return m.target.Adopt(ctx, m.to, m.partitions)
		} else if took < shortest {
			shortest, stuck = took, 0
		}
	}
	return fmt.Errorf("%s can't keep up with the writes, and stays about %v behind: run this again at a quieter time", m.to, shortest.Round(time.Millisecond))
}

// handOver logs all the moves before it waits for any, so that a run which is cut short seldom leaves some behind.
func (m *move) handOver(ctx context.Context) error {
	epochs := map[int]int64{}
	for _, p := range m.partitions {
		to := m.Bus.Map().Get(p).Place
		if to.Shard != m.to {
			to.Shard, to.Epoch = m.to, to.Epoch+1
			if err := cmdlog.Of(m.Bus, p).Place(ctx, command.Move, to); err != nil {
				return err
			}
		}
		epochs[p] = to.Epoch
	}
	for i, p := range m.partitions {
		if err := m.await(ctx, p, epochs[p]); err != nil {
			return err
		}
		if shard := m.Bus.Map().Get(p).Shard; shard != m.to {
			return fmt.Errorf("partition %d is on %s, since a split or move that had been logged earlier came first", p, shard)
		}
		m.Say("[%d of %d] Partition %d is on %s.", i+1, len(m.partitions), p, m.to)
	}
	return nil
}

// dropEmptySource is for a source that has no partition left, since no node opens such a shard.
func (m *move) dropEmptySource(ctx context.Context) error {
	if m.source == "" || slices.Contains(m.Shards.InUse(), m.source) {
		return nil
	}
	m.Say("The shard %s has no partition left. Deleting its rows; you may also interrupt this, and drop its database.", m.source)
	db, err := m.Checked(ctx, m.source)
	if err != nil {
		return err
	}
	return sequencer.DropForeign(ctx, store.Store{DB: db}, m.source, m.Bus.Map(), func(int) bool { return true })
}
