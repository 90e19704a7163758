// Package store is the sequencer's side of Postgres: the SQL that loads what the rules read, and writes what they decide.
package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/natter-chat/natter/internal/postgres"
)

// Store reads and writes for the owners of partitions.
type Store struct {
	*postgres.DB
	fenceRow *pgtype.TID // Where the last commit left the partition's row, if that is remembered.
}

// ForOwner returns a store for one goroutine that commits to one partition, again and again.
func ForOwner(db *postgres.DB) Store { return Store{DB: db, fenceRow: new(pgtype.TID)} }

// ErrKeyUsed means that nothing was committed, since one of the events has the key of a stored one.
var ErrKeyUsed = errors.New("a write's key has been used before")

// ErrFenced means that another owner has claimed the partition, or the database was replaced.
var ErrFenced = errors.New("the partition has another owner or checkpoint")

// Claim makes the caller the partition's only writer, and returns its checkpoint.
// It waits for a commit in flight, so no commit is in doubt afterwards.
func (db Store) Claim(ctx context.Context, partition int) (c postgres.Checkpoint, err error) {
	token := -(rand.Int64() | 1) // After the rise, the database refuses a positive one, which is the first release's.
	b := postgres.NewBatch()
	b.Exec("SELECT set_config('lock_timeout', '1s', true)")
	b.Query(c.Scan, "UPDATE partitions SET owner = $2 WHERE id = $1 AND "+postgres.Whole+" RETURNING "+postgres.CheckpointColumns, partition, token)
	err = db.Send(ctx, b)
	if postgres.SQLState(err) == "55P03" {
		// The last owner froze, or lost its link, in mid-batch. Postgres would wait for it for hours.
		err = errors.Join(err, db.Scan(ctx, postgres.Into(nil), `
			SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE backend_xid = (SELECT xmax FROM partitions WHERE id = $1)`, partition))
	}
	if err == nil && c.Owner == 0 {
		err = fmt.Errorf("the database doesn't have partition %d", partition)
	}
	return c, err
}

// Holds returns nil if a commit from this checkpoint would pass the fence.
func (db Store) Holds(ctx context.Context, c postgres.Checkpoint) error {
	var now postgres.Checkpoint
	var readOnly bool
	b := postgres.NewBatch()
	b.Query(now.Scan, "SELECT "+postgres.CheckpointColumns+" FROM partitions WHERE id = $1", c.Partition)
	b.Query(postgres.Into(&readOnly), "SELECT current_setting('transaction_read_only') = 'on'")
	if err := db.Send(ctx, b); err != nil {
		return err
	}
	if readOnly {
		return postgres.ErrReadOnly
	}
	if now.Owner != c.Owner || now.Position != c.Position {
		return ErrFenced
	}
	return nil
}
