package sequencer

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/tracing"
)

const (
	passEvents = 1000
	// passPause lets commits gather, so that a busy partition doesn't pay for a pass after each.
	passPause   = 20 * time.Millisecond
	passTimeout = time.Minute
	// publishers is how many conversations are published at once.
	publishers = 64
)

type feeder struct {
	bus    *cluster.Bus
	db     *postgres.DB
	at     postgres.Checkpoint
	traces *traces
	// wary holds until the outbox is first empty. After a replay it is full of events that the stream has had.
	wary bool
}

// feed copies the partition's committed events to the event feed, for backends and for notify, until ctx ends.
//
// It reads the outbox, and moves its own checkpoint only once the stream has the events. So each gets there
// at least once, and in order within its conversation, even if the sequencer dies just after the commit.
func (o *term) feed(ctx context.Context) {
	f := &feeder{bus: o.Bus, db: o.db.DB, at: o.began, traces: &o.traces, wary: true}
	for alive := true; alive; alive = loop.Sleep(ctx, passPause) && o.committed.Wait(ctx) {
		loop.Retry(ctx, o.Log, "feed events", func(ctx context.Context) error {
			for {
				if more, err := f.pass(ctx); err != nil || !more {
					return err
				}
			}
		})
	}
}

func (f *feeder) pass(ctx context.Context) (more bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	news, err := f.db.ReadOutbox(ctx, f.at, postgres.FeedReader, passEvents)
	if err != nil {
		return false, err
	}
	if news.Empty() {
		f.wary = false
		return false, nil
	}
	convs := map[string][]*protocol.Event{}
	err = f.db.OutboxEvents(ctx, news, func(e *protocol.Event) {
		if !e.Imported { // History is no news.
			convs[e.ConvID] = append(convs[e.ConvID], e)
		}
	})
	if err != nil {
		return false, err
	}
	if err := f.publishAll(ctx, convs); err != nil {
		return false, err
	}
	b := postgres.NewBatch()
	postgres.TakeOutbox(b, news)
	return news.More || f.wary, f.db.Send(ctx, b)
}

func (f *feeder) publishAll(ctx context.Context, convs map[string][]*protocol.Event) (err error) {
	var stream jetstream.Stream
	if f.wary {
		if stream, err = f.bus.JS.Stream(ctx, f.bus.EventStream()); err != nil {
			return err
		}
	}
	traced := f.traces.take(convs)
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(publishers)
	for conv, events := range convs {
		g.Go(func() (err error) {
			subject := f.bus.Events(conv)
			if stream != nil {
				events, err = unfed(ctx, stream, subject, events)
			}
			// One at a time, so that none can land ahead of one that failed.
			for ; len(events) > 0 && err == nil; events = events[1:] {
				err = f.publish(ctx, subject, events[0], traced[events[0]])
			}
			return err
		})
	}
	return g.Wait()
}

func (f *feeder) publish(ctx context.Context, subject string, e *protocol.Event, trace tracing.Parent) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	frame := e.Frame()
	_, err := f.bus.JS.PublishMsg(ctx, &nats.Msg{Subject: subject, Data: frame, Header: trace.NATSHeader(frame, f.bus.Conn)}, jetstream.WithMsgID(command.EventID(e)))
	if err == nil {
		metrics.FedEvents.Inc()
	}
	return err
}

// unfed leaves out the events that the stream has, and those too old for it to have kept.
func unfed(ctx context.Context, stream jetstream.Stream, subject string, events []*protocol.Event) ([]*protocol.Event, error) {
	var last protocol.Event
	if age := stream.CachedInfo().Config.MaxAge; age > 0 { // An operator may have turned it off.
		last.TS = time.Now().Add(-age).UnixMilli()
	}
	if m, err := stream.GetLastMsgForSubject(ctx, subject); err == nil {
		_ = protocol.Unmarshal(m.Data, &last) // Only the feed writes here.
	} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, err
	}
	for len(events) > 0 && (events[0].TS < last.TS || events[0].TS == last.TS && events[0].Seq <= last.Seq) {
		events = events[1:]
	}
	return events, nil
}
