// Package delivery is what a partition's owner sends to a node after a commit:
// answers, events and signals, in one NATS message. Deliveries are never stored.
package delivery

import (
	"slices"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

// Delivery is one message from an owner. An empty one is a heartbeat.
type Delivery struct {
	Header  Header
	Results []command.Result
	Events  []*Event
	Signals []Signal
}

// Header lets a gateway notice that it has missed something.
type Header struct {
	Partition int
	// Link names one unbroken run of deliveries to one node, and Count numbers
	// them. Link is zero on a broadcast, and to a node with no lease.
	Link, Count uint64
	// Position is the end of the batch. More says that more deliveries of it follow.
	Position command.Position
	More     bool
	// Committed is when the batch was, in Unix nanoseconds by the owner's clock. It is only for metrics.
	Committed int64

	// Epoch is the gateway's, as the owner knows it. Recipients were found in
	// the Registry of this identity as of Revision, which is zero while it loads.
	Epoch    string
	Registry int64
	Revision uint64
	// KnownAfter is a position after which every batch had its recipients found as of Revision. In format 1 it is Position.
	KnownAfter command.Position

	Threshold int64 // The owner's broadcast threshold.
	Gen       int64 // The partition's part of gen.
	Ready     bool  // The store holds all that was acked, as it does once the owner has caught up with the log.
	Stopped   bool  // The owner can't commit now. Format 1 lacks it.
}

// Flags say what an event means for the sockets that carry its conversation.
type Flags uint8

// The flags of an event.
const (
	Joins      Flags = 1 << iota // It adds Users.
	Leaves                       // It removes Users.
	Ends                         // It deletes the conversation.
	Mentions                     // It mentions Users.
	Unlisted                     // It adds more users than its frame lists.
	Large                        // The conversation's events are broadcast, or will be after this batch.
	FromJoined                   // Members see history only from their joining.
	Veiled                       // Its conversation hides plain members from each other.
)

// Event is an event's frame, encoded once, with what a gateway must know without parsing it.
type Event struct {
	Conv  string
	Seq   int64
	Flags Flags
	Edits int64 // The seq of the message that it edits.
	Users []string
	Frame []byte // Shared: nobody changes it.

	// For metrics. Both are zero for an event that was read from the store.
	Members, Committed int64

	about *about // See Prepare.
}

// NewEvent encodes an event. Whom it adds or removes is for the caller to set.
func NewEvent(e *protocol.Event) *Event {
	p := &Event{Conv: e.ConvID, Seq: e.Seq, Frame: e.Frame()}
	if e.T == protocol.EventEdit {
		p.Edits = e.Target
	}
	if e.Count > len(e.Users) {
		p.Flags |= Unlisted
	}
	if len(e.Mentions) > 0 {
		p.Flags, p.Users = p.Flags|Mentions, e.Mentions
	}
	return p
}

// Is reports whether the event has any of the flags.
func (e *Event) Is(flags Flags) bool { return e.Flags&flags != 0 }

// Names reports whether the event has the flag, and the user is among its Users.
func (e *Event) Names(flag Flags, user string) bool {
	return e.Is(flag) && slices.Contains(e.Users, user)
}

// Typing is the Kind of a signal that is not a receipt.
const Typing = "typing"

// Signal is a frame that is no event: a receipt, word that a member is typing, or one of those that a socket must ask for.
type Signal struct {
	Conv, User string
	Kind       string // protocol.Delivered, protocol.Read, Typing, protocol.FrameOwn or protocol.FrameChunk.
	Seq        int64
	Members    int64
	Private    bool   // Only for the user's own devices.
	Frame      []byte // For the last two kinds, which format 1 lacks.
	Head       int64  // For a chunk, its conversation's last event after the commit.
}
