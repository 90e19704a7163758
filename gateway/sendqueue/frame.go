package sendqueue

import (
	"sync/atomic"

	"github.com/natter-chat/natter/internal/protocol"
)

// Frame is one message to a client. Frames are shared between sockets: nobody changes one.
type Frame struct {
	Payload []byte
	Op      byte // A control frame's opcode; zero for text.

	// A frame that moves a cursor from After to Last may be replaced by a gap.
	// One with a Conv and no Last is never dropped, and no gap reaches across it.
	Conv        string
	After, Last int64

	// Of a live event, for metrics: its conversation's size, and its commit in Unix nanoseconds.
	Members, Committed int64

	// Deflated is the payload once compressed, kept for the next socket that wants it.
	Deflated atomic.Pointer[[]byte]

	// Run, if set, stands in place of a payload.
	Run *Run
}

// Run is consecutive events of one conversation that are queued as one, since many sockets get them all.
type Run struct {
	Frames []*Frame
	// Framed is the bytes that they make on a WebSocket with no compression, kept for the next socket that wants them.
	Framed atomic.Pointer[[]byte]
	cost   int
}

// Join returns the frame that stands for a run of events.
func Join(events []*Frame) *Frame {
	first, run := events[0], &Run{Frames: events}
	for _, f := range events {
		run.cost += f.cost()
	}
	return &Frame{Run: run, Conv: first.Conv, After: first.After, Last: events[len(events)-1].Last, Members: first.Members, Committed: first.Committed}
}

// Each yields the frames of a run, or else the frame itself.
func (f *Frame) Each(yield func(*Frame) bool) {
	if f.Run == nil {
		yield(f)
		return
	}
	for _, part := range f.Run.Frames {
		if !yield(part) {
			return
		}
	}
}

// Count is how many frames the client gets.
func (f *Frame) Count() int {
	if f.Run != nil {
		return len(f.Run.Frames)
	}
	return 1
}

// Gap returns a gap frame.
func Gap(conv string, after, last int64) *Frame {
	return &Frame{Payload: protocol.GapFrame(conv, after, last), Conv: conv, After: after, Last: last}
}

func (f *Frame) cost() int {
	if f.Run != nil {
		return f.Run.cost
	}
	return len(f.Payload) + frameCost
}
