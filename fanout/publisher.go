package fanout

import (
	"math/rand/v2"
	"strings"
	"unique"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
)

// Conn is the connection to NATS.
type Conn interface {
	Publish(subject string, data []byte) error
	MaxPayload() int64
}

// State is where a partition stands. See delivery.Header.
type State struct {
	Format         int
	Position       command.Position
	Gen            int64
	Ready, Stopped bool
}

// headerBytes is room for a delivery's header.
const headerBytes = 256

// Answer is a result, and the node that waits for it.
type Answer struct {
	Node string
	command.Result
}

// Batch is what one commit has to tell.
type Batch struct {
	Audience func(conv string) Audience // Of each conversation in Events and Signals, as it stands after the commit.
	Events   []Event
	Signals  []delivery.Signal
	Answers  []Answer

	Committed int64 // Unix nanoseconds, for metrics.
}

// Event is a committed event, with the members whom it affects.
type Event struct {
	*protocol.Event
	Joined []string // All whom it added.
	Left   string   // Whom it removed.
}

// Audience is a conversation's members.
type Audience interface {
	Size() int64
	// Listed reports whether Users gives them all. If not, the conversation's events are broadcast.
	Listed() bool
	Users(yield func(user string) bool)
	// FromJoined reports whether they see history only from their joining.
	FromJoined() bool
	// Veiled reports whether plain members are hidden from each other.
	Veiled() bool
}

// Publisher sends one partition's deliveries during one owner's term. It is for one goroutine.
type Publisher struct {
	registry  *Registry
	conn      Conn
	format    int
	maxBytes  int // Of a delivery's records: what NATS takes in a message, up to its usual 1 MiB.
	header    delivery.Header
	published command.Position // The end of the last batch.

	routes    map[unique.Handle[Gateway]]*route // To each live node.
	byNode    map[string]*route
	unleased  map[string]*route // To nodes that only wait for answers, for this batch.
	broadcast map[string]*route // To each large conversation, for this batch.
	stamp     uint64            // Marks the routes that a search has found already.
	sealed    []byte
}

// route is the way to one subject.
type route struct {
	subject     string
	epoch       string
	knows       int // The newest format that its reader knows.
	link, count uint64
	stamp       uint64
	full        [][]byte
	open        delivery.Records // Kept between batches, for its memory.
}

// NewPublisher starts a new link to every node, which tells gateways that something may have been missed.
func NewPublisher(r *Registry, conn Conn, partition int, threshold int64) *Publisher {
	return &Publisher{
		registry: r, conn: conn, header: delivery.Header{Partition: partition, Threshold: threshold},
		routes: map[unique.Handle[Gateway]]*route{}, byNode: map[string]*route{},
		unleased: map[string]*route{}, broadcast: map[string]*route{},
	}
}

// Reach sets where the partition stands, for the deliveries that follow.
func (p *Publisher) Reach(s State) {
	p.format, p.maxBytes = s.Format, int(min(p.conn.MaxPayload(), 1<<20))-headerBytes
	p.header.Position, p.header.Gen, p.header.Ready, p.header.Stopped = s.Position, s.Gen, s.Ready, s.Stopped
}

// Heartbeat sends an empty delivery to every live node.
func (p *Publisher) Heartbeat(roster cluster.Roster) {
	p.reroute(roster)
	p.registry.mu.RLock()
	p.noteRegistry()
	p.registry.mu.RUnlock()
	for _, r := range p.routes {
		p.send(r, nil, lastOfBatch)
	}
}

// noteRegistry puts in the header how much of the registry is known, and since when. It needs the registry locked for reading.
func (p *Publisher) noteRegistry() {
	h := &p.header
	if p.published == (command.Position{}) { // What came before was another publisher's.
		h.KnownAfter = h.Position
	} else if h.Registry != p.registry.identity || h.Revision != p.registry.revision {
		h.KnownAfter = p.published
	}
	h.Registry, h.Revision, p.published = p.registry.identity, p.registry.revision, h.Position
}

func (p *Publisher) reroute(roster cluster.Roster) {
	for gateway := range p.routes {
		if g := gateway.Value(); !g.in(roster) {
			delete(p.routes, gateway)
			delete(p.byNode, g.Node)
		}
	}
	for key, lease := range roster {
		if strings.HasPrefix(key, cluster.NodeLease) && p.byNode[lease.Node] == nil {
			r := &route{subject: p.registry.bus.Node(lease.Node), epoch: lease.Epoch, knows: lease.Knows(), link: rand.Uint64() | 1}
			p.routes[unique.Make(Gateway{lease.Node, lease.Epoch})], p.byNode[lease.Node] = r, r
		}
	}
}

// Publish sends a batch. Call it only after the commit: a gateway that
// registers too late to be found here then finds the events in the store.
func (p *Publisher) Publish(b *Batch) {
	p.header.Committed = b.Committed
	p.registry.mu.RLock()
	p.noteRegistry()
	p.addEvents(b)
	p.addSignals(b)
	p.registry.mu.RUnlock()
	for i := range b.Answers {
		p.add(p.toNode(b.Answers[i].Node), func(r *delivery.Records) { r.Result(&b.Answers[i].Result) })
	}
	// Broadcasts go first, so that word of a join never makes other members' sockets see a jump.
	for _, routes := range []map[string]*route{p.broadcast, p.byNode, p.unleased} {
		for _, r := range routes {
			p.flush(r)
		}
	}
	clear(p.broadcast)
	clear(p.unleased)
}

func (p *Publisher) toNode(node string) *route {
	if r := p.byNode[node]; r != nil {
		return r
	}
	return temporary(p.unleased, node, p.registry.bus.Node, command.KnownFormat(node))
}

func temporary(routes map[string]*route, name string, subject func(string) string, knows int) *route {
	if routes[name] == nil {
		routes[name] = &route{subject: subject(name), knows: knows}
	}
	return routes[name]
}

// add appends a record. If that makes the delivery too large, the record starts the next one.
func (p *Publisher) add(r *route, write func(*delivery.Records)) {
	before := len(r.open.Bytes)
	r.open.Format = min(p.format, r.knows)
	write(&r.open)
	if all := r.open.Bytes; len(all) > p.maxBytes && before > 0 {
		r.full, r.open.Bytes = append(r.full, all[:before]), all[before:]
	}
}

func (p *Publisher) addEvent(r *route, e *delivery.Event, users []string) {
	if r.knows >= p.format { // A node that is shut out gets only its answers.
		p.add(r, func(records *delivery.Records) { records.Event(e, users) })
	}
}

const (
	lastOfBatch = false
	moreFollow  = true
)

func (p *Publisher) flush(r *route) {
	for _, body := range r.full {
		p.send(r, body, moreFollow)
	}
	if len(r.open.Bytes) > 0 {
		p.send(r, r.open.Bytes, lastOfBatch)
	}
	r.full, r.open.Bytes = nil, r.open.Bytes[:0]
}

func (p *Publisher) send(r *route, body []byte, more bool) {
	r.count++
	h := p.header
	h.Link, h.Count, h.Epoch, h.More = r.link, r.count, r.epoch, more
	// A node that doesn't know the format is told, in one that it knows, that it must neither read nor be ready.
	h.Ready = h.Ready && r.knows >= p.format
	p.sealed = delivery.Seal(p.sealed[:0], &h, delivery.Records{Format: min(p.format, r.knows), Bytes: body})
	if err := p.conn.Publish(r.subject, p.sealed); err != nil { // The next delivery's count shows that this one was lost.
		metrics.Drops.Inc(metrics.DropDeliveryUnsent)
	}
}
