package tracing

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	. "github.com/natter-chat/natter/test/env"
)

// newCaller returns the traceparent of a span in a new trace, which is sampled.
func newCaller() string {
	var id [24]byte
	rand.Read(id[:])
	return fmt.Sprintf("00-%x-%x-01", id[:16], id[16:])
}

// backend takes webhooks and the before-send hook's questions, and keeps the traceparent of the first for each body.
type backend struct {
	url  string
	seen sync.Map // By path and body.
}

func newBackend(t T) *backend {
	b := new(backend)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var f Frame
		if json.NewDecoder(r.Body).Decode(&f) != nil {
			return
		}
		b.seen.LoadOrStore(r.URL.Path+f.Body, r.Header.Get("Traceparent"))
		if f.Body == "secret that fails" {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, `{"action":"allow"}`)
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *backend) flags(more ...string) []string {
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte("a secret that only the tests use"))
	return append(more, "--drain=0", "--event-feed", "--webhook-url", b.url+"/webhook", "--webhook-secret", secret,
		"--hook-url", b.url+"/hook", "--hook-secret", secret, "--hook-fails=open", "--hook-timeout=4s")
}

func (b *backend) traceparent(t T, path, body string) (traceparent string) {
	t.Helper()
	Eventually(t, Patience, func() error {
		seen, ok := b.seen.Load(path + body)
		if !ok {
			return fmt.Errorf("%s has not had %q", path, body)
		}
		traceparent = seen.(string)
		return nil
	})
	return traceparent
}

func traced(caller *API, traceparent string) *API {
	caller.Header.Set("Traceparent", traceparent)
	return caller
}

func TestOneTraceFollowsAWrite(t *testing.T) {
	t.Parallel()
	c, b, s := newCollector(t), newBackend(t), NewStack(t)
	s.Env = c.env("OTEL_RESOURCE_ATTRIBUTES=deployment.environment.name=staging")
	core := s.Node(b.flags("--roles=sequencer,presence,notify", "--node", "core")...)
	edge := s.Node(b.flags("--roles=gateway,api", "--node", "edge")...)
	members := []string{"secret-ana"}
	for i := range 100 {
		members = append(members, fmt.Sprint("secret-", i))
	}
	small, large := edge.Backend(t).Group("secret-ana"), edge.Backend(t).Group(members...)

	// follow goes back from the webhook's request, and returns the write's span.
	follow := func(t T, body, size string) span {
		t.Helper()
		webhook := c.await(b.traceparent(t, "/webhook", body))
		webhook.want(t, "natter.attempt", "1", "http.response.status_code", "200")
		write := c.await(c.await(webhook.parent()).parent())
		write.want(t, "service.name", "natter", "service.instance.id", "edge", "deployment.environment.name", "staging", "natter.members", size, "natter.outcome", "acked")
		for _, name := range []string{"log", "commit", "fan-out"} {
			c.child(write.traceparent(), name).want(t, "service.instance.id", "core", "natter.members", size)
		}
		if commit := c.child(write.traceparent(), "commit"); write.Name != "write send" || webhook.Name != "webhook" || webhook.parent() != commit.traceparent() {
			t.Errorf("the write is %+v, and the webhook %+v", write, webhook)
		}
		return write
	}
	bus := s.NATS.Connect(t)
	request := func(t T, subject, name, traceparent string, payload []byte) {
		_, err := bus.RequestMsg(&nats.Msg{Subject: subject, Header: nats.Header{name: {traceparent}}, Data: payload}, Patience)
		Must(t, err)
	}
	for way, send := range map[string]func(t T, traceparent, body string){
		"HTTP": func(t T, traceparent, body string) { traced(edge.As(t, "secret-ana"), traceparent).Say(large, body) },
		"NATS": func(t T, traceparent, body string) {
			request(t, "natter.api.send", "traceparent", traceparent, JSON(Fields{"conv_id": large, "body": body}))
		},
		"a system message": func(t T, traceparent, body string) {
			request(t, "natter.system."+large, "Traceparent", traceparent, []byte(body))
		},
	} {
		t.Run("by "+way, func(t *testing.T) {
			caller, body := newCaller(), "secret by "+way
			send(t, caller, body)
			if got := follow(t, body, "under_10000").parent(); got != caller {
				t.Errorf("the write is under %s, want %s", got, caller)
			}
		})
	}
	t.Run("a socket's begins a trace, which the before-send hook is in", func(t *testing.T) {
		edge.Connect(t, "secret-ana").Say(small, "secret by socket")
		write := follow(t, "secret by socket", "under_100")
		if hook := b.traceparent(t, "/hook", "secret by socket"); write.ParentSpanID != "" || hook != write.traceparent() {
			t.Errorf("the write is %+v, and the hook got %q", write, hook)
		}
	})
	t.Run("a stream's last chunk has the webhook of the edit that it makes", func(t *testing.T) {
		seq, caller := edge.Backend(t).Post(C(small, "messages"), Frame{Streaming: true}).Ack().Seq, newCaller()
		traced(edge.Backend(t), caller).Post(C(small, "messages", seq, "chunks"), Fields{"offset": 0, "text": "secret, streamed", "done": true})
		commit := c.child(c.child(caller, "write append_chunk").traceparent(), "commit")
		if got := b.traceparent(t, "/webhook", "secret, streamed"); got == "" || c.await(got).parent() != commit.traceparent() {
			t.Errorf("the webhook got %q, and the commit is %+v", got, commit)
		}
	})
	t.Run("a malformed traceparent is ignored", func(t *testing.T) {
		traced(edge.Backend(t), "00-secret-01").Say(small, "secret, malformed")
		if write := follow(t, "secret, malformed", "under_100"); write.ParentSpanID != "" {
			t.Errorf("the write has the parent %s", write.ParentSpanID)
		}
	})
	t.Run("a refusal shows its code", func(t *testing.T) {
		caller := newCaller()
		traced(edge.As(t, "secret-stranger"), caller).Post(C(small, "messages"), Frame{Body: "secret, refused"})
		c.child(caller, "write send").want(t, "natter.outcome", "not_found", "natter.members", "")
	})
	t.Run("a webhook that fails is an error", func(t *testing.T) {
		edge.Backend(t).Say(small, "secret that fails")
		webhook := c.await(b.traceparent(t, "/webhook", "secret that fails"))
		if webhook.want(t, "http.response.status_code", "502"); webhook.Status.Code != statusError {
			t.Errorf("its status is %d", webhook.Status.Code)
		}
	})

	unsampled := strings.TrimSuffix(newCaller(), "01") + "00"
	traced(edge.Backend(t), unsampled).Say(small, "secret, not sampled")
	if got := b.traceparent(t, "/webhook", "secret, not sampled"); got != "" {
		t.Errorf("the webhook got %q for a write that is not sampled", got)
	}
	Stop(t, edge, core)
	for _, private := range []string{"secret", small, large, APIKey, strings.Split(unsampled, "-")[1]} {
		if strings.Contains(c.Log(), private) {
			t.Errorf("the collector was sent %q", private)
		}
	}
}

