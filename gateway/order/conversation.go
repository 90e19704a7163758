package order

import (
	"slices"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/gateway/sendqueue"
)

// conversation is one that some client of this gateway is in.
type conversation struct {
	id      string
	subs    []*subscription
	headSeq int64 // The latest event that every subscription has been offered, or is to be checked for.

	unfollow      func() // Set while the conversation is large.
	sizedAtSeq    int64  // The seq at which its size was last known.
	polledSeq     int64  // The store's head at the last poll.
	newlyFollowed bool   // It was followed after the last poll.
}

func (conv *conversation) large() bool { return conv.unfollow != nil }

// priority lets a broadcast wait behind the frames of small conversations.
func (conv *conversation) priority() sendqueue.Priority {
	if conv.large() {
		return sendqueue.Bulk
	}
	return sendqueue.Urgent
}

// subscribe puts a client in a conversation after startSeq, or, if it was there before, where it left off.
func (h *Hub) subscribe(c *Client, convID string, v delivery.Viewer, startSeq int64) *subscription {
	conv := h.convs[convID]
	if conv == nil {
		conv = &conversation{id: convID, headSeq: h.strayHeads[convID]}
		h.convs[convID] = conv
	}
	i, was := c.find(convID)
	if was {
		c.endedSubs--
	} else {
		c.subs = slices.Insert(c.subs, i, &subscription{client: c, handledSeq: startSeq, sentSeq: startSeq})
	}
	s := c.subs[i]
	s.joined, s.fromJoined, s.admin = v.Joined, v.Floor > 1, v.Admin
	s.conv, s.index = conv, int32(len(conv.subs))
	conv.subs = append(conv.subs, s)
	return s
}

// unsubscribe ends a subscription. The client keeps it, so that it goes on from the same seq if its user is added again.
func (h *Hub) unsubscribe(s *subscription) {
	if !s.open() {
		return
	}
	s.regroup()
	conv := s.conv
	last := len(conv.subs) - 1
	conv.subs[s.index], conv.subs[last].index = conv.subs[last], s.index
	conv.subs[last], conv.subs = nil, conv.subs[:last]
	s.index, s.held, s.handledSeq = ended, nil, s.sentSeq
	s.client.endedSubs++
	if last == 0 {
		h.unfollow(conv)
		delete(h.convs, conv.id)
		h.noteStray(conv.id, conv.headSeq)
		conv.subs = nil
	}
}

// forgetHeads is for a rewind. Sockets take a while to close, and new ones must not inherit seqs that the store no longer has.
func (h *Hub) forgetHeads() {
	h.doubtHellos()
	for _, conv := range h.convs {
		conv.headSeq, conv.sizedAtSeq, conv.polledSeq = 0, 0, 0
	}
}

// subscribeJoiners subscribes the clients of the users whom an event adds.
func (h *Hub) subscribeJoiners(e *delivery.Event) (subs []*subscription) {
	for _, user := range e.Users {
		for _, c := range h.users[user] {
			if s := h.subscribeJoiner(c, e); s != nil {
				subs = append(subs, s)
			}
		}
	}
	return subs
}

func (h *Hub) subscribeJoiner(c *Client, e *delivery.Event) *subscription {
	c.forgetEnded()
	switch s := c.subscription(e.Conv); {
	case !c.started, c.owed(e.Conv): // Its hello is being answered, from a snapshot that may or may not have this.
		h.recheck(c)
		return nil
	case s != nil && (e.Seq <= s.handledSeq || s.open() && e.Seq <= s.joined): // A repeat.
		return nil
	case s != nil && s.open(): // Added again, before it has heard of its removal.
		h.recheck(c)
		return nil
	}
	v := delivery.Viewer{User: c.user, Joined: e.Seq, Floor: 1}
	if e.Is(delivery.FromJoined) {
		v.Floor = e.Seq
	}
	s := h.subscribe(c, e.Conv, v, e.Seq-1)
	s.handledSeq = max(s.handledSeq, v.Floor-1)
	return s
}

// noteSize follows a conversation's broadcasts for as long as it is large. Word of its size as of an earlier seq is ignored.
func (h *Hub) noteSize(conv *conversation, seq int64, large bool) {
	if seq < conv.sizedAtSeq {
		return
	}
	conv.sizedAtSeq = seq
	if large != conv.large() {
		for _, s := range conv.subs {
			s.client.Sink.Regrouped()
		}
	}
	if !large {
		h.unfollow(conv)
	} else if !conv.large() {
		conv.unfollow = h.host.Follow(conv.id)
		conv.newlyFollowed = true
		h.followed[conv.id] = conv
	}
}

func (h *Hub) unfollow(conv *conversation) {
	if !conv.large() {
		return
	}
	conv.unfollow()
	conv.unfollow = nil
	delete(h.followed, conv.id)
	for _, s := range conv.subs { // The last broadcasts may be missed now, and no poll would find them.
		h.check(s)
	}
}

// Poll is a read of large conversations' heads. Their broadcasts are not numbered, so only this finds that the last was lost.
type Poll struct {
	Convs         []string
	newlyFollowed map[string]bool
}

// PollAll starts a poll of every large conversation. Make sure that NATS has the subscriptions before reading the heads.
func (h *Hub) PollAll() *Poll { return h.poll(func(*conversation) bool { return true }) }

// PollNew is PollAll for only those that were followed since the last poll.
func (h *Hub) PollNew() *Poll {
	return h.poll(func(conv *conversation) bool { return conv.newlyFollowed })
}

func (h *Hub) poll(wanted func(*conversation) bool) *Poll {
	p := &Poll{newlyFollowed: map[string]bool{}}
	for id, conv := range h.followed {
		if wanted(conv) {
			p.Convs = append(p.Convs, id)
			p.newlyFollowed[id] = conv.newlyFollowed
			conv.newlyFollowed = false
		}
	}
	slices.Sort(p.Convs)
	return p
}

// FinishPoll takes the heads that were read.
func (h *Hub) FinishPoll(p *Poll, heads map[string]int64) {
	for _, id := range p.Convs {
		conv := h.followed[id]
		if conv == nil {
			continue
		}
		// The newest events are probably still on their way, so only the head of the poll before is overdue.
		// But nothing is on its way that was broadcast before the gateway followed the conversation.
		overdue := conv.polledSeq
		conv.polledSeq = heads[id]
		if p.newlyFollowed[id] {
			overdue = conv.polledSeq
		}
		if overdue > conv.headSeq {
			conv.headSeq = overdue
			for _, s := range conv.subs {
				h.checkIfBehind(s)
			}
		}
	}
}
