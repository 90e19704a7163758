package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Batch is statements that run as one transaction, in one round trip.
type Batch struct {
	statements []statement
	freePlans  bool // Postgres plans them as it likes. See planner.go.
}

type statement struct {
	sql  string
	args []any
	each func(Row) error // Nil if its rows are not wanted.
}

// NewBatch returns a batch whose statements are planned once, and on indexes.
func NewBatch() *Batch { return new(Batch) }

// NewScan returns a batch whose statements read whole tables, so their plans are left to Postgres.
func NewScan() *Batch { return &Batch{freePlans: true} }

// Exec adds a statement whose rows are not wanted.
func (b *Batch) Exec(sql string, args ...any) { b.Query(nil, sql, args...) }

// Empty reports whether the batch has no statement.
func (b *Batch) Empty() bool { return len(b.statements) == 0 }

// Row is the row that a query has reached.
type Row interface{ Scan(dest ...any) error }

// Query adds a statement, and a function to call for each of its rows.
func (b *Batch) Query(each func(Row) error, sql string, args ...any) {
	b.statements = append(b.statements, statement{sql: sql, args: args, each: each})
}

func (s statement) readRows(rows pgx.Rows) error {
	for rows.Next() {
		if err := s.each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Querier runs statements on one database.
type Querier interface {
	Send(context.Context, *Batch) error
	Query(ctx context.Context, each func(Row) error, sql string, args ...any) error
}

// Send runs the batch.
func (db *DB) Send(ctx context.Context, b *Batch) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, sendTimeout)
		defer cancel()
	}
	return db.send(ctx, b)
}

// Query runs one statement as a batch of its own.
func (db *DB) Query(ctx context.Context, each func(Row) error, sql string, args ...any) error {
	b := NewBatch()
	b.Query(each, sql, args...)
	return db.Send(ctx, b)
}

// Scan runs a statement that reads whole tables, so its plan is left to Postgres, and it may take as long as ctx lasts.
func (db *DB) Scan(ctx context.Context, each func(Row) error, sql string, args ...any) error {
	b := NewScan()
	b.Query(each, sql, args...)
	return db.send(ctx, b)
}

func (db *DB) send(ctx context.Context, b *Batch) error {
	queue := pgx.Batch{QueuedQueries: make([]*pgx.QueuedQuery, 0, len(b.statements)+2)}
	if db.pooled && db.searchPath != "" {
		queue.Queue("SELECT set_config('search_path', $1, true)", db.searchPath)
	}
	switch {
	case db.pooled && !b.freePlans:
		queue.Queue(pinPlansForBatch)
	case !db.pooled && b.freePlans:
		queue.Queue(freePlansForBatch)
	}
	for _, s := range b.statements {
		if queued := queue.Queue(s.sql, s.args...); s.each != nil {
			queued.Query(s.readRows)
		}
	}
	return db.pool.SendBatch(ctx, &queue).Close()
}

// Into returns a row function that scans into the variables.
func Into(dest ...any) func(Row) error {
	return func(r Row) error { return r.Scan(dest...) }
}

// Collect returns a row function that appends each row's one column to a list.
func Collect[T any](list *[]T) func(Row) error {
	return func(r Row) error {
		var value T
		err := r.Scan(&value)
		*list = append(*list, value)
		return err
	}
}

// Scanning returns a row function that appends what scan makes of each row to a list.
func Scanning[T any](list *[]T, scan func(Row, *T) error) func(Row) error {
	return func(r Row) error {
		*list = append(*list, *new(T))
		return scan(r, &(*list)[len(*list)-1])
	}
}

// Column returns one field of each item, to be passed as an array and unnested.
func Column[T, F any](items []T, field func(T) F) []F {
	column := make([]F, len(items))
	for i, item := range items {
		column[i] = field(item)
	}
	return column
}
