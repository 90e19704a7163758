package order

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sync/catchup"
)

// do runs one command of a story. SEQS is 2, (2,4) or 2..9.
func (s *story) do(a args) {
	switch a.Cmd {
	// The partition's owner.
	case "commit": // CONV [n=COUNT | add=USERS | remove=USERS | mention=USERS | delete] [from-joined]: stores events, and delivers nothing.
		s.commit(a)
	case "expire": // CONV through=SEQ
		s.store[a.subject()].expiredTo = a.number("through")
	case "rewind": // CONV to=SEQ: the later messages are lost.
		s.store[a.subject()].events = s.store[a.subject()].events[:a.number("to")]
	case "owner": // [link= revision= registry= gen= threshold= epoch= ready=]: changes the headers from now on.
		s.changeOwner(a)
	case "partition": // NUMBER: the owner's commands are that partition's from now on.
		s.switchPartition(int(a.parse(a.subject())))
	case "missing": // [CONV]: reads lack that conversation's partition from now on, or nothing.
		s.missing = command.PartitionSet{}
		if len(a.CmdArgs) > 0 {
			s.missing = s.missing.With(command.Partition(a.subject(), 64), 64)
		}
	case "deliver", "heartbeat": // [CONV=SEQS]... [more]: the next delivery on the link.
		s.header.Count++
		s.header.More = a.HasArg("more")
		s.hub.Receive(&delivery.Delivery{Header: s.header, Events: s.events(a)})
	case "lose": // The next delivery on the link never comes.
		s.header.Count++
	case "broadcast": // CONV=SEQS
		s.hub.Receive(&delivery.Delivery{Events: s.events(a)})
	case "typing": // CONV from=USER
		signal := delivery.Signal{Conv: a.subject(), User: a.list("from")[0], Kind: delivery.Typing, Members: s.store[a.subject()].size()}
		s.hub.Receive(&delivery.Delivery{Signals: []delivery.Signal{signal}})
	case "chunk": // CONV target=SEQ: it was committed just now.
		conv, target := a.subject(), a.number("target")
		signal := delivery.Signal{Conv: conv, Kind: protocol.FrameChunk, Seq: target, Head: s.store[conv].head(), Frame: protocol.ChunkFrame(conv, target, 0, "text")}
		s.hub.Receive(&delivery.Delivery{Signals: []delivery.Signal{signal}})

	// A client.
	case "connect": // USER [CONV=CURSOR]... [slow]: reads the store, and answers the hello unless it is slow.
		s.connect(a)
	case "leave": // USER: the socket has closed.
		s.hub.Leave(s.clients[a.subject()])
	case "view": // USER [convs=CONVS]
		s.hub.View(s.clients[a.subject()], a.list("convs"))

	// The host.
	case "read": // Takes the jobs and reads the store, but keeps the results back.
		s.read()
	case "finish": // [newest-first]: hands over the results that were kept back.
		if a.HasArg("newest-first") {
			slices.Reverse(s.reads)
		}
		s.finish()
	case "repair":
		s.read()
		s.finish()
	case "abandon": // The reads have failed.
		for _, r := range s.reads {
			s.hub.Abandon(r.job)
		}
		s.reads = nil
	case "touched": // [convs=CONVS] [joiners=USERS]
		s.hub.Touched(a.list("convs"), a.list("joiners"))
	case "recheck-all":
		s.hub.RecheckAll()
	case "poll": // [new]
		s.poll(a)
	case "registered": // USER revision=N
		s.hub.Registered(s.clients[a.subject()], uint64(a.number("revision")))
	case "epoch": // NAME
		s.hub.BeginEpoch(a.subject())
	case "tick": // ms=TIME
		s.hub.Tick(a.number("ms"))
	default:
		a.Fatalf(a.t, "no such command")
	}
}

