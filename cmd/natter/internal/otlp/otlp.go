// Package otlp sends the process's spans to a collector, if the OTEL_ variables name one.
package otlp

import (
	"context"
	"log/slog"
	"time"

	"github.com/go-logr/logr/funcr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/time/rate"

	"github.com/natter-chat/natter/internal/tracing"
)

// flushTimeout is the most that a collector can add to a node's stop.
const flushTimeout = 2 * time.Second

// Start turns tracing on if the environment asks for it. stop sends the spans that are left.
//
// A bad value is never fatal: a platform may set these variables for every program on it, and chat should go on.
func Start(ctx context.Context, node, version string, log *slog.Logger) (stop func()) {
	provider, err := newProvider(ctx, node, version, log)
	if err != nil {
		log.Warn("tracing is off", "because", err)
	}
	if provider == nil {
		return func() {}
	}
	tracing.Use(provider)
	log.Info("tracing is on")
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			log.Warn("the collector did not take the last spans", "err", err)
		}
	}
}

// newProvider returns nil if no traces are wanted.
func newProvider(ctx context.Context, node, version string, log *slog.Logger) (*sdk.TracerProvider, error) {
	if on, err := wanted(); !on {
		return nil, err
	}
	logComplaints(log)
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	// The environment's attributes come last, and so replace these.
	described, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "natter"), attribute.String("service.version", version), attribute.String("service.instance.id", node),
	), resource.WithFromEnv())
	if err != nil {
		log.Warn("a part of OTEL_RESOURCE_ATTRIBUTES is not key=value, and is left out")
	}
	// The batcher's queue is bounded, and drops a span rather than make its caller wait.
	return sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(described)), nil
}

// logComplaints gives the node's log what the SDK says of its settings, and of a collector that fails.
func logComplaints(log *slog.Logger) {
	const warnings = 1 // The SDK's verbosity for them.
	otel.SetLogger(funcr.New(func(_, complaint string) { log.Warn("OpenTelemetry complains", "of", complaint) }, funcr.Options{Verbosity: warnings}))
	complaint := &rate.Sometimes{First: 3, Interval: 30 * time.Second}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		complaint.Do(func() { log.Warn("tracing failed", "err", err) })
	}))
}
