package sequencer

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/natter-chat/natter/fanout"
	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sequencer/rules"
)

const (
	typingInterval = 3 * time.Second
	// maxTypists bounds both the hints that wait and the typists remembered. More are dropped.
	maxTypists = 1 << 14
)

// typists hears who is typing. That goes through a partition's owner, outside the
// log, because the owner has the member list and sees all of a user's devices.
type typists struct {
	sub    *nats.Subscription
	msgs   chan *nats.Msg
	passed map[rules.MemberKey]time.Time
	swept  time.Time
}

func listenForTyping(b *cluster.Bus, partition int) (_ *typists, err error) {
	t := &typists{msgs: make(chan *nats.Msg, maxTypists), passed: map[rules.MemberKey]time.Time{}}
	t.sub, err = b.Conn.ChanSubscribe(b.Typing(partition), t.msgs)
	return t, err
}

func (t *typists) close() { _ = t.sub.Unsubscribe() }

// take returns those of the waiting typists whom others have not heard of lately.
func (t *typists) take(first *nats.Msg, now time.Time) (due []rules.MemberKey) {
	if now.Sub(t.swept) > typingInterval {
		maps.DeleteFunc(t.passed, func(_ rules.MemberKey, at time.Time) bool { return now.Sub(at) >= typingInterval })
		t.swept = now
	}
	for m, more := first, len(t.msgs); ; m, more = <-t.msgs, more-1 {
		conv, user, _ := strings.Cut(string(m.Data), " ")
		key := rules.MemberKey{Conv: conv, User: user}
		valid := protocol.CheckConv("conv_id", conv) == nil && protocol.CheckUser("user", user) == nil
		switch {
		case !valid || now.Sub(t.passed[key]) < typingInterval:
		case len(t.passed) >= maxTypists:
			metrics.Drops.Inc(metrics.DropTyping)
		default:
			t.passed[key], due = now, append(due, key)
		}
		if more == 0 {
			return due
		}
	}
}

// Typing returns the signals of those typists who may write. Nothing is stored.
func (a *Applier) Typing(ctx context.Context, typists []rules.MemberKey) (*fanout.Batch, error) {
	typists = slices.DeleteFunc(typists, func(t rules.MemberKey) bool { return !a.At.Holds(t.Conv) })
	steps := make([]step, len(typists))
	for i, t := range typists {
		steps[i].cmd = &command.Command{Kind: command.Send, Conv: t.Conv, Actor: t.User}
	}
	state, needs, lists := a.needs(steps)
	if err := a.store.Load(ctx, state, needs, lists); err != nil {
		return nil, err
	}
	convs := map[string]*rules.Conversation{} // Its own, since the trim may drop some from the cache.
	batch := &fanout.Batch{Audience: audiences(&rules.State{Convs: convs})}
	for _, t := range typists {
		if c := state.Convs[t.Conv]; rules.MayType(c, t.User) && !c.Hides(t.User) {
			convs[t.Conv] = c
			batch.Signals = append(batch.Signals, delivery.Signal{Conv: t.Conv, User: t.User, Kind: delivery.Typing})
		}
	}
	a.cache.trim(steps, a.threshold)
	return batch, nil
}
