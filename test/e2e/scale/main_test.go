// Package scale tests what keeps one big room, slow reader, storm or deploy from hurting anyone else.
// It counts work and never times it: speed is measured in benchmarks/.
package scale

import (
	"fmt"
	"strconv"
	"sync"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 6) }

// largeAbove is low, so that large is cheap to reach.
const largeAbove = 8

var (
	threshold = "--broadcast-threshold=" + strconv.Itoa(largeAbove)

	sharedPostgres = Shared(func(t T) *Postgres { return NewPostgres(t).CountStatements() })

	// sharedCluster owns every partition. Tests add gateways of their own to it, which they may stop.
	sharedCluster = Shared(func(t T) cluster {
		c := cluster{Stack: newStack(t)}
		c.a = c.Node(threshold)
		c.b = c.Node(threshold, "--roles=gateway,api", "--compress")
		return c
	})

	// quietCluster has one node, and one test at a time.
	quietCluster = Shared(func(t T) cluster {
		c := cluster{Stack: newStack(t)}
		c.a = c.Node(threshold)
		return c
	})
	quiet sync.Mutex
)

type cluster struct {
	*Stack
	a, b *Node // Only b compresses.
}

func newStack(t T) *Stack { return NewStackOn(t, NewNATS(t), sharedPostgres(t).NewDatabase(t)) }

// join makes the test parallel, on the shared cluster.
func join(t *testing.T) cluster {
	t.Parallel()
	return sharedCluster(t)
}

// alone is join for a test that counts all that NATS or Postgres does.
func alone(t *testing.T) cluster {
	t.Parallel()
	quiet.Lock()
	t.Cleanup(quiet.Unlock)
	return quietCluster(t)
}

// launch starts a gateway that ends with the test.
func (c cluster) launch(t T, flags ...string) *Node {
	return NewStackOn(t, c.NATS, c.DB).Launch(append([]string{threshold, "--roles=gateway,api"}, flags...)...)
}

// gateway is launch, and waits until it is ready.
func (c cluster) gateway(t T, flags ...string) *Node {
	n := c.launch(t, flags...)
	n.WaitReady()
	return n
}

// people returns the ids of n users whom no other test knows.
func people(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = Unique("user")
	}
	return ids
}

// settle sends a message and waits until each socket has it.
func settle(t T, n *Node, conv string, sockets ...*Socket) int64 {
	t.Helper()
	seq := n.Backend(t).Say(conv, "roll call").Seq
	for _, s := range sockets {
		s.Reach(conv, seq)
	}
	return seq
}

// upgrade asks for a socket, and returns whatever the answer is.
func upgrade(t T, n *Node, headers ...string) (*Socket, *Response) {
	t.Helper()
	s := n.DialTCP(t)
	s.SendBytes(n.UpgradeRequest(headers...))
	return s, s.AwaitUpgrade()
}

// greet says hello, and returns synced or the error.
func greet(s *Socket, user string) Frame {
	s.Signal(Frame{T: "hello", Token: Token(user)})
	return s.Await(func(f Frame) bool { return f.T == "synced" || f.T == "error" })
}

func wantRetryAfter(t T, r *Response, status int) {
	t.Helper()
	if seconds, err := strconv.Atoi(r.Want(status).Header.Get("Retry-After")); err != nil || seconds < 1 {
		t.Fatalf("%v: Retry-After is %q, want whole seconds", r, r.Header.Get("Retry-After"))
	}
}

func want[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func await[V comparable](t T, what string, get func() V, want V) {
	t.Helper()
	Eventually(t, Recovery, func() error {
		if got := get(); got != want {
			return fmt.Errorf("%s: got %v, want %v", what, got, want)
		}
		return nil
	})
}

func count(s *Socket, like Frame) int { return len(Filter(s.Frames(), Like(like))) }
