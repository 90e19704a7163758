// Package transport moves a socket's bytes: the upgrade, WebSocket framing, deflate, and reading and
// writing that never wait. It knows nothing of users or conversations.
//
// A Poller turns a net.Conn into a Conn, which the gateway writes to, and which reports to the gateway's
// Handler. On Linux a connection is read through epoll, and holds no goroutine while it is idle, and no
// buffer but TLS's own. On another system it has a goroutine that reads it.
package transport

// Conn is a connection whose methods never wait.
type Conn interface {
	// Start begins to read.
	Start()
	// Write takes what it can. If that is not all, the Handler's Writable is called later.
	Write(p []byte) (int, error)
	// CloseWrite ends the output after what has been written.
	CloseWrite()
	// Close ends the connection. If it is being read, the Handler's ReadEnded follows.
	Close()
}

// Handler is the owner of a Conn. Its methods must not wait, since one goroutine may serve thousands of connections.
type Handler interface {
	// Received takes the next bytes, from one goroutine at a time. It may overwrite them, and must not keep them.
	Received(data []byte)
	// ReadEnded follows the last Received.
	ReadEnded()
	// Writable says that there is room again after a Write that did not take everything.
	Writable()
	// WriteFailed says that bytes which Write took could not be sent.
	WriteFailed()
	// Go runs a task on a new goroutine, which the Handler waits for when the node stops.
	Go(task func())
}
