package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/natter-chat/natter/cmd/natter/internal/ops"
	"github.com/natter-chat/natter/gateway"
	"github.com/natter-chat/natter/gateway/transport"
	"github.com/natter-chat/natter/internal/fair"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/respond"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// finishTimeout is the longest that a request in flight waits for its answer.
	finishTimeout = 10 * time.Second
)

var (
	errStarting = errors.New("the node is waiting for NATS and Postgres")
	errDraining = errors.New("the node is shutting down")
	errNoRoute  = protocol.Errorf(protocol.NotFound, "no such route on this node: check the method, the path and the node's --roles")
)

// front is a node's listeners. They answer from the start, so that a node that is waiting can say what for.
type front struct {
	public, private *http.Server
	metrics         *http.Server // Nil for none.
	ops             *ops.Server
	memory          *fair.Memory
	failed          chan error
	serving         sync.WaitGroup
	stopReload      context.CancelFunc

	routes atomic.Pointer[http.ServeMux]
	ready  atomic.Pointer[func(readiness) error]
}

func newFront(c *Config) *front {
	f := &front{failed: make(chan error, 3), memory: &fair.Memory{TLS: c.Certificate != nil}}
	f.ready.Store(new(func(readiness) error { return errStarting }))
	ctx, cancel := context.WithCancel(context.Background())
	f.stopReload = cancel
	listener, handler := c.Listen, c.Origins.Guard(http.HandlerFunc(f.route))
	if c.Certificate == nil && c.has(Gateway) {
		listener = transport.Shortcut(listener, gateway.ConnectRoute, handler, c.Log)
	}
	listener = transport.LimitUnsent(listener)
	if c.Certificate != nil {
		listener = transport.NewTLSListener(listener, c.Certificate.Config())
		f.serving.Go(func() { c.Certificate.Run(ctx, c.Log) })
	}
	f.public = f.serve(c.Log, listener, handler, f.memory.Serve)
	f.ops = ops.New(c.Name, f.fullyReady)
	f.private = f.serve(c.Log, c.OpsListen, f.ops, (*http.Server).Serve)
	if c.MetricsListen != nil {
		f.metrics = f.serve(c.Log, c.MetricsListen, f.ops.MetricsOnly(), (*http.Server).Serve)
	}
	return f
}

func (f *front) serve(log *slog.Logger, l net.Listener, h http.Handler, serve func(*http.Server, net.Listener) error) *http.Server {
	s := &http.Server{
		Handler: h, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	f.serving.Go(func() {
		if err := serve(s, l); !errors.Is(err, http.ErrServerClosed) {
			f.failed <- err
		}
	})
	return s
}

func (f *front) route(w http.ResponseWriter, r *http.Request) {
	switch routes := f.routes.Load(); {
	case r.URL.Path == "/healthz":
		_, _ = fmt.Fprintln(w, "ok")
	case r.URL.Path == "/readyz":
		f.answerReady(w, r)
	case routes == nil:
		respond.StreamError(w, r, protocol.Errorf(protocol.Unavailable, "%v", errStarting).RetryAfter(time.Second))
	default:
		routes.ServeHTTP(w, r)
	}
}

func (f *front) fullyReady() error { return (*f.ready.Load())(allPartitions) }

func (f *front) answerReady(w http.ResponseWriter, r *http.Request) {
	asked := allPartitions
	if r.URL.Query().Has("any") {
		asked = anyPartition
	}
	if err := (*f.ready.Load())(asked); err != nil {
		http.Error(w, "not ready: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ready")
}

func (f *front) open(routes *http.ServeMux, ready func(readiness) error) {
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { respond.Error(w, errNoRoute) })
	f.routes.Store(routes)
	f.ready.Store(&ready)
}

// drain fails readiness, and ends each connection after its request, so that balancers and backends move on.
func (f *front) drain() {
	f.ready.Store(new(func(readiness) error { return errDraining }))
	f.public.SetKeepAlivesEnabled(false)
}

// finish stops listening, and lets requests in flight be answered.
func (f *front) finish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, finishTimeout)
	defer cancel()
	_ = f.public.Shutdown(ctx) // close cuts those that are left.
}

func (f *front) close() {
	_, _ = f.public.Close(), f.private.Close()
	if f.metrics != nil {
		_ = f.metrics.Close()
	}
	f.stopReload()
	f.serving.Wait()
}
