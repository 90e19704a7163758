package store

import (
	"strconv"

	"github.com/natter-chat/natter/sequencer/rules"
)

func (w *writer) SetMentions(m rules.MessageKey, users []string) {
	w.Exec("DELETE FROM mentions WHERE conv_id = $1 AND seq = $2 AND user_id <> $3", m.Conv, m.Seq, rules.Everyone)
	w.Exec("INSERT INTO mentions (conv_id, seq, user_id) SELECT $1, $2, unnest($3::text[]) ON CONFLICT DO NOTHING", m.Conv, m.Seq, users)
}

func (w *writer) SetReaction(r rules.ReactionKey, spelling string, on bool) {
	if on {
		w.Exec("INSERT INTO reactions (conv_id, seq, emoji, user_id, spelling) VALUES ($1, $2, $3, $4, $5)", r.Conv, r.Seq, r.Emoji, r.User, spelling)
		return
	}
	w.Exec("DELETE FROM reactions WHERE conv_id = $1 AND seq = $2 AND emoji = $3 AND user_id = $4", r.Conv, r.Seq, r.Emoji, r.User)
}

// oneMessage selects the seq $2, for what takes a query.
const oneMessage = "SELECT $2::bigint AS seq"

func (w *writer) BlankMessage(m rules.MessageKey) {
	w.uncountReplies(oneMessage, m.Conv, m.Seq)
	w.Exec("UPDATE events SET "+blank+" WHERE conv_id = $1 AND seq = $2", m.Conv, m.Seq)
	w.detach(oneMessage, false, m.Conv, m.Seq)
}

// editsOf selects, in order, the edits of the message l of the conversation $1 that are still to be emptied.
// The kind is in the order so that the index by target gives it.
const editsOf = `SELECT seq FROM events
	WHERE conv_id = $1 AND target = l.seq AND target > 0 AND kind = 'edit' AND seq > l.edits_after ORDER BY kind, seq`

// hasLeftovers holds for a message l of the conversation $1. With LIMIT, each is one probe of an index.
const hasLeftovers = `((` + editsOf + ` LIMIT 1) IS NOT NULL
	OR (SELECT seq FROM reactions WHERE conv_id = $1 AND seq = l.seq LIMIT 1) IS NOT NULL)`

// detach removes the bounded rows of some messages of the conversation $1, and notes those that have leftovers.
// The query selects their seqs.
func (w *writer) detach(query string, erased bool, args ...any) {
	for _, table := range perMessage {
		w.Exec("DELETE FROM "+table+" WHERE conv_id = $1 AND seq = ANY (ARRAY("+query+"))", args...)
	}
	w.dropFiles("AND seq = ANY (ARRAY("+query+"))", args...)
	note := `INSERT INTO leftovers (conv_id, seq, erased) SELECT $1, seq, ` + strconv.FormatBool(erased) + `
		FROM (SELECT seq, 0 AS edits_after FROM (` + query + `) gone OFFSET 0) l WHERE ` + hasLeftovers + `
		ON CONFLICT (conv_id, seq) DO UPDATE SET erased = true, edits_after = 0 WHERE excluded.erased AND NOT leftovers.erased`
	w.Exec(note, args...)
}

func (w *writer) ClearLeftovers(from rules.MessageKey, rows int) {
	const first = "(SELECT seq, erased, edits_after FROM leftovers WHERE conv_id = $1 AND seq >= $2 ORDER BY seq LIMIT $3) l"
	w.Exec(`DELETE FROM reactions WHERE ctid = ANY (ARRAY(SELECT r.ctid FROM `+first+`,
		LATERAL (SELECT ctid FROM reactions WHERE conv_id = $1 AND seq = l.seq ORDER BY emoji, user_id LIMIT $3) r LIMIT $3))`,
		from.Conv, from.Seq, rows)
	// An erased edit loses its fingerprint, which would give a short text away.
	w.Exec(`WITH step AS (SELECT l.seq AS message, l.erased, edit.seq FROM `+first+`, LATERAL (`+editsOf+` LIMIT $3) edit LIMIT $3),
		emptied AS (
			UPDATE events SET `+blank+`, fingerprint = CASE WHEN seq = ANY (ARRAY(SELECT seq FROM step WHERE erased)) THEN 0 ELSE fingerprint END
			WHERE conv_id = $1 AND seq = ANY (ARRAY(SELECT seq FROM step)))
		UPDATE leftovers SET edits_after = (SELECT max(seq) FROM step WHERE message = leftovers.seq)
		WHERE conv_id = $1 AND seq = ANY (ARRAY(SELECT DISTINCT message FROM step))`, from.Conv, from.Seq, rows)
	w.Exec(`DELETE FROM leftovers WHERE conv_id = $1 AND seq = ANY (ARRAY(SELECT seq FROM `+first+` WHERE NOT `+hasLeftovers+`))`,
		from.Conv, from.Seq, rows)
}
