package env

import (
	"fmt"
	"maps"
	"slices"
)

// notHistory is the tables and columns that are no function of the log. All others are compared, so a new one can't be forgotten.
var notHistory = []string{
	"outbox", "outbox_readers", "search_blocks", "stale_search_blocks", "facets", "reply_counts", "installation", "natter_migrations",
	"partitions.owner", "partitions.counted_conv", "partitions.counted_root", "revocations.noticed_at", "conversations.facets",
}

// selectHistory gives each table's name, a query for its history, and the condition that a row is in the partition p.
// The last sender's read cursor is the head, whatever their row says.
const selectHistory = `
	SELECT relname::text, format('SELECT ROW(%s)::text FROM %I r', string_agg(CASE relname || '.' || attname
		WHEN 'members.read_seq' THEN '(SELECT CASE WHEN last_sender = r.user_id THEN last_seq ELSE r.read_seq END FROM conversation_heads WHERE id = r.conv_id)'
		ELSE quote_ident(attname) END, ', ' ORDER BY attname), relname),
		CASE WHEN relname = 'partitions' THEN 'r.id = p.id'
			WHEN relname = 'conversations' THEN 'id_hash(r.id) % p.modulus = p.id'
			WHEN bool_or(attname = 'conv_id') THEN 'id_hash(r.conv_id) % p.modulus = p.id'
			WHEN bool_or(attname = 'user_id') THEN 'id_hash(r.user_id) % p.modulus = p.id'
			WHEN bool_or(attname = 'partition') THEN 'r.partition = p.id' ELSE 'true' END
	FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
	WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
		AND relname <> ALL ($1) AND relname || '.' || attname <> ALL ($1)
	GROUP BY relname`

// history counts each row of each table, by the table's name and the row's text. Given partitions, it counts only theirs.
func (db *Database) history(t T, partitions string) map[string]int {
	t.Helper()
	rows := map[string]int{}
	for _, table := range db.Query(t, selectHistory, notHistory) {
		sql := table[1].(string)
		if partitions != "" {
			sql += fmt.Sprintf(" WHERE EXISTS (SELECT FROM partitions p WHERE p.id IN (%s) AND %s)", partitions, table[2])
		}
		for _, row := range db.Query(t, sql) {
			rows[fmt.Sprint(table[0], " ", row[0])]++
		}
	}
	if len(rows) == 0 {
		t.Fatalf("the database %s has no history, not even partitions", db.Name)
	}
	return rows
}

// SameHistory returns nil if two databases have the same rows, and otherwise one that they don't have alike.
func (db *Database) SameHistory(t T, other *Database) error {
	t.Helper()
	return sameRows(db.history(t, ""), other.history(t, ""))
}

// SamePartitions is SameHistory for a shard. It leaves out what either database has of other shards' partitions.
func (db *Database) SamePartitions(t T, other *Database) error {
	t.Helper()
	own := db.Query(t, "SELECT string_agg(id::text, ',') FROM partitions JOIN installation USING (shard) WHERE holding = 'kept'")[0][0].(string)
	return sameRows(db.history(t, own), other.history(t, own))
}

func sameRows(first, second map[string]int) error {
	for _, row := range slices.Concat(slices.Sorted(maps.Keys(first)), slices.Sorted(maps.Keys(second))) {
		if first[row] != second[row] {
			return fmt.Errorf("the first database has %d and the second %d of the row %s", first[row], second[row], row)
		}
	}
	return nil
}
