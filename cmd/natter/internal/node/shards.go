package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
)

const defaultPartitions = 4

var errPartitions = errors.New("the starting number of partitions is fixed when the first node starts")

// look is what a shard's database says of itself.
type look struct {
	label postgres.Label
	rows  postgres.Checkpoints
	err   error
}

// lookAt asks some shards at once, and changes nothing.
func (c *Connections) lookAt(ctx context.Context, names []string) map[string]*look {
	looks := map[string]*look{}
	var wg sync.WaitGroup
	for _, name := range names {
		l := new(look)
		looks[name] = l
		wg.Go(func() {
			db, err := c.Reach(ctx, name)
			l.err = err
			if err != nil {
				return
			}
			if l.label, err = db.Label(ctx); err == nil {
				l.rows, err = db.Checkpoints(ctx)
			}
			l.err = blame(name, err)
		})
	}
	wg.Wait()
	return looks
}

// FindMap puts the map together from NATS's copy and the databases, and changes nothing. It returns why each shard
// that it looked at could not be read, and whether NATS had a copy, without which such a shard may know better.
func (c *Connections) FindMap(ctx context.Context) (unread map[string]error, recorded bool, _ error) {
	inLog, err := c.Bus.RecordedPartitions(ctx)
	if err != nil {
		return nil, false, fmt.Errorf("--nats: %w", err)
	}
	m, err := c.Bus.RecordedMap(ctx)
	if err != nil {
		return nil, false, fmt.Errorf("--nats: %w", err)
	}
	names := c.Shards.Names()
	if recorded = m != nil; recorded {
		c.Bus.UseMap(m)
		names = c.Shards.InUse()
	}
	looks, unread := c.lookAt(ctx, names), map[string]error{}
	for _, name := range names {
		l := looks[name]
		if l.err != nil {
			unread[name] = l.err
		}
		if len(l.rows) == 0 || cmp.Or(l.label.Shard, command.MainShard) != name || name != command.MainShard && !c.sameFamily(l, looks) {
			continue // If it is in use, it gets a closer look.
		}
		if m == nil {
			m = command.MapOf(l.rows[0].Start, l.rows.Mapped(name))
		}
		if inLog = cmp.Or(inLog, m.Start()); inLog != l.rows[0].Start {
			return nil, false, fmt.Errorf("%w, but the log has %d and the database %d: check --nats, --prefix and %s", errPartitions, inLog, l.rows[0].Start, flagOf(name))
		}
		m = m.With(l.rows.Mapped(name))
	}
	if m == nil && inLog > 0 {
		m = command.NewPartitionMap(inLog, command.MainShard)
	} else if m == nil {
		m = command.NewPartitionMap(cmp.Or(c.servers.Partitions, defaultPartitions), c.Shards.Names()...)
	}
	c.Bus.UseMap(m)
	return unread, recorded, nil
}

// sameFamily reports whether a database is of this prefix, or of the one that main is about to give up.
func (c *Connections) sameFamily(l *look, looks map[string]*look) bool {
	return l.label.Prefix == string(c.Bus.Names) || l.label.Prefix == looks[command.MainShard].label.Prefix
}

// Checked returns a shard's database if it is that shard's, or empty. It changes nothing.
func (c *Connections) Checked(ctx context.Context, shard string) (*postgres.DB, error) {
	db, err := c.Reach(ctx, shard)
	if err == nil {
		_, err = c.checkLabel(ctx, shard, db, false)
	}
	return db, err
}

// admit makes a shard's tables if they are missing, and lets the roles use it. Its label must have been checked.
func (c *Connections) admit(ctx context.Context, shard string, db *postgres.DB) error {
	if err := db.Migrate(ctx); err != nil {
		return blame(shard, err)
	}
	want := postgres.Label{Prefix: string(c.Bus.Names), Shard: shard}
	switch label, err := db.RecordLabel(ctx, want); { // A node with other flags may have got there first.
	case err != nil:
		return blame(shard, err)
	case label.Prefix != want.Prefix:
		return c.wrongPrefix(label.Prefix)
	case label.Shard != shard:
		return wrongShard(shard, label.Shard)
	}
	m := c.Bus.Map()
	if err := db.RecordPartitions(ctx, m, shard); err != nil {
		return blame(shard, err)
	}
	rows, err := db.Checkpoints(ctx)
	if err != nil {
		return blame(shard, err)
	}
	// In the middle of a move, the map has only the first of the partitions that are coming.
	partitions := max(len(m.On(shard)), len(slices.DeleteFunc(rows, func(at postgres.Checkpoint) bool { return !at.Whole() })))
	if s := c.Shards.Named(shard); s.Pools()[postgres.Reads] == nil {
		s.Open(postgres.Pools{postgres.Reads: db, postgres.Critical: db.Another(criticalConns), postgres.Commits: db.Another(2*partitions + 2)})
	}
	return nil
}

// archive is main, as the keeper of the second copy of the installation's record.
type archive struct{ shards *postgres.Shards }

func (a archive) LoadRecord(ctx context.Context) (record []byte, format int, _ error) {
	err := a.shards.On(ctx, command.MainShard, func(ctx context.Context, db *postgres.DB) (err error) {
		record, format, err = db.LoadRecord(ctx)
		return err
	})
	return record, format, err
}

func (a archive) SaveRecord(ctx context.Context, record []byte, changedNS int64) error {
	return a.shards.On(ctx, command.MainShard, func(ctx context.Context, db *postgres.DB) error { return db.SaveRecord(ctx, record, changedNS) })
}
