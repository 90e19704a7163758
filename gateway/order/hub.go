package order

import (
	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/command"
)

// Sink takes one socket's frames. It must neither wait nor call the hub.
type Sink interface {
	// Push queues a frame.
	Push(f *sendqueue.Frame, priority sendqueue.Priority)
	// Signal queues a frame that a later one with the same key may replace.
	Signal(key string, f *sendqueue.Frame)
	// Regrouped says that the members of a conversation that isn't large may have changed, and so whose presence the user may see.
	Regrouped()
}

// Host does the hub's I/O. It must neither wait nor call the hub.
type Host interface {
	// Follow starts to receive a large conversation's broadcasts. A poll should come soon after.
	Follow(convID string) (stop func())
	// JobsWaiting says that TakeJobs has something.
	JobsWaiting()
	// Missed says that deliveries about this stretch of a partition's log may have
	// been lost. Answer with Touched, or failing that with RecheckAll.
	Missed(partition int, after, through command.Position)
	// RegistryLost says that every client must be registered again, in a new epoch.
	RegistryLost()
	// Rewound says that history has changed under every client.
	Rewound()
}

// Hub is the clients of one gateway, and the conversations that they are in.
type Hub struct {
	host      Host
	threshold int64 // A conversation with more members is large.
	users     map[string][]*Client
	convs     map[string]*conversation
	followed  map[string]*conversation // Those that are large.

	jobQueue []*Client       // Clients with a job to be taken.
	owedGaps []*subscription // Off-screen subscriptions whose gap has been deferred.
	nowMS    int64           // As of the last Tick.
	links
	outage
	hellos
}

// NewHub returns a hub with no clients. It expects to hear from so many partitions, and takes any others as they come.
func NewHub(host Host, partitions int, threshold int64) *Hub {
	h := &Hub{
		host: host, threshold: threshold,
		users: map[string][]*Client{}, convs: map[string]*conversation{}, followed: map[string]*conversation{},
		links: links{byPartition: map[int]*link{}}, outage: outage{awaited: map[int]bool{}},
	}
	for partition := range partitions {
		h.byPartition[partition] = new(link)
	}
	return h
}

// Receive takes a delivery.
func (h *Hub) Receive(d *delivery.Delivery) {
	inOrder := h.isNext(&d.Header)
	if d.Header.Link != 0 && !h.acceptHeader(&d.Header) {
		return
	}
	for events := d.Events; len(events) > 0; {
		n := runLength(events)
		joiners := h.offerRun(events[:n])
		for _, s := range joiners {
			if !inOrder { // It may be late, and the user long gone again.
				h.check(s)
			}
			h.checkIfBehind(s)
		}
		events = events[n:]
	}
	for i := range d.Signals {
		h.sendSignal(&d.Signals[i])
	}
}

// maxRunBytes keeps a run that is queued as one frame within what a socket writes in a turn.
const maxRunBytes = 32 << 10

// runLength counts the events that can be offered in one pass over a conversation's subscriptions.
// An event that adds users starts a new run, since their clients must be subscribed first.
func runLength(events []*delivery.Event) int {
	bytes := len(events[0].Frame)
	for i, e := range events[1:] {
		if bytes += len(e.Frame); e.Conv != events[0].Conv || e.Is(delivery.Joins) || bytes > maxRunBytes {
			return i + 1
		}
	}
	return len(events)
}

// offerRun returns the subscriptions that it has started.
func (h *Hub) offerRun(run []*delivery.Event) (joiners []*subscription) {
	first, last := run[0], run[len(run)-1]
	if first.Is(delivery.Joins) {
		joiners = h.subscribeJoiners(first)
	}
	conv := h.convs[first.Conv]
	if conv == nil {
		h.noteStray(first.Conv, last.Seq)
		return nil
	}
	h.noteSize(conv, last.Seq, last.Is(delivery.Large))
	conv.headSeq = max(conv.headSeq, last.Seq)
	events := wrap(run)
	joined := join(events)
	for i := len(conv.subs) - 1; i >= 0; i-- { // Backwards, since a subscription that ends is swapped with the last.
		s := conv.subs[i]
		if joined != nil && s.isLiveAt(joined.After) {
			s.handledSeq, s.sentSeq = joined.Last, joined.Last
			s.client.Sink.Push(joined, conv.priority())
			continue
		}
		for j := 0; j < len(events) && s.open(); j++ {
			h.offer(s, &events[j])
		}
	}
	return joiners
}

// Tick does what is due by this time, in milliseconds on any steady clock.
func (h *Hub) Tick(nowMS int64) {
	h.nowMS = nowMS
	h.confirmRegistrations()
	h.retryStalled()
	h.sendDeferredGaps(nowMS)
}
