package sequencer

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sequencer/store"
)

const (
	upkeepInterval = 2 * time.Second
	// choreInterval is longer, since finding chores looks at every conversation that has a retention.
	choreInterval = 5 * time.Second
	// upkeepStep is how many conversations or users a job takes up at once.
	upkeepStep = 64
	// upkeepRows bounds the rows that a job's commands in the log may touch together. A user's write can wait behind that many.
	upkeepRows = 2 * rules.StepRows
	// commandRows is what a command costs by itself, as a number of rows.
	commandRows = 20
)

// upkeep does the partition's slow work, once it has caught up. It changes history only by logging
// commands, so a replay repeats its effects and never the work itself.
func (o *term) upkeep(ctx context.Context) {
	select {
	case <-o.caughtUp:
	case <-ctx.Done():
		return
	}
	o.Bus.Learn([]command.Mapped{{Partition: o.partition, Place: o.place, Gen: o.announcer.gen()}})
	job := func(action string, interval time.Duration, f func(context.Context) error) func(context.Context) {
		return func(ctx context.Context) { loop.Poll(ctx, o.Log, action, interval, f) }
	}
	loop.All(ctx, o.clearStop, o.followOutbox,
		job("trim the log", upkeepInterval, o.trim),
		job("drop expired events", choreInterval, o.doChores),
		job("clear what removed messages have left", upkeepInterval, o.clearLeftovers),
		job("end silent streams", choreInterval, o.endSilentStreams),
		job("index conversations by their meta", upkeepInterval, o.makeFacets),
		job("count the replies of format 1", choreInterval, func(ctx context.Context) error { return o.db.CountOldThreads(ctx, o.began) }),
		job("erase users", upkeepInterval, o.erase),
		job("remove users from the tenants that they have lost", upkeepInterval, o.auditing(o.db.TenantAudits, o.auditTenants)),
		job("copy blocks between a pair's dms", upkeepInterval, o.auditing(o.db.BlockAudits, o.auditBlocks)))
}

// followOutbox does the work that follows the partition's commits.
func (o *term) followOutbox(ctx context.Context) {
	names := []string{postgres.SearchReader}
	readers := []func(context.Context){func(ctx context.Context) { o.Index(ctx, o.db.DB, o.began, o.settings.Format, o.Log) }}
	if o.settings.Feed {
		names, readers = append(names, postgres.FeedReader), append(readers, o.feed)
	}
	loop.Retry(ctx, o.Log, "open the outbox", func(ctx context.Context) error { return o.db.SetOutboxReaders(ctx, o.partition, names...) })
	loop.All(ctx, readers...)
}

// doChores goes round until none is left, since each command drops only so many rows.
func (o *term) doChores(ctx context.Context) error {
	now := time.Now()
	for after := ""; ; {
		chores, err := o.db.Chores(ctx, o.began, now, after, upkeepStep)
		if err != nil || len(chores) == 0 && after == "" {
			return err
		}
		if err := o.db.AwaitFeed(ctx, o.partition); err != nil { // It reads the events that are about to go.
			return err
		}
		if err := each(ctx, o.newPacer(), chores, doChore); err != nil {
			return err
		}
		after = ""
		if len(chores) == upkeepStep {
			after = chores[len(chores)-1].Conv
		}
	}
}

func doChore(ctx context.Context, p *pacer, c store.Chore) error {
	if c.Purging {
		return p.log(ctx, &command.Command{Kind: command.Purge, Conv: c.Conv}, rules.StepRows)
	}
	retention := &protocol.Settings{RetentionS: &c.RetentionS}
	return p.log(ctx, &command.Command{Kind: command.Expire, Conv: c.Conv, Target: c.Through, Settings: retention}, c.Through-c.After)
}

func (o *term) clearLeftovers(ctx context.Context) error {
	for {
		convs, err := o.db.WithLeftovers(ctx, o.began, upkeepStep)
		if err != nil || len(convs) == 0 {
			return err
		}
		if err := each(ctx, o.newPacer(), convs, clearStep); err != nil {
			return err
		}
	}
}

func clearStep(ctx context.Context, p *pacer, conv string) error {
	return p.log(ctx, &command.Command{Kind: command.Clear, Conv: conv}, rules.StepRows)
}

// streamSilence is how long a streamed message may go without a chunk.
const streamSilence = time.Minute

func (o *term) endSilentStreams(ctx context.Context) error {
	for {
		silent, err := o.db.SilentStreams(ctx, o.began, time.Now().Add(-streamSilence), upkeepStep)
		if err != nil || len(silent) == 0 {
			return err
		}
		err = each(ctx, o.newPacer(), silent, func(ctx context.Context, p *pacer, s store.SilentStream) error {
			return p.log(ctx, &command.Command{Kind: command.Interrupt, Conv: s.Conv, Target: s.Seq, Chunk: &command.Chunk{Offset: s.Length}}, 0)
		})
		if err != nil || len(silent) < upkeepStep {
			return err
		}
	}
}

// makeFacets waits for the rise, since a sequencer of the first release would change a meta and leave its facets.
func (o *term) makeFacets(ctx context.Context) (err error) {
	for last, more := "", o.settings.Format > command.FirstFormat; more && err == nil; more = last != "" {
		last, err = o.db.MakeFacets(ctx, o.began, last)
	}
	return err
}

// pacer logs a job's commands, only so many rows' worth at a time.
type pacer struct {
	term *term
	rows *semaphore.Weighted
}

func (o *term) newPacer() *pacer { return &pacer{term: o, rows: semaphore.NewWeighted(upkeepRows)} }

func (p *pacer) log(ctx context.Context, cmd *command.Command, rows int64) error {
	rows = min(commandRows+rows, upkeepRows)
	if err := p.rows.Acquire(ctx, rows); err != nil {
		return err
	}
	defer p.rows.Release(rows)
	_, err := p.term.Appender.Do(ctx, cmd)
	return err
}

// each does all the items at once, and returns the first error. One that fails doesn't stop the others.
func each[T any](ctx context.Context, p *pacer, items []T, do func(context.Context, *pacer, T) error) error {
	var g errgroup.Group
	for _, item := range items {
		g.Go(func() error { return do(ctx, p, item) })
	}
	return g.Wait()
}
