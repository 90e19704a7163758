package client

import "encoding/json"

// EventType says what an [Event] is, and so which of its fields are set.
type EventType string

// Changes to a conversation. Each has ConvID, Seq, TS, and Sender unless the backend made it.
const (
	EventMsg    EventType = "msg"    // What the [Draft] or [Notification] had, and MsgID, Imported, EditedTS, Deleted.
	EventEdit   EventType = "edit"   // Target, Body, Data, Mentions, Streamed, Interrupted, Deleted.
	EventDelete EventType = "delete" // Target.
	EventReact  EventType = "react"  // Target, Emoji, On.
	EventPin    EventType = "pin"    // Target, On.
	EventMember EventType = "member" // Op ("add", "remove", "update", "erase"), Users, Count, Role, Muted, Banned.
	EventConv   EventType = "conv"   // Op ("create", "update", "delete"), Conv, Owner, Imported.
)

// News about the application's copy of the conversation ConvID.
const (
	// EventGap says that the events after AfterSeq and up to LastSeq were not delivered.
	// [Conn.Next] returns one only if the [ConnectOptions] ask for it, or if fetching them is refused.
	EventGap EventType = "gap"
	// EventReset says that history was rewound: drop the copy. Events go on after LastSeq.
	EventReset EventType = "reset"
	// EventRemoved says that the user is no longer in the conversation.
	EventRemoved EventType = "removed"
)

// Transient states. They are not replayed, and a later one may replace an earlier one that is still queued.
const (
	EventReceipt  EventType = "receipt"  // ConvID, User, Kind ("delivered", "read"), Seq.
	EventTyping   EventType = "typing"   // ConvID, User.
	EventPresence EventType = "presence" // User, State ("online", "offline", "unknown"), LastSeen.

	// EventOwn has the user's Notify and UnreadFrom in ConvID, after either has changed. See [ConnectOptions.Own].
	EventOwn EventType = "own"
	// EventChunk has more Text of the streamed message Target in ConvID, from the byte Offset of its body. Chunks may be
	// dropped: if your copy is shorter than Offset, get it with [Client.Message]. See [ConnectOptions.Chunks].
	EventChunk EventType = "chunk"

	EventReady        EventType = "ready"        // Connected, at first and after each break: User, Gen, ConnID.
	EventSynced       EventType = "synced"       // Caught up: Gen, Partial.
	EventDisconnected EventType = "disconnected" // A connection or an attempt failed, and another follows: Err.
	EventError        EventType = "error"        // The server refused a frame that nobody waits on: ConvID, Err.
)

// Event is one thing that a socket reports.
type Event struct {
	Type   EventType `json:"t"`
	ConvID string    `json:"conv_id,omitempty"`
	Seq    int64     `json:"seq,omitempty"`
	TS     int64     `json:"ts,omitempty"`
	Sender string    `json:"sender,omitempty"`

	MsgID       string          `json:"msg_id,omitempty"`
	ClientMsgID string          `json:"client_msg_id,omitempty"`
	Body        string          `json:"body,omitempty"`
	Data        json.RawMessage `json:"data,omitempty"`
	Thread      int64           `json:"thread,omitempty"` // The root's seq, for a reply.
	Mentions    []string        `json:"mentions,omitempty"`
	Deleted     bool            `json:"deleted,omitempty"` // The message was deleted later, so its content is gone.
	Target      int64           `json:"target,omitempty"`  // The seq of the message concerned.
	Emoji       string          `json:"emoji,omitempty"`
	On          bool            `json:"on,omitempty"` // False if the reaction or the pin was taken back.

	MessageDetails

	Streamed bool   `json:"streamed,omitempty"`  // This edit ends a stream, and has the whole body.
	EditedTS int64  `json:"edited_ts,omitempty"` // Only for an imported message.
	Offset   int    `json:"offset,omitempty"`
	Text     string `json:"text,omitempty"`

	Op     string        `json:"op,omitempty"`
	Users  []string      `json:"users,omitempty"` // At most 100 of Count.
	Count  int           `json:"count,omitempty"`
	Role   Role          `json:"role,omitempty"`
	Muted  *bool         `json:"muted,omitempty"` // Nil unless it changed.
	Banned *bool         `json:"banned,omitempty"`
	Conv   *Conversation `json:"conv,omitempty"`
	Owner  string        `json:"owner,omitempty"` // Whom the backend named at the creation.

	Notify     string `json:"notify,omitempty"`
	UnreadFrom int64  `json:"unread_from,omitempty"` // Zero if there is no mark.

	AfterSeq int64 `json:"after_seq,omitempty"`
	LastSeq  int64 `json:"last_seq,omitempty"`

	User     string `json:"user,omitempty"`
	Kind     string `json:"kind,omitempty"`
	State    string `json:"state,omitempty"`
	LastSeen int64  `json:"last_seen,omitempty"`
	Gen      string `json:"gen,omitempty"`
	ConnID   string `json:"conn_id,omitempty"`
	Partial  bool   `json:"partial,omitempty"` // A partition is down. Its conversations follow, and then another EventSynced.
	Err      error  `json:"-"`
}

// MarshalJSON gives the event as the server sends it. A reaction or a pin always has "on", since
// a missing one means true, and a chunk always has "offset".
func (e Event) MarshalJSON() ([]byte, error) {
	type fields Event
	frame := struct {
		fields
		On     *bool `json:"on,omitempty"`
		Offset *int  `json:"offset,omitempty"`
	}{fields: fields(e)}
	if e.Type == EventReact || e.Type == EventPin {
		frame.On = &e.On
	}
	if e.Type == EventChunk {
		frame.Offset = &e.Offset
	}
	return json.Marshal(frame)
}

// isChange reports whether e takes up a seq, as types that this package doesn't know may.
func (e *Event) isChange() bool { return e.ConvID != "" && e.Seq > 0 && e.Type != EventReceipt }

// seqRange returns the seqs that a change or a gap accounts for: those above after, up to last.
func (e *Event) seqRange() (after, last int64, ok bool) {
	if e.Type == EventGap {
		return e.AfterSeq, e.LastSeq, true
	}
	return e.Seq - 1, e.Seq, e.isChange()
}

func gapEvent(convID string, after, last int64) Event {
	return Event{Type: EventGap, ConvID: convID, AfterSeq: after, LastSeq: last}
}
