package fanout

import (
	"slices"
	"unique"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
	layout "github.com/natter-chat/natter/nats"
)

// usersPerRecord keeps the largest record under 128 KiB, which is the least that NATS must take in a message.
const usersPerRecord = 200

// Everything here runs with the registry locked for reading.

func (p *Publisher) addEvents(b *Batch) {
	routesByConv := p.routesByConv(b)
	for _, e := range b.Events {
		c := b.Audience(e.ConvID)
		event := p.wrap(c, e)
		if !c.Listed() {
			p.addEvent(temporary(p.broadcast, e.ConvID, p.registry.bus.Conv, command.NewestFormat), event, event.Users)
		}
		told := p.addForAffected(event, e)
		for _, r := range routesByConv[e.ConvID] {
			if told[r] == nil {
				p.addEvent(r, event, event.Users)
			}
		}
	}
}

// routesByConv finds the gateways of each conversation whose members are all
// known. Those whom the batch removes still get what came before that.
func (p *Publisher) routesByConv(b *Batch) map[string][]*route {
	routesByConv := make(map[string][]*route, len(b.Events))
	for _, e := range b.Events {
		c := b.Audience(e.ConvID)
		if !c.Listed() {
			continue
		}
		routes, known := routesByConv[e.ConvID]
		if !known {
			routes = p.membersRoutes(c)
		}
		for _, r := range p.find(nil, e.Left, false) {
			if !slices.Contains(routes, r) {
				routes = append(routes, r)
			}
		}
		routesByConv[e.ConvID] = routes
	}
	return routesByConv
}

func (p *Publisher) membersRoutes(c Audience) (routes []*route) {
	p.stamp++
	for user := range c.Users {
		routes = p.find(routes, user, true)
	}
	return routes
}

// find appends the routes to a user's gateways. With more, it leaves out those of the search so far.
func (p *Publisher) find(routes []*route, user string, more bool) []*route {
	if !more {
		p.stamp++
	}
	if user == "" {
		return routes
	}
	p.registry.gateways(layout.HashUser(user), func(gateway unique.Handle[Gateway]) {
		if r := p.routes[gateway]; r != nil && r.stamp != p.stamp {
			r.stamp = p.stamp
			routes = append(routes, r)
		}
	})
	return routes
}

// large holds during both batches that cross the threshold: the last one sent
// directly, which has gateways subscribe, and the last one broadcast.
func (p *Publisher) large(c Audience) bool {
	return !c.Listed() || c.Size() > p.header.Threshold
}

func (p *Publisher) wrap(c Audience, e Event) *delivery.Event {
	event := delivery.NewEvent(e.Event)
	event.Members = c.Size()
	if p.large(c) {
		event.Flags |= delivery.Large
	}
	if c.Veiled() {
		event.Flags |= delivery.Veiled
	}
	if c.FromJoined() {
		event.Flags |= delivery.FromJoined
	}
	switch {
	case e.Joined != nil:
		event.Flags |= delivery.Joins
	case e.Left != "":
		event.Flags, event.Users = event.Flags|delivery.Leaves, []string{e.Left}
	case e.T == protocol.EventConv && e.Op == protocol.OpDelete:
		event.Flags |= delivery.Ends
	}
	return event
}

// addForAffected sends a join or a removal straight to its users' gateways,
// whatever the conversation's size, and tells each only of its own users.
func (p *Publisher) addForAffected(event *delivery.Event, e Event) map[*route][]string {
	affected := e.Joined
	if e.Left != "" {
		affected = event.Users
	}
	if len(affected) == 0 {
		return nil
	}
	told := map[*route][]string{}
	for _, user := range affected {
		for _, r := range p.find(nil, user, false) {
			told[r] = append(told[r], user)
		}
	}
	for r, users := range told {
		for chunk := range slices.Chunk(users, usersPerRecord) {
			p.addEvent(r, event, chunk)
		}
	}
	return told
}

func (p *Publisher) addSignals(b *Batch) {
	var conv string
	var routes []*route
	for i := range b.Signals {
		s := &b.Signals[i]
		c := b.Audience(s.Conv)
		p.addSignal(c, s, func() []*route { // A conversation's receipts come in runs, which share one search.
			if conv != s.Conv {
				conv, routes = s.Conv, p.membersRoutes(c)
			}
			return routes
		})
	}
}

func (p *Publisher) addSignal(c Audience, s *delivery.Signal, toMembers func() []*route) {
	s.Members = c.Size()
	s.Private = s.Private || p.large(c)
	var routes []*route
	switch {
	case s.Kind == protocol.FrameChunk && !c.Listed():
		routes = []*route{temporary(p.broadcast, s.Conv, p.registry.bus.Conv, command.NewestFormat)}
	case s.Kind == protocol.FrameChunk:
		routes = toMembers()
	case s.Kind == protocol.FrameOwn:
		routes = p.find(nil, s.User, false)
	case s.Kind == protocol.Delivered && c.Size() > protocol.MaxIntimate:
	case !s.Private:
		routes = toMembers()
	case s.Kind == protocol.Read:
		routes = p.find(nil, s.User, false)
	}
	for _, r := range routes {
		if s.Frame == nil || min(p.format, r.knows) > command.FirstFormat {
			p.add(r, func(records *delivery.Records) { records.Signal(s) })
		}
	}
}
