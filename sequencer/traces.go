package sequencer

import (
	"sync"
	"time"

	"github.com/natter-chat/natter/fanout"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/tracing"
)

// maxUnfedTraces bounds the traced events that wait for the feed. Past it they are all forgotten, and are fed without their traces.
const maxUnfedTraces = 8192

type commandID struct {
	node string
	ref  uint64
}

type eventKey struct {
	conv string
	seq  int64
}

// traces hands the traces of a term's events from their commits to the feed. The outbox can't, since a trace is never stored there.
type traces struct {
	// mu is held from before a traced write's commit until its event is noted, or the feed could read the event first.
	mu    sync.Mutex
	unfed map[eventKey]tracing.Parent
}

// tracedWrites is the traced ones among the entries that are being applied. A nil one has none.
type tracedWrites struct {
	traces *traces
	feeds  bool
	writes map[commandID]tracedWrite
	batch  tracing.Batch
}

type tracedWrite struct {
	Entry
	conv string
	ends int64 // The streamed message that it asks to end, if any.
}

// follow returns the entries that are traced. Its caller must call end once they are applied.
func (o *term) follow(entries []Entry) *tracedWrites {
	if !tracing.On() {
		return nil
	}
	writes := map[commandID]tracedWrite{}
	for _, e := range entries {
		if e.Trace == "" {
			continue
		}
		if cmd, err := command.Decode(e.Data); err == nil { // A second time, so that the applier need know nothing of traces.
			w := tracedWrite{Entry: e, conv: cmd.Conv}
			if cmd.Chunk != nil && cmd.Chunk.Done {
				w.ends = cmd.Target
			}
			writes[commandID{node: cmd.Node, ref: cmd.Ref}] = w
		}
	}
	if len(writes) == 0 {
		return nil
	}
	o.traces.mu.Lock()
	return &tracedWrites{traces: &o.traces, feeds: o.settings.Feed, writes: writes, batch: tracing.Batch{Partition: o.partition, Began: time.Now()}}
}

func (t *tracedWrites) end() {
	if t != nil {
		t.traces.mu.Unlock()
	}
}

// sent records the spans of a batch that has just been fanned out.
func (t *tracedWrites) sent(b *fanout.Batch) {
	if t == nil {
		return
	}
	t.batch.Commands, t.batch.Committed, t.batch.Sent = len(b.Answers), time.Unix(0, b.Committed), time.Now()
	unclaimed := make(map[eventKey]bool, len(b.Events))
	for _, e := range b.Events {
		unclaimed[eventKey{conv: e.ConvID, seq: e.Seq}] = t.feeds && !e.Imported
	}
	for _, answer := range b.Answers {
		w, traced := t.writes[commandID{node: answer.Node, ref: answer.Ref}]
		if !traced {
			continue
		}
		commit := t.batch.Record(w.Trace, time.Unix(0, w.Position.Time), answer.Result)
		if event := w.event(answer.Result, b.Events); unclaimed[event] {
			unclaimed[event] = false
			t.traces.note(event, commit)
		}
	}
	t.batch.Began = time.Now()
}

// event returns the one that the write made, or the zero key.
func (w tracedWrite) event(answer command.Result, events []fanout.Event) eventKey {
	if answer.Err != nil || answer.Repeat { // A retry is answered with the seq of an event that an earlier write made.
		return eventKey{}
	}
	if w.ends == 0 {
		return eventKey{conv: w.conv, seq: answer.Seq}
	}
	for _, e := range events { // A chunk's answer doesn't name the edit that ends its message.
		if e.Streamed && e.ConvID == w.conv && e.Target == w.ends {
			return eventKey{conv: w.conv, seq: e.Seq}
		}
	}
	return eventKey{}
}

// note needs the lock.
func (t *traces) note(event eventKey, commit tracing.Parent) {
	if t.unfed == nil || len(t.unfed) >= maxUnfedTraces {
		t.unfed = map[eventKey]tracing.Parent{}
	}
	t.unfed[event] = commit
}

// take returns the traces of those events that have one, and forgets them.
func (t *traces) take(convs map[string][]*protocol.Event) map[*protocol.Event]tracing.Parent {
	if !tracing.On() {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := map[*protocol.Event]tracing.Parent{}
	for conv, events := range convs {
		for _, e := range events {
			if key := (eventKey{conv: conv, seq: e.Seq}); t.unfed[key] != "" {
				taken[e] = t.unfed[key]
				delete(t.unfed, key)
			}
		}
	}
	return taken
}
