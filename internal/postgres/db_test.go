package postgres

import (
	"context"
	"errors"
	"testing"

	"github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { env.Main(m) }

func TestAQueryWithNoDeadlineGivesItsConnectionBack(t *testing.T) {
	db, err := Open(t.Context(), Address{URL: env.NewDatabase(t).URL}, 1)
	env.Must(t, err)
	defer db.Close()
	if err := db.Query(t.Context(), Into(nil), "SELECT pg_sleep(120)"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want a time-out", err)
	}
	var texts []string
	var numbers []int64
	env.Must(t, db.Query(t.Context(), Into(&texts, &numbers), "SELECT $1::text[], $2::bigint[]", []string{"", "名"}, []int64{-1}))
	if len(texts) != 2 || texts[1] != "名" || len(numbers) != 1 || numbers[0] != -1 {
		t.Errorf("the arrays came back as %q and %d", texts, numbers)
	}
}

func TestOnlyAScanIsPlannedFreely(t *testing.T) {
	db, err := Open(t.Context(), Address{URL: env.NewDatabase(t).URL}, 1)
	env.Must(t, err)
	defer db.Close()
	const settings = "SELECT current_setting('plan_cache_mode') || ' ' || current_setting('enable_seqscan')"
	var first, scan, next string
	env.Must(t, db.Query(t.Context(), Into(&first), settings))
	env.Must(t, db.Scan(t.Context(), Into(&scan), settings))
	env.Must(t, db.Query(t.Context(), Into(&next), settings))
	if first != "force_generic_plan off" || scan != "auto on" || next != first {
		t.Errorf("a query had %q, a scan %q, and the next query %q", first, scan, next)
	}
}
