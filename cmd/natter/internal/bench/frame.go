package bench

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"sync/atomic"

	"github.com/go-json-experiment/json"
)

// frame is what the bench needs of a server's frame. Sockets share it, so nobody changes one.
type frame struct {
	Type         string `json:"t"`
	ConvID       string `json:"conv_id"`
	Seq          int64  `json:"seq"`
	Sender       string `json:"sender"`
	ClientMsgID  string `json:"client_msg_id"`
	Body         string `json:"body"`
	AfterSeq     int64  `json:"after_seq"`
	LastSeq      int64  `json:"last_seq"`
	Gen          string `json:"gen"`
	AfterMS      int64  `json:"after_ms"`
	Code         string `json:"code"`
	Message      string `json:"message"`
	RetryAfterMS int64  `json:"retry_after_ms"`

	sent *message // What a msg event was found to carry, unaltered.
	text []byte   // Set while it is in the cache.
}

func (f *frame) identify(l *ledger) {
	if f.Type == "msg" {
		f.sent = l.identify(f)
	}
}

// decoder decodes and checks a message once, however many sockets get the same bytes. Without
// that, a big channel would measure the bench's JSON parser.
type decoder struct {
	seed   maphash.Seed
	recent [1024]atomic.Pointer[frame]
}

func (d *decoder) decode(text []byte, l *ledger) (*frame, error) {
	const telling = 256 // Enough of either end to hold the seq; the comparison covers the rest.
	hash := maphash.Bytes(d.seed, text[:min(len(text), telling)]) + maphash.Bytes(d.seed, text[max(len(text)-telling, 0):])
	slot := &d.recent[hash%uint64(len(d.recent))]
	if f := slot.Load(); f != nil && bytes.Equal(f.text, text) {
		return f, nil
	}
	f := new(frame)
	if json.Unmarshal(text, f) != nil { // The parser's own error could quote a body.
		return nil, fmt.Errorf("the server sent %d bytes that are not a valid frame", len(text))
	}
	f.identify(l)
	if f.sent != nil {
		f.text = bytes.Clone(text)
		slot.Store(f)
	}
	return f, nil
}
