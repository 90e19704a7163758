package gateway

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/protocol"
)

const (
	// cursorInterval is how long cursors gather: too short to notice on a receipt.
	cursorInterval = 100 * time.Millisecond
	// Every member gets every receipt, so a round of them costs the square of a group's size. After a round, a conversation rests
	// for an interval for each receiptsPerTick in it, up to maxRestTicks, and those that come meanwhile merge. A pair never rests.
	receiptsPerTick, maxRestTicks = 2, 10
	// Those of large conversations gather for this many intervals, and those that were shed wait as long.
	lazyTicks = 50
	// cursorsPerCommand keeps a command well under NATS's limit.
	cursorsPerCommand = 1000
)

// cursorSet has the furthest cursors, by conversation and user.
type cursorSet map[string]map[string]command.Cursor

// cursors merges delivered and read frames before they are logged.
type cursors struct {
	prompt cursorBatch // Logged at the next interval, unless their conversation is resting.
	lazy   cursorBatch // Logged every lazyTicks intervals.
}

// cursorBatch is cursors that wait to be logged. A socket can add only for the conversations that it is in, which bounds it.
type cursorBatch struct {
	mu    sync.Mutex
	set   cursorSet
	woken map[string]bool // Conversations whose rest ends at the next interval.
}

func (b *cursorBatch) add(conv string, to command.Cursor) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.set == nil {
		b.set = cursorSet{}
	}
	if b.set[conv] == nil {
		b.set[conv] = map[string]command.Cursor{}
	}
	was := b.set[conv][to.User]
	b.set[conv][to.User] = command.Cursor{User: to.User, Read: max(was.Read, to.Read), Delivered: max(was.Delivered, to.Delivered)}
}

// wake ends a conversation's rest, for a cursor that has been added and can't wait.
func (b *cursorBatch) wake(conv string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.woken == nil {
		b.woken = map[string]bool{}
	}
	b.woken[conv] = true
}

func (b *cursorBatch) take() cursorSet {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.set
	b.set = nil
	return taken
}

// takeRested takes the cursors of the conversations that are not resting, and starts their rest. It counts off one interval.
func (b *cursorBatch) takeRested(restTicks map[string]int) cursorSet {
	b.mu.Lock()
	defer b.mu.Unlock()
	for conv := range restTicks {
		if restTicks[conv]--; restTicks[conv] <= 0 || b.woken[conv] {
			delete(restTicks, conv)
		}
	}
	b.woken = nil
	taken := cursorSet{}
	for conv, users := range b.set {
		if restTicks[conv] == 0 {
			taken[conv], restTicks[conv] = users, min(len(users)/receiptsPerTick, maxRestTicks)
			delete(b.set, conv)
		}
	}
	return taken
}

func (g *Service) logCursors(ctx context.Context) {
	ticks, restTicks := 0, map[string]int{}
	loop.Every(ctx, cursorInterval, func() {
		ticks++
		g.appendCursors(g.cursors.prompt.takeRested(restTicks))
		if ticks%lazyTicks == 0 {
			g.appendCursors(g.cursors.lazy.take())
		}
	})
}

// appendCursors logs cursors. Those that the log sheds are tried again with the lazy ones.
func (g *Service) appendCursors(set cursorSet) {
	for conv, users := range set {
		for chunk := range slices.Chunk(slices.Collect(maps.Values(users)), cursorsPerCommand) {
			g.loggingCursors.Add(1)
			g.Appender.Append(&command.Command{Kind: command.MoveCursors, Conv: conv, Cursors: chunk}, func(r command.Result) {
				defer g.loggingCursors.Add(-1)
				if r.Err != nil && r.Err.Code == protocol.Unavailable {
					for _, cursor := range chunk {
						g.cursors.lazy.add(conv, cursor)
					}
				}
			})
		}
	}
}
