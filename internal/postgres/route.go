package postgres

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/protocol"
)

// A node's map may be behind a shard's rows, and a shard's rows behind the map. So each read begins by checking that
// the shard has its partitions at the map's epochs, which makes it the only one that does, and ends by checking that
// it has not begun to delete them. Each statement has its own snapshot, so a split may commit between the two checks.

const (
	// settleTime is how long a read waits for the two to agree, as they soon do after a split or a move.
	settleTime  = 2 * time.Second
	settlePause = 20 * time.Millisecond
)

var errMoving = protocol.Errorf(protocol.Unavailable, "this is being moved to another database").RetryAfter(settlePause)

// unsettled is the partitions that a shard doesn't have as the map says. No row of the read has been seen.
type unsettled []int

func (unsettled) Error() string { return errMoving.Error() }
func (unsettled) Unwrap() error { return errMoving }

// Own returns the condition that an id is in one of some partitions, given as Ask gives them.
// It hashes only on a shard that has other rows too, as one does just after a move.
func Own(id, partitions string) string {
	others := "SELECT FROM partitions other WHERE other.holding <> 'gone' AND other.id <> ALL (" + partitions + "::integer[])"
	return "(" + partitions + "::integer[] IS NULL OR NOT EXISTS (" + others + ") OR NOT EXISTS (" + others +
		" AND id_hash(" + id + ") % other.modulus = other.id OFFSET 0))"
}

// withChildren adds the partitions that a split of each would make, so that Own keeps their rows if one comes in mid-read.
func withChildren(m *command.PartitionMap, partitions []int) []int {
	return append(Column(partitions, func(p int) int { return p + m.Get(p).Modulus }), partitions...)
}

// send runs a batch that reads some partitions of one shard, between the two checks.
func (s *Shards) send(ctx context.Context, m *command.PartitionMap, partitions []int, b *Batch) error {
	epochs := Column(partitions, func(p int) int64 { return m.Get(p).Epoch })
	return s.On(ctx, m.Get(partitions[0]).Shard, func(ctx context.Context, db *DB) error {
		checked := NewBatch()
		checked.Query(func(r Row) error {
			var lacking []int
			if err := r.Scan(&lacking); err != nil || len(lacking) == 0 {
				return err
			}
			return unsettled(lacking)
		}, `SELECT array_agg(id) FROM unnest($1::integer[], $2::bigint[]) k(id, epoch)
			WHERE NOT EXISTS (SELECT FROM partitions WHERE id = k.id AND epoch = k.epoch AND `+Whole+`)`, partitions, epochs)
		checked.statements = append(checked.statements, b.statements...)
		checked.Query(func(Row) error { return errMoving }, `SELECT FROM unnest($1::integer[], $2::bigint[]) k(id, epoch)
			JOIN partitions p USING (id) WHERE p.epoch > k.epoch + 1 OR NOT `+Whole, partitions, epochs)
		return db.Send(ctx, checked)
	})
}

// sendToOnly needs no check, for a read that leaves out no partition of an installation with one shard.
func (s *Shards) sendToOnly(ctx context.Context, b *Batch) error {
	return s.On(ctx, command.MainShard, func(ctx context.Context, db *DB) error { return db.Send(ctx, b) })
}

// home is a Querier for the rows of some conversations or users, which are on one shard.
type home struct {
	shards *Shards
	ids    []string
}

// Of returns where the rows of a conversation or a user are read.
func (s *Shards) Of(id string) Querier { return home{shards: s, ids: []string{id}} }

func (h home) Query(ctx context.Context, each func(Row) error, sql string, args ...any) error {
	b := NewBatch()
	b.Query(each, sql, args...)
	return h.Send(ctx, b)
}

func (h home) Send(ctx context.Context, b *Batch) error {
	if !h.shards.Several() {
		return h.shards.sendToOnly(ctx, b)
	}
	for deadline := time.Now().Add(settleTime); ; {
		m := h.shards.Map()
		partitions := slices.Compact(slices.Sorted(slices.Values(Column(h.ids, m.Of))))
		if slices.ContainsFunc(partitions, func(p int) bool { return m.Get(p).Shard != m.Get(partitions[0]).Shard }) {
			return errMoving
		}
		err := h.shards.send(ctx, m, partitions, b)
		if _, early := errors.AsType[unsettled](err); !early || time.Now().After(deadline) || !loop.Sleep(ctx, settlePause) {
			return err
		}
	}
}

