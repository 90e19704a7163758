package store

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/test/env"
)

// owner has claimed partition 0 of a new database, on one connection.
type owner struct {
	Store
	at  postgres.Checkpoint
	url string
}

func newOwner(t *testing.T) *owner {
	url := env.NewDatabase(t).URL
	db, err := postgres.Open(t.Context(), postgres.Address{URL: url}, 1)
	env.Must(t, err)
	t.Cleanup(db.Close)
	env.Must(t, db.Migrate(t.Context()))
	env.Must(t, db.Query(t.Context(), nil, "INSERT INTO partitions (id) VALUES (0)"))
	o := &owner{Store: ForOwner(db), url: url}
	o.at, err = o.Claim(t.Context(), 0)
	env.Must(t, err)
	return o
}

func (o *owner) commit(t *testing.T, events ...*rules.Event) error {
	to := o.at
	to.Position.Seq, to.EventCount = to.Position.Seq+1, to.EventCount+int64(len(events))
	err := o.Commit(t.Context(), o.at, to, &rules.Changes{Events: events})
	if err == nil {
		o.at = to
	}
	return err
}

func TestTheFenceFindsItsRowWithoutTheIndexWhileABackupIsOpen(t *testing.T) {
	o := newOwner(t)
	backup, err := pgx.Connect(t.Context(), o.url)
	env.Must(t, err)
	defer backup.Close(t.Context())
	_, err = backup.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM events")
	env.Must(t, err)
	probes := func() (n int) { // Postgres gathers a connection's counts only now and then, so both parts are needed.
		env.Must(t, o.Query(t.Context(), postgres.Into(&n),
			"SELECT pg_stat_get_numscans('partitions_pkey'::regclass) + pg_stat_get_xact_numscans('partitions_pkey'::regclass)"))
		return n
	}
	env.Must(t, o.commit(t))
	before := probes()
	for range 200 {
		env.Must(t, o.commit(t))
	}
	if after := probes(); before == 0 || after != before {
		t.Errorf("the index had %d probes, and %d after 200 commits", before, after)
	}
}

func TestTheFenceHoldsWhereverItsRowHasGone(t *testing.T) {
	o := newOwner(t)
	env.Must(t, o.commit(t))
	env.Must(t, o.Query(t.Context(), nil, "UPDATE partitions SET holding = holding"))
	env.Must(t, o.commit(t))
	_, err := o.Claim(t.Context(), 0)
	env.Must(t, err)
	if err := o.commit(t); !errors.Is(err, ErrFenced) {
		t.Errorf("after another's claim, got %v", err)
	}
}

func TestAUsedKeyCommitsNothing(t *testing.T) {
	o := newOwner(t)
	message := func(seq int64, key string) *rules.Event {
		return &rules.Event{Event: protocol.Event{T: protocol.EventMsg, ConvID: "ops", Seq: seq, Sender: "ana"}, Key: key}
	}
	env.Must(t, o.commit(t, message(1, "first")))
	if err := o.commit(t, message(2, "second"), message(3, "first")); !errors.Is(err, ErrKeyUsed) {
		t.Errorf("got %v", err)
	}
	env.Must(t, o.commit(t, message(2, "second")))
}
