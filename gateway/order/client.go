package order

import (
	"maps"
	"slices"
	"strings"

	"github.com/natter-chat/natter/internal/command"
)

// maxEnded bounds the ended subscriptions that a client keeps.
const maxEnded = 1024

// Client is one socket.
type Client struct {
	Sink  Sink
	Asked Asked
	user  string

	// subs is sorted by conversation. A slice is a tenth the size of a map for the usual few.
	subs      []*subscription
	endedSubs int             // How many of them have ended.
	view      map[string]bool // Nil until the client sends one.

	readAt    map[int]command.Position // Where each partition was as its hello was read. Nil once confirmed, or if that is in doubt.
	era       int                      // The hub's, as it joined.
	remainder *remainder               // Nil unless its hello was answered in part.

	toCheck  []*subscription // What the next job compares with the store.
	checkAll bool            // The next job compares every subscription, and looks for new memberships.
	started  bool            // Its hello has been answered.
	queued   bool            // It is in the hub's jobQueue.
	reading  bool            // The store is being read for it, for its hello or for a job.
	stalled  bool            // It is in the hub's stalled.
	left     bool            // Its socket has closed.
}

// Join adds a client. It gets nothing until its Hello is finished.
func (h *Hub) Join(user string, sink Sink) *Client {
	c := &Client{Sink: sink, user: user, reading: true, era: h.era}
	h.unanswered++
	h.users[user] = append(h.users[user], c)
	return c
}

// Leave removes a client.
func (h *Hub) Leave(c *Client) {
	if !c.started && !c.left {
		h.unanswered--
	}
	for _, s := range c.subs {
		h.unsubscribe(s)
	}
	c.subs, c.toCheck, c.remainder, c.left = nil, nil, nil, true
	h.users[c.user] = slices.DeleteFunc(h.users[c.user], func(other *Client) bool { return other == c })
	if len(h.users[c.user]) == 0 {
		delete(h.users, c.user)
	}
}

// Clients returns a user's clients. The slice is the hub's own.
func (h *Hub) Clients(user string) []*Client { return h.users[user] }

// Progress is where a client is in a conversation.
type Progress struct {
	Unknown    bool // Its partition has been missing since the hello.
	Member     bool // If not, the rest is zero.
	Conv       string
	Large      bool
	HandledSeq int64
}

// Progress returns where the client is in a conversation.
func (c *Client) Progress(convID string) Progress {
	if s := c.subscription(convID); s != nil && s.open() {
		return Progress{Member: true, Conv: s.conv.id, Large: s.conv.large(), HandledSeq: s.handledSeq}
	}
	return Progress{Unknown: c.owed(convID)}
}

// Cursors returns how far the frames given to the sink reach, in each of the client's conversations.
// For those that a partial hello lacks, it has the hello's own.
func (c *Client) Cursors() map[string]int64 {
	cursors := make(map[string]int64, len(c.subs))
	if c.remainder != nil {
		maps.Copy(cursors, c.remainder.request.Cursors)
	}
	for _, s := range c.subs {
		if s.open() {
			cursors[s.conv.id] = s.sentSeq
		}
	}
	return cursors
}

func (c *Client) find(convID string) (int, bool) {
	return slices.BinarySearchFunc(c.subs, convID, func(s *subscription, convID string) int { return strings.Compare(s.conv.id, convID) })
}

func (c *Client) subscription(convID string) *subscription {
	if i, ok := c.find(convID); ok {
		return c.subs[i]
	}
	return nil
}

// forgetEnded drops the ended subscriptions once there are too many. It waits while a job is out,
// since that job's result may be older than a removal, and only the ended subscription shows that.
func (c *Client) forgetEnded() {
	if c.endedSubs > maxEnded && !c.reading {
		c.subs, c.endedSubs = slices.DeleteFunc(c.subs, func(s *subscription) bool { return !s.open() }), 0
	}
}

// View sets the conversations that the client has on screen, and sends at once any gap that they are owed.
func (h *Hub) View(c *Client, convs []string) {
	c.view = make(map[string]bool, len(convs))
	for _, convID := range convs {
		c.view[convID] = true
		if s := c.subscription(convID); s != nil {
			s.sendGapTo(s.handledSeq)
		}
	}
}

// outOfView is never true of a client that has sent no view.
func (c *Client) outOfView(convID string) bool { return c.view != nil && !c.view[convID] }
