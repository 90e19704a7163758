package protocol

import "strconv"

// The close codes of a socket, beyond those of RFC 6455.
const (
	CloseRestarting   = 1012
	CloseTryAgain     = 1013
	CloseUnauthorized = 4001
	CloseRevoked      = 4003
	CloseTooSlow      = 4008
	CloseSilent       = 4009
)

// The kinds of receipt, which are also the frames that cause them.
const (
	Delivered = "delivered"
	Read      = "read"
)

// ClientFrame has the fields of every frame that a client sends.
type ClientFrame struct {
	T      string `json:"t"`
	ConvID string `json:"conv_id"`
	Write

	Seq   *int64   `json:"seq"`
	Convs []string `json:"convs"`
	Users []string `json:"users"`

	Token   string           `json:"token"`
	Cursors map[string]int64 `json:"cursors"`
	Gen     string           `json:"gen"`
	HBMS    int64            `json:"hb_ms"`
	Frames  []string         `json:"frames"`
	Start   string           `json:"start"`
}

// The frames that a socket gets only if its hello asks for them.
const (
	FrameOwn   = "own"
	FrameChunk = "chunk"
)

// StartAtHead, as a hello's start, passes over what was missed in the conversations that have no cursor.
const StartAtHead = "head"

// Write has the fields of send, edit, delete, react and pin.
type Write struct {
	ClientMsgID string `json:"client_msg_id"`
	Content
	SendOptions
	Files  []string `json:"files"`
	Thread int64    `json:"thread"`
	Target int64    `json:"target"`
	Emoji  string   `json:"emoji"`
	On     *bool    `json:"on"`
}

// ParseFrame decodes a client's frame. Even with an error it returns the t,
// conv_id and client_msg_id that it could find, so the answer can repeat them.
func ParseFrame(data []byte) (*ClientFrame, error) {
	f := new(ClientFrame)
	if f.readPlain(data) {
		return f, nil
	}
	*f = ClientFrame{}
	err := Unmarshal(data, f)
	if err == nil {
		return f, nil
	}
	var loose struct {
		T           Raw `json:"t"`
		ConvID      Raw `json:"conv_id"`
		ClientMsgID Raw `json:"client_msg_id"`
	}
	_ = Unmarshal(data, &loose) // Whatever was read before the fault will do.
	return &ClientFrame{T: text(loose.T), ConvID: text(loose.ConvID), Write: Write{ClientMsgID: text(loose.ClientMsgID)}}, err
}

// readPlain takes the commonest frames without reflection: a send of only text, and a cursor.
func (f *ClientFrame) readPlain(data []byte) bool {
	seq := int64(-1)
	ok := ReadFlat(data, []FlatField{
		{Name: "t", Text: &f.T}, {Name: "conv_id", Text: &f.ConvID}, {Name: "client_msg_id", Text: &f.ClientMsgID},
		{Name: "body", Text: &f.Body}, {Name: "seq", Number: &seq},
	})
	if seq >= 0 {
		f.Seq = new(seq)
	}
	return ok && (f.T == "send" || f.T == Delivered || f.T == Read)
}

func text(raw Raw) (s string) {
	_ = Unmarshal(raw, &s) // Anything but a string counts as absent.
	return s
}

// Ready answers a hello.
type Ready struct {
	T      string `json:"t"`
	User   string `json:"user"`
	ConnID string `json:"conn_id"`
	Gen    string `json:"gen"`
	HBMS   int64  `json:"hb_ms"`
}

// Ack answers a write. One that changed nothing has no Seq.
type Ack struct {
	T           string `json:"t"`
	ConvID      string `json:"conv_id"`
	ClientMsgID string `json:"client_msg_id,omitzero"`
	Seq         int64  `json:"seq,omitzero"`
	MsgID       string `json:"msg_id,omitzero"`
	TS          int64  `json:"ts,omitzero"`
}

// Frame encodes the ack.
func (a *Ack) Frame() []byte {
	return NewFlat(128+len(a.ConvID)+len(a.ClientMsgID)).Text("t", a.T).Text("conv_id", a.ConvID).Text("client_msg_id", a.ClientMsgID).
		Number("seq", a.Seq).Text("msg_id", a.MsgID).Number("ts", a.TS).End()
}

// ErrorFrame returns the frame that refuses a request.
func ErrorFrame(err *Error, conv, key string) []byte {
	return Marshal(struct {
		T string `json:"t"`
		Error
		ConvID      string `json:"conv_id,omitzero"`
		ClientMsgID string `json:"client_msg_id,omitzero"`
	}{"error", *err, conv, key})
}

// notice is a frame about a conversation that is not an event.
type notice struct {
	T        string `json:"t"`
	ConvID   string `json:"conv_id"`
	AfterSeq *int64 `json:"after_seq,omitzero"`
	LastSeq  *int64 `json:"last_seq,omitzero"`
	User     string `json:"user,omitzero"`
}

// GapFrame says that the events after one seq, through another, were not sent.
func GapFrame(conv string, after, last int64) []byte {
	return Marshal(&notice{T: "gap", ConvID: conv, AfterSeq: &after, LastSeq: &last})
}

// ResetFrame tells a client to drop its copy and go on from last.
func ResetFrame(conv string, last int64) []byte {
	return Marshal(&notice{T: "reset", ConvID: conv, LastSeq: &last})
}

// RemovedFrame tells a client that its user is not in the conversation.
func RemovedFrame(conv string) []byte { return Marshal(&notice{T: "removed", ConvID: conv}) }

// ReceiptFrame says that a member's cursor has moved.
func ReceiptFrame(conv, user, kind string, seq int64) []byte {
	return NewFlat(80+len(conv)+len(user)).Text("t", "receipt").Text("conv_id", conv).Text("user", user).Text("kind", kind).Number("seq", seq).End()
}

// TypingFrame says that a member is typing.
func TypingFrame(conv, user string) []byte {
	return Marshal(&notice{T: "typing", ConvID: conv, User: user})
}

// OwnFrame tells a user's sockets of their own settings in a conversation.
func OwnFrame(conv, notify string, unreadFrom int64) []byte {
	return NewFlat(64+len(conv)).Text("t", FrameOwn).Text("conv_id", conv).Text("notify", notify).Number("unread_from", unreadFrom).End()
}

// ChunkFrame has more of a streamed message's body.
func ChunkFrame(conv string, target, offset int64, text string) []byte {
	f := NewFlat(80+len(conv)+len(text)).Text("t", FrameChunk).Text("conv_id", conv).Number("target", target)
	return Flat(strconv.AppendInt(f.name("offset"), offset, 10)).Text("text", text).End()
}

// ReconnectFrame asks a client to move to another node.
func ReconnectFrame(afterMS int64) []byte {
	return Marshal(struct {
		T       string `json:"t"`
		AfterMS int64  `json:"after_ms"`
	}{"reconnect", afterMS})
}
