package store

import (
	"slices"

	"github.com/natter-chat/natter/sequencer/rules"
)

// These are the effects of format 1 that have no bound on their rows. Logs have them, so they never change.
// That format has no files, but a node that has yet to hear of the rise can still log one of these.

// purgeStep is the events and the members that one purge removes.
const purgeStep = 5000

var (
	attachedTables = slices.Concat(perMessage, []string{"reactions"})
	// seqTables has events last, since a purge measures its step from them.
	seqTables = slices.Concat(attachedTables, []string{"reply_counts", "events"})
)

// liftTimeout lets the commit take as long as it needs. It can't be split, and would fail alike at every attempt.
func (w *writer) liftTimeout() {
	w.unbounded = true
	w.Exec("SELECT set_config('statement_timeout', '0', true)")
}

func (w *writer) BlankMessageAtOnce(m rules.MessageKey) {
	w.liftTimeout()
	w.uncountReplies(oneMessage, m.Conv, m.Seq)
	w.Exec("UPDATE events SET "+blank+" WHERE conv_id = $1 AND seq = $2", m.Conv, m.Seq)
	w.Exec("UPDATE events SET "+blank+" WHERE conv_id = $1 AND target = $2 AND target > 0 AND kind = 'edit'", m.Conv, m.Seq)
	for _, table := range attachedTables {
		w.Exec("DELETE FROM "+table+" WHERE conv_id = $1 AND seq = $2", m.Conv, m.Seq)
	}
	w.dropFiles("AND seq = $2", m.Conv, m.Seq)
}

func (w *writer) ExpireEventsAtOnce(through rules.MessageKey) {
	w.liftTimeout()
	w.noteLastExpired(through.Conv, through.Seq)
	for _, table := range seqTables {
		w.Exec("DELETE FROM "+table+" WHERE conv_id = $1 AND seq <= $2", through.Conv, through.Seq)
	}
	w.dropFiles("AND seq BETWEEN 1 AND $2", through.Conv, through.Seq)
	w.dropEmptyBlocks(through.Conv, through.Seq)
	// A later edit would keep an expired message's text alive.
	w.Exec("UPDATE events SET "+blank+" WHERE conv_id = $1 AND target > 0 AND target <= $2 AND kind = 'edit' AND NOT deleted", through.Conv, through.Seq)
}

func (w *writer) PurgeEventsAtOnce(conv string) {
	w.liftTimeout()
	w.Exec("DELETE FROM search_blocks WHERE conv_id = $1 AND first_seq < (SELECT min(seq) + $2 FROM events WHERE conv_id = $1)", conv, purgeStep)
	for _, table := range seqTables {
		w.Exec("DELETE FROM "+table+" WHERE conv_id = $1 AND seq < (SELECT min(seq) + $2 FROM events WHERE conv_id = $1)", conv, purgeStep)
	}
	w.Exec(`DELETE FROM members WHERE conv_id = $1 AND user_id <= (
		SELECT max(user_id) FROM (SELECT user_id FROM members WHERE conv_id = $1 ORDER BY user_id LIMIT $2) step)`, conv, purgeStep)
	w.Exec("DELETE FROM invites WHERE conv_id = $1", conv)
	w.dropFiles("", conv)
	w.Exec(`UPDATE conversations SET purging = EXISTS (SELECT FROM events WHERE conv_id = $1) OR EXISTS (SELECT FROM members WHERE conv_id = $1)
		WHERE id = $1`, conv)
}

func (w *writer) EraseMemberAtOnce(who rules.MemberKey) {
	const messages = "SELECT seq FROM events WHERE sender = $2 AND conv_id = $1 AND kind = 'msg'"
	const theirs = "ANY (ARRAY(" + messages + "))"
	w.liftTimeout()
	w.uncountReplies(messages, who.Conv, who.User)
	w.markBlocksStale(messages, who.Conv, who.User)
	for _, table := range attachedTables {
		w.Exec("DELETE FROM "+table+" WHERE conv_id = $1 AND seq = "+theirs, who.Conv, who.User)
	}
	w.Exec("DELETE FROM reactions WHERE user_id = $2 AND conv_id = $1", who.Conv, who.User)
	w.dropFiles("AND uploader = $2", who.Conv, who.User)
	// By target, since the backend may have edited their messages. A fingerprint would give a short text away.
	w.Exec("UPDATE events SET "+blank+", fingerprint = 0 WHERE conv_id = $1 AND target > 0 AND kind = 'edit' AND target = "+theirs, who.Conv, who.User)
	w.Exec("UPDATE events SET "+blank+", fingerprint = 0, detail = NULL WHERE sender = $2 AND conv_id = $1 AND kind IN ('msg', 'react')", who.Conv, who.User)
	w.DropMember(who)
}