func (s *story) commit(a args) {
	convID, count := a.subject(), int64(1)
	a.MaybeScanArgs(a.t, "n", &count)
	for range count {
		s.store.append(convID, change{
			add: a.list("add"), remove: a.list("remove"), mention: a.list("mention"),
			deletes: a.HasArg("delete"), fromJoined: a.HasArg("from-joined"),
		})
		s.header.Position.Seq++
	}
	s.print("%s has head %d, at log %d", convID, s.store[convID].head(), s.header.Position.Seq)
}

func (s *story) switchPartition(partition int) {
	s.others[s.header.Partition] = s.header
	if known, ok := s.others[partition]; ok {
		s.header = known
	}
	s.header.Partition = partition
}

func (s *story) changeOwner(a args) {
	h := &s.header
	if a.MaybeScanArgs(a.t, "link", &h.Link) {
		h.Count = 0
	}
	if a.HasArg("revision") {
		h.KnownAfter = h.Position
	}
	for key, field := range map[string]any{
		"revision": &h.Revision, "registry": &h.Registry, "gen": &h.Gen, "threshold": &h.Threshold, "epoch": &h.Epoch, "ready": &h.Ready,
	} {
		a.MaybeScanArgs(a.t, key, field)
	}
}

func (s *story) events(a args) (events []*delivery.Event) {
	for _, arg := range a.CmdArgs {
		for _, seqs := range arg.Vals {
			first, last, isRange := strings.Cut(seqs, "..")
			if !isRange {
				last = first
			}
			events = append(events, s.store[arg.Key].events[a.parse(first)-1:a.parse(last)]...)
		}
	}
	return events
}

// read is a result on its way to the hub.
type read struct {
	job    *Job
	result *catchup.Result
}

func (s *story) connect(a args) {
	user, cursors := a.subject(), map[string]int64{}
	for _, arg := range a.CmdArgs {
		if len(arg.Vals) > 0 {
			cursors[arg.Key] = a.number(arg.Key)
		}
	}
	s.clients[user] = s.hub.Join(user, socket{story: s, user: user})
	s.clients[user].Asked.Chunks = true
	s.readFor(s.clients[user].Hello(catchup.Request{User: user, Cursors: cursors}))
	if !a.HasArg("slow") {
		s.finish()
	}
}

func (s *story) read() {
	const noLimit = 1 << 30
	for _, job := range s.hub.TakeJobs(noLimit) {
		var asked []string
		for _, convID := range slices.Sorted(maps.Keys(job.Request.Cursors)) {
			asked = append(asked, convID+" after "+strconv.FormatInt(job.Request.Cursors[convID], 10))
		}
		if !job.Request.Live {
			asked = append(asked, "the rest of the hello")
		} else if !job.Request.Only {
			asked = append(asked, "new memberships")
		}
		s.print("read for %s: %s", job.Request.User, strings.Join(asked, ", "))
		s.readFor(job)
	}
}

func (s *story) readFor(job *Job) {
	job.Request.Missing = s.missing
	result := s.store.catchUp(&job.Request)
	result.ReadAt = map[int]command.Position{s.header.Partition: s.header.Position}
	s.reads = append(s.reads, read{job: job, result: result})
}

func (s *story) finish() {
	for _, r := range s.reads {
		for !s.hub.Finish(r.job, r.result) {
			s.print("the hub pauses")
		}
	}
	s.reads = nil
}

func (s *story) poll(a args) {
	take := s.hub.PollAll
	if a.HasArg("new") {
		take = s.hub.PollNew
	}
	poll, heads := take(), map[string]int64{}
	for _, convID := range poll.Convs {
		heads[convID] = s.store[convID].head()
		s.print("polled %s: head %d", convID, heads[convID])
	}
	s.hub.FinishPoll(poll, heads)
}

// args is one command's line.
type args struct {
	t *testing.T
	*datadriven.TestData
}

// subject is the first argument: a user or a conversation.
func (a args) subject() string { return a.CmdArgs[0].Key }

func (a args) list(key string) []string {
	arg, _ := a.Arg(key)
	return arg.Vals
}

func (a args) number(key string) (n int64) {
	a.ScanArgs(a.t, key, &n)
	return n
}

func (a args) parse(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		a.Fatalf(a.t, "%v", err)
	}
	return n
}
