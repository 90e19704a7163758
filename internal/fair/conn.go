package fair

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A header costs twice its bytes while it is parsed, and an entry in a map for each line.
	headerByteCost, headerLineCost = 2, 128
	// Headers that have cost more than plainHeaderCost share a rate, so that a flood of them can't take the processor.
	plainHeaderCost, largeHeaderRate = 64 << 10, 32 << 20
	// refusalTimeout is how long a request that is dropped has to say so.
	refusalTimeout = time.Second
)

// Conn is an HTTP connection whose memory is claimed: as a stranger's while a request's
// header comes, as its caller's once that is known, and as an idle one between requests.
type Conn struct {
	net.Conn
	Claim
	largeHeaders *rate.Limiter

	caller      string                 // Of the last request, if it had one. Owned by the server's goroutine.
	headerCost  int                    // Of the header under way. Owned by it too.
	awaitHeader atomic.Bool            // What is read is part of a header.
	refuse      atomic.Pointer[func()] // Set while a request can still be refused.
}

type connKey struct{}

// Serve is the server's Serve, with every connection's memory claimed. It sets the server's hooks.
func (m *Memory) Serve(s *http.Server, l net.Listener) error {
	handler := s.Handler
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := ConnOf(r)
		c.awaitHeader.Store(false)
		c.caller = ""
		if secure, ok := c.Conn.(*tls.Conn); ok {
			r.TLS = new(secure.ConnectionState())
		}
		handler.ServeHTTP(w, r)
	})
	s.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	s.ConnState = func(c net.Conn, state http.ConnState) { c.(*Conn).enter(state) }
	return s.Serve(listener{Listener: l, memory: m, largeHeaders: rate.NewLimiter(largeHeaderRate, largeHeaderRate/8)})
}

// ConnOf returns the connection of a request that came by Serve.
func ConnOf(r *http.Request) *Conn { return r.Context().Value(connKey{}).(*Conn) }

// Bare returns the connection that a hijacked one wraps.
func Bare(conn net.Conn) net.Conn {
	if c, ok := conn.(*Conn); ok {
		return c.Conn
	}
	return conn
}

type listener struct {
	net.Listener
	memory       *Memory
	largeHeaders *rate.Limiter
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &Conn{Conn: conn, largeHeaders: l.largeHeaders}
	c.Claim = l.memory.NewClaim(c)
	return c, nil
}

func (c *Conn) enter(state http.ConnState) {
	switch state {
	case http.StateNew, http.StateIdle:
		budget := Strangers
		if c.caller != "" {
			budget = Idle
		}
		c.headerCost = 0
		c.awaitHeader.Store(true)
		if !c.Reset(budget, c.caller, c.memory.ConnectionBytes()) {
			c.cut()
		}
	case http.StateHijacked, http.StateClosed:
		c.Release()
	case http.StateActive:
	}
}

func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && c.awaitHeader.Load() {
		c.claimHeader(p[:n])
	}
	// The server would say this itself, but it can't see that the connection is TLS.
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
		_, _ = io.WriteString(plain.Conn, "HTTP/1.0 400 Bad Request\r\n\r\nClient sent an HTTP request to an HTTPS server.\n")
		_ = plain.Conn.Close()
	}
	return n, err
}

func (c *Conn) claimHeader(part []byte) {
	cost := len(part)*headerByteCost + bytes.Count(part, []byte("\n"))*headerLineCost
	c.headerCost += cost
	if c.Move(Strangers, "", cost) && c.headerCost > plainHeaderCost {
		_ = c.largeHeaders.WaitN(context.Background(), cost) // The budget bounds how many wait, and so for how long.
	}
}

// Admit counts the request under way against its caller. Until Answering, a drop calls refuse, and leaves a moment to answer.
func (c *Conn) Admit(caller string, refuse func()) {
	c.caller = caller
	c.refuse.Store(&refuse)
	c.Move(Requests, caller, 0)
}

// Answering says that it is too late to refuse the request, so that a drop cuts the connection.
func (c *Conn) Answering() { c.refuse.Store(nil) }

// Drop implements Holder.
func (c *Conn) Drop() {
	refuse := c.refuse.Load()
	if refuse == nil {
		c.cut()
		return
	}
	(*refuse)()
	_ = c.SetReadDeadline(time.Now())
	time.AfterFunc(refusalTimeout, c.cut)
}

// layered is a connection over another, as TLS is.
type layered interface{ NetConn() net.Conn }

// cut ends the connection without waiting, and has the kernel forget what is unsent.
func (c *Conn) cut() {
	conn := c.Conn
	for wrapper, ok := conn.(layered); ok; wrapper, ok = conn.(layered) {
		conn = wrapper.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// CloseWrite lets the server end a connection so that its last answer is read.
func (c *Conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}
