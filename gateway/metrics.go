package gateway

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
)

// Gauges returns the metrics that are read from the gateway's state when they are asked for.
func (g *Service) Gauges() []prometheus.Collector {
	gauge := func(name, help string, labels prometheus.Labels, read func() int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) })
	}
	gauges := []prometheus.Collector{
		gauge("natter_sockets", "Open sockets and event streams.", nil, func() int64 { return int64(g.sockets.count()) }),
		gauge("natter_queued_bytes", "Bytes queued for sockets that take no more.", nil, g.budget.Used),
	}
	for state, label := range map[sendqueue.State]string{sendqueue.Soft: "soft", sendqueue.Gaps: "gaps"} {
		gauges = append(gauges, gauge("natter_slow_readers", "Sockets past the soft limit, and those whose events are becoming gaps.",
			prometheus.Labels{"state": label}, func() int64 { return g.budget.Readers(state) }))
	}
	return gauges
}

// errorFrame counts a refusal, and returns its frame.
func errorFrame(err *protocol.Error, conv, key string) []byte {
	metrics.Refusals.Inc(err.Code)
	return protocol.ErrorFrame(err, conv, key)
}

// writeStats is what one write carries. Counting by the write keeps the metrics' cost off each frame.
type writeStats struct {
	frames, convFrames int
	oldest             *sendqueue.Frame // The first live event.
	slow               bool             // The reader has held its frames up, so their wait says nothing of the server.
}

func (t *writeStats) add(f *sendqueue.Frame) {
	t.frames += f.Count()
	if f.Conv != "" {
		t.convFrames += f.Count()
	}
	if t.oldest == nil && f.Committed != 0 {
		t.oldest = f
	}
}

func (t *writeStats) count() {
	metrics.SocketWrites.Inc()
	metrics.SocketFrames.Add(float64(t.frames))
	metrics.Deliveries.Add(float64(t.convFrames))
	if f := t.oldest; f != nil && !t.slow {
		metrics.DeliveryLatency.Observe(f.Members, time.Duration(time.Now().UnixNano()-f.Committed))
	}
}
