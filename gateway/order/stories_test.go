package order

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

func TestMain(m *testing.M) {
	flag.BoolFunc("update", "record the stories' output anew", func(on string) error { return flag.Set("rewrite", on) })
	m.Run()
}

// TestStories plays each file of testdata to a new hub. The commands are in commands_test.go. Below each
// is recorded what sockets were sent (<-), what the host was asked, and the states that have changed.
// After a change in behaviour, run `go test ./gateway/order -update` and read the diff.
func TestStories(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, newStory().run)
	})
}

func TestTheTablesAndTheStoriesNameEachOther(t *testing.T) {
	doc, err := os.ReadFile("doc.go")
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, row := range regexp.MustCompile(`(?m)\| ([a-z][a-z-]*)$`).FindAllSubmatch(doc, -1) {
		rows = append(rows, filepath.Join("testdata", string(row[1])+".txt"))
	}
	slices.Sort(rows)
	files, _ := filepath.Glob("testdata/*.txt") // Only a bad pattern fails.
	files = slices.DeleteFunc(files, func(path string) bool { return strings.HasPrefix(filepath.Base(path), "hole-") })
	if len(rows) == 0 || !slices.Equal(rows, files) {
		t.Errorf("the tables name\n%v\nbut the stories are\n%v", rows, files)
	}
}

// story is one hub with one partition, unless it hears of another, and all that is around it. Each user has at most one socket.
type story struct {
	hub     *Hub
	store   store
	header  delivery.Header         // The owner's latest.
	others  map[int]delivery.Header // Of the partitions that aren't spoken of now.
	missing command.PartitionSet    // What reads lack.
	clients map[string]*Client
	reads   []read // Of the store, and not yet handed to the hub.

	states map[string]string // As last printed.
	lines  []string
}

// In a story, a conversation of four is large.
const storyThreshold = 3

func newStory() *story {
	s := &story{
		store: store{}, others: map[int]delivery.Header{}, clients: map[string]*Client{}, states: map[string]string{"link": "new"},
		header: delivery.Header{Link: 1, Epoch: "e1", Registry: 1, Threshold: storyThreshold, Gen: 1, Ready: true},
	}
	s.hub = NewHub(s, 1, storyThreshold)
	s.hub.BeginEpoch(s.header.Epoch)
	return s
}

func (s *story) run(t *testing.T, d *datadriven.TestData) string {
	s.lines = nil
	s.do(args{t: t, TestData: d})
	states := s.currentStates()
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if states[name] != s.states[name] {
			s.print("%s is %s", name, states[name])
		}
	}
	s.states = states
	return strings.Join(abridge(s.lines), "\n")
}

func (s *story) print(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

// abridge leaves out the middle of a long output.
func abridge(lines []string) []string {
	const keep = 6
	if len(lines) <= 3*keep {
		return lines
	}
	return slices.Concat(lines[:keep], []string{fmt.Sprintf("(%d more lines)", len(lines)-2*keep)}, lines[len(lines)-keep:])
}

// currentStates describes the link and each subscription in the words of the package comment.
func (s *story) currentStates() map[string]string {
	states := map[string]string{"link": linkState(s.hub.byPartition[0])}
	if l := s.hub.byPartition[1]; l != nil {
		states["link 1"] = linkState(l)
	}
	for user, c := range s.clients {
		if c.Partial() {
			states[user] = "partial"
		} else if s.states[user] != "" {
			states[user] = "synced"
		}
		for _, sub := range c.subs {
			states[user+"/"+sub.conv.id] = subscriptionState(sub)
		}
	}
	return states
}

func linkState(l *link) string {
	switch {
	case l.id == 0:
		return "new"
	case l.broken:
		return fmt.Sprintf("broken, complete to log %d", l.completeTo.Seq)
	default:
		return fmt.Sprintf("intact, complete to log %d", l.completeTo.Seq)
	}
}

func subscriptionState(s *subscription) string {
	switch {
	case !s.open():
		return fmt.Sprintf("ended at %d", s.handledSeq)
	case s.held != nil:
		return fmt.Sprintf("holding at %d, with %d held", s.handledSeq, len(*s.held))
	case s.sentSeq < s.handledSeq:
		return fmt.Sprintf("deferring at %d, sent to %d", s.handledSeq, s.sentSeq)
	default:
		return fmt.Sprintf("live at %d", s.handledSeq)
	}
}

func (s *story) JobsWaiting()  { s.print("host: a job is waiting") }
func (s *story) RegistryLost() { s.print("host: the registry is lost") }
func (s *story) Rewound()      { s.print("host: history was rewound") }

func (s *story) Missed(_ int, after, through command.Position) {
	s.print("host: missed log %d..%d", after.Seq+1, through.Seq)
}

func (s *story) Follow(conv string) (stop func()) {
	s.print("host: follow %s", conv)
	return func() { s.print("host: stop following %s", conv) }
}

// socket prints what one user is sent.
type socket struct {
	story *story
	user  string
}

func (socket) Regrouped() {}

func (s socket) Signal(_ string, f *sendqueue.Frame) { s.Push(f, sendqueue.Urgent) }

func (s socket) Push(f *sendqueue.Frame, _ sendqueue.Priority) {
	for part := range f.Each {
		s.print(part)
	}
}

func (s socket) print(f *sendqueue.Frame) {
	var frame struct {
		protocol.Event
		AfterSeq int64 `json:"after_seq"`
		LastSeq  int64 `json:"last_seq"`
	}
	if err := protocol.Unmarshal(f.Payload, &frame); err != nil {
		panic(err)
	}
	text := frame.T + " " + frame.ConvID
	switch {
	case frame.T == "gap":
		text += fmt.Sprintf(" %d..%d", frame.AfterSeq+1, frame.LastSeq)
	case frame.T == "reset":
		text += fmt.Sprintf(" to %d", frame.LastSeq)
	case frame.Seq > 0:
		text += fmt.Sprintf(" %d %s %s", frame.Seq, frame.Op, strings.Join(frame.Users, ","))
	}
	s.story.print("%s <- %s", s.user, strings.TrimSpace(text))
}
