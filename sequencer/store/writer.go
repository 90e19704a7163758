package store

import (
	"github.com/natter-chat/natter/internal/postgres"
)

// writer implements rules.Writer: it adds each effect's statements to a commit.
type writer struct {
	*postgres.Batch
	partition int
	unbounded bool // It has one of format 1's effects that may touch any number of rows.
}

// blank is the assignments that take an event's content away.
const blank = "deleted = true, body = '', data = NULL, mentions = NULL, files = NULL"

// A test holds these lists against the database's own, so that no table is forgotten.
var (
	// perMessage is the tables in which a message has a bounded number of rows, by conv_id and seq. They go with it.
	perMessage = []string{"mentions", "pins", "chunks"}
	// perConversation is every table that a purge empties, each with the rest of its primary key.
	perConversation = []struct{ table, key string }{
		{"search_blocks", "first_seq"}, {"mentions", "seq, user_id"}, {"reactions", "seq, emoji, user_id"}, {"leftovers", "seq"},
		{"report_copies", "seq, version"}, {"pins", "seq"}, {"chunks", "seq, page"}, {"invites", "hash"},
		{"imported_keys", "client_msg_id"}, {"reply_counts", "seq"}, {"members", "user_id"}, {"events", "seq"},
	}
	// With those, these are all that a shard deletes of a partition that it has given up.
	outlivePurge = []string{"reports", "block_audits", "facets", "files"}
	perUser      = []string{"revocations", "erasures", "push_devices", "users", "tenant_audits"}
	perPartition = []string{"outbox", "outbox_readers", "stale_search_blocks"}
)
