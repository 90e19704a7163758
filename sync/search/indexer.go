package search

import (
	"context"
	"log/slog"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
)

const (
	// indexInterval is long, within the 5 s that the index may lag, so that a busy block is written once for many messages.
	indexInterval = 2500 * time.Millisecond
	passEvents    = 10_000
	passTimeout   = time.Minute
	// stepBlocks is how many blocks' text one statement reads.
	stepBlocks = 256
	// erasedMessages bounds the messages whose blocks are made again at an erase event. That is for a sequencer of the
	// first release, which doesn't note stale blocks.
	erasedMessages = 1000
)

// Index keeps a partition's conversations indexed, as it was at a checkpoint, until ctx ends.
func Index(ctx context.Context, db *postgres.DB, at postgres.Checkpoint, format int, log *slog.Logger) {
	x := &indexer{db: db, at: at, folding: format, refolded: format == command.FirstFormat}
	loop.Poll(ctx, log, "index messages for search", indexInterval, func(ctx context.Context) error {
		for more := true; more; {
			more = false
			for _, step := range []func(context.Context) (bool, error){x.indexNews, x.remakeStale, x.refold} {
				left, err := step(ctx)
				more = more || left
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

type indexer struct {
	db       *postgres.DB
	at       postgres.Checkpoint
	folding  int  // The installation's format.
	refolded bool // No block of an earlier folding is left.
}

func (x *indexer) newPass() *pass {
	return &pass{indexer: x, blocks: map[blockKey]*block{}, changed: map[blockKey]bool{}}
}

type blockKey struct {
	conv     string
	firstSeq int64
}

func blockOf(conv string, seq int64) blockKey { return blockKey{conv, seq - seq%postgres.SearchBlock} }

type block struct {
	firstTS, lastTS int64
	words           filter
}

// pass is one step through the outbox.
type pass struct {
	*indexer
	blocks  map[blockKey]*block
	changed map[blockKey]bool // Something in them was edited or deleted, so they are made afresh.
}

func (x *indexer) indexNews(ctx context.Context) (more bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	news, err := x.db.ReadOutbox(ctx, x.at, postgres.SearchReader, passEvents)
	if err != nil || news.Empty() {
		return false, err
	}
	p := x.newPass()
	if err := p.readNews(ctx, news); err != nil {
		return false, err
	}
	b := postgres.NewBatch()
	postgres.TakeOutbox(b, news)
	if len(p.changed) > 0 {
		if err := p.remake(ctx, b); err != nil {
			return false, err
		}
	}
	p.write(b)
	return news.More, x.db.Send(ctx, b)
}

func (p *pass) add(conv string, seq, ts int64, body string) {
	key := blockOf(conv, seq)
	b := p.blocks[key]
	if b == nil {
		b = &block{firstTS: math.MaxInt64}
		p.blocks[key] = b
	}
	b.firstTS, b.lastTS = min(b.firstTS, ts), max(b.lastTS, ts)
	b.words.addText(body, p.folding)
}

func (p *pass) readNews(ctx context.Context, news *postgres.Outbox) error {
	var (
		n               int
		seq, ts, target int64
		kind, body      string
		erased          []int64
	)
	return p.db.Query(ctx, func(r postgres.Row) error {
		if err := r.Scan(&n, &seq, &ts, &target, &kind, &body, &erased); err != nil {
			return err
		}
		conv := news.Convs[n-1]
		if kind == protocol.EventMsg && body != "" {
			p.add(conv, seq, ts, body)
		} else if kind == protocol.EventEdit || kind == protocol.EventDelete {
			p.changed[blockOf(conv, target)] = true
		}
		for _, seq := range erased {
			p.changed[blockOf(conv, seq)] = true
		}
		return nil
	}, `SELECT k.n, e.seq, e.ts, e.target, e.kind, e.body || `+postgres.FileNames+`, CASE WHEN e.kind = 'member' AND e.detail LIKE '{"op":"erase"%' THEN
			ARRAY(SELECT seq FROM events WHERE sender = e.detail::json->'users'->>0 AND conv_id = k.conv_id AND kind = 'msg' LIMIT $4) END
		FROM unnest($1::text[], $2::bigint[], $3::bigint[]) WITH ORDINALITY k(conv_id, after, last, n),
		LATERAL (SELECT * FROM events WHERE conv_id = k.conv_id AND seq > k.after AND seq <= k.last OFFSET 0) e`,
		news.Convs, news.After, news.Last, erasedMessages)
}

// BlockText reads the live messages of the blocks $1 and $2, whose size is $3: the block's place from 1, seq, ts and body.
// Few blocks have an edit, so only in those is one looked up for each message. One that is streaming is left out.
const BlockText = `SELECT k.n, e.seq, e.ts,
		COALESCE(CASE WHEN block.edited THEN (SELECT edit.body FROM (SELECT) one ` + postgres.CurrentEdit + `) END, e.body) || ` + postgres.FileNames + `
	FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY k(conv_id, first_seq, n)
	CROSS JOIN LATERAL (SELECT EXISTS (SELECT FROM events WHERE conv_id = k.conv_id AND target > 0
		AND target >= k.first_seq AND target < k.first_seq + $3 AND kind = 'edit') AS edited OFFSET 0) block
	CROSS JOIN LATERAL (SELECT * FROM events WHERE conv_id = k.conv_id AND seq >= k.first_seq AND seq < k.first_seq + $3
		AND kind = 'msg' AND NOT deleted OFFSET 0) e
	WHERE NOT ` + postgres.SentStreaming + ` OR (SELECT edit.seq FROM (SELECT) one ` + postgres.CurrentEdit + `) IS NOT NULL`

func (p *pass) remake(ctx context.Context, b *postgres.Batch) error {
	keys := slices.Collect(maps.Keys(p.changed))
	for _, key := range keys {
		delete(p.blocks, key)
		b.Exec("DELETE FROM search_blocks WHERE conv_id = $1 AND first_seq = $2", key.conv, key.firstSeq)
	}
	for step := range slices.Chunk(keys, stepBlocks) {
		if err := p.readBlocks(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) readBlocks(ctx context.Context, keys []blockKey) error {
	convs, firsts := columns(keys)
	return p.db.Query(ctx, func(r postgres.Row) error {
		var n, seq, ts int64
		var body string
		if err := r.Scan(&n, &seq, &ts, &body); err != nil {
			return err
		}
		p.add(convs[n-1], seq, ts, body)
		return nil
	}, BlockText, convs, firsts, postgres.SearchBlock)
}

func (p *pass) write(b *postgres.Batch) {
	keys := slices.Collect(maps.Keys(p.blocks))
	convs, firsts := columns(keys)
	b.Exec(`INSERT INTO search_blocks AS s
		SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::varbit[]), $6
		ON CONFLICT (conv_id, first_seq) DO UPDATE SET words = s.words | excluded.words,
			folding = CASE WHEN s.folding = excluded.folding THEN s.folding ELSE 0 END,
			first_ts = LEAST(s.first_ts, excluded.first_ts), last_ts = GREATEST(s.last_ts, excluded.last_ts)`, convs, firsts,
		postgres.Column(keys, func(k blockKey) int64 { return p.blocks[k].firstTS }),
		postgres.Column(keys, func(k blockKey) int64 { return p.blocks[k].lastTS }),
		postgres.Column(keys, func(k blockKey) pgtype.Bits { return p.blocks[k].words.bits() }), p.folding)
}

func columns(keys []blockKey) (convs []string, firsts []int64) {
	return postgres.Column(keys, func(k blockKey) string { return k.conv }), postgres.Column(keys, func(k blockKey) int64 { return k.firstSeq })
}
