package order

import (
	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/protocol"
)

const (
	// maxHeld bounds the events that wait behind a hole. Past it they are read from the store with the hole.
	maxHeld = 512
	// gapIntervalMS is the least time between two gaps for a large conversation that is out of view.
	gapIntervalMS = 3000
)

// subscription is one client's progress in one conversation. There is one for every membership
// of every socket, so it is kept to 64 bytes.
type subscription struct {
	client     *Client
	conv       *conversation // Once it has ended, only the id counts.
	handledSeq int64         // Every event up to here has been sent, or covered by a gap that is sent or deferred.
	sentSeq    int64         // The client's cursor. It is below handledSeq only while a gap is deferred.
	held       *[]*event     // Events that came early, ascending. Nil unless one is missing.
	nextGapMS  int64         // The earliest time for its next deferred gap.

	joined     int64 // These three are its delivery.Viewer.
	fromJoined bool
	admin      bool

	checking    bool  // It is in its client's toCheck.
	gapDeferred bool  // It is in the hub's owedGaps.
	index       int32 // In the conversation's subs, or ended.
}

const ended = -1

// open reports whether the membership has not ended.
func (s *subscription) open() bool { return s.index != ended }

func (s *subscription) viewer() delivery.Viewer {
	v := delivery.Viewer{User: s.client.user, Joined: s.joined, Floor: 1, Admin: s.admin}
	if s.fromJoined {
		v.Floor = s.joined
	}
	return v
}

// event is a delivery's event with the frame that all subscriptions share.
type event struct {
	*delivery.Event
	shared   sendqueue.Frame
	nameless *sendqueue.Frame // What plain members share instead, under a hidden roster.
	regroups bool             // It is about members or the conversation itself.
}

func wrap(run []*delivery.Event) []event {
	events := make([]event, len(run))
	for i, e := range run {
		events[i].Event, events[i].regroups = e, e.IsOf(protocol.EventMember) || e.IsOf(protocol.EventConv)
		f := &events[i].shared
		f.Payload, f.Conv, f.After, f.Last = e.Frame, e.Conv, e.Seq-1, e.Seq
		f.Members, f.Committed = e.Members, e.Committed
		if payload := e.NamelessFrame(); payload != nil {
			events[i].nameless = &sendqueue.Frame{Payload: payload, Conv: e.Conv, After: e.Seq - 1, Last: e.Seq, Members: e.Members, Committed: e.Committed}
		}
	}
	return events
}

// join returns one frame for several messages in a row, since those look the same to every member. For any other run it returns nil.
func join(events []event) *sendqueue.Frame {
	if len(events) == 1 {
		return nil
	}
	frames := make([]*sendqueue.Frame, len(events))
	for i := range events {
		if e := &events[i]; !e.IsOf(protocol.EventMsg) || e.Seq != events[0].Seq+int64(i) {
			return nil
		}
		frames[i] = &events[i].shared
	}
	return sendqueue.Join(frames)
}

// isLiveAt reports whether the client has been sent everything through seq, and takes what follows as it comes.
func (s *subscription) isLiveAt(seq int64) bool {
	return s.handledSeq == seq && s.sentSeq == seq && s.held == nil && !s.offScreen()
}

// regroup tells the sink of a change of members, unless the conversation is too large for that to matter.
func (s *subscription) regroup() {
	if s.open() && !s.conv.large() {
		s.client.Sink.Regrouped()
	}
}

// offer gives a subscription a live event, which may be early, late or a repeat.
func (h *Hub) offer(s *subscription, e *event) {
	switch {
	case e.Seq == s.handledSeq+1:
		h.emitLive(s, e)
		if s.held != nil {
			h.emitHeld(s)
		}
	case e.Seq <= s.handledSeq: // A repeat.
	case s.held == nil:
		s.held = &[]*event{e}
		h.check(s)
	default:
		*s.held = hold(*s.held, e)
	}
}

