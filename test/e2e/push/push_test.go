//go:build linux

package push

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) { MainParallel(m, 16) }

const largeAbove = 5

type site struct {
	*providers
	node  *Node
	stack *Stack
}

var sharedSite = Shared(func(t T) site {
	p, flags := startProviders(t)
	stack := NewStack(t)
	return site{p, stack.Node(append(flags, "--event-feed", "--broadcast-threshold", fmt.Sprint(largeAbove))...), stack}
})

// phone is a user with one device that takes pushes.
type phone struct {
	site
	*API
	t           *testing.T
	user, token string
}

func newPhone(t *testing.T, provider string) phone {
	s, user := sharedSite(t), Unique("user")
	p := phone{s, s.node.As(t, user), t, user, fmt.Sprintf("%x", sha256.Sum256([]byte(user)))}
	p.register(provider)
	return p
}

func (p phone) register(provider string) {
	p.Do(http.MethodPut, "/v1/devices/phone/push", Fields{"provider": provider, "token": p.token}).Want(http.StatusOK)
}

// await waits for the nth push about a message, and returns it.
func (p phone) await(ack Frame, n int) (found wakeUp) {
	p.t.Helper()
	Eventually(p.t, Recovery, func() error {
		all := p.sentTo(p.token)
		same := slices.DeleteFunc(slices.Clone(all), func(w wakeUp) bool { return w.ConvID != ack.ConvID || w.Seq != ack.Seq })
		if len(same) < n {
			return fmt.Errorf("waiting for push %d about %v; got %v", n, ack, all)
		}
		found = same[n-1]
		return nil
	})
	return found
}

func (p phone) notify(priority string) Frame {
	return p.node.Backend(p.t).Post("/v1/users/"+p.user+"/notifications", Frame{Body: "ring", Priority: priority}).Ack()
}

// wantOnly sends one more push, which queues behind any that is due, and then compares those of a conversation.
func (p phone) wantOnly(conv string, want ...int64) {
	p.t.Helper()
	p.await(p.notify("critical"), 1)
	var got []int64
	for _, w := range p.sentTo(p.token) {
		if w.ConvID == conv {
			got = append(got, w.Seq)
		}
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("pushes for the seqs %v, want %v", got, want)
	}
}

func TestSleepingPhonesGetIDsAndNoContent(t *testing.T) {
	t.Parallel()
	author, apple, android := newPhone(t, "fcm"), newPhone(t, "apns"), newPhone(t, "fcm")
	conv := author.Group(apple.user, android.user)
	ack := author.Say(conv, "a private word")
	for _, p := range []phone{apple, android} {
		if raw := p.await(ack, 1).raw; strings.Contains(raw, "private") || strings.Contains(raw, author.user) || !strings.Contains(raw, ack.MsgID) {
			t.Errorf("the push is %s", raw)
		}
	}
	author.wantOnly(conv)
}

func TestConnectedMemberIsPushedOnlyWithNoReceipt(t *testing.T) {
	t.Parallel()
	silent, attentive := newPhone(t, "fcm"), newPhone(t, "fcm")
	backend := silent.node.Backend(t)
	conv := backend.Group(silent.user, attentive.user)
	silent.node.Connect(t, silent.user)
	socket := silent.node.Connect(t, attentive.user)
	// A receipt shows that the registry, by which push knows of sockets, has both.
	socket.Signal(Frame{T: "read", ConvID: conv, Seq: 1})
	socket.Reach(conv, backend.Add(conv, Unique("extra")).Seq)
	ack := backend.Say(conv, "hello")
	socket.Signal(Frame{T: "delivered", ConvID: conv, Seq: ack.Seq})
	if waited := silent.await(ack, 1).at.Sub(time.UnixMilli(ack.TS)); waited < 5*time.Second {
		t.Errorf("pushed after %v, before a receipt was due", waited)
	}
	attentive.wantOnly(conv)
}

