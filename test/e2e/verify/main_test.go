// Package verify runs `natter verify` on sound and on damaged databases, with logs that are whole, trimmed and wiped.
package verify

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/natter-chat/natter/internal/command"
	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 6) }

// partitions is the default number.
const partitions = 4

// noDrain lets a node stop at once.
const noDrain = "--drain=0"

var faultLine = regexp.MustCompile(`(?m)^DIFFERS (.*?): (.*)$`)

// faults returns the problems that were printed for each subject.
func faults(r Result) map[string]string {
	found := map[string]string{}
	for _, line := range faultLine.FindAllStringSubmatch(r.Stdout, -1) {
		found[line[1]] += line[2] + "\n"
	}
	return found
}

// wantOutput checks the exit code, and that each text was printed.
func wantOutput(t T, r Result, code int, texts ...string) {
	t.Helper()
	out := r.Stdout + r.Stderr
	if r.Code != code {
		t.Fatalf("want the exit code %d, but got %d and:\n%s", code, r.Code, out)
	}
	for _, text := range texts {
		if !strings.Contains(out, text) {
			t.Fatalf("want %q in:\n%s", text, out)
		}
	}
}

func wantSound(t T, s *Stack, flags ...string) Result {
	t.Helper()
	r := s.Run("verify", flags...)
	wantOutput(t, r, 0, "No faults.\n")
	return r
}

// trimLog drops every entry so far but each partition's last, as the log's retention does.
func trimLog(t *testing.T, s *Stack) {
	t.Helper()
	js, err := jetstream.New(s.NATS.Connect(t))
	Must(t, err)
	for _, checkpoint := range s.DB.Query(t, "SELECT id, log_seq FROM partitions") {
		stream, err := js.Stream(t.Context(), fmt.Sprint("natter_log_", checkpoint[0]))
		Must(t, err)
		Must(t, stream.Purge(t.Context(), jetstream.WithPurgeSequence(uint64(checkpoint[1].(int64)))))
	}
}

// breakLog restarts the node on a NATS that has lost entries, and waits until every partition has gone on.
func breakLog(t T, s *Stack, n *Node, lose func()) {
	t.Helper()
	Stop(t, n)
	lose()
	s.NATS.Start()
	n.Start()
	n.WaitReady()
	s.DB.AwaitNone(t, "partitions WHERE crossed_ns = 0")
}

// moveLogsOn gives every partition a new last entry, which belongs to no conversation.
func moveLogsOn(t T, n *Node) {
	t.Helper()
	for p := range partitions {
		n.Backend(t).Post("/v1/users/"+idIn(p, "filler")+"/revoke", nil).Want(http.StatusOK)
	}
}

// idIn returns a new id whose commands go to this partition.
func idIn(partition int, prefix string) string {
	for {
		id := Unique(prefix)
		if command.Partition(id, partitions) == partition {
			return id
		}
	}
}
