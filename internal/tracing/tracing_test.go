package tracing

import (
	"net/http"
	"testing"

	"github.com/natter-chat/natter/internal/command"
)

const caller = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"

type maxPayload int64

func (n maxPayload) MaxPayload() int64 { return int64(n) }

func TestOffAllocatesNothing(t *testing.T) {
	headers, cmd, answers := http.Header{"Traceparent": {caller}}, &command.Command{Kind: command.Send}, 0
	ctx, answer := t.Context(), func(command.Result) { answers++ }
	allocations := testing.AllocsPerRun(100, func() {
		write, done := Write(ParentIn(ParentOf(headers).Into(ctx)), cmd, answer)
		call, end := Webhook(ctx, ParentOf(write.NATSHeader(nil, maxPayload(1<<20))), 1)
		ParentIn(call).SetOn(headers)
		end(http.StatusOK)
		done(command.Result{})
	})
	if allocations != 0 || answers == 0 {
		t.Errorf("a write makes %v allocations, and %d were answered", allocations, answers)
	}
}

func TestAMessageAtTheLimitGoesWithoutItsTrace(t *testing.T) {
	if got := Parent(caller).NATSHeader(make([]byte, 1000), maxPayload(1024)); got != nil {
		t.Errorf("with no room, got %v", got)
	}
	if got := Parent(caller).NATSHeader(make([]byte, 1000), maxPayload(2048)); got["traceparent"][0] != caller {
		t.Errorf("with room, got %v", got)
	}
}
