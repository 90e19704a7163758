package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/natter-chat/natter/internal/postgres"
)

// The kinds of thing that a row can belong to.
const (
	ofConversation = "conversation"
	ofUser         = "user"
	ofPartition    = "partition"
)

// notHistory is the tables and columns that are no function of the log. All others are compared, so a new one can't be forgotten.
var notHistory = []string{
	"outbox", "outbox_readers", "search_blocks", "stale_search_blocks", "facets", "reply_counts", "installation", "natter_migrations",
	"partitions.owner", "partitions.holding", "partitions.shard", "partitions.counted_conv", "partitions.counted_root", "revocations.noticed_at", "conversations.facets",
}

// table is one of Natter's, as the catalog has it.
type table struct {
	name    string
	columns []string
}

// listTables is for a schema that has only Natter's tables. The live one may have an application's too.
func listTables(ctx context.Context, db *postgres.DB) (tables []table, _ error) {
	err := scan(ctx, db, func(r postgres.Row) error {
		var t table
		err := r.Scan(&t.name, &t.columns)
		tables = append(tables, t)
		return err
	}, `SELECT relname::text, array_agg(attname::text ORDER BY attnum) FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
		GROUP BY relname ORDER BY relname`)
	return tables, err
}

// owner returns what the table's rows belong to, and the column that names it.
func (t table) owner() (kind, column string, _ error) {
	switch {
	case t.name == "conversations":
		return ofConversation, "id", nil
	case t.name == "partitions":
		return ofPartition, "id", nil
	case slices.Contains(t.columns, "conv_id"):
		return ofConversation, "conv_id", nil
	case slices.Contains(t.columns, "user_id"):
		return ofUser, "user_id", nil
	case slices.Contains(t.columns, "partition"):
		return ofPartition, "partition", nil
	}
	return "", "", fmt.Errorf("the table %s has no conv_id, user_id or partition that says whose its rows are", t.name)
}

// history returns the expressions for the history in a row m, and the tables that they are from.
func (t table) history() (values, from string) {
	var list []string
	from = t.name + " m"
	for _, column := range t.columns {
		switch name := t.name + "." + column; {
		case slices.Contains(notHistory, name):
		case name == "members.read_seq": // What is stored for the last sender depends on where batches ended.
			list, from = append(list, postgres.ReadSeq), from+" LEFT JOIN conversation_heads c ON c.id = m.conv_id"
		default:
			list = append(list, `m."`+column+`"`)
		}
	}
	return strings.Join(list, ", "), from
}
