package transport

import (
	"bytes"
	"net"
	"sync"
)

// netConnReadBytes is what a netConn holds for reading, even when idle.
const netConnReadBytes = 2048

// netConn is the Conn for systems without epoll: one goroutine
// reads, and another runs while there is something to write.
type netConn struct {
	conn    net.Conn
	handler Handler

	mu      sync.Mutex
	writing bool
	refused bool // A write was turned away, so the handler waits for Writable.
	ending  bool // CloseWrite has been called.
}

func (c *netConn) Start() {
	c.handler.Go(func() {
		defer c.handler.ReadEnded()
		buf := make([]byte, netConnReadBytes)
		for {
			n, err := c.conn.Read(buf)
			if n > 0 {
				c.handler.Received(buf[:n])
			}
			if err != nil {
				return
			}
		}
	})
}

func (c *netConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(p) == 0 || c.writing {
		c.refused = c.refused || len(p) > 0
		return 0, nil
	}
	c.writing = true
	own := bytes.Clone(p)
	c.handler.Go(func() { c.send(own) })
	return len(p), nil
}

func (c *netConn) send(p []byte) {
	if _, err := c.conn.Write(p); err != nil {
		c.handler.WriteFailed()
		return
	}
	c.mu.Lock()
	refused, ending := c.refused, c.ending
	c.writing, c.refused = false, false
	c.mu.Unlock()
	if refused {
		c.handler.Writable()
	} else if ending {
		c.shutdown()
	}
}

func (c *netConn) CloseWrite() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ending && !c.writing {
		c.handler.Go(c.shutdown)
	}
	c.ending = true
}

func (c *netConn) shutdown() {
	if half, ok := c.conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // The socket's timer ends it anyway.
	}
}

func (c *netConn) Close() {
	conn := c.conn
	if tls, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = tls.NetConn() // Closing TLS itself writes, which can wait.
	}
	_ = conn.Close()
}
