package order

import (
	"cmp"
	"slices"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/sync/catchup"
)

// An event that is committed after a hello's read can miss the client in two ways: its owner doesn't know of the client yet, or
// it comes before the client has subscribed. A second read finds both, but doubles the cost of a connect. This file says when it
// can be spared: when every owner knew of the client by the position that the read saw, and whatever came meanwhile was noted.

const (
	// helloPatienceMS is how long a registration that the owners know of waits for its hello's result.
	helloPatienceMS = 200
	maxStrayHeads   = 10_000
	// maxLearnings is for each link. To forget one only costs a second read.
	maxLearnings = 256
)

// hellos is what has happened while hellos were being read.
type hellos struct {
	unanswered int
	strayHeads map[string]int64 // Of conversations that had events, and have no client here. A new subscription is checked against its own.
	era        int              // A hello that began in an earlier one may have missed something that was not noted.
}

// learning says that an owner has had a revision of the registry for every batch after a position.
type learning struct {
	revision uint64
	after    command.Position
}

func (h *hellos) noteStray(convID string, headSeq int64) {
	if h.unanswered == 0 || headSeq <= h.strayHeads[convID] {
		return
	}
	if len(h.strayHeads) == maxStrayHeads {
		h.doubtHellos()
	}
	if h.strayHeads == nil {
		h.strayHeads = map[string]int64{}
	}
	h.strayHeads[convID] = headSeq
}

// doubtHellos gives a second read to every hello that is under way.
func (h *hellos) doubtHellos() { h.era, h.strayHeads = h.era+1, nil }

func (h *hellos) endHello(c *Client, result *catchup.Result) {
	if c.era == h.era && result.Missing.Empty() {
		c.readAt = result.ReadAt
	}
	if h.unanswered--; h.unanswered == 0 {
		h.strayHeads = nil
	}
}

// learn takes a header before the link has moved on to it.
func (l *link) learn(header *delivery.Header) {
	switch {
	case l.id == 0 || l.broken || header.Revision < l.revision:
		l.learned = append(l.learned[:0], learning{revision: header.Revision, after: header.Position})
	case header.Revision > l.revision:
		if len(l.learned) == maxLearnings {
			l.learned = slices.Delete(l.learned, 0, maxLearnings/2)
		}
		l.learned = append(l.learned, learning{revision: header.Revision, after: header.KnownAfter})
	}
}

// helloCovers reports whether the client's hello read every batch whose owner didn't know of this registration.
func (h *Hub) helloCovers(r registration) bool {
	for partition, l := range h.byPartition {
		read, asked := r.client.readAt[partition]
		i, _ := slices.BinarySearchFunc(l.learned, r.revision, func(k learning, revision uint64) int { return cmp.Compare(k.revision, revision) })
		if !asked || l.broken || i == len(l.learned) || l.learned[i].after.Seq > read.Seq || l.learned[i].after.Time > read.Time {
			return false
		}
	}
	return true
}
