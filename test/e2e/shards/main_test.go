// Package shards splits partitions, moves them and takes their databases away, on real processes and under load.
package shards

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/natter-chat/natter/internal/command"
	layout "github.com/natter-chat/natter/nats"
	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 6) }

const names = layout.Names("natter")

// The flags of a node that holds sockets, and of one that owns partitions.
const (
	edge = "--roles=gateway,api"
	core = "--roles=sequencer,presence,notify"
)

// newStack has one shard, whatever the environment says.
func newStack(t T) *Stack { return NewStackOn(t, NewNATS(t), NewDatabase(t)) }

// idIn returns a new id that is in a partition.
func idIn(prefix string, partition, modulus int) string {
	for {
		if id := Unique(prefix); command.Partition(id, modulus) == partition {
			return id
		}
	}
}

// insist repeats a request for as long as it gets unavailable, as a client does.
func insist(t T, api *API, method, path string, body any) (r *Response) {
	t.Helper()
	Eventually(t, Recovery, func() error {
		if r = api.Do(method, path, body); r.Status == http.StatusServiceUnavailable {
			return fmt.Errorf("%v", r)
		}
		return nil
	})
	return r
}

// say sends a message whose key is its text, and returns the ack.
func say(t T, api *API, conv, body string) Frame {
	t.Helper()
	return insist(t, api, http.MethodPost, C(conv, "messages"), Frame{ClientMsgID: body, Body: body}).Ack()
}

func channel(t T, n *Node, id string, members ...string) string {
	t.Helper()
	return insist(t, n.Backend(t), http.MethodPost, "/v1/conversations", Fields{"id": id, "type": "channel", "members": members}).Conversation().ID
}

// rooms makes a channel in each partition that there is or will be at a modulus, and returns them in the partitions' order.
func rooms(t T, n *Node, modulus int, members ...string) (convs []string) {
	t.Helper()
	for p := range modulus {
		convs = append(convs, channel(t, n, idIn("room", p, modulus), members...))
	}
	return convs
}

// wantExit checks a command's exit code, and that it printed each text.
func wantExit(t T, r Result, code int, texts ...string) {
	t.Helper()
	out := r.Stdout + r.Stderr
	if r.Code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(out, text) }) {
		t.Fatalf("want the exit code %d and %q, but got %d and:\n%s", code, texts, r.Code, out)
	}
}

func wantSound(t T, s *Stack) {
	t.Helper()
	wantExit(t, s.Run("verify"), 0, "No faults.")
}

// await waits until a condition holds.
func await(t T, what string, holds func() bool) {
	t.Helper()
	Eventually(t, Recovery, func() error {
		if !holds() {
			return fmt.Errorf("still waiting until %s", what)
		}
		return nil
	})
}

// awaitMap waits until natter status has these shards, in the partitions' order.
func awaitMap(s *Stack, shards ...string) {
	s.AwaitStatus(func(status Status) bool {
		var got []string
		for _, p := range status.Partitions {
			got = append(got, p.Shard)
		}
		return slices.Equal(got, shards)
	})
}

// awaitOnly waits until a database has swept every row but those of these conversations.
func awaitOnly(t T, db *Database, convs ...string) {
	t.Helper()
	convs = append([]string{}, convs...) // Nil would be NULL.
	db.AwaitNone(t, "conversations WHERE id <> ALL ($1)", convs)
	db.AwaitNone(t, "partitions WHERE holding IN ('leaving', 'awaited')")
	for _, table := range []string{"events", "members", "search_blocks"} {
		db.AwaitNone(t, table+" WHERE conv_id <> ALL ($1)", convs)
	}
	if rows := db.Query(t, "SELECT id FROM conversations"); len(rows) != len(convs) {
		t.Fatalf("the database has the conversations %v, want %q", rows, convs)
	}
}

// gate holds up the statements that set off a trigger, so that a test can act at an exact point of a split or a move.
type gate struct {
	t  T
	db *Database
}

// shut takes what stands between BEFORE and FOR EACH ROW in the trigger.
func shut(t T, db *Database, event string) gate {
	db.Query(t, "CREATE SCHEMA gate CREATE TABLE shut ()")
	db.Query(t, "INSERT INTO gate.shut DEFAULT VALUES")
	db.Query(t, `CREATE FUNCTION gate.wait() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN WHILE EXISTS (SELECT FROM gate.shut) LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN COALESCE(NEW, OLD); END $$`)
	db.Query(t, "CREATE TRIGGER gate BEFORE "+event+" FOR EACH ROW EXECUTE FUNCTION gate.wait()")
	return gate{t, db}
}

// atPlace is the commit of a split or a move.
const atPlace = "UPDATE OF epoch ON partitions"

// awaitArrival waits until so many statements are held up.
func (g gate) awaitArrival(n int) {
	g.t.Helper()
	await(g.t, "statements wait at the gate", func() bool {
		return len(g.db.Query(g.t, "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")) >= n
	})
}

func (g gate) open() { g.db.Query(g.t, "DELETE FROM gate.shut") }
