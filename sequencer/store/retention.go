package store

import (
	"strings"

	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer/rules"
)

func (w *writer) ExpireEvents(first rules.MessageKey, last int64) {
	w.noteLastExpired(first.Conv, last)
	for _, table := range []string{"events", "reply_counts"} { // A root expires before its replies, so no count falls.
		w.Exec("DELETE FROM "+table+" WHERE conv_id = $1 AND seq BETWEEN $2 AND $3", first.Conv, first.Seq, last)
	}
	const expired = "SELECT generate_series($2::bigint, $3::bigint) AS seq"
	w.detach(expired, false, first.Conv, first.Seq, last)
	w.dropCopies(expired, first.Conv, first.Seq, last)
	w.dropEmptyBlocks(first.Conv, last)
}

// noteLastExpired keeps what the head is read from, for when every event is gone.
func (w *writer) noteLastExpired(conv string, seq int64) {
	w.Exec(`UPDATE conversations SET expired_ts = e.ts, expired_message_no = e.message_no
		FROM events e WHERE id = $1 AND e.conv_id = $1 AND e.seq = $2`, conv, seq)
}

func (w *writer) dropEmptyBlocks(conv string, expired int64) {
	w.Exec(`DELETE FROM search_blocks WHERE conv_id = $1 AND first_seq <= $2
		AND NOT EXISTS (SELECT FROM events WHERE conv_id = $1 AND seq > $2 AND seq < first_seq + $3)`, conv, expired, postgres.SearchBlock)
}

func (w *writer) PurgeRows(conv string) {
	w.Exec("DELETE FROM facets WHERE conv_id = $1", conv) // The size of meta bounds them.
	w.dropFiles("ORDER BY seq, id LIMIT $2", conv, rules.StepRows)
	left := []string{"EXISTS (SELECT FROM files WHERE conv_id = $1 AND stage <> 'dropped')"}
	for _, t := range perConversation {
		w.Exec("DELETE FROM "+t.table+" WHERE ctid = ANY (ARRAY(SELECT ctid FROM "+t.table+" WHERE conv_id = $1 ORDER BY "+t.key+" LIMIT $2))", conv, rules.StepRows)
		if t.table != "search_blocks" && t.table != "reply_counts" { // These are no function of the log, and have fewer rows than events.
			left = append(left, "EXISTS (SELECT FROM "+t.table+" WHERE conv_id = $1)")
		}
	}
	w.Exec("UPDATE conversations SET purging = "+strings.Join(left, " OR ")+" WHERE id = $1", conv)
}
