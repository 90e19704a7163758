package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// echo sends back what it gets, as a socket would: what a write doesn't take waits for Writable.
type echo struct {
	conn           Conn
	blocked, ended chan struct{}

	mu     sync.Mutex
	unsent []byte
	left   int // It ends its output after so many more bytes.
}

func (e *echo) Received(data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.unsent = append(e.unsent, data...)
	n, _ := e.conn.Write(e.unsent) // The client would miss the bytes.
	if e.unsent, e.left = e.unsent[n:], e.left-n; e.left == 0 {
		e.conn.CloseWrite()
	} else if len(e.unsent) > 0 && len(e.blocked) == 0 {
		e.blocked <- struct{}{}
	}
}

func (e *echo) Writable()  { e.Received(nil) }
func (e *echo) ReadEnded() { close(e.ended) }
func (*echo) WriteFailed() {}
func (*echo) Go(func())    { panic("a polled connection needs no goroutine") }

// inPieces cuts records, and their headers, across writes.
type inPieces struct{ net.Conn }

func (c inPieces) Write(p []byte) (int, error) {
	head := min(3, len(p))
	for _, piece := range [][]byte{p[:head], p[head : (head+len(p))/2], p[(head+len(p))/2:]} {
		if _, err := c.Conn.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serveEcho returns a client, whose first bytes TLS has read ahead by the time that the poller takes over.
func serveEcho(t *testing.T, version uint16, first string, total int) (*tls.Conn, *echo) {
	site := httptest.NewTLSServer(nil) // For its certificate.
	site.Close()
	l := NewTLSListener(must(net.Listen("tcp", "127.0.0.1:0")), site.TLS)
	defer l.Close()
	client := tls.Client(inPieces{must(net.Dial("tcp", l.Addr().String()))}, &tls.Config{InsecureSkipVerify: true, MaxVersion: version})
	_ = client.SetDeadline(time.Now().Add(time.Minute))
	var running sync.WaitGroup
	running.Go(func() { must(io.WriteString(client, "."+first)) })
	accepted := must(l.Accept())
	must(accepted.Read(make([]byte, 1)))
	running.Wait()

	poller, e := must(NewPoller()), &echo{blocked: make(chan struct{}, 1), ended: make(chan struct{}), left: total}
	ctx, stop := context.WithCancel(t.Context())
	running.Go(func() { poller.Run(ctx) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	e.conn = poller.Adopt(accepted, 0, e)
	e.conn.Start()
	return client, e
}

func TestTLSLosesNothingToAReaderThatStalls(t *testing.T) {
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		const first = "read ahead"
		sent := append([]byte(first), bytes.Repeat([]byte(rand.Text()), 1<<19)...)
		client, e := serveEcho(t, version, first, len(sent))
		early := make([]byte, len(first))
		must(io.ReadFull(client, early))
		must(client.Write(sent[len(first):]))
		<-e.blocked
		if rest, err := io.ReadAll(client); err != nil || !bytes.Equal(slices.Concat(early, rest), sent) {
			t.Errorf("got %d of %d bytes, and %v", len(early)+len(rest), len(sent), err)
		}
		_ = client.Close()
		<-e.ended
	}
}

func TestBytesThatAreNotTLSEndTheConnection(t *testing.T) {
	client, e := serveEcho(t, tls.VersionTLS13, "", 1)
	defer client.Close()
	must(io.WriteString(client.NetConn(), "this is no record"))
	<-e.ended
}