func TestNotifySettingAndLargeConversations(t *testing.T) {
	t.Parallel()
	none, mentions, all := newPhone(t, "fcm"), newPhone(t, "fcm"), newPhone(t, "fcm")
	backend := all.node.Backend(t)
	small, large := backend.Group(none.user, mentions.user), backend.Channel(all.user, "a", "b", "c", "d", "e")
	none.Patch(C(small, "members", none.user), Fields{"notify": "none"}).Want(http.StatusOK)
	mentions.Patch(C(small, "members", mentions.user), Fields{"notify": "mentions"}).Want(http.StatusOK)
	for conv, p := range map[string]phone{small: mentions, large: all} {
		backend.Say(conv, "for nobody")
		ack := backend.Post(C(conv, "messages"), Frame{Body: "for you", Mentions: []string{none.user, p.user}}).Ack()
		p.await(ack, 1)
		p.wantOnly(conv, ack.Seq)
	}
	none.wantOnly(small)
}

func TestBurstCollapses(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "fcm")
	conv := p.Group("chatty")
	acks := p.node.Connect(t, "chatty").Flood(conv, 40, "and another thing")
	last := p.await(acks[len(acks)-1], 1)
	if got, most := len(p.sentTo(p.token)), 1+int(last.at.Sub(time.UnixMilli(acks[0].TS))/(5*time.Second)); got > most {
		t.Errorf("%d pushes, want at most %d: one in 5 s", got, most)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "fcm")
	p.answerOnce(p.token, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	ack := p.notify("critical")
	if waited := p.await(ack, 2).at.Sub(p.await(ack, 1).at); waited < 7*time.Second {
		t.Errorf("tried again after %v", waited)
	}
}

func TestHangingProviderHoldsNothingUp(t *testing.T) {
	t.Parallel()
	stuck, other := newPhone(t, "apns"), newPhone(t, "fcm")
	release := make(chan struct{})
	defer close(release)
	stuck.answerOnce(stuck.token, func(http.ResponseWriter, *http.Request) { <-release })
	conv := stuck.node.As(t, "ana").Group(stuck.user)
	stuck.await(stuck.node.As(t, "ana").Say(conv, "first"), 1)
	stuck.node.Connect(t, "ana").Flood(conv, 20, "chat goes on")
	other.await(other.notify("normal"), 1)
}

func TestAddressesGo(t *testing.T) {
	for name, lose := range map[string]func(p phone){
		"dead at the provider": func(p phone) {
			p.answerOnce(p.token, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(http.StatusGone)
				fmt.Fprint(w, `{"reason":"Unregistered"}`)
			})
			p.notify("critical")
		},
		"deleted": func(p phone) { p.Delete("/v1/devices/phone/push").Want(http.StatusOK) },
		"revoked": func(p phone) { p.node.Backend(p.t).Post("/v1/users/"+p.user+"/revoke", nil).Want(http.StatusOK) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPhone(t, "apns")
			lose(p)
			Eventually(t, Recovery, func() error {
				if rows := p.stack.Query(t, "SELECT device FROM push_devices WHERE user_id = $1", p.user); len(rows) > 0 {
					return fmt.Errorf("the user still has %v", rows)
				}
				return nil
			})
		})
	}
}

func TestAddressBelongsToWhoeverRegisteredItLast(t *testing.T) {
	t.Parallel()
	seller, buyer := newPhone(t, "fcm"), newPhone(t, "fcm")
	buyer.token = seller.token
	buyer.register("fcm")
	conv := seller.node.Backend(t).Group(seller.user, buyer.user)
	buyer.Patch(C(conv, "members", buyer.user), Fields{"notify": "none"})
	seller.node.Backend(t).Say(conv, "for the seller")
	buyer.wantOnly(conv)
}

func TestBadAddressesAreRefused(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "fcm")
	for _, address := range []Fields{
		{"provider": "pigeon", "token": "x"},
		{"provider": "apns", "token": "not hexadecimal"},
		{"provider": "fcm"},
		{"provider": "webpush", "endpoint": "http://" + p.node.Addr},
	} {
		p.Do(http.MethodPut, "/v1/devices/tablet/push", address).Refused("bad_request")
	}
}

func TestASuspendedUserGetsNoPush(t *testing.T) {
	t.Parallel()
	p, other := newPhone(t, "fcm"), newPhone(t, "fcm")
	backend, path := p.node.Backend(t), "/v1/users/"+p.user+"/suspension"
	conv := backend.Group(p.user, other.user)
	backend.Do(http.MethodPut, path, Fields{}).Want(http.StatusOK)
	other.await(backend.Say(conv, "while suspended"), 1)
	backend.Delete(path).Want(http.StatusOK)
	p.wantOnly(conv)
}
