package dev

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	usualAddress = "127.0.0.1:4222"
	freeAddress  = "127.0.0.1:0"
	startTimeout = time.Minute
)

// StartNATS runs a server with JetStream. With no address it takes the usual port, or a free one if that is taken.
func StartNATS(dir, address string, log *slog.Logger) (*server.Server, error) {
	if address != "" {
		return startNATS(dir, address, log)
	}
	if s, err := startNATS(dir, usualAddress, log); err == nil {
		return s, nil
	}
	return startNATS(dir, freeAddress, log)
}

// StopNATS shuts a server down, and waits until its store is closed.
func StopNATS(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

func startNATS(dir, address string, log *slog.Logger) (*server.Server, error) {
	options := &server.Options{JetStream: true, StoreDir: dir, NoSigs: true}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if options.Port, err = strconv.Atoi(port); err != nil {
		return nil, fmt.Errorf("%q is not a port", port)
	}
	options.Host = host
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	l := &logger{log: log, fatal: make(chan error, 1)}
	s.SetLogger(l, false, false)
	s.Start()
	for deadline := time.Now().Add(startTimeout); !s.ReadyForConnections(50 * time.Millisecond); {
		if time.Now().After(deadline) {
			l.Fatalf("NATS did not start within %v", startTimeout)
		}
		if len(l.fatal) > 0 {
			StopNATS(s)
			return nil, errors.Join(errors.New("starting NATS"), <-l.fatal)
		}
	}
	return s, nil
}

// logger passes on the server's errors, and keeps the first that stops it.
type logger struct {
	log   *slog.Logger
	fatal chan error
}

func (l *logger) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

func (l *logger) Errorf(format string, args ...any) {
	l.log.Error("NATS: " + fmt.Sprintf(format, args...))
}
func (l *logger) Warnf(format string, args ...any) {
	l.log.Debug("NATS: " + fmt.Sprintf(format, args...))
}
func (*logger) Noticef(string, ...any) {}
func (*logger) Debugf(string, ...any)  {}
func (*logger) Tracef(string, ...any)  {}
