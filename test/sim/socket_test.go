package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/natter-chat/natter/gateway/order"
	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sync/catchup"
)

// socket is a client that holds every frame against the promises.
type socket struct {
	g        *gateway
	user, id string
	client   *order.Client
	out      sendqueue.Queue
	cursors  map[string]int64
	inside   map[string]bool // The conversations that it believes it is in, and so has exact cursors for.
	// starts is where it must begin in each conversation that its hello had no cursor for, until it is sent something of it.
	starts map[string]int64
}

func newSocket(g *gateway, user, id string, cursors map[string]int64) *socket {
	s := &socket{g: g, user: user, id: id, cursors: map[string]int64{}, inside: map[string]bool{}, starts: map[string]int64{}}
	s.out.Budget = new(sendqueue.Budget) // Always over it, so that a blocked socket's events soon become gaps.
	for conv, seq := range cursors {
		s.cursors[conv], s.inside[conv] = seq, true
	}
	return s
}

// noteStarts is called as the hello, or the rest of it, reads the store. It goes by the rows alone, and asks neither the hub nor the catch-up's plan.
func (s *socket) noteStarts(req *catchup.Request) {
	store := s.g.w.store
	for _, conv := range convs {
		if _, given := req.Cursors[conv]; given || req.Missing.Holds(conv) || s.client.Partial() && !s.client.Progress(conv).Unknown {
			continue
		}
		if m := store.member(rules.MemberKey{Conv: conv, User: s.user}); m.Active() && !store.convs[conv].Deleted {
			s.starts[conv] = m.DeliveredSeq
		}
	}
}

// position returns how far the client is in a conversation, and whether it has any reason to think that it is a member.
func (s *socket) position(conv string) (seq int64, inside bool) {
	if start, ok := s.starts[conv]; ok {
		return start, true
	}
	return s.cursors[conv], s.inside[conv]
}

func (s *socket) Push(f *sendqueue.Frame, _ sendqueue.Priority) { s.out.Push(f) }
func (s *socket) Regrouped()                                    {}
func (s *socket) Signal(string, *sendqueue.Frame)               {}

func (s *socket) act() {
	switch w := s.g.w; {
	case w.mishap("reconnect", 5):
		s.g.disconnect(s)
		cursors := maps.Clone(s.cursors)
		maps.DeleteFunc(cursors, func(conv string, _ int64) bool { return !s.inside[conv] })
		pick(w.rng, w.gateways...).connect(s.user, cursors)
	case w.mishap("view", 8):
		s.g.hub.View(s.client, convs[:w.rng.IntN(len(convs)+1)])
	case w.mishap("slow reader", 6):
		s.out.SetBlocked(true)
		s.out.Push(&sendqueue.Frame{Payload: padding})
	default:
		s.read()
	}
}

var padding = make([]byte, 16<<10)

type frame struct {
	protocol.Event
	AfterSeq int64 `json:"after_seq"`
	LastSeq  int64 `json:"last_seq"`
}

func (s *socket) read() {
	s.out.SetBlocked(false)
	for next := s.out.Pop(); next != nil; next = s.out.Pop() {
		for part := range next.Each {
			if part.Conv != "" {
				s.take(part.Payload)
			}
		}
	}
}

func (s *socket) take(payload []byte) {
	var f frame
	if err := protocol.Unmarshal(payload, &f); err != nil {
		violate("%v", err)
	}
	s.g.w.counts[f.T]++
	switch f.T {
	case "reset":
		violate("%s got a reset, though nothing was rewound", s.id)
	case "removed": // The client drops its copy, and the cursor with it.
		delete(s.inside, f.ConvID)
		delete(s.cursors, f.ConvID)
		delete(s.starts, f.ConvID)
	case "gap":
		s.cover(f.ConvID, f.AfterSeq, f.LastSeq)
	default:
		s.cover(f.ConvID, f.Seq-1, f.Seq)
		s.checkEvent(&f.Event)
	}
}

func (s *socket) cover(conv string, after, last int64) {
	if at, inside := s.position(conv); after < at || inside && after > at || last <= after {
		violate("promise 4: %s was at %d in %s, and then got (%d, %d]", s.id, at, conv, after, last)
	}
	s.cursors[conv], s.inside[conv] = last, true
	delete(s.starts, conv)
}

func (s *socket) checkEvent(e *protocol.Event) {
	made := s.g.w.store.made[e.ConvID]
	if int(e.Seq) > len(made) {
		violate("promise 1: %s got event %d of %s before its commit", s.id, e.Seq, e.ConvID)
	}
	stored := &made[e.Seq-1]
	if stored.T != e.T || stored.MsgID != e.MsgID || stored.TS != e.TS || e.Body != "" && stored.Body != e.Body {
		violate("promise 2: %s got %+v, but the store made %+v", s.id, e, stored.Event)
	}
	if stored.Left == s.user || e.Op == protocol.OpDelete {
		delete(s.inside, e.ConvID)
	}
	// The last event that they may have: that of the membership which this one is in, or with all history, of any later one.
	joined := int64(0)
	for i := range made {
		if m := &made[i]; slices.Contains(m.Joined, s.user) && (m.Seq <= e.Seq || made[0].Conv.History == protocol.HistoryAll) {
			joined = m.Seq
		} else if m.Left == s.user && m.Seq < e.Seq {
			joined = 0
		}
	}
	if joined == 0 {
		violate("%s got event %d of %s, which %s may not see", s.id, e.Seq, e.ConvID, s.user)
	}
	s.checkRoster(e, made)
	if e.Body != "" && e.Target > 0 && e.Target < protocol.Floor(made[0].Conv.History, joined) {
		violate("%s got the text of an edit of message %d of %s, from before %s joined", s.id, e.Target, e.ConvID, s.user)
	}
}

// checkRoster goes by the events alone. A frame may be made at any time after its event, so it may name another
// plain member only if, at some time since, the roster was open or its reader an admin.
func (s *socket) checkRoster(e *protocol.Event, made []rules.Event) {
	hidden, admin, sawThrough := false, made[0].Sender == s.user, false
	for i := range made {
		switch m := &made[i]; {
		case m.Conv != nil:
			hidden = m.Conv.Roster == protocol.RosterAdmins
		case m.T == protocol.EventMember && slices.Contains(m.Users, s.user):
			admin = m.Role != protocol.RoleMember
		}
		sawThrough = sawThrough || made[i].Seq >= e.Seq && (!hidden || admin)
	}
	others := slices.ContainsFunc(e.Users, func(user string) bool { return user != s.user })
	plainReactor := e.T == protocol.EventReact && e.Role == "" && e.Sender != "" && e.Sender != s.user
	if !sawThrough && (others || plainReactor) {
		violate("%s learned of another member from %+v, although the roster was hidden", s.id, e)
	}
}

// No later event comes to show the wrong start, so only the final check can notice it.
func TestASocketThatWasSentNothingIsStillChecked(t *testing.T) {
	check := func(broken sabotage) (found any) {
		defer func() { found = recover() }()
		w := newWorld(1, broken)
		w.heal()
		for _, user := range users {
			w.gateways[0].connect(user, nil)
		}
		w.heal()
		w.checkSockets()
		return nil
	}
	if found := check(intact); found != nil {
		t.Errorf("with a sound hub: %v", found)
	}
	if found := fmt.Sprint(check(startAtHead)); !strings.HasPrefix(found, "promise 5") {
		t.Errorf("with a hub that starts at the head: %v", found)
	}
}
