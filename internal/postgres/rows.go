package postgres

import (
	"cmp"
	"errors"

	"github.com/natter-chat/natter/internal/protocol"
)

var errDamaged = errors.New("a stored event holds malformed JSON: run natter verify")

// EventColumns, of the alias e, are what EventRow scans.
const EventColumns = eventStamp + "e.body, e.data, e.mentions"

// MessageColumns, given CurrentEdit, are EventColumns with the content as it now stands.
const MessageColumns = eventStamp + CurrentContent

const eventStamp = "e.conv_id, e.seq, e.kind, e.ts, e.sender, e.msg_id, COALESCE(e.client_msg_id, ''), e.target, e.deleted, e.detail, e.files, "

// EventRow receives a row of events.
type EventRow struct {
	event         protocol.Event
	Content       ContentRow
	detail, files []byte
}

// Fields returns where to scan EventColumns, followed by more.
func (r *EventRow) Fields(more ...any) []any {
	e, c := &r.event, &r.Content
	return append([]any{&e.ConvID, &e.Seq, &e.T, &e.TS, &e.Sender, &e.MsgID, &e.ClientMsgID,
		&e.Target, &e.Deleted, &r.detail, &r.files, &c.Body, &c.Data, &c.Mentions}, more...)
}

// Event returns the event that was scanned.
func (r *EventRow) Event() (e protocol.Event, err error) {
	e = r.event
	if e.T == protocol.EventMsg {
		e.Thread, e.Target = e.Target, 0
	} else {
		e.ClientMsgID = ""
	}
	if !e.Deleted { // Else an edit that is yet to be emptied could show.
		e.Content, err = r.Content.Content()
		if err = cmp.Or(err, DecodeJSON(r.files, &e.Files)); err != nil {
			return e, err
		}
	}
	return e, DecodeJSON(r.detail, &e.Detail)
}

// ContentRow receives the columns body, data and mentions.
type ContentRow struct {
	Body           string
	Data, Mentions []byte
}

// Content returns the content that was scanned.
func (r *ContentRow) Content() (protocol.Content, error) {
	c := protocol.Content{Body: r.Body, Data: r.Data}
	if c.Data != nil {
		if err := DecodeJSON(c.Data, new(struct{})); err != nil {
			return c, err
		}
	}
	return c, DecodeJSON(r.Mentions, &c.Mentions)
}

// DecodeJSON reads a JSON column. Its error is the store's fault, so it must not pass for a client's.
func DecodeJSON(column []byte, v any) error {
	if column != nil && protocol.Unmarshal(column, v) != nil {
		return errDamaged
	}
	return nil
}

// SharedColumns, of conversation_heads as the alias c, are what SharedFields scans.
const SharedColumns = `c.id, c.type, c.name, c.meta, c.history, c.join_policy, c.post_policy,
	c.archived, c.retention_s, c.tenant, c.roster, c.reactions, c.member_count, c.last_seq`

// SharedFields returns where to scan SharedColumns, followed by more.
func SharedFields(c *protocol.Shared, more ...any) []any {
	return append([]any{&c.ID, &c.Type, &c.Name, (*[]byte)(&c.Meta), &c.History, &c.Join, &c.Post,
		&c.Archived, &c.RetentionS, &c.Tenant, &c.Roster, &c.Reactions, &c.MemberCount, &c.LastSeq}, more...)
}

// ReadSeq is the read cursor of the member m in the head c.
const ReadSeq = `(CASE WHEN c.last_sender = m.user_id THEN c.last_seq ELSE m.read_seq END)`

// CurrentEdit joins the message e to its latest edit, as the alias edit, if it has one.
const CurrentEdit = `LEFT JOIN LATERAL (
	SELECT seq, ts, body, data, mentions, detail FROM events
	WHERE conv_id = e.conv_id AND target = e.seq AND target > 0 AND kind = 'edit' ORDER BY kind DESC, seq DESC LIMIT 1
) edit ON true`

// These test the detail of an event e as text, since Postgres's JSON functions are slow, and fail at \u0000.
// No string in it can have a bare quote.
const (
	SentStreaming = `COALESCE(e.detail LIKE '%"streaming":true%', false)`
	EndsStream    = `COALESCE(edit.detail LIKE '%"streamed":true%', false)`
	Interrupts    = `COALESCE(edit.detail LIKE '%"interrupted":true%', false)`
)

// CurrentContent, given CurrentEdit, is the body, data and mentions as they now stand.
const CurrentContent = `COALESCE(edit.body, CASE WHEN ` + SentStreaming + ` THEN (
		SELECT string_agg(text, '' ORDER BY page) FROM chunks WHERE conv_id = e.conv_id AND seq = e.seq) END, e.body),
	CASE WHEN edit.ts IS NULL THEN e.data ELSE edit.data END,
	CASE WHEN edit.ts IS NULL THEN e.mentions ELSE edit.mentions END`

// FileNames is those of the event e's files, each after a line break. A search takes them for part of its text.
const FileNames = `CASE WHEN e.files IS NULL THEN '' ELSE (
	SELECT COALESCE(string_agg(E'\n' || (file ->> 'name'), ''), '') FROM json_array_elements(e.files::json) file) END`

// SearchBlock is how many seqs share a row of the search index.
const SearchBlock = 32

// UncountedReply holds for the replies that come after c, a thread's row of reply_counts, which may be null.
// It compares the kind and the seq as a pair so that only the index by target can find them.
const UncountedReply = "target > 0 AND (kind, seq) > ('msg', COALESCE(c.counted_seq, 0)) AND kind <= 'msg'"
