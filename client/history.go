package client

import (
	"context"
	"encoding/json"
	"net/http"
)

// Message is a message as it now stands.
type Message struct {
	ConvID      string          `json:"conv_id"`
	Seq         int64           `json:"seq"`
	TS          int64           `json:"ts"`
	Sender      string          `json:"sender,omitempty"` // Empty if the backend sent it.
	MsgID       string          `json:"msg_id"`
	ClientMsgID string          `json:"client_msg_id,omitempty"`
	Body        string          `json:"body,omitempty"`
	Data        json.RawMessage `json:"data,omitempty"`
	Thread      int64           `json:"thread,omitempty"` // The root's seq, for a reply.
	Mentions    []string        `json:"mentions,omitempty"`
	EditedTS    int64           `json:"edited_ts,omitempty"`
	Deleted     bool            `json:"deleted,omitempty"`
	ReplyCount  int             `json:"reply_count,omitempty"`
	Reactions   []Reaction      `json:"reactions,omitempty"`
	Pinned      bool            `json:"pinned,omitempty"`
	Quoted      *Quoted         `json:"quoted,omitempty"`

	MessageDetails
}

// MessageDetails is what only some messages have. A [Message] and its [Event] share these fields.
type MessageDetails struct {
	Files       []File `json:"files,omitempty"`
	Quote       int64  `json:"quote,omitempty"` // The seq of the message that it quotes.
	MentionAll  bool   `json:"mention_all,omitempty"`
	KeepUnread  bool   `json:"keep_unread,omitempty"`
	Push        Push   `json:"push,omitempty"`
	Priority    string `json:"priority,omitempty"`
	CollapseKey string `json:"collapse_key,omitempty"`
	Imported    bool   `json:"imported,omitempty"`
	Streaming   bool   `json:"streaming,omitempty"`   // Its body grows by chunks.
	Interrupted bool   `json:"interrupted,omitempty"` // The server ended the stream, after 60 s with no chunk.
}

// Quoted is the start of a quoted message as it now stands. It has only Seq if the reader may not see it.
type Quoted struct {
	Seq     int64  `json:"seq"`
	Sender  string `json:"sender,omitempty"`
	Body    string `json:"body,omitempty"` // Up to 256 bytes.
	Deleted bool   `json:"deleted,omitempty"`
}

// Reaction is the tally of one emoji on a message.
type Reaction struct {
	Emoji string `json:"emoji"`
	Count int    `json:"count"`
	Me    bool   `json:"me"`
}

// Message gets the message at seq. A deleted one has no content.
func (c *Client) Message(ctx context.Context, convID string, seq int64) (Message, error) {
	return call(ctx, c, request{method: http.MethodGet, path: messagePath(convID, seq)}, func(m *Message) bool { return m.Seq == seq })
}

// MessageQuery picks a page of history. Set at most one of BeforeSeq, AfterSeq and AroundSeq;
// with none, it is the latest page.
type MessageQuery struct {
	BeforeSeq *int64 // Exclusive.
	AfterSeq  *int64 // Exclusive.
	AroundSeq *int64
	Thread    *int64 // The replies to this seq only; 0 for roots only.
	Limit     int    // 50 unless given; at most 200.
}

// MessagePage is a page of history, in ascending order.
type MessagePage struct {
	Messages []Message `json:"messages"`
	HasMore  bool      `json:"has_more"` // More lie in the paging direction.
}

// Messages gets a page of a conversation's history.
func (c *Client) Messages(ctx context.Context, convID string, q MessageQuery) (MessagePage, error) {
	params := query{}.number("limit", int64(q.Limit)).optional("thread", q.Thread).
		optional("before_seq", q.BeforeSeq).optional("after_seq", q.AfterSeq).optional("around_seq", q.AroundSeq)
	r := request{method: http.MethodGet, path: messagesPath(convID), query: params}
	return call(ctx, c, r, func(p *MessagePage) bool { return p.Messages != nil })
}

// EventQuery picks a page of a conversation's events.
type EventQuery struct {
	AfterSeq int64 // Exclusive.
	Limit    int   // 50 unless given; at most 1,000.
}

// EventPage is a page of events, in ascending order. Hidden and expired ones are left out.
type EventPage struct {
	Events  []Event `json:"events"`
	HasMore bool    `json:"has_more"`
}

// Events gets a page of a conversation's events.
func (c *Client) Events(ctx context.Context, convID string, q EventQuery) (EventPage, error) {
	params := query{}.optional("after_seq", &q.AfterSeq).number("limit", int64(q.Limit))
	r := request{method: http.MethodGet, path: conversationPath(convID) + "/events", query: params}
	return call(ctx, c, r, func(p *EventPage) bool { return p.Events != nil })
}
