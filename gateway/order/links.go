package order

import (
	"cmp"
	"math"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/command"
)

// confirmPatienceMS is how long a registration waits for an owner that is silent or behind the others. It is over two heartbeats.
const confirmPatienceMS = 2500

// links is what the gateway has heard from each partition's owner in this epoch.
type links struct {
	epoch       string
	byPartition map[int]*link

	// unconfirmed clients are registered, but some owner may not know yet.
	unconfirmed []registration
	// confirmed is the latest registration that has been confirmed. A link whose owner didn't know of it is broken.
	confirmed uint64
}

type registration struct {
	client   *Client
	revision uint64
	atMS     int64
}

// link is the numbered run of deliveries from one partition's owner to this gateway.
type link struct {
	// These four are from the latest header. The id is zero until the first of this epoch.
	id, count uint64
	registry  int64  // Which registry the owner reads. It changes if the bucket is made anew.
	revision  uint64 // How far the owner has read it.

	learned []learning // How its revision has risen lately, with no delivery lost.

	gen        int64            // The partition's part of gen, which outlasts an epoch.
	threshold  int64            // The owner's, which does too. Zero until it is heard.
	completeTo command.Position // Up to here in the log, every delivery has come or been reported as Missed.
	broken     bool             // A delivery after completeTo may be lost, and that is not reported yet.
}

// BeginEpoch forgets all registrations. Every client is confirmed anew once it is registered again.
func (h *Hub) BeginEpoch(epoch string) {
	h.epoch, h.unconfirmed, h.confirmed = epoch, nil, 0
	for _, l := range h.byPartition {
		*l = link{gen: l.gen, threshold: l.threshold}
	}
}

// Registered says that the client's entry is in the registry, at this revision.
func (h *Hub) Registered(c *Client, revision uint64) {
	h.unconfirmed = append(h.unconfirmed, registration{client: c, revision: revision, atMS: h.nowMS})
}

// confirmRegistrations rechecks each client that the owners now know of, unless its hello read all that they left it out of. What they committed before they knew is in the
// store, and the rest they have sent or will send. It doesn't wait for a broken link, whose own repair covers every client.
func (h *Hub) confirmRegistrations() {
	if len(h.unconfirmed) == 0 {
		return
	}
	h.breakLaggingLinks(h.unconfirmed[0])
	known, _ := h.revisionsKnown()
	var waiting []registration
	for _, r := range h.unconfirmed {
		switch c := r.client; {
		case r.revision <= known && (c.started || h.nowMS-r.atMS > helloPatienceMS):
			h.confirmed = max(h.confirmed, r.revision)
			if !h.helloCovers(r) {
				h.recheck(c)
			}
			c.readAt = nil
		case !c.left:
			waiting = append(waiting, r)
		}
	}
	h.unconfirmed = waiting
}

// revisionsKnown returns the least and the furthest that the owners of unbroken links have read of the registry.
func (h *Hub) revisionsKnown() (least, furthest uint64) {
	least = math.MaxUint64
	for _, l := range h.byPartition {
		if !l.broken {
			least, furthest = min(least, l.revision), max(furthest, l.revision)
		}
	}
	return min(least, furthest), furthest
}

// breakLaggingLinks gives up on the owners that keep a registration waiting, if another owner knows of it.
func (h *Hub) breakLaggingLinks(oldest registration) {
	if _, furthest := h.revisionsKnown(); h.nowMS-oldest.atMS < confirmPatienceMS || furthest < oldest.revision {
		return
	}
	for _, l := range h.byPartition {
		l.broken = l.broken || l.revision < oldest.revision
	}
}

// isNext reports whether a delivery is the next on a link that is intact.
func (h *Hub) isNext(header *delivery.Header) bool {
	l := h.byPartition[header.Partition]
	return l != nil && header.Epoch == h.epoch && !l.broken && header.Link == l.id && header.Count == l.count+1
}

// acceptHeader checks that a delivery is the next on its link, and reports whether to use its events.
// They are not used if they belong to another gen than the one that clients have.
func (h *Hub) acceptHeader(header *delivery.Header) bool {
	l := h.byPartition[header.Partition]
	if l == nil {
		l = new(link)
		h.byPartition[header.Partition] = l
	}
	if header.Ready && header.Gen != l.gen {
		known := l.gen != 0
		l.gen = header.Gen
		if known {
			h.forgetHeads()
			h.host.Rewound()
		}
	}
	if header.Threshold != l.threshold {
		l.threshold = header.Threshold
		h.followThresholds()
	}
	if header.Epoch == h.epoch {
		h.advanceLink(l, header)
	}
	return header.Gen == l.gen || l.gen == 0
}

// followThresholds takes the lowest of the owners' thresholds, since they decide what is broadcast.
func (h *Hub) followThresholds() {
	lowest := int64(math.MaxInt64)
	for _, l := range h.byPartition {
		lowest = min(lowest, cmp.Or(l.threshold, h.threshold))
	}
	if lowest != h.threshold {
		h.threshold = lowest
		h.RecheckAll()
	}
}

// advanceLink moves a link by one header: see the table in the package comment.
func (h *Hub) advanceLink(l *link, header *delivery.Header) {
	if l.registry != 0 && header.Registry != 0 && header.Registry != l.registry {
		h.host.RegistryLost()
	}
	if header.Registry != 0 {
		l.registry = header.Registry
	}
	// An owner that is still catching up with the log, or has not read the registry as far as the last
	// one had, may be leaving clients out. The link stays broken until it has, and is then repaired once.
	trusted := header.Ready && header.Revision >= h.confirmed
	switch {
	case l.id == 0 && h.confirmed == 0: // The first of this epoch, and every client is yet to be rechecked.
		l.completeTo, l.broken = header.Position, false
	case header.Link != l.id || header.Count != l.count+1 || !trusted:
		l.broken = true
	}
	l.learn(header)
	l.id, l.count, l.revision = header.Link, header.Count, header.Revision
	switch {
	case l.broken && trusted:
		if l.completeTo != header.Position {
			h.host.Missed(header.Partition, l.completeTo, header.Position)
		}
		l.completeTo, l.broken = header.Position, false
	case !l.broken && !header.More:
		l.completeTo = header.Position
	}
}
