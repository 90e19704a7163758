// Package postgres has what every role needs of the database: the pool, the migrations, and the
// shapes of the rows that several roles read. It detects a pooler in transaction mode, and then keeps no session state.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// connectTimeout is for each host of a URL that sets none, so that a dead host doesn't hide the next.
	connectTimeout = 3 * time.Second
	// sendTimeout is for a caller with no deadline, who would otherwise hold a connection that died in silence, and in time all of the pool.
	sendTimeout = 15 * time.Second
)

// Address says where Natter's tables are.
type Address struct {
	URL    string
	Schema string // If empty, the connection's own search path decides.
}

// DB is a pool of connections.
type DB struct {
	pool       *pgxpool.Pool
	searchPath string // The schema's quoted name, if one was given.
	pooled     bool   // A pooler keeps no settings, so each batch must bring its own.
}

// CheckURL reports whether Open could use the URL. Its error never repeats a password.
func CheckURL(url string) error {
	if _, err := pgxpool.ParseConfig(url); err != nil {
		return fmt.Errorf("not a usable Postgres URL: %w", cmp.Or(errors.Unwrap(err), errors.New("check its syntax")))
	}
	return nil
}

// Open connects, with at most conns connections unless the URL sets pool_max_conns.
func Open(ctx context.Context, at Address, conns int) (*DB, error) {
	url := at.URL
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, CheckURL(url)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = int32(conns)
	}
	c := config.ConnConfig
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, connectTimeout)
	c.RuntimeParams["application_name"] = cmp.Or(c.RuntimeParams["application_name"], "natter")
	if c.ValidateConnect == nil { // Of several hosts, find the primary: a standby's reads are stale.
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	pooled, err := behindPooler(ctx, c)
	if err != nil {
		return nil, err
	}
	if pooled && c.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		c.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // Prepared statements are session state.
	}
	if !pooled {
		config.AfterConnect = pinSessionPlans
	}
	db := &DB{pooled: pooled}
	if at.Schema != "" {
		db.useSchema(at.Schema, c)
	}
	if db.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	return db, nil
}

func (db *DB) useSchema(schema string, c *pgx.ConnConfig) {
	db.searchPath = pgx.Identifier{schema}.Sanitize()
	if db.pooled {
		// Any other mode has Postgres describe the statements before the batch runs, and so before it has set the path.
		c.DefaultQueryExecMode = pgx.QueryExecModeExec
	} else {
		c.RuntimeParams["search_path"] = db.searchPath
	}
}

// behindPooler relies on a pooler making up the process id that it greets a client with.
func behindPooler(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var pid uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&pid)
	return pid != conn.PgConn().PID(), err
}

// Another returns a second pool to the same database, so that the users of one can't take the other's connections.
func (db *DB) Another(conns int) *DB {
	config := db.pool.Config()
	if !strings.Contains(config.ConnString(), "pool_max_conns") {
		config.MaxConns = int32(conns)
	}
	other := *db
	other.pool, _ = pgxpool.NewWithConfig(context.Background(), config) // It fails only for a size under 1, and connects later.
	return &other
}

// Close waits for the connections in use, then closes all.
func (db *DB) Close() { db.pool.Close() }

// ErrReadOnly means that the primary answers, but takes no writes. Hosting services do that when a disk is full.
var ErrReadOnly = errors.New("the database is read-only")

// Ping checks that the database answers and takes writes. If not, it drops the
// pool's connections, which may lead to a server that is gone or demoted.
func (db *DB) Ping(ctx context.Context) error {
	var readOnly, standby bool
	err := db.pool.QueryRow(ctx, "SELECT current_setting('transaction_read_only') = 'on', pg_is_in_recovery()").Scan(&readOnly, &standby)
	if err == nil && standby {
		err = pgconn.ErrStandbyConnection
	}
	if err == nil && readOnly {
		err = ErrReadOnly // A connection may stay so after the database has changed back.
	}
	if err != nil {
		db.Reset()
	}
	return err
}

// Reset drops the connections, each once it is not in use.
func (db *DB) Reset() { db.pool.Reset() }
