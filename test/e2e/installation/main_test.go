// Package installation tests what makes some nodes one installation: the recorded settings, one log with one database, and the schema.
package installation

import (
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 4) }

// wantMessages ends the test unless the conversation has so many.
func wantMessages(t T, n *Node, conv string, count int) {
	t.Helper()
	if messages := n.Backend(t).Messages(conv); len(messages) != count {
		t.Fatalf("want %d messages, but got %v", count, messages)
	}
}
