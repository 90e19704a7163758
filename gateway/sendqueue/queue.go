// Package sendqueue holds one socket's unsent frames, and decides what a slow reader loses.
package sendqueue

import (
	"sync"
	"sync/atomic"

	"github.com/natter-chat/natter/internal/protocol"
)

const (
	softBytes = 256 << 10
	hardBytes = 1 << 20
	// burstBytes is the limit while the socket still takes all that it is given:
	// one large batch is no reason to call a reader slow.
	burstBytes = 8 << 20
	// overBudgetBytes is the limit of a blocked socket while the node is over its budget.
	overBudgetBytes = 16 << 10
	// frameCost is counted for each frame besides its payload, so the bounds on bytes bound the count too.
	frameCost = 64
	// maxSignals bounds the signals held back. Later ones about new subjects are dropped.
	maxSignals = 1024
)

// Priority is how soon a socket wants its turn to write. A socket's own frames never change order.
type Priority uint8

// The priorities, from lowest to highest.
const (
	NoPriority Priority = iota // The socket has not asked for a turn.
	Bulk                       // The frame goes to many sockets, and can wait behind other sockets' frames.
	Urgent                     // Someone is waiting for it.
)

// State is how far behind a reader is. It goes back to Normal when the queue empties.
type State uint8

// The states, from best to worst.
const (
	Normal  State = iota
	Soft          // Past the soft limit: signals are merged and held back.
	Gaps          // It has passed the hard limit: events become gaps, now at the soft limit.
	TooSlow       // Even the frames that can't be dropped are over the limit: close it.
)

// Budget is the bytes that a node's blocked sockets may queue together.
type Budget struct {
	Limit   int64
	used    atomic.Int64
	readers [TooSlow + 1]atomic.Int64
}

// Used returns the bytes queued.
func (b *Budget) Used() int64 { return b.used.Load() }

// Readers returns how many queues are in a state other than Normal.
func (b *Budget) Readers(s State) int64 { return b.readers[s].Load() }

// Queue is a queue in which pushing never waits. Its owner does the locking.
type Queue struct {
	Budget *Budget

	frames         []*Frame
	borrowed       *[borrowedFrames]*Frame // What frames is in, until it is empty or outgrows that.
	bytes          int
	catchUpBytes   int // How much of bytes, from the front, is a catch-up, which has a budget of its own.
	collapsedBytes int // What the last collapse left, so that the next waits until it can gain something.
	signals        map[string]*Frame
	state          State
	blocked        bool
}

// State returns how far behind the reader is.
func (q *Queue) State() State { return q.state }

// Empty reports whether there is nothing to pop.
func (q *Queue) Empty() bool { return len(q.frames) == 0 }

// Blocked reports whether the socket has refused a write.
func (q *Queue) Blocked() bool { return q.blocked }

// SetBlocked says whether the socket has refused a write. Only then do its bytes count against the node.
func (q *Queue) SetBlocked(blocked bool) {
	if blocked == q.blocked {
		return
	}
	q.blocked = blocked
	if blocked {
		q.Budget.used.Add(int64(q.bytes))
		q.enforceLimits()
	} else {
		q.Budget.used.Add(-int64(q.bytes))
	}
}

// Push queues a frame.
func (q *Queue) Push(f *Frame) {
	q.add(f)
	if q.bytes > overBudgetBytes {
		q.enforceLimits()
	}
}

// PushCatchUp queues a frame of the catch-up that follows a hello.
func (q *Queue) PushCatchUp(f *Frame) {
	q.add(f)
	q.catchUpBytes = q.bytes
}

// borrowedFrames is room for what most turns to write find queued.
const borrowedFrames = 64

var spare = sync.Pool{New: func() any { return new([borrowedFrames]*Frame) }}

