// Package faults breaks one thing at a time, on real processes, and checks what users and operators then see.
package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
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
)

func ready(nodes ...*Node) {
	for _, n := range nodes {
		n.WaitReady()
	}
}

// stop ends nodes as an operator does.
func stop(t T, nodes ...*Node) {
	t.Helper()
	for _, n := range nodes {
		n.Term()
	}
	for _, n := range nodes {
		if code := n.Wait(); code != 0 {
			t.Fatalf("a node exited with %d after SIGTERM", code)
		}
	}
}

// insist repeats a write for as long as its outcome is unknown, as a client does.
func insist(t T, api *API, path string, body any) (r *Response) {
	t.Helper()
	Eventually(t, Recovery, func() error {
		if r = api.Post(path, body); r.Status == http.StatusServiceUnavailable {
			return fmt.Errorf("%v", r)
		}
		return nil
	})
	return r
}

// say sends a message whose key is its text, and returns the ack.
func say(t T, n *Node, conv, body string) Frame {
	t.Helper()
	return insist(t, n.Backend(t), C(conv, "messages"), Frame{ClientMsgID: body, Body: body}).Ack()
}

func channel(t T, n *Node, id string, members ...string) string {
	t.Helper()
	return insist(t, n.Backend(t), "/v1/conversations", Fields{"id": id, "type": "channel", "members": members}).Conversation().ID
}

// rooms makes a channel for Ana in each partition, and returns them in the partitions' order.
func rooms(t T, n *Node) (convs []string) {
	t.Helper()
	for len(convs) < partitions {
		if id := Unique("room"); command.Partition(id, partitions) == len(convs) {
			convs = append(convs, channel(t, n, id, "ana"))
		}
	}
	return convs
}

// sayEverywhere wants the message to become this seq of each conversation, and to reach the socket.
func sayEverywhere(t T, n *Node, s *Socket, convs []string, seq int64, body string) {
	t.Helper()
	for _, conv := range convs {
		WantFields(t, say(t, n, conv, body), Frame{Seq: seq})
	}
	for _, conv := range convs {
		WantFields(t, s.Event(conv, seq), Frame{Body: body})
	}
}

func wantBodies(t T, n *Node, conv string, want ...string) {
	t.Helper()
	var got []string
	for _, m := range n.Backend(t).Messages(conv) {
		got = append(got, m.Body)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s has %q, want %q", conv, got, want)
	}
}

// wantExit checks a command's exit code, and that it printed each text.
func wantExit(t T, r Result, code int, texts ...string) {
	t.Helper()
	out := r.Stdout + r.Stderr
	if r.Code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(out, text) }) {
		t.Fatalf("want the exit code %d and %q, but got %d and:\n%s", code, texts, r.Code, out)
	}
}

// await waits until a condition holds.
func await(t T, what string, holds func() bool) {
	t.Helper()
	Eventually(t, Recovery, func() error {
		if !holds() {
			return fmt.Errorf("still waiting until %s", what)
		}
		return nil
	})
}

func count(t T, db *Database, from string, args ...any) int64 {
	t.Helper()
	return db.Query(t, "SELECT count(*) FROM "+from, args...)[0][0].(int64)
}

func awaitUnready(t T, nodes ...*Node) {
	t.Helper()
	for _, n := range nodes {
		await(t, "/readyz gives 503", func() bool { return n.Bearer(t, "").Get("/readyz").Status == http.StatusServiceUnavailable })
	}
}
