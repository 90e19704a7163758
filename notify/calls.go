package notify

import (
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/tracing"
	layout "github.com/natter-chat/natter/nats"
)

// webhookPauses are between the attempts at one event: about a day in all, which outlasts a night's outage.
var webhookPauses = []time.Duration{
	5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// callWebhook posts each event of the feed. Calls run side by side, and a retry holds nothing up, so they may come in any order.
func (s *Service) callWebhook(ctx context.Context, pauses []time.Duration) {
	complaint := rate.Sometimes{Interval: complaintPause}
	s.work(ctx, s.Bus.EventStream(), jetstream.ConsumerConfig{Durable: layout.WebhookConsumer}, func(ctx context.Context, m jetstream.Msg, attempt uint64) time.Duration {
		var e protocol.Event
		_ = protocol.Unmarshal(m.Data(), &e) // Only the feed writes here.
		traced, endSpan := tracing.Webhook(ctx, tracing.ParentOf(m.Headers()), attempt)
		r, status := s.webhook.post(traced, command.EventID(&e), m.Data())
		endSpan(status)
		r.count("webhook")
		if r.verdict == delivered {
			return 0
		}
		if ctx.Err() == nil {
			complaint.Do(func() { s.Log.Warn("the webhook did not take an event", "attempt", attempt, "err", r.cause) })
		}
		if attempt == 1 { // Receivers are promised a first retry within 60 s.
			r.retryAfter = min(r.retryAfter, 50*time.Second)
		}
		if attempt <= uint64(len(pauses)) {
			return max(r.retryAfter, jitter(pauses[attempt-1]))
		}
		letter := &nats.Msg{Subject: s.Bus.Undelivered(e.ConvID), Data: m.Data(), Header: nats.Header{
			"Natter-Error": {strings.Join(strings.Fields(r.cause.Error()), " ")}, "Webhook-Id": {command.EventID(&e)},
		}}
		if _, err := s.Bus.JS.PublishMsg(ctx, letter); err != nil {
			return pauses[0]
		}
		return 0
	})
}

// jitter keeps deliveries that failed together from coming back together.
func jitter(d time.Duration) time.Duration { return d + rand.N(d/4+1) }

// lossShown is how long the alarm lasts after the feed has last dropped an event that the webhook never had.
const lossShown = 24 * time.Hour

// watchFeed records such a loss, since the sign of it goes once the webhook catches up.
func (s *Service) watchFeed(ctx context.Context) {
	for alive := true; alive; alive = loop.Sleep(ctx, 2*time.Second) {
		loop.Retry(ctx, s.Log, "watch the event feed", func(ctx context.Context) error {
			if overrun, err := s.Bus.FeedOverrun(ctx); err != nil || !overrun {
				return err
			}
			return s.Bus.Raise(ctx, cluster.FeedLost, time.Now().Add(lossShown))
		})
	}
}
