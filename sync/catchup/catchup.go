// Package catchup decides what a client has missed, and how much of it to send.
package catchup

import (
	"cmp"
	"slices"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

// The budget. What is over it becomes a gap.
const (
	MaxBehind = 1000 // Events of one conversation.
	MaxEvents = 5000 // Events in all.
	MaxBytes  = 4 << 20
)

// Request asks what a user has missed.
type Request struct {
	User    string
	Cursors map[string]int64
	Gen     string

	// Live says that the cursors are those of an open socket, which is owed
	// events up to its own removal, and every event of a conversation that it joined.
	Live bool
	// Resumed says that the cursors are all that the client had, so a conversation without one starts at its joining.
	Resumed bool
	// AtHead says that a conversation without a cursor starts at its head, with no frame.
	AtHead bool
	// Backend says that it is the backend's, which is taken to be in the conversations that have a cursor.
	Backend bool
	// Only leaves out the conversations that have no cursor.
	Only bool
	// Missing is the partitions that can't be read now. The result says nothing of their conversations.
	Missing command.PartitionSet
}

// Membership is a user's row in a conversation, with that conversation's head.
type Membership struct {
	Conv                       string
	History                    string
	Joined, Left, Delivered    int64
	LastSeq, LastTS, ExpiredTo int64
	Members                    int64
	Admin, Veiled              bool // The user's role is above member; the roster is hidden.
}

// Result is what a user has missed, most recently active first.
type Result struct {
	Gen      string
	Standing protocol.Standing
	Convs    []Conv
	// Missing is the partitions that it says nothing of: the request's, and any that the read could not reach.
	Missing command.PartitionSet
	// ReadAt has, for a hello, each partition's checkpoint from just before the read. Results share it: nobody changes it.
	ReadAt map[int]command.Position
}

// Conv is what was missed in one conversation.
type Conv struct {
	ID string
	delivery.Viewer
	Members int64

	Removed bool // The user is not in it; nothing below applies.
	Reset   bool // The client's copy is of another history.
	Left    bool // The event at Last removes the user.

	// The client has After, and will have Last. Events holds some of those between, ascending; the rest are gaps.
	After, Last int64
	Events      []*delivery.Event
	// Wanted is the events to fetch; it is empty if none are.
	Wanted Range
}

// Range is the events of a conversation after one seq, through another.
type Range struct {
	Conv        string
	After, Last int64
	Veiled      bool // Its roster is hidden.
}

// Event encodes one of the range's events.
func (r Range) Event(e *protocol.Event) *delivery.Event {
	event := delivery.NewEvent(e)
	if r.Veiled {
		event.Flags |= delivery.Veiled
		event.Prepare()
	}
	return event
}

// Len returns how many events the range spans.
func (r Range) Len() int64 { return r.Last - r.After }

// Plan spends the budget of events. It reorders the memberships.
func Plan(req *Request, gen string, memberships []Membership) []Conv {
	slices.SortFunc(memberships, func(a, b Membership) int {
		return cmp.Or(cmp.Compare(b.LastTS, a.LastTS), cmp.Compare(a.Conv, b.Conv))
	})
	convs := make([]Conv, 0, len(memberships))
	budget, withCursor := int64(MaxEvents), 0
	for _, m := range memberships {
		cursor, given := req.Cursors[m.Conv]
		if req.Missing.Holds(m.Conv) || m.Left > 0 && (!req.Live || !given || m.Joined == 0 || m.Joined == m.Left) {
			continue
		}
		if given {
			withCursor++
		}
		c := place(req, m, cursor, given)
		if req.AtHead && !given {
			c.After = c.Last
		} else if !req.Live && (c.After > c.Last || req.Gen != "" && req.Gen != gen) {
			c.Reset, c.After = true, c.Last
		}
		if wanted := (Range{m.Conv, max(c.After, c.Floor-1, m.ExpiredTo), c.Last, m.Veiled}); wanted.Len() > 0 && wanted.Len() <= min(MaxBehind, budget) {
			c.Wanted, budget = wanted, budget-wanted.Len()
		}
		convs = append(convs, c)
	}
	if withCursor < len(req.Cursors) {
		convs = append(convs, removed(req, convs)...)
	}
	return convs
}

// removed returns the conversations that have a cursor, and that the user is not in.
func removed(req *Request, planned []Conv) (convs []Conv) {
	in := make(map[string]bool, len(planned))
	for i := range planned {
		in[planned[i].ID] = true
	}
	for conv := range req.Cursors {
		if !in[conv] && !req.Missing.Holds(conv) {
			convs = append(convs, Conv{ID: conv, Removed: true})
		}
	}
	slices.SortFunc(convs, func(a, b Conv) int { return cmp.Compare(a.ID, b.ID) })
	return convs
}

func place(req *Request, m Membership, cursor int64, given bool) Conv {
	c := Conv{
		ID: m.Conv, Viewer: delivery.Viewer{User: req.User, Joined: m.Joined, Floor: protocol.Floor(m.History, m.Joined), Admin: m.Admin},
		Members: m.Members, Left: m.Left > 0, After: cursor, Last: cmp.Or(m.Left, m.LastSeq),
	}
	if !given {
		c.After = m.Delivered
		if req.Live || req.Resumed {
			c.After = m.Joined - 1
		}
	}
	return c
}

// Frames returns what a socket gets between ready and synced.
func (r *Result) Frames() []protocol.Raw {
	frames := []protocol.Raw{}
	for i := range r.Convs {
		c := &r.Convs[i]
		if c.Removed {
			frames = append(frames, protocol.RemovedFrame(c.ID))
		} else if c.Reset {
			frames = append(frames, protocol.ResetFrame(c.ID, c.Last))
		}
		at := c.After
		for _, e := range c.Events {
			if e.Seq > at+1 {
				frames = append(frames, protocol.GapFrame(c.ID, at, e.Seq-1))
			}
			frames, at = append(frames, e.FrameFor(&c.Viewer)), e.Seq
		}
		if at < c.Last {
			frames = append(frames, protocol.GapFrame(c.ID, at, c.Last))
		}
	}
	return frames
}
