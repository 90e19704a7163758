package order

import (
	"maps"
	"slices"

	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sync/catchup"
)

// stepSize is about how many conversations and events one call of Finish applies, so that its caller's lock is never held long.
const stepSize = 256

// Job is a read of the store for one client, which has one at a time. Live
// events go on meanwhile, so its result may be stale when it comes. One whose request isn't Live is a hello, or the rest of one.
type Job struct {
	Client  *Client
	Request catchup.Request
	joined  map[string]int64 // Each open subscription's Joined when the job was taken, to tell a later membership from it.
}

// check has the next job of its client compare a subscription with the store.
func (h *Hub) check(s *subscription) {
	if !s.checking {
		s.checking = true
		s.client.toCheck = append(s.client.toCheck, s)
		h.enqueue(s.client)
	}
}

func (h *Hub) checkIfBehind(s *subscription) {
	if s.open() && s.handledSeq < s.conv.headSeq {
		h.check(s)
	}
}

// recheck has a client's next job compare all of its memberships with the store.
func (h *Hub) recheck(c *Client) {
	c.checkAll = true
	if c.remainder != nil {
		c.remainder.due = true
	}
	h.enqueue(c)
}

func (h *Hub) enqueue(c *Client) {
	if !c.queued && !c.reading && !c.left && (c.checkAll || len(c.toCheck) > 0) {
		c.queued = true
		h.jobQueue = append(h.jobQueue, c)
		h.host.JobsWaiting()
	}
}

// RecheckAll compares every client's memberships and seqs with the store.
func (h *Hub) RecheckAll() {
	for _, user := range slices.Sorted(maps.Keys(h.users)) {
		h.recheckUser(user)
	}
}

func (h *Hub) recheckUser(user string) {
	for _, c := range h.users[user] {
		h.recheck(c)
	}
}

// Touched answers Host.Missed: these conversations may have changed, and these users may have joined one.
func (h *Hub) Touched(convs, joiners []string) {
	h.doubtHellos()
	for _, convID := range convs {
		if conv := h.convs[convID]; conv != nil {
			for _, s := range conv.subs {
				h.check(s)
			}
		}
	}
	for _, user := range joiners {
		h.recheckUser(user)
	}
}

// TakeJobs returns jobs until they have about limit cursors. Each must be finished or abandoned.
func (h *Hub) TakeJobs(limit int) (jobs []*Job) {
	for limit > 0 && len(h.jobQueue) > 0 {
		c := h.jobQueue[0]
		h.jobQueue[0], h.jobQueue = nil, h.jobQueue[1:]
		c.queued = false
		if !c.left {
			job := c.takeJob()
			jobs, limit = append(jobs, job), limit-1-len(job.Request.Cursors)
		}
	}
	return jobs
}

func (c *Client) takeJob() *Job {
	c.reading = true
	if c.remainder != nil && c.remainder.due {
		return c.takeRemainder()
	}
	subs := c.toCheck
	if c.checkAll {
		subs = c.subs
	}
	job := &Job{Client: c, joined: make(map[string]int64, len(subs)),
		Request: catchup.Request{User: c.user, Cursors: make(map[string]int64, len(subs)), Live: true, Only: !c.checkAll}}
	for _, s := range subs {
		job.Request.Cursors[s.conv.id] = s.handledSeq
		if s.open() {
			job.joined[s.conv.id] = s.joined
		}
	}
	for _, s := range c.toCheck {
		s.checking = false
	}
	c.toCheck, c.checkAll = nil, false
	return job
}

// Abandon puts back a job that failed.
func (h *Hub) Abandon(job *Job) {
	c := job.Client
	c.reading = false
	if !job.Request.Only {
		h.recheck(c)
	}
	for _, convID := range slices.Sorted(maps.Keys(job.joined)) {
		if s := c.subscription(convID); s != nil {
			h.check(s)
		}
	}
	h.enqueue(c)
}

// Hello returns a new client's first job.
func (c *Client) Hello(request catchup.Request) *Job { return &Job{Client: c, Request: request} }

