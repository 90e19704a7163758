// Package upgrade builds the first release from git's history, and moves its installations to this one.
package upgrade

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/natter-chat/natter/internal/command"
	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 8) }

// partitions is the default number.
const partitions = 4

// The flags of a node that holds sockets, and of one that owns partitions.
const (
	edge = "--roles=gateway,api"
	core = "--roles=sequencer,presence,notify"
	// noDrain lets a node with sockets stop at once.
	noDrain = "--drain=0"
)

// insist repeats a write for as long as its outcome is unknown, as a client does.
func insist(t T, n *Node, path string, body any) (r *Response) {
	t.Helper()
	Eventually(t, Recovery, func() error {
		r = n.Backend(t).Post(path, body)
		if r.Status == http.StatusServiceUnavailable {
			return fmt.Errorf("%v", r)
		}
		return nil
	})
	return r
}

// say sends a message whose key is its text, and returns the ack.
func say(t T, n *Node, conv, body string) Frame {
	t.Helper()
	return insist(t, n, C(conv, "messages"), Frame{ClientMsgID: body, Body: body}).Ack()
}

// rooms makes a channel for Ana, Ben and the clients' users in each partition.
func rooms(t T, n *Node) (convs []string) {
	t.Helper()
	for len(convs) < partitions {
		id := Unique("room")
		if command.Partition(id, partitions) == len(convs) {
			insist(t, n, "/v1/conversations", Fields{"id": id, "type": "channel", "members": []string{"ana", "ben", goUser, tsUser}}).Conversation()
			convs = append(convs, id)
		}
	}
	return convs
}

// sayEverywhere wants the message to become this seq of each conversation, which shows that nothing else was committed.
func sayEverywhere(t T, n *Node, convs []string, seq int64, body string) {
	t.Helper()
	for _, conv := range convs {
		WantFields(t, say(t, n, conv, body), Frame{Seq: seq})
	}
}

// wantSound also wants verify to have replayed every conversation, since these logs are whole.
func wantSound(t T, s *Stack) {
	t.Helper()
	r := s.Run("verify")
	WantSuccess(t, r)
	counts := regexp.MustCompile(`Replayed (\d+) of (\d+) conversations`).FindStringSubmatch(r.Stdout)
	if counts == nil || counts[1] != counts[2] {
		t.Fatalf("verify left some conversations out:\n%s", r.Stdout)
	}
}

// wantReplayable stops the nodes, and wants an empty database and each backup to become the live one by a replay.
func wantReplayable(t T, s *Stack, nodes []*Node, backups ...string) {
	t.Helper()
	Stop(t, nodes...)
	WantSuccess(t, s.Run("replay")) // The nodes may have logged upkeep that they stopped short of applying.
	databases := []*Database{NewDatabase(t)}
	for _, backup := range backups {
		databases = append(databases, s.DB.Restore(t, backup))
	}
	for _, db := range databases {
		rebuilt := NewStackOn(t, s.NATS, db)
		WantSuccess(t, rebuilt.Run("replay"))
		Must(t, s.DB.SameHistory(t, db))
		wantSound(t, rebuilt)
	}
}

func currentStatus(s *Stack) Status { return s.AwaitStatus(func(Status) bool { return true }) }

func wantFormat(t T, s *Stack, want int) {
	t.Helper()
	if got := currentStatus(s).Format; got != want {
		t.Fatalf("the format is %d, want %d", got, want)
	}
}
