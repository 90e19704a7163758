package installation

import (
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	. "github.com/natter-chat/natter/test/env"
)

func TestAMisdirectedNodeExitsAndHarmsNothing(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	n, empty := s.Node(), NewDatabase(t)
	conv := n.Backend(t).Group("ana")
	backup := s.DB.Dump(t)
	n.Backend(t).Say(conv, "after the backup")
	gen := n.As(t, "ana").Get("/v1/sync").Page().Gen

	for _, wrong := range [][]string{
		{"--prefix", "other"},
		{"--postgres", empty.URL},
		{"--postgres", s.DB.Restore(t, s.DB.Dump(t)).URL}, // It lacks nothing, and is still another database.
		{"--postgres-schema", "other"},
	} {
		s.Launch(wrong...).WantRefusal(wrong[0])
	}
	empty.AwaitNone(t, "pg_tables WHERE schemaname = 'public'")
	s.DB.AwaitNone(t, "pg_namespace WHERE nspname = 'other'")
	js, err := jetstream.New(s.NATS.Connect(t))
	Must(t, err)
	for name := range js.StreamNames(t.Context()).Name() {
		if strings.Contains(name, "other") {
			t.Errorf("the node with the wrong prefix made the stream %s", name)
		}
	}
	n.Backend(t).Say(conv, "unharmed")
	if now := n.As(t, "ana").Get("/v1/sync").Page().Gen; now != gen {
		t.Errorf("gen was %s, and is %s", gen, now)
	}

	// A node that has just been killed doesn't count as live, and the backup can still be brought up to date.
	n.Kill()
	wantMessages(t, s.Node("--postgres", s.DB.Restore(t, backup).URL), conv, 2)
}

func TestANodeThatWasAwayStopsOnlyIfTheOthersReallyLackItsToken(t *testing.T) {
	t.Parallel()
	s := NewStackOn(t, NewNATS(t), NewDatabase(t))
	n, nc := s.Node("--drain=0"), s.NATS.Connect(t)
	questions, err := nc.SubscribeSync("natter.identity.query")
	Must(t, err)
	js, err := jetstream.New(nc)
	Must(t, err)
	leases, err := js.Stream(t.Context(), "KV_natter_leases")
	Must(t, err)
	// A node asks again when it has had to take its lease again.
	nextQuestion := func() *nats.Msg {
		Must(t, leases.Purge(t.Context(), jetstream.WithPurgeSubject("$KV.natter_leases.node.>")))
		question, err := questions.NextMsg(Patience)
		Must(t, err)
		return question
	}
	notFound := JSON(Fields{"node": "another", "found": "other"})

	question := nextQuestion()
	s.DB.Query(t, `SELECT pg_terminate_backend(pid, 10000) FROM pg_locks
		WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	Must(t, question.Respond(notFound))

	// Only a node that has gone on asks once more.
	Must(t, nextQuestion().Respond(notFound))
	n.WantRefusal("--postgres", "another database")
}

func TestOnlyAcceptingALossMovesADatabaseToAnotherPrefix(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	n := s.Node()
	conv := n.Backend(t).Group("ana")
	n.Backend(t).Say(conv, "before the copy")
	staging := NewStackOn(t, s.NATS, s.DB.Restore(t, s.DB.Dump(t)))

	for _, r := range []Result{
		staging.Run("replay", "--prefix=staging"),
		s.Run("replay", "--prefix=staging", "--accept-loss"), // This is the live node's own database.
	} {
		if r.Code != 1 || !strings.Contains(r.Stderr, "--prefix") {
			t.Fatalf("want the exit code 1 and the flag's name, but got %+v", r)
		}
	}
	WantSuccess(t, staging.Run("replay", "--prefix=staging", "--accept-loss"))
	other := staging.Node("--prefix=staging")
	other.Backend(t).Say(conv, "only in the copy")
	wantMessages(t, other, conv, 2)
	wantMessages(t, n, conv, 1)
}
