package node

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/natter-chat/natter/api"
	"github.com/natter-chat/natter/cmd/natter/internal/edge"
	"github.com/natter-chat/natter/gateway"
	"github.com/natter-chat/natter/internal/auth"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/submit"
	"github.com/natter-chat/natter/notify"
)

// The roles.
const (
	Gateway   = "gateway"
	API       = "api"
	Sequencer = "sequencer"
	Presence  = "presence"
	Notify    = "notify"
)

// ErrNeedsFeed refuses a node that could never send what it is set up to.
var ErrNeedsFeed = errors.New("webhooks and push are made from the event feed: give --event-feed")

// Config is a node's settings, already checked.
type Config struct {
	Servers
	Roles        []string
	Auth         auth.Config
	Limits       gateway.Limits
	SendRate     float64
	ClientCreate string
	Version      string
	HoldFormat   bool
	Drain        time.Duration
	Hook         *submit.Hook // Nil for none.
	Senders      *notify.Senders
	Files        api.Files

	Listen, OpsListen net.Listener      // The node closes them.
	MetricsListen     net.Listener      // Nil for none.
	Certificate       *edge.Certificate // Nil for plain HTTP.
	Origins           edge.Origins
	Proxies           edge.Proxies

	// Mount, if set, adds routes of the command's own to Listen.
	Mount func(*http.ServeMux)
	// Ready is called once, when the node is first ready.
	Ready func()
}

func (c *Config) has(role string) bool { return slices.Contains(c.Roles, role) }

// Run serves until ctx ends, then drains and stops. No goroutine outlives it.
func Run(ctx context.Context, c Config) error {
	front := newFront(&c)
	defer front.close()
	conns, err := c.Dial()
	if err != nil {
		return err
	}
	defer conns.Close()
	if err := conns.join(ctx); err != nil {
		return unlessStopped(ctx, err)
	}
	if c.Senders.Any() && !conns.Bus.Settings().Feed {
		return ErrNeedsFeed
	}
	r, err := newRoles(&c, conns, front.memory)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer r.close()
	if err := r.show(front.ops); err != nil {
		return err
	}

	// Each stage needs the ones before it until it has stopped.
	defer start(ctx, r.foundation()...)()
	defer start(ctx, r.services()...)()
	routes := r.routes()
	if c.Mount != nil {
		c.Mount(routes)
	}
	debug.FreeOSMemory() // What starting took, so that a new node's size is what it needs.
	front.open(routes, r.ready)
	defer start(ctx, func(ctx context.Context) { c.announce(ctx, front.fullyReady) })()

	select {
	case <-ctx.Done():
	case err = <-front.failed:
	case err = <-r.failed:
	case err = <-conns.Bus.Closed: // Only a restart connects again.
	}
	c.Log.Info("stopping")
	front.drain()
	r.drain(context.WithoutCancel(ctx), c.Drain)
	front.finish(context.WithoutCancel(ctx))
	return err
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// start runs functions until its result is called, which waits for them.
func start(ctx context.Context, runs ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	wg.Go(func() { loop.All(ctx, runs...) })
	return func() {
		cancel()
		wg.Wait()
	}
}

func (c *Config) announce(ctx context.Context, ready func() error) {
	const patience = 10 * time.Second
	for warnAt := time.Now().Add(patience); ; {
		err := ready()
		if err == nil {
			c.Ready()
			return
		}
		if time.Now().After(warnAt) {
			warnAt = time.Now().Add(3 * patience)
			c.Log.Warn("not ready yet", "because", err)
		}
		if !loop.Sleep(ctx, 20*time.Millisecond) {
			return
		}
	}
}