func (q *Queue) add(f *Frame) {
	if q.frames == nil {
		q.borrowed = spare.Get().(*[borrowedFrames]*Frame)
		q.frames = q.borrowed[:0]
	}
	moves := len(q.frames) == cap(q.frames)
	q.frames = append(q.frames, f)
	if moves {
		q.giveBack()
	}
	q.grow(f.cost())
}

// giveBack is for when frames has left the borrowed memory, which would keep alive frames that are no longer counted.
func (q *Queue) giveBack() {
	if q.borrowed != nil {
		clear(q.borrowed[:])
		spare.Put(q.borrowed)
		q.borrowed = nil
	}
}

// Signal queues a frame that a later one with the same key may replace.
func (q *Queue) Signal(key string, f *Frame) {
	switch {
	case q.state == Normal:
		q.Push(f)
	case q.signals == nil:
		q.signals = map[string]*Frame{key: f}
	case len(q.signals) < maxSignals || q.signals[key] != nil:
		q.signals[key] = f
	}
}

// Pop returns the next frame, or nil. A queue that it empties holds no memory.
func (q *Queue) Pop() *Frame {
	if len(q.frames) == 0 {
		return nil
	}
	f := q.frames[0]
	q.frames[0], q.frames = nil, q.frames[1:]
	q.grow(-f.cost())
	q.catchUpBytes = max(0, q.catchUpBytes-f.cost())
	if len(q.frames) == 0 {
		q.backToNormal()
	}
	return f
}

// Clear drops everything.
func (q *Queue) Clear() {
	q.grow(-q.bytes)
	q.giveBack()
	q.frames, q.signals, q.catchUpBytes, q.collapsedBytes = nil, nil, 0, 0
	q.enter(Normal)
}

func (q *Queue) enter(s State) {
	if s != q.state {
		q.Budget.readers[q.state].Add(-1)
		q.Budget.readers[s].Add(1)
		q.state = s
	}
}

// backToNormal queues the signals that were held back while the reader was behind.
func (q *Queue) backToNormal() {
	held := q.signals
	q.Clear()
	for _, f := range held {
		q.Push(f)
	}
}

func (q *Queue) grow(bytes int) {
	q.bytes += bytes
	if q.blocked {
		q.Budget.used.Add(int64(bytes))
	}
}

// enforceLimits moves the queue to a worse state if it has grown past the limit of this one.
func (q *Queue) enforceLimits() {
	if q.bytes > softBytes {
		q.enter(max(q.state, Soft))
	}
	if q.bytes <= max(q.limit(), q.collapsedBytes+q.collapsedBytes/2) {
		return
	}
	q.collapse()
	q.collapsedBytes, q.catchUpBytes = q.bytes, 0
	q.enter(max(q.state, Gaps))
	if q.blocked && q.bytes > hardBytes || q.bytes > burstBytes {
		q.enter(TooSlow)
	}
}

func (q *Queue) limit() int {
	switch {
	case !q.blocked:
		return q.catchUpBytes + burstBytes
	case q.Budget.Used() > q.Budget.Limit:
		return overBudgetBytes
	case q.state >= Gaps:
		return softBytes
	default:
		return q.catchUpBytes + hardBytes
	}
}

// collapse replaces each run of a conversation's events, and of its gaps, by one gap.
func (q *Queue) collapse() {
	var kept []*Frame
	runs := map[string]*Frame{}
	for _, f := range q.frames {
		switch run := runs[f.Conv]; {
		case f.Last == 0:
			delete(runs, f.Conv)
			kept = append(kept, f)
		case run != nil:
			run.Last = f.Last
		default:
			runs[f.Conv] = &Frame{Conv: f.Conv, After: f.After, Last: f.Last}
			kept = append(kept, runs[f.Conv])
		}
	}
	bytes := 0
	for _, f := range kept {
		if f.Last > 0 {
			f.Payload = protocol.GapFrame(f.Conv, f.After, f.Last)
		}
		bytes += f.cost()
	}
	q.frames = kept
	q.giveBack()
	q.grow(bytes - q.bytes)
}
