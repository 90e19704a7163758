package tracing

import (
	"context"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// header is in lower case, which is how W3C spells it and how readers of NATS headers look for it.
const header = "traceparent"

// headerRoom is more than all of a traced message's NATS headers take.
const headerRoom = 256

// Parent is a traceparent, which names the span that later ones belong under. It is empty for none.
type Parent string

// ParentOf finds one among the headers of HTTP or NATS. The latter keep whatever case their sender used.
func ParentOf(headers map[string][]string) Parent {
	if tracer == nil {
		return ""
	}
	for name, values := range headers {
		if len(values) == 1 && strings.EqualFold(name, header) {
			return parentFor(Parent(values[0]).spanContext()) // Anything malformed is dropped here.
		}
	}
	return ""
}

type parentKey struct{}

// Into returns a context that carries the parent.
func (p Parent) Into(ctx context.Context) context.Context {
	if p == "" {
		return ctx
	}
	return context.WithValue(ctx, parentKey{}, p)
}

// ParentIn returns the one that a context carries.
func ParentIn(ctx context.Context) Parent {
	if tracer == nil {
		return ""
	}
	p, _ := ctx.Value(parentKey{}).(Parent)
	return p
}

// SetOn adds the parent to a request's headers.
func (p Parent) SetOn(h http.Header) {
	if p != "" {
		h.Set(header, string(p))
	}
}

// NATSHeader returns the headers for a message with this payload. They are nil if there is no parent, or if they might
// take the message over NATS's limit, since tracing must never be why a message fails.
func (p Parent) NATSHeader(payload []byte, conn interface{ MaxPayload() int64 }) map[string][]string {
	if p == "" || int64(len(payload)+headerRoom) > conn.MaxPayload() {
		return nil
	}
	return map[string][]string{header: {string(p)}}
}

func (p Parent) spanContext() trace.SpanContext {
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{header: string(p)}))
}

func parentFor(span trace.SpanContext) Parent {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpanContext(context.Background(), span), carrier)
	return Parent(carrier[header])
}
