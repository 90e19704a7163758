package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/natter-chat/natter/internal/loop"
)

// Go collects only once the heap has doubled, so a node would hold the garbage of a wave of connects for minutes after it.
// In a lull there is CPU to spare, and the node gives that memory back.
const (
	lullInterval = 500 * time.Millisecond
	// lullBytes is the most that an interval may allocate and be a lull. A hundred messages take about as much.
	lullBytes = 512 << 10
	// minGarbageBytes is worth a collection in a small heap. In a large one it takes a quarter of what is live, which bounds the cost.
	minGarbageBytes = 8 << 20
)

// lulls finds the moments to give memory back.
type lulls struct {
	allocated uint64 // In all, as of the last look.
	returned  uint64 // The same, as of the last return.
}

func (l *lulls) due(allocated, live uint64) bool {
	quiet := allocated-l.allocated <= lullBytes
	l.allocated = allocated
	if !quiet || allocated-l.returned < max(minGarbageBytes, live/4) {
		return false
	}
	l.returned = allocated
	return true
}

// returnMemoryInLulls runs until ctx ends.
func returnMemoryInLulls(ctx context.Context) {
	var l lulls
	heap := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	loop.Every(ctx, lullInterval, func() {
		metrics.Read(heap)
		if l.due(heap[0].Value.Uint64(), heap[1].Value.Uint64()-min(ballastBytes, heap[1].Value.Uint64())) {
			debug.FreeOSMemory()
		}
	})
}
