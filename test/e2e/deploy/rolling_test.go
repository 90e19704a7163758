package deploy

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/natter-chat/natter/client"
	"github.com/natter-chat/natter/internal/loop"
	. "github.com/natter-chat/natter/test/env"
)

// talker is a user of the Go client who sends without pause.
type talker struct {
	conn *client.Conn

	mu       sync.Mutex // Guards the rest.
	acked    map[int64]string
	heard    []client.Event
	connects int
}

func (k *talker) talk(t *testing.T, until context.Context, conv string) {
	for loop.Sleep(until, 100*time.Millisecond) {
		body := Unique("said")
		ctx, cancel := context.WithTimeout(t.Context(), Recovery)
		ack, err := k.conn.Send(ctx, conv, client.Draft{Body: body})
		cancel()
		if err != nil {
			t.Errorf("sending: %v", err)
			return
		}
		k.mu.Lock()
		k.acked[ack.Seq] = body
		k.mu.Unlock()
	}
}

func (k *talker) listen(ctx context.Context) {
	for {
		e, err := k.conn.Next(ctx)
		if err != nil {
			return
		}
		k.mu.Lock()
		switch e.Type {
		case client.EventMsg:
			k.heard = append(k.heard, e)
		case client.EventReady:
			k.connects++
		}
		k.mu.Unlock()
	}
}

func (k *talker) progress() (acked int, heard []client.Event, connects int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.acked), slices.Clip(k.heard), k.connects
}

func dialTalker(t *testing.T, front Endpoint, user string) *talker {
	c, err := client.New(client.Config{URL: front.URL(), Token: client.StaticToken(Token(user))})
	Must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), Recovery)
	defer cancel()
	conn, err := c.Connect(ctx, client.ConnectOptions{})
	Must(t, err)
	k := &talker{conn: conn, acked: map[int64]string{}}
	var listening sync.WaitGroup
	listening.Go(func() { k.listen(t.Context()) })
	t.Cleanup(func() {
		_ = conn.Close()
		listening.Wait()
	})
	return k
}

func awaitMoreAcks(t T, talkers []*talker) {
	for _, k := range talkers {
		before, _, _ := k.progress()
		Eventually(t, Recovery, func() error {
			if now, _, _ := k.progress(); now < before+2 {
				return fmt.Errorf("a client is stuck at %d acks", now)
			}
			return nil
		})
	}
}

func TestARollingRestartOfTheComposeTopologyLosesNothing(t *testing.T) {
	t.Parallel()
	c := composeUp(t)
	for _, name := range []string{"sequencer-1", "sequencer-2", "gateway-1", "gateway-2"} {
		env := c.services[name].Environment
		wantOnlyMetricsExposed(t, env["NATTER_METRICS_LISTEN"], env["NATTER_OPS_LISTEN"], func(port string) string { return c.addr(name, port) })
	}
	names := []string{"sequencer-1", "sequencer-2", "gateway-1", "gateway-2", "nats-1", "nats-2", "nats-3"}
	talkThroughRestarts(t, Endpoint{Addr: c.addr("haproxy", "8080")}, names, func(name string) {
		if code := c.running[name].Stop(); code != 0 && c.services[name].Command[0] == "serve" {
			t.Errorf("%s exited with %d", name, code)
		}
		c.running[name].Start()
		c.awaitHealthy(name)
	})
}

// talkThroughRestarts restarts each process in turn while clients write, and checks what they got.
func talkThroughRestarts(t *testing.T, front Endpoint, names []string, restart func(name string)) {
	users := []string{"ana", "ben", "cy", "di"}
	backend, err := client.New(client.Config{URL: front.URL(), APIKey: APIKey})
	Must(t, err)
	conv, err := backend.CreateConversation(t.Context(), client.NewConversation{Type: "channel", Members: users})
	Must(t, err)

	var talkers []*talker
	var talking sync.WaitGroup
	until, hush := context.WithCancel(t.Context())
	defer talking.Wait()
	defer hush()
	for _, user := range users {
		k := dialTalker(t, front, user)
		talkers = append(talkers, k)
		talking.Go(func() { k.talk(t, until, conv.ID) })
	}
	for _, name := range names {
		awaitMoreAcks(t, talkers)
		restart(name)
	}
	awaitMoreAcks(t, talkers)
	hush()
	talking.Wait()
	wantAllHeard(t, talkers)
}

// wantAllHeard checks that each client got exactly the acked messages, in order, and had to move to get them.
func wantAllHeard(t T, talkers []*talker) {
	said, total := map[int64]string{}, 0
	for _, k := range talkers {
		for seq, body := range k.acked {
			said[seq], total = body, total+1
		}
	}
	for _, k := range talkers {
		Eventually(t, Patience, func() error {
			if _, heard, _ := k.progress(); len(heard) != total {
				return fmt.Errorf("a client heard %d of %d messages", len(heard), total)
			}
			return nil
		})
		_, heard, connects := k.progress()
		for i, e := range heard {
			if seq := int64(i + 2); e.Seq != seq || e.Body != said[seq] {
				t.Fatalf("seq %d was acked for %q, but a client heard %+v", seq, said[seq], e)
			}
		}
		if connects < 2 {
			t.Errorf("a client never reconnected, though both gateways restarted")
		}
	}
}
