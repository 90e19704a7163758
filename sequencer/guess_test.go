package sequencer

import (
	"context"
	"log/slog"
	"strconv"
	"testing"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sequencer/store"
	"github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { env.Main(m) }

// lookups is a real store that counts the loads which ask for keys.
type lookups struct {
	store.Store
	n int
}

func (s *lookups) Load(ctx context.Context, state *rules.State, needs *rules.Needs, lists store.MemberLists) error {
	s.n += min(1, len(needs.Priors))
	return s.Store.Load(ctx, state, needs, lists)
}

func TestKeysAreLookedUpOnlyAfterAWrongGuess(t *testing.T) {
	db, err := postgres.Open(t.Context(), postgres.Address{URL: env.NewDatabase(t).URL}, 1)
	env.Must(t, err)
	defer db.Close()
	env.Must(t, db.Migrate(t.Context()))
	env.Must(t, db.Query(t.Context(), nil, "INSERT INTO partitions (id) VALUES (0)"))
	s := &lookups{Store: store.ForOwner(db)}
	at, err := s.Claim(t.Context(), 0)
	env.Must(t, err)
	a := NewApplier(s, at, 10, slog.New(slog.DiscardHandler))
	apply := func(cmd command.Command) (answer command.Result) {
		cmd.V, cmd.Conv = command.FirstFormat, "ops"
		entry := Entry{Position: command.Position{Seq: a.At.Position.Seq + 1}, Data: cmd.Encode()}
		for batch, err := range a.Apply(t.Context(), []Entry{entry}) {
			env.Must(t, err)
			answer = batch.Answers[0].Result
		}
		return answer
	}
	send := func(key string, wantSeq int64, wantLookups int) {
		t.Helper()
		cmd := command.Command{Kind: command.Send, Actor: "ana", Key: key}
		cmd.Body = "hello"
		if got := apply(cmd); got.Seq != wantSeq || s.n != wantLookups {
			t.Fatalf("%s got %+v after %d lookups, want seq %d after %d", key, got, s.n, wantSeq, wantLookups)
		}
	}

	apply(command.Command{Kind: command.Create, Type: "group", Users: []string{"ana", "ben"}})
	send("first", 2, 0)
	send("first", 2, 1) // The index refuses it.
	for i := 1; i < waryBatches; i++ {
		send(strconv.Itoa(i), int64(2+i), 1+i)
	}
	send("trusted again", 2+waryBatches, waryBatches)

	apply(command.Command{Kind: command.RemoveMember, User: "ana"})
	send("first", 2, waryBatches+1) // The rules would refuse it, were it new.
}
