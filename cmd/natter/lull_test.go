package main

import "testing"

func TestMemoryIsReturnedOncePerLullAndOnlyIfThereIsEnough(t *testing.T) {
	const mib = 1 << 20
	var l lulls
	var total uint64
	for i, look := range []struct {
		allocated, live uint64
		due             bool
	}{
		{allocated: 4 * mib}, {}, // Too little.
		{allocated: 50 * mib}, {allocated: mib}, // Busy.
		{due: true}, {},
		{allocated: 50 * mib, live: 400 * mib}, {live: 400 * mib}, // Too little for so large a heap.
		{allocated: 50 * mib, live: 400 * mib}, {live: 400 * mib, due: true},
	} {
		total += look.allocated
		if got := l.due(total, look.live); got != look.due {
			t.Errorf("look %d: due is %v", i, got)
		}
	}
}