// Spread reads about many conversations or users: each shard is asked about its own, all at once.
// It returns what was read, in no order, and beside an error what the other shards gave.
func Spread[K, T any](ctx context.Context, s *Shards, keys []K, id func(K) string, read func(Querier, []K) ([]T, error)) (all []T, _ error) {
	m, byShard := s.Map(), map[string][]K{}
	for _, key := range keys {
		shard := m.Get(m.Of(id(key))).Shard
		byShard[shard] = append(byShard[shard], key)
	}
	if len(byShard) == 1 {
		return read(home{shards: s, ids: Column(keys, id)}, keys)
	}
	var g errgroup.Group
	var mu sync.Mutex
	for _, own := range byShard {
		g.Go(func() error {
			found, err := read(home{shards: s, ids: Column(own, id)}, own)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				all = append(all, found...)
			}
			return err
		})
	}
	err := g.Wait()
	return all, err
}

// Answers is what the shards said to one question. Together with Missing, they cover every partition once.
type Answers[T any] struct {
	From    []*T
	Missing command.PartitionSet
	Map     *command.PartitionMap // By which they were asked.
}

// Complete returns a read's error, or one of its own if any partition was missing from it.
func Complete(missing command.PartitionSet, err error) error {
	if err == nil && !missing.Empty() {
		return ErrShardDown
	}
	return err
}

// Ask puts a question to every shard at once, leaving out the partitions to skip. queue adds it to a shard's batch, with
// that shard's partitions for Own: nil if it has all that there are. It fails only if every shard that was asked does.
func Ask[T any](ctx context.Context, s *Shards, skip command.PartitionSet, queue func(b *Batch, own []int, into *T)) (Answers[T], error) {
	for deadline := time.Now().Add(settleTime); ; loop.Sleep(ctx, settlePause) {
		answers, lacking, err := askOnce(ctx, s, skip, queue)
		if lacking.Empty() || ctx.Err() != nil {
			return answers, errors.Join(err, ctx.Err())
		}
		if time.Now().After(deadline) {
			skip = skip.Union(lacking)
		}
	}
}

func askOnce[T any](ctx context.Context, s *Shards, skip command.PartitionSet, queue func(*Batch, []int, *T)) (a Answers[T], lacking command.PartitionSet, _ error) {
	a.Map, a.Missing = s.Map(), skip
	if !s.Several() && skip.Empty() {
		b, into := NewBatch(), new(T)
		queue(b, nil, into)
		a.From = append(a.From, into)
		return a, lacking, s.sendToOnly(ctx, b)
	}
	var g errgroup.Group
	var mu sync.Mutex
	for _, name := range a.Map.Shards() {
		own := slices.DeleteFunc(a.Map.On(name), skip.Has)
		if len(own) == 0 {
			continue
		}
		b, into := NewBatch(), new(T)
		queue(b, withChildren(a.Map, own), into)
		g.Go(func() error {
			err := s.send(ctx, a.Map, own, b)
			mu.Lock()
			defer mu.Unlock()
			if some, early := errors.AsType[unsettled](err); early {
				lacking = lacking.Union(a.Map.Set(some...))
			} else if err != nil {
				a.Missing = a.Missing.Union(a.Map.Set(own...))
			} else {
				a.From = append(a.From, into)
			}
			return err
		})
	}
	if err := g.Wait(); len(a.From) == 0 {
		return a, lacking, err
	}
	return a, lacking, nil
}

// Rows is Ask for one statement, whose rows are put together in no order. Its last argument is the partitions for Own.
func Rows[T any](ctx context.Context, s *Shards, skip command.PartitionSet, scan func(Row, *T) error, sql string, args ...any) (all []T, missing command.PartitionSet, _ error) {
	answers, err := Ask(ctx, s, skip, func(b *Batch, own []int, rows *[]T) {
		b.Query(Scanning(rows, scan), sql, append(slices.Clip(args), own)...)
	})
	for _, rows := range answers.From {
		all = append(all, *rows...)
	}
	return all, answers.Missing, err
}

// One is the scan, for Rows, of a statement with one column.
func One[T any](r Row, value *T) error { return r.Scan(value) }
