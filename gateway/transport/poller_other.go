//go:build !linux

package transport

import (
	"context"
	"crypto/tls"
	"net"
)

// Poller has nothing to do without epoll: each connection gets a goroutine.
type Poller struct{}

// NewPoller returns a poller.
func NewPoller() (*Poller, error) { return &Poller{}, nil }

// Run returns at once.
func (*Poller) Run(context.Context) {}

// Adopt takes a connection over.
func (*Poller) Adopt(conn net.Conn, _ uint64, h Handler) Conn {
	return &netConn{conn: conn, handler: h}
}

// NewTLSListener is tls.NewListener.
func NewTLSListener(l net.Listener, config *tls.Config) net.Listener {
	return tls.NewListener(l, config)
}
