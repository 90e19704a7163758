package verify

import (
	"strings"
	"testing"

	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { env.Main(m) }

// A connection's own settings leave Postgres only nested loops, in which a check takes the square of its rows.
func TestAScanJoinsWithNoNestedLoop(t *testing.T) {
	db, err := postgres.Open(t.Context(), postgres.Address{URL: env.NewDatabase(t).URL}, 1)
	env.Must(t, err)
	defer db.Close()
	var lines []string
	env.Must(t, scan(t.Context(), db, postgres.Collect(&lines),
		"EXPLAIN SELECT FROM generate_series(1, 1000) a JOIN generate_series(1, 1000) b ON a = b"))
	if plan := strings.Join(lines, "\n"); !strings.Contains(plan, "Join") || strings.Contains(plan, "Nested Loop") {
		t.Errorf("the plan is:\n%s", plan)
	}
}
