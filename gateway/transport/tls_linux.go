package transport

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync"
)

const (
	// recordBytes is the most text that a TLS record has.
	recordBytes = 16 << 10
	// maxUnsentBytes is a record, and room for the answers that TLS makes by itself to a client that doesn't read them.
	maxUnsentBytes = 2 * recordBytes
)

var (
	recordBuffers = sync.Pool{New: func() any { return new([recordBytes]byte) }}

	errNotReading = errors.New("the client asks for TLS messages, and doesn't read them")
)

// NewTLSListener is tls.NewListener, with connections that a Poller can read without a goroutine.
func NewTLSListener(l net.Listener, config *tls.Config) net.Listener {
	return tls.NewListener(wireListener{Listener: l}, config)
}

type wireListener struct{ net.Listener }

func (l wireListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &wire{Conn: conn}, nil
}

// wire is what a tls.Conn reads and writes. It is a plain connection until it is adopted, and from then on it never waits.
type wire struct {
	net.Conn
	polled *fdConn
	in     []byte // Owned by the reader: what it has read, and TLS has not yet taken.

	mu     sync.Mutex // Guards the rest.
	unsent []byte     // What the kernel had no room for.
	ending bool       // The output ends after that.
}

// NetConn returns the connection as it was accepted.
func (w *wire) NetConn() net.Conn { return w.Conn }

func (w *wire) Read(p []byte) (int, error) {
	if w.polled == nil {
		return w.Conn.Read(p)
	}
	if len(w.in) == 0 {
		return 0, os.ErrDeadlineExceeded // After a temporary error, TLS keeps what it has of a record and can go on.
	}
	n := copy(p, w.in)
	w.in = w.in[n:]
	return n, nil
}

func (w *wire) Write(p []byte) (int, error) {
	if w.polled == nil {
		return w.Conn.Write(p)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var n int
	var err error
	if w.unsent == nil {
		n, err = w.polled.Write(p)
	} else if len(w.unsent) > maxUnsentBytes {
		err = errNotReading
	}
	if err != nil {
		return n, err
	}
	w.unsent = append(w.unsent, p[n:]...)
	return len(p), nil
}

// flush sends what was left over, and reports whether that has all gone.
func (w *wire) flush() (bool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n, err := w.polled.Write(w.unsent)
	if w.unsent = w.unsent[n:]; len(w.unsent) > 0 {
		return false, err
	}
	w.unsent = nil
	if w.ending {
		w.polled.CloseWrite()
	}
	return true, nil
}

func (w *wire) blocked() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.unsent != nil
}

func (w *wire) closeWrite() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ending = true
	if w.unsent == nil {
		w.polled.CloseWrite()
	}
}

// tlsConn is the Conn that the gateway has, and the Handler of the fdConn below it.
type tlsConn struct {
	Handler
	tls  *tls.Conn
	wire *wire
}

// Start first hands over what TLS had read ahead of the upgrade, since epoll won't tell of that.
func (c *tlsConn) Start() {
	c.Received(nil)
	c.wire.polled.Start()
}

func (c *tlsConn) Received(data []byte) {
	text := recordBuffers.Get().(*[recordBytes]byte)
	defer recordBuffers.Put(text)
	c.wire.in = data
	var err error
	for err == nil {
		var n int
		if n, err = c.tls.Read(text[:]); n > 0 {
			c.Handler.Received(text[:n])
		}
	}
	c.wire.in = nil
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		c.Close()
	}
}

// Write takes a record at a time, until the kernel has no room.
func (c *tlsConn) Write(p []byte) (taken int, _ error) {
	for taken < len(p) && !c.wire.blocked() {
		n, err := c.tls.Write(p[taken:min(taken+recordBytes, len(p))])
		if taken += n; err != nil {
			return taken, err
		}
	}
	return taken, nil
}

func (c *tlsConn) Writable() {
	if flushed, err := c.wire.flush(); err != nil {
		c.WriteFailed()
	} else if flushed {
		c.Handler.Writable()
	}
}

func (c *tlsConn) CloseWrite() {
	_ = c.tls.CloseWrite() // The socket's timer ends it anyway.
	c.wire.closeWrite()
}

func (c *tlsConn) Close() { c.wire.polled.Close() }
