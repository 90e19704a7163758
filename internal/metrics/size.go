package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	sizeBounds = [...]int64{100, 10_000, 100_000}
	sizeLabels = [len(sizeBounds) + 1]string{"under_100", "under_10000", "under_100000", "above"}
)

// BySize is a latency for each size of conversation.
type BySize [len(sizeLabels)]prometheus.Observer

func bySize(name, help string) *BySize {
	vec := promauto.With(Registry).NewHistogramVec(prometheus.HistogramOpts{Name: "natter_" + name, Help: help, Buckets: latencyBuckets}, []string{"members"})
	l := new(BySize)
	for i, label := range sizeLabels {
		l[i] = vec.WithLabelValues(label)
	}
	return l
}

// Observe counts one latency. A negative one, from two hosts' clocks, counts as zero.
func (l *BySize) Observe(members int64, d time.Duration) {
	l[sizeOf(members)].Observe(max(0, d).Seconds())
}

// SizeClass returns the label of a conversation with so many members.
func SizeClass(members int64) string { return sizeLabels[sizeOf(members)] }

func sizeOf(members int64) (size int) {
	for size < len(sizeBounds) && members >= sizeBounds[size] {
		size++
	}
	return size
}
