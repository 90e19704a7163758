package store

import (
	"slices"
	"testing"

	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/test/env"
)

// A table that is added fails this until the purge, and the removal of a message, know of it.
func TestEveryTableOfAConversationIsCleanedUp(t *testing.T) {
	database := env.NewDatabase(t)
	db, err := postgres.Open(t.Context(), postgres.Address{URL: database.URL}, 2)
	env.Must(t, err)
	defer db.Close()
	env.Must(t, db.Migrate(t.Context()))
	tablesWith := func(columns ...string) (tables []string) {
		env.Must(t, db.Scan(t.Context(), postgres.Collect(&tables), `SELECT table_name::text FROM information_schema.columns
			WHERE table_schema = current_schema() AND column_name = ANY ($1) GROUP BY 1 HAVING count(*) = cardinality($1) ORDER BY 1`, columns))
		return tables
	}

	purged := append([]string{"stale_search_blocks"}, outlivePurge...) // The indexer empties it.
	for _, p := range perConversation {
		purged = append(purged, p.table)
	}
	if got, want := slices.Sorted(slices.Values(purged)), tablesWith("conv_id"); !slices.Equal(got, want) {
		t.Errorf("a purge empties %q, and a conversation has rows in %q", got, want)
	}
	removed := slices.Concat(perMessage, []string{"events", "files", "leftovers", "reactions", "reply_counts", "report_copies"}) // These have steps of their own.
	if got, want := slices.Sorted(slices.Values(removed)), tablesWith("conv_id", "seq"); !slices.Equal(got, want) {
		t.Errorf("a message's removal reaches %q, and it has rows in %q", got, want)
	}
}
