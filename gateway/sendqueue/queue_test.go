package sendqueue

import (
	"runtime"
	"testing"
	"weak"

	"pgregory.net/rapid"
)

var text = make([]byte, 100<<10)

func event(conv string, seq int64, size int) *Frame {
	return &Frame{Payload: text[:size], Conv: conv, After: seq - 1, Last: seq}
}

func blocked(limit int64) *Queue {
	q := &Queue{Budget: &Budget{Limit: limit}}
	q.SetBlocked(true)
	return q
}

func drain(q *Queue) (frames []*Frame) {
	for f := q.Pop(); f != nil; f = q.Pop() {
		frames = append(frames, f)
	}
	return frames
}

func TestASlowReaderGoesThroughEachStateAndBack(t *testing.T) {
	q, seq := blocked(1<<30), int64(0)
	for _, step := range []struct {
		events int
		want   State
	}{{2, Normal}, {1, Soft}, {7, Soft}, {1, Gaps}} {
		for range step.events {
			seq++
			q.Push(event("a", seq, len(text)))
		}
		if q.State() != step.want {
			t.Fatalf("after %d events the state is %d, want %d", seq, q.State(), step.want)
		}
	}
	q.Signal("typing", &Frame{Payload: []byte("old")})
	q.Signal("typing", &Frame{Payload: []byte("new")})
	frames := drain(q)
	if len(frames) != 2 || string(frames[0].Payload) != `{"t":"gap","conv_id":"a","after_seq":0,"last_seq":11}` || string(frames[1].Payload) != "new" {
		t.Errorf("got %d frames, the first %.80s", len(frames), frames[0].Payload)
	}
	if q.State() != Normal || q.Budget.Used() != 0 {
		t.Errorf("an empty queue is in state %d and uses %d bytes", q.State(), q.Budget.Used())
	}
}

func TestWhatCannotBeDroppedEndsTheSocket(t *testing.T) {
	q := blocked(1 << 30)
	for range hardBytes/frameCost + 1 {
		q.Push(&Frame{})
	}
	if q.State() != TooSlow {
		t.Errorf("the state is %d", q.State())
	}
}

func TestACatchUpIsKeptUnlessTheNodeIsOverBudget(t *testing.T) {
	for limit, want := range map[int64]int{1 << 30: 41, 1 << 20: 1} {
		q := blocked(limit)
		for seq := range int64(40) {
			q.PushCatchUp(event("a", seq+1, len(text)))
		}
		q.Push(event("a", 41, 10))
		if got := len(drain(q)); got != want {
			t.Errorf("with a budget of %d bytes, got %d frames, want %d", limit, got, want)
		}
	}
}

func TestEverySeqIsCoveredOnceWithinTheBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := blocked(rapid.Int64Range(0, 2<<20).Draw(t, "budget"))
		pushed, covered, acks := map[string]int64{}, map[string]int64{}, 0
		take := func(f *Frame) {
			if f.Last == 0 {
				acks--
			} else if f.After != covered[f.Conv] {
				t.Fatalf("at %d in %s came (%d, %d]", covered[f.Conv], f.Conv, f.After, f.Last)
			} else {
				covered[f.Conv] = f.Last
			}
		}
		for _, op := range rapid.SliceOfN(rapid.IntRange(0, 9), 50, 300).Draw(t, "ops") {
			switch conv := string(rune('a' + op%3)); {
			case op < 8:
				pushed[conv]++
				q.Push(event(conv, pushed[conv], op*12<<10))
			case op == 8:
				acks++
				q.Push(&Frame{Conv: conv})
			case !q.Empty():
				take(q.Pop())
			}
			if q.Budget.Used() > hardBytes {
				t.Fatalf("%d bytes are queued", q.Budget.Used())
			}
		}
		for _, f := range drain(q) {
			take(f)
		}
		for conv, seq := range pushed {
			if covered[conv] != seq || acks != 0 {
				t.Fatalf("%s got to %d of %d, and %d acks are missing", conv, covered[conv], seq, acks)
			}
		}
	})
}

func TestAQueueKeepsNoFrameThatItNoLongerCounts(t *testing.T) {
	for name, loseFirst := range map[string]func(*Queue){
		"collapsed": func(q *Queue) {
			for seq := int64(2); q.State() != Gaps; seq++ {
				q.Push(event("a", seq, len(text)))
			}
		},
		"popped from a long queue": func(q *Queue) {
			for seq := range int64(borrowedFrames) {
				q.Push(event("a", 2+seq, 1))
			}
			q.Pop()
		},
	} {
		q := blocked(1 << 30)
		q.Push(event("a", 1, len(text)))
		first := weak.Make(q.frames[0])
		loseFirst(q)
		runtime.GC()
		if first.Value() != nil {
			t.Errorf("a frame that was %s is still in memory", name)
		}
		q.Clear()
	}
}