func hold(held []*event, e *event) []*event {
	switch {
	case e.Seq <= held[len(held)-1].Seq: // A repeat, or one that the job will read.
		return held
	case len(held) == maxHeld:
		return []*event{e}
	}
	return append(held, e)
}

// ends reports whether the event deletes the conversation, or removes the subscription's user.
func (e *event) ends(s *subscription) bool {
	return e.Is(delivery.Ends|delivery.Leaves) && (e.Is(delivery.Ends) || e.Names(delivery.Leaves, s.client.user))
}

// emitHeld emits the held events that now follow on.
func (h *Hub) emitHeld(s *subscription) {
	for s.held != nil && (*s.held)[0].Seq <= s.handledSeq+1 {
		e := (*s.held)[0]
		if *s.held = (*s.held)[1:]; len(*s.held) == 0 {
			s.held = nil
		}
		if e.Seq > s.handledSeq {
			h.emitLive(s, e)
		}
	}
}

// emitLive also follows the user's role, which the store's events come with.
func (h *Hub) emitLive(s *subscription, e *event) {
	if e.regroups {
		v := s.viewer()
		e.Update(&v)
		s.admin = v.Admin
	}
	h.emit(s, e, e.ends(s))
}

// emit sends an event, after a gap for whatever it passes over. If it is the last that the user may see, the subscription ends.
// Off screen, only the user's own joining, removal and mentions are sent, and the rest go into a deferred gap.
func (h *Hub) emit(s *subscription, e *event, last bool) {
	s.handledSeq = e.Seq
	if !last && s.offScreen() && e.Seq != s.joined && !e.Names(delivery.Mentions, s.client.user) {
		h.deferGap(s)
		return
	}
	if e.regroups {
		s.regroup()
	}
	s.sendGapTo(e.Seq - 1)
	s.sentSeq = e.Seq
	v := s.viewer()
	switch look := e.LookFor(&v); {
	case last: // With no Last, so that it never becomes a gap.
		s.client.Sink.Push(&sendqueue.Frame{Payload: e.FrameFor(&v), Conv: s.conv.id}, sendqueue.Urgent)
		h.unsubscribe(s)
	case look == delivery.Nameless:
		s.client.Sink.Push(e.nameless, s.conv.priority())
	case look == delivery.Personal:
		s.client.Sink.Push(&sendqueue.Frame{Payload: e.FrameFor(&v), Conv: s.conv.id, After: e.Seq - 1, Last: e.Seq}, s.conv.priority())
	default:
		s.client.Sink.Push(&e.shared, s.conv.priority())
	}
}

// offScreen reports whether the client gets gaps in place of this conversation's events.
func (s *subscription) offScreen() bool { return s.conv.large() && s.client.outOfView(s.conv.id) }

// sendGapTo brings the client's cursor to seq with a gap, if it isn't there.
func (s *subscription) sendGapTo(seq int64) {
	if s.sentSeq < seq {
		s.client.Sink.Push(sendqueue.Gap(s.conv.id, s.sentSeq, seq), sendqueue.Bulk)
		s.sentSeq = seq
		s.regroup()
	}
}

// deferGap has a later Tick send the gap, so that one covers many events.
func (h *Hub) deferGap(s *subscription) {
	if !s.gapDeferred {
		s.gapDeferred = true
		h.owedGaps = append(h.owedGaps, s)
	}
}

func (h *Hub) sendDeferredGaps(nowMS int64) {
	waiting := h.owedGaps[:0]
	for _, s := range h.owedGaps {
		switch {
		case s.sentSeq == s.handledSeq:
			s.gapDeferred = false
		case nowMS >= s.nextGapMS:
			s.sendGapTo(s.handledSeq)
			s.gapDeferred, s.nextGapMS = false, nowMS+gapIntervalMS
		default:
			waiting = append(waiting, s)
		}
	}
	clear(h.owedGaps[len(waiting):])
	h.owedGaps = waiting
}
