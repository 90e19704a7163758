// Package mistakes tests that a mistake in setting up, or an unusual server, either works or gets a quick and clear answer.
package mistakes

import (
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 4) }

// sharedNode is for tests that need nothing unusual of the servers.
var sharedNode = Shared(func(t T) *Node { return NewStack(t).Node("--allowed-origins", site) })

// wantChat ends the test unless a message goes from one user to another's socket.
func wantChat(t T, n *Node) (conv string) {
	t.Helper()
	conv = n.As(t, "ana").Group("ben")
	ben := n.Connect(t, "ben")
	WantFields(t, ben.Event(conv, n.As(t, "ana").Say(conv, "hello").Seq), Frame{Body: "hello"})
	return conv
}