// Finish applies some of what the store said, and takes that off the result. Call it until it is done.
func (h *Hub) Finish(job *Job, result *catchup.Result) (done bool) {
	c := job.Client
	if c.left {
		return true
	}
	if c.subs == nil {
		c.subs = make([]*subscription, 0, len(result.Convs))
	}
	for room := stepSize; len(result.Convs) > 0; result.Convs = result.Convs[1:] {
		if room <= 0 {
			return false
		}
		h.applyConv(job, &result.Convs[0])
		room -= 1 + len(result.Convs[0].Events)
	}
	if !job.Request.Live {
		c.keepRemainder(job, result)
	}
	if !c.started {
		h.endHello(c, result)
	}
	h.noteMissing(job, result.Missing)
	c.started, c.reading = true, false
	h.enqueue(c)
	return true
}

func (h *Hub) applyConv(job *Job, stored *catchup.Conv) {
	switch c := job.Client; {
	case c.started && job.Request.Live == c.owed(stored.ID): // What a hello lacks is for the rest of that hello, and nothing else is.
	case stored.Removed:
		h.applyRemoval(job, stored.ID)
	default:
		if s := h.subscriptionFor(c, stored); s != nil {
			h.applyEvents(s, stored)
		}
	}
}

// applyRemoval tells a client that its user is not in a conversation, where no event can say so.
func (h *Hub) applyRemoval(job *Job, convID string) {
	s := job.Client.subscription(convID)
	if job.Request.Live {
		if s == nil || !s.open() || s.joined != job.joined[convID] {
			return // It has ended already, or is newer than what was read.
		}
		h.unsubscribe(s)
	}
	job.Client.Sink.Push(&sendqueue.Frame{Payload: protocol.RemovedFrame(convID), Conv: convID}, sendqueue.Urgent)
}

// subscriptionFor returns the subscription that a result is about, and makes it if it is new.
// It returns nil if that membership has ended since the store was read.
func (h *Hub) subscriptionFor(c *Client, stored *catchup.Conv) *subscription {
	s := c.subscription(stored.ID)
	switch {
	case s != nil && s.open():
		if stored.Joined > s.joined {
			s.joined, s.fromJoined = stored.Joined, stored.Floor > 1
		}
		return s
	case stored.Left, s != nil && stored.Joined <= s.joined:
		return nil
	case stored.Reset:
		c.Sink.Push(&sendqueue.Frame{Payload: protocol.ResetFrame(stored.ID, stored.Last), Conv: stored.ID}, sendqueue.Urgent)
	}
	s = h.subscribe(c, stored.ID, stored.Viewer, stored.After)
	switch {
	case c.started: // An event that came since the read found no subscription. During a hello, it is noted as a stray.
		s.regroup()
		h.check(s)
	case stored.Members > h.threshold && stored.Last < s.conv.sizedAtSeq && !s.conv.large():
		h.check(s) // It has shrunk since the read, so no poll will find its last broadcasts.
	}
	return s
}

// applyEvents brings a subscription up to what the store had, and then sends the held events that follow on.
func (h *Hub) applyEvents(s *subscription, stored *catchup.Conv) {
	left := stored.Left && stored.Joined == s.joined
	if !left {
		h.noteSize(s.conv, stored.Last, stored.Members > h.threshold)
	}
	if stored.Last >= s.handledSeq { // Otherwise live events have told of a later role.
		s.admin = stored.Admin
	}
	events := wrap(stored.Events)
	for i := range events {
		if e := &events[i]; e.Seq > s.handledSeq {
			h.emit(s, e, left && e.Seq == stored.Last)
		}
	}
	switch {
	case !s.open():
		return
	case left: // The event that removed the user was over the budget, or has expired.
		s.client.Sink.Push(&sendqueue.Frame{Payload: protocol.RemovedFrame(s.conv.id), Conv: s.conv.id}, sendqueue.Urgent)
		h.unsubscribe(s)
		return
	}
	s.handledSeq = max(s.handledSeq, stored.Last)
	if s.offScreen() {
		h.deferGap(s)
	} else {
		s.sendGapTo(s.handledSeq)
	}
	h.emitHeld(s)
	h.checkIfBehind(s)
}
