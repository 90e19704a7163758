package cmdlog

import (
	"context"
	"errors"
	"strconv"

	"github.com/nats-io/nats.go"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/tracing"
)

// maxUnsentHints is the length of the queue at which hints of typing are dropped. The windows bound the commands in it.
const maxUnsentHints = 4096

// unsent is a message on its way to NATS. A publish waits while the link is stalled, and those who append may not.
type unsent struct {
	subject string
	data    []byte
	ref     uint64 // Zero for a hint.
	trace   tracing.Parent
}

// send publishes what is queued, in order, until ctx ends.
func (a *Appender) send(ctx context.Context) {
	var taken []unsent
	for a.queued.Wait(ctx) {
		a.mu.Lock()
		taken, a.unsent = a.unsent, taken[:0]
		a.mu.Unlock()
		for _, m := range taken {
			a.publish(m)
		}
		clear(taken)
	}
}

func (a *Appender) publish(m unsent) {
	if m.ref == 0 {
		_ = a.bus.Conn.Publish(m.subject, m.data) // A hint may be lost.
		return
	}
	// With no Nats-Msg-Id, or JetStream would swallow a retry that needs the first answer;
	// and with no second attempt, which could overtake a later command.
	err := a.bus.Conn.PublishMsg(&nats.Msg{
		Subject: m.subject, Reply: a.bus.Stored(a.bus.ID, strconv.FormatUint(m.ref, 10)), Data: m.data, Header: m.trace.NATSHeader(m.data, a.bus.Conn),
	})
	if errors.Is(err, nats.ErrMaxPayload) {
		a.finish(command.Result{Ref: m.ref, Err: errTooBig})
	} else if err != nil {
		a.finish(command.Result{Ref: m.ref, Err: errNoLog})
	}
}

// Typing tells a conversation's partition that a user is typing. It is not logged, and may be lost.
func (a *Appender) Typing(conv, user string) {
	hint := unsent{subject: a.bus.Typing(a.bus.Map().Of(conv)), data: []byte(conv + " " + user)}
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.unsent) >= maxUnsentHints {
		metrics.Drops.Inc(metrics.DropTyping)
		return
	}
	a.unsent = append(a.unsent, hint)
	a.queued.Notify()
}
