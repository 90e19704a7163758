package upgrade

import (
	"testing"

	"github.com/nats-io/nats.go"

	. "github.com/natter-chat/natter/test/env"
)

func TestTheFirstReleaseCommitsATracedWrite(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	s.FirstRelease().Node(core)
	s.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + FreeAddr(t)}
	n := s.Node(edge, noDrain)
	conv := n.Backend(t).Group("ana")
	bus, logged := s.NATS.Connect(t), make(chan *nats.Msg, 1)
	_, err := bus.ChanSubscribe("natter.log.*."+conv, logged)
	Must(t, err)
	Must(t, bus.FlushTimeout(Patience))

	ana := n.Connect(t, "ana")
	WantFields(t, ana.Event(conv, ana.Say(conv, "hello").Seq), Frame{Body: "hello"})
	Must(t, bus.FlushTimeout(Patience))
	if len(logged) == 0 || (<-logged).Header.Get("traceparent") == "" {
		t.Error("the command had no traceparent")
	}
}
