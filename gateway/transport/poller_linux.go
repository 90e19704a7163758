package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/natter-chat/natter/internal/loop"
)

const readBytes = 64 << 10

// Poller reads every socket with one goroutine and one buffer for each core.
type Poller struct{ sets []*epollSet }

// epollSet is the connections that one goroutine reads.
type epollSet struct {
	epoll int
	file  *os.File // The same descriptor, so that Go's scheduler does the waiting and no thread blocks.

	mu    sync.Mutex
	conns map[int32]*fdConn // Nil once stopped.
}

// NewPoller returns a poller, which reads once it is Run.
func NewPoller() (*Poller, error) {
	p := new(Poller)
	for range runtime.GOMAXPROCS(0) {
		fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
		if err == nil {
			err = unix.SetNonblock(fd, true)
		}
		if err != nil {
			return nil, os.NewSyscallError("epoll_create1", err)
		}
		p.sets = append(p.sets, &epollSet{epoll: fd, file: os.NewFile(uintptr(fd), "epoll"), conns: map[int32]*fdConn{}})
	}
	return p, nil
}

// Run reads until ctx ends.
func (p *Poller) Run(ctx context.Context) {
	var runs []func(context.Context)
	for _, set := range p.sets {
		runs = append(runs, set.run)
	}
	loop.All(ctx, runs...)
}

// Adopt takes a connection over. The id spreads connections over the cores.
func (p *Poller) Adopt(conn net.Conn, id uint64, h Handler) Conn {
	fd := takeDescriptor(conn)
	if fd < 0 {
		return &netConn{conn: conn, handler: h}
	}
	limitUnsent(fd)
	polled := &fdConn{set: p.sets[id%uint64(len(p.sets))], handler: h, fd: int32(fd)}
	secure, ok := conn.(*tls.Conn)
	if !ok {
		return polled
	}
	c := &tlsConn{Handler: h, tls: secure, wire: secure.NetConn().(*wire)}
	polled.handler, c.wire.polled = c, polled
	return c
}

// takeDescriptor takes a connection away from the net package, with the memory that it keeps.
// It returns -1 for a kind that it doesn't know, and at the open-file limit.
func takeDescriptor(conn net.Conn) int {
	fd := -1
	switch conn := conn.(type) {
	case interface{ Descriptor() int }: // It came by the shortcut.
		fd = conn.Descriptor()
	case *tls.Conn:
		if w, ok := conn.NetConn().(*wire); ok {
			fd = takeDescriptor(w.Conn)
		}
	case *net.TCPConn:
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(func(old uintptr) { fd, _ = unix.FcntlInt(old, unix.F_DUPFD_CLOEXEC, 0) })
		}
		if fd >= 0 {
			_ = conn.Close()
		}
	}
	return fd
}

func (set *epollSet) run(ctx context.Context) {
	defer context.AfterFunc(ctx, set.stop)()
	raw, err := set.file.SyscallConn()
	if err != nil {
		return
	}
	events, buf := make([]unix.EpollEvent, 256), make([]byte, readBytes)
	n := 0
	poll := func(fd uintptr) bool {
		r, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, fd, uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
		n = int(r)
		if errno != 0 {
			n = 0
		}
		return n > 0 || errno == unix.EINTR
	}
	for raw.Read(poll) == nil {
		for _, e := range events[:n] {
			if c := set.find(e.Fd); c != nil {
				c.ready(e.Events, buf)
			}
		}
	}
}

func (set *epollSet) stop() {
	set.mu.Lock()
	set.conns = nil
	set.mu.Unlock()
	_ = set.file.Close()
}

func (set *epollSet) find(fd int32) *fdConn {
	set.mu.Lock()
	defer set.mu.Unlock()
	return set.conns[fd]
}

// watch adds a connection, changes what it waits for, or with EPOLL_CTL_DEL removes it.
func (set *epollSet) watch(op int, c *fdConn, events uint32) error {
	set.mu.Lock()
	defer set.mu.Unlock()
	switch {
	case set.conns == nil:
		return net.ErrClosed
	case op == unix.EPOLL_CTL_DEL:
		delete(set.conns, c.fd)
	default:
		set.conns[c.fd] = c
	}
	return unix.EpollCtl(set.epoll, op, int(c.fd), &unix.EpollEvent{Events: events, Fd: c.fd})
}

// fdConn is a Conn on a bare descriptor, level-triggered.
type fdConn struct {
	set     *epollSet
	handler Handler

	mu      sync.Mutex // Keeps the descriptor from being closed, and its number reused, during a call.
	fd      int32
	events  uint32 // What it waits for; zero until it is started.
	blocked bool
	closed  bool
}

func (c *fdConn) Start() {
	c.mu.Lock()
	err := net.ErrClosed
	if !c.closed {
		c.events = c.wanted()
		err = c.set.watch(unix.EPOLL_CTL_ADD, c, c.events)
	}
	c.mu.Unlock()
	if err != nil {
		c.end()
	}
}

func (c *fdConn) wanted() uint32 {
	if c.blocked {
		return unix.EPOLLIN | unix.EPOLLOUT
	}
	return unix.EPOLLIN
}

func (c *fdConn) setBlocked(blocked bool) error {
	c.blocked = blocked
	if c.closed || c.events == 0 || c.events == c.wanted() {
		return nil
	}
	c.events = c.wanted()
	return c.set.watch(unix.EPOLL_CTL_MOD, c, c.events)
}

// ready reads once, so that a client that floods gets no more than its turn.
func (c *fdConn) ready(events uint32, buf []byte) {
	if events&unix.EPOLLOUT != 0 {
		c.mu.Lock()
		_ = c.setBlocked(false) // Only a stopped epollSet fails.
		c.mu.Unlock()
		c.handler.Writable()
	}
	if events&^unix.EPOLLOUT == 0 {
		return
	}
	c.mu.Lock()
	n, err := c.transfer(unix.SYS_READ, buf)
	c.mu.Unlock()
	if n > 0 {
		c.handler.Received(buf[:n])
	} else if !errors.Is(err, unix.EAGAIN) {
		c.end()
	}
}

func (c *fdConn) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	n, err := c.transfer(unix.SYS_WRITE, p)
	if n < len(p) && (err == nil || errors.Is(err, unix.EAGAIN)) {
		err = c.setBlocked(true)
	}
	return n, err
}

// transfer makes a raw call: it can't block, and telling the scheduler of it would cost a thread switch under load.
func (c *fdConn) transfer(call uintptr, p []byte) (int, error) {
	for !c.closed {
		n, _, errno := unix.RawSyscall(call, uintptr(c.fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
		if errno == 0 {
			return int(n), nil
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
	return 0, net.ErrClosed
}

func (c *fdConn) CloseWrite() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		_ = unix.Shutdown(int(c.fd), unix.SHUT_WR)
	}
}

// Close only shuts the connection down, and leaves the rest to the reader that this wakes, which alone may call ReadEnded.
func (c *fdConn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	if c.set.find(c.fd) == c {
		_ = unix.Shutdown(int(c.fd), unix.SHUT_RDWR)
	} else {
		c.closeDescriptor()
	}
}

func (c *fdConn) end() {
	c.mu.Lock()
	if !c.closed {
		_ = c.set.watch(unix.EPOLL_CTL_DEL, c, 0)
		c.closeDescriptor()
	}
	c.mu.Unlock()
	c.handler.ReadEnded()
}

func (c *fdConn) closeDescriptor() {
	c.closed = true
	_ = unix.Close(int(c.fd))
}