func TestWithNoEndpointNothingIsCarried(t *testing.T) {
	t.Parallel()
	b := newBackend(t)
	ana := traced(NewStack(t).Node(b.flags()...).As(t, "ana"), newCaller())
	ana.Say(ana.Group(), "hello")
	if got := b.traceparent(t, "/hook", "hello") + b.traceparent(t, "/webhook", "hello"); got != "" {
		t.Errorf("the backend got %q", got)
	}
}

func TestAStuckCollectorHoldsUpNeitherWritesNorAStop(t *testing.T) {
	t.Parallel()
	c, s := newCollector(t), NewStack(t)
	c.Pause()
	// An export outlasts the test's patience, so whatever waited for one would fail it.
	s.Env = c.env("OTEL_BSP_MAX_QUEUE_SIZE=8", "OTEL_BSP_EXPORT_TIMEOUT=1000000", "OTEL_EXPORTER_OTLP_TIMEOUT=1000000")
	n := s.Node("--drain=0")
	n.Connect(t, "ana").Flood(n.Backend(t).Group("ana"), 200, "hello")
	if Stop(t, n); !strings.Contains(n.Log(), "the collector did not take the last spans") {
		t.Error("the node did not say that it gave up")
	}
}

func TestMistakesAreLoggedAndChatGoesOn(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	nobody := "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + FreeAddr(t)
	for warning, env := range map[string][]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT must be an http or https URL": {"OTEL_EXPORTER_OTLP_ENDPOINT=hunter2:4318"},
		"OTEL_EXPORTER_OTLP_HEADERS":                               {nobody, "OTEL_EXPORTER_OTLP_HEADERS=Bearer hunter2"},
		"OTEL_RESOURCE_ATTRIBUTES":                                 {nobody, "OTEL_RESOURCE_ATTRIBUTES=staging"},
		"connection refused":                                       {nobody, "OTEL_BSP_SCHEDULE_DELAY=20", "OTEL_BSP_EXPORT_TIMEOUT=1000"},
	} {
		s.Env = env
		n := s.Node("--drain=0")
		n.Backend(t).Group("ana")
		n.AwaitLog(warning)
		if Stop(t, n); strings.Contains(n.Log(), "hunter2") {
			t.Errorf("a value is in the log:\n%s", n.Log())
		}
	}
}
