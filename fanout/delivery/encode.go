package delivery

import (
	"encoding/binary"

	"github.com/natter-chat/natter/internal/command"
)

// A delivery is its format's number, a header, and then records, each of which starts with a tag.
//
// From format 2, the header and each record start with their length. So a later release may add kinds of record, and
// fields at the end of any part, and a reader skips what it doesn't know. Format 1 has no lengths, and never changes.
// A node drops a delivery of a format that it doesn't know, with the answers and the heartbeat in it.
const (
	tagResult = iota + 1
	tagEvent
	tagSignal
)

const lengthBytes = 4

// Records is the body of a delivery being built, in a format.
type Records struct {
	Format int
	Bytes  []byte
}

// Seal appends a whole delivery to dst.
func Seal(dst []byte, h *Header, body Records) []byte {
	r := Records{Format: body.Format, Bytes: append(dst, byte(body.Format))}
	start := r.begin()
	r.number(int64(h.Partition)).number(int64(h.Link)).number(int64(h.Count))
	r.number(int64(h.Position.Seq)).number(h.Position.Time).flag(h.More).number(h.Committed)
	r.text(h.Epoch).number(h.Registry).number(int64(h.Revision))
	r.number(h.Threshold).number(h.Gen).flag(h.Ready)
	if r.Format > command.FirstFormat {
		r.flag(h.Stopped).number(int64(h.KnownAfter.Seq)).number(h.KnownAfter.Time)
	}
	r.end(start)
	return append(r.Bytes, body.Bytes...)
}

// Result appends the answer to a command.
func (r *Records) Result(res *command.Result) {
	defer r.end(r.begin())
	r.number(tagResult).number(int64(res.Ref)).flag(res.Err != nil)
	if res.Err != nil {
		r.text(string(res.Err.Code)).text(res.Err.Message)
		return
	}
	r.number(res.Seq).number(res.TS).text(res.MsgID).flag(res.Repeat).number(res.Members)
	if r.Format > command.FirstFormat {
		r.number(res.Length).number(res.Repeated).number(res.TooOld)
	}
}

// Event appends an event, with these users in place of its own.
func (r *Records) Event(e *Event, users []string) {
	defer r.end(r.begin())
	r.number(tagEvent).text(e.Conv).number(e.Seq).number(int64(e.Flags)).number(e.Edits).number(e.Members).number(int64(len(users)))
	for _, user := range users {
		r.text(user)
	}
	r.number(int64(len(e.Frame)))
	r.Bytes = append(r.Bytes, e.Frame...)
}

// Signal appends a signal.
func (r *Records) Signal(s *Signal) {
	defer r.end(r.begin())
	r.number(tagSignal).text(s.Conv).text(s.User).text(s.Kind).number(s.Seq).number(s.Members).flag(s.Private)
	if r.Format > command.FirstFormat {
		r.text(string(s.Frame)).number(s.Head)
	}
}

// begin leaves room for a part's length, and returns where the part starts.
func (r *Records) begin() int {
	if r.Format > command.FirstFormat {
		r.Bytes = binary.BigEndian.AppendUint32(r.Bytes, 0)
	}
	return len(r.Bytes)
}

func (r *Records) end(start int) {
	if r.Format > command.FirstFormat {
		binary.BigEndian.PutUint32(r.Bytes[start-lengthBytes:], uint32(len(r.Bytes)-start))
	}
}

func (r *Records) number(n int64) *Records {
	r.Bytes = binary.AppendUvarint(r.Bytes, uint64(n))
	return r
}

func (r *Records) text(s string) *Records {
	r.number(int64(len(s)))
	r.Bytes = append(r.Bytes, s...)
	return r
}

func (r *Records) flag(set bool) *Records {
	if set {
		return r.number(1)
	}
	return r.number(0)
}
