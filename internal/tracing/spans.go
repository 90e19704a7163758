// Package tracing makes the spans that follow a write, and carries a trace from one node to the next.
//
// A trace travels only in headers, so nothing that is decided or stored depends on it. Every attribute is set in this
// package, and none holds content or an id. Until Use is called, nothing here allocates.
package tracing

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
)

// tracer is nil while tracing is off.
var tracer trace.Tracer

// Use turns tracing on. It must be called before any role starts.
func Use(provider trace.TracerProvider) { tracer = provider.Tracer("github.com/natter-chat/natter") }

// On reports whether this process traces.
func On() bool { return tracer != nil }

func start(parent Parent, name string, options ...trace.SpanStartOption) trace.Span {
	_, span := tracer.Start(trace.ContextWithRemoteSpanContext(context.Background(), parent.spanContext()), name, options...)
	return span
}

// Write begins the span of a write, in the caller's trace or else in a new one. It returns the parent of the write's
// later spans, which is empty if it is not sampled, and a done that also ends the span.
func Write(caller Parent, cmd *command.Command, done func(command.Result)) (Parent, func(command.Result)) {
	if tracer == nil {
		return "", done
	}
	span := start(caller, "write "+string(cmd.Kind), trace.WithSpanKind(trace.SpanKindServer))
	if !span.IsRecording() {
		return "", done
	}
	return parentFor(span.SpanContext()), func(r command.Result) {
		span.SetAttributes(outcome(r)...)
		if r.Err != nil && r.Err.Code == protocol.Unavailable { // Any other refusal is the caller's doing.
			span.SetStatus(codes.Error, "")
		}
		span.End()
		done(r)
	}
}

// outcome has a refusal's code but not its message, which may quote the request or the before-send hook.
func outcome(r command.Result) []attribute.KeyValue {
	if r.Err != nil {
		return []attribute.KeyValue{attribute.String("natter.outcome", string(r.Err.Code))}
	}
	attributes := []attribute.KeyValue{attribute.String("natter.outcome", "acked"), attribute.Bool("natter.repeat", r.Repeat)}
	if r.Members > 0 {
		attributes = append(attributes, attribute.String("natter.members", metrics.SizeClass(r.Members)))
	}
	return attributes
}

// Batch is one transaction of a partition's owner, with the times at which it reached each stage.
type Batch struct {
	Partition, Commands    int
	Began, Committed, Sent time.Time
}

// Record makes the spans of one of the batch's writes, which NATS stored at logged. It returns the commit's as a parent.
func (b Batch) Record(write Parent, logged time.Time, r command.Result) Parent {
	attributes := trace.WithAttributes(append(outcome(r), attribute.Int("natter.partition", b.Partition), attribute.Int("natter.batch.commands", b.Commands))...)
	stage := func(name string, from, to time.Time) trace.SpanContext {
		span := start(write, name, attributes, trace.WithTimestamp(from))
		span.End(trace.WithTimestamp(to))
		return span.SpanContext()
	}
	if logged.After(b.Began) { // NATS's clock is ahead of this host's.
		logged = b.Began
	}
	stage("log", logged, b.Began)
	commit := stage("commit", b.Began, b.Committed)
	stage("fan-out", b.Committed, b.Sent)
	return parentFor(commit)
}

// Webhook begins the span of one attempt to deliver an event, if the event's write was traced. The context carries it
// to the request, and end takes the answer's status, or 0 if none came.
func Webhook(ctx context.Context, commit Parent, attempt uint64) (_ context.Context, end func(status int)) {
	if commit == "" {
		return ctx, func(int) {}
	}
	span := start(commit, "webhook", trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.Int64("natter.attempt", int64(attempt))))
	return parentFor(span.SpanContext()).Into(ctx), func(status int) {
		if status != 0 {
			span.SetAttributes(attribute.Int("http.response.status_code", status))
		}
		if status/100 != 2 {
			span.SetStatus(codes.Error, "")
		}
		span.End()
	}
}
