package installation

import (
	"fmt"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

func TestEverythingStaysInTheSchema(t *testing.T) {
	t.Parallel()
	for name, url := range map[string]func(T, *Database) string{
		"directly":          func(_ T, db *Database) string { return db.URL },
		"through PgBouncer": func(t T, db *Database) string { return db.NewPgBouncer(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := NewStack(t)
			s.DB.Query(t, "CREATE TABLE events AS SELECT 'theirs' AS note")
			flags := []string{"--postgres", url(t, s.DB), "--postgres-schema", "Our chat"} // A name that needs quotes.
			n := s.Node(flags...)
			conv := Sample(t, n.Endpoint, "sample")[0]
			ben, ack := n.Connect(t, "ben"), n.Backend(t).Say(conv, "findable")
			ben.Reach(conv, ack.Seq)
			ben.Close()
			s.DB.AwaitNone(t, `"Our chat".erasures`)
			Eventually(t, Patience, func() error {
				if found := n.Backend(t).Get("/v1/search?q=findable&conv_id=" + conv); len(found.Page().Messages) != 1 {
					return fmt.Errorf("a search gave %v", found)
				}
				return nil
			})
			WantSuccess(t, s.Run("status", flags...))
			WantSuccess(t, s.Run("verify", flags...))
			count := len(n.Backend(t).Messages(conv))
			Stop(t, n)

			s.DB.Query(t, `DROP SCHEMA "Our chat" CASCADE`)
			WantSuccess(t, s.Run("replay", flags...))
			wantMessages(t, s.Node(flags...), conv, count)
			s.DB.AwaitNone(t, "pg_class WHERE relnamespace = 'public'::regnamespace AND relname <> 'events'")
			s.DB.AwaitNone(t, "pg_proc WHERE pronamespace = 'public'::regnamespace")
			if rows := s.DB.Query(t, "SELECT * FROM events"); len(rows) != 1 || rows[0][0] != "theirs" {
				t.Errorf("the app's table has %v", rows)
			}
		})
	}
}

func TestTwoInstallationsShareADatabaseAndAPooler(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	url := s.DB.NewPgBouncer(t)
	var nodes []*Node
	for _, name := range []string{"one", "two"} {
		nodes = append(nodes, s.Node("--postgres", url, "--postgres-schema", name, "--prefix", name, "--log-max-bytes=64MiB"))
	}
	for _, n := range nodes {
		n.Backend(t).Create(Fields{"id": "same", "type": "group"})
		n.Backend(t).Say("same", "once in each")
	}
	for _, n := range nodes {
		wantMessages(t, n, "same", 1)
	}
}

func TestAnotherProgramsTableInTheSchemaEndsTheNode(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	s.DB.Query(t, "CREATE SCHEMA chat")
	s.DB.Query(t, "CREATE TABLE chat.members (name text)")
	for _, url := range []string{s.DB.URL, s.DB.NewPgBouncer(t)} {
		s.Launch("--postgres", url, "--postgres-schema=chat").WantRefusal(`"members"`)
	}
	s.DB.AwaitNone(t, "pg_tables WHERE schemaname = 'chat' AND tablename <> 'members'")
}
