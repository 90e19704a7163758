package gateway

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/gateway/transport"
	"github.com/natter-chat/natter/internal/loop"
)

const (
	// writeBytes is where a write stops taking more frames, and the socket lets others have a turn.
	writeBytes = 64 << 10
	// bulkStep is how many sockets of a broadcast are written between looks at
	// the urgent ones. It keeps a small conversation's wait under a millisecond.
	bulkStep = 32
	// A write costs about 10 µs however little it carries. So a broadcast to minGather sockets or more first waits a little
	// for each, and the events that are close behind it share its writes.
	minGather       = 500
	gatherPerSocket = 2 * time.Microsecond
	maxGather       = 20 * time.Millisecond
)

// flusher is the only writer of its share of the sockets. Whatever was queued
// by the time that a socket's turn comes goes out in one write.
type flusher struct {
	wake loop.Signal
	buf  []byte

	mu           sync.Mutex
	urgent, bulk []*socket // A socket is in each at most about once.
}

// schedule asks for a flush, unless one is already due as soon. The caller holds the socket's lock.
func (s *socket) schedule(priority sendqueue.Priority) {
	if s.scheduled >= priority || s.out.Blocked() {
		return
	}
	s.scheduled = priority
	f := s.g.flushers[s.id%uint64(len(s.g.flushers))]
	f.mu.Lock()
	list := &f.urgent
	if priority == sendqueue.Bulk {
		list = &f.bulk
	}
	*list = append(*list, s)
	first := len(*list) == 1
	f.mu.Unlock()
	if first {
		f.wake.Notify()
	}
}

func (f *flusher) run(ctx context.Context) {
	var urgent, bulk []*socket
	for f.wake.Wait(ctx) {
		bulk = f.swap(&f.bulk, bulk)
		urgent = f.flushAll(f.swap(&f.urgent, urgent))
		if len(bulk) >= minGather {
			urgent = f.flushUrgentFor(min(time.Duration(len(bulk))*gatherPerSocket, maxGather), urgent)
		}
		for step := range slices.Chunk(bulk, bulkStep) {
			f.flushAll(step)
			runtime.Gosched() // With few cores, the urgent work may not have got this far yet.
			urgent = f.flushAll(f.swap(&f.urgent, urgent))
		}
		f.mu.Lock()
		if len(f.bulk)+len(f.urgent) > 0 {
			f.wake.Notify()
		}
		f.mu.Unlock()
	}
}

func (f *flusher) flushUrgentFor(d time.Duration, spare []*socket) []*socket {
	over := time.NewTimer(d)
	defer over.Stop()
	for {
		select {
		case <-f.wake:
			spare = f.flushAll(f.swap(&f.urgent, spare))
		case <-over.C:
			return spare
		}
	}
}

// swap takes a list, and leaves the spare one's memory in its place.
func (f *flusher) swap(list *[]*socket, spare []*socket) []*socket {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := *list
	*list = spare[:0]
	return taken
}

func (f *flusher) flushAll(sockets []*socket) []*socket {
	for _, s := range sockets {
		if !f.flush(s) {
			s.finish()
		}
	}
	clear(sockets)
	return sockets
}

// flush writes once, and reports whether the connection is still there.
func (f *flusher) flush(s *socket) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scheduled == sendqueue.NoPriority || s.phase == closed {
		return true
	}
	s.scheduled = sendqueue.NoPriority
	f.buf = append(f.buf[:0], s.unsent...)
	sent := writeStats{slow: s.stalled != 0 || s.out.State() != sendqueue.Normal}
	for len(f.buf) < writeBytes && !s.out.Empty() {
		frame := s.out.Pop()
		sent.add(frame)
		if s.sse != nil {
			for part := range frame.Each {
				f.buf = appendEvent(f.buf, part)
			}
		} else {
			f.buf = transport.AppendFrame(f.buf, frame, s.deflate)
		}
	}
	n, err := s.conn.Write(f.buf)
	if err != nil {
		return false
	}
	sent.count()
	if n > 0 || s.unsent == nil {
		s.stalled = 0
	}
	s.unsent = nil
	switch {
	case n < len(f.buf):
		s.block(f.buf[n:])
	case !s.out.Empty():
		s.schedule(sendqueue.Bulk)
	case s.phase == closing:
		s.conn.CloseWrite()
	}
	return true
}

// block keeps what a write left over until the transport calls Writable. The caller holds the socket's lock.
func (s *socket) block(rest []byte) {
	s.unsent = slices.Clone(rest)
	s.out.SetBlocked(true)
	if s.stalled == 0 {
		s.stalled = s.g.now()
	}
	s.rearm()
	s.afterPush(sendqueue.Bulk)
}

// Writable implements transport.Handler.
func (s *socket) Writable() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.out.SetBlocked(false)
	s.schedule(sendqueue.Urgent)
}
