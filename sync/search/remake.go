package search

import (
	"context"
	"time"

	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/postgres"
)

// remakeStale makes a step of the blocks again that an erasure has changed.
func (x *indexer) remakeStale(ctx context.Context) (more bool, _ error) {
	p := x.newPass()
	var ids []int64
	err := x.db.Query(ctx, func(r postgres.Row) error {
		var id int64
		var key blockKey
		err := r.Scan(&id, &key.conv, &key.firstSeq)
		ids = append(ids, id)
		if x.at.Holds(key.conv) { // A split gives both halves all that were stale.
			p.changed[key] = true
		}
		return err
	}, "SELECT id, conv_id, first_seq FROM stale_search_blocks WHERE partition = $1 ORDER BY id LIMIT $2", x.at.Partition, stepBlocks)
	if err != nil || len(ids) == 0 {
		return false, err
	}
	return len(ids) == stepBlocks, p.remakeAnd(ctx, "DELETE FROM stale_search_blocks WHERE partition = $1 AND id = ANY ($2)", x.at.Partition, ids)
}

// refoldPause, after each step, leaves the database most of its time for live traffic.
const refoldPause = 100 * time.Millisecond

// refold goes through all blocks once, a step at a time, and makes those again that an earlier format's folding made.
func (x *indexer) refold(ctx context.Context) (more bool, _ error) {
	if x.refolded {
		return false, nil
	}
	p, seen := x.newPass(), 0
	var last blockKey
	err := x.db.Query(ctx, func(r postgres.Row) error {
		var folding int
		err := r.Scan(&last.conv, &last.firstSeq, &folding)
		seen++
		if folding != x.folding && x.at.Holds(last.conv) {
			p.changed[last] = true
		}
		return err
	}, `SELECT b.* FROM outbox_readers r, LATERAL (SELECT conv_id, first_seq, folding FROM search_blocks
		WHERE (conv_id, first_seq) > (r.refolded_conv, r.refolded_seq) ORDER BY 1, 2 LIMIT $3) b
		WHERE partition = $1 AND name = $2 AND refolded_conv IS NOT NULL`, x.at.Partition, postgres.SearchReader, stepBlocks)
	if err != nil {
		return false, err
	}
	more = seen == stepBlocks
	err = p.remakeAnd(ctx, "UPDATE outbox_readers SET refolded_conv = CASE WHEN $3 THEN $4 END, refolded_seq = $5 WHERE partition = $1 AND name = $2",
		x.at.Partition, postgres.SearchReader, more, last.conv, last.firstSeq)
	x.refolded = err == nil && !more
	return more && loop.Sleep(ctx, refoldPause), err
}

// remakeAnd writes the changed blocks afresh, in one transaction with a statement that notes it.
func (p *pass) remakeAnd(ctx context.Context, sql string, args ...any) error {
	b := postgres.NewBatch()
	b.Exec("SELECT FROM outbox_readers WHERE partition = $1 AND name = $2 FOR UPDATE", p.at.Partition, postgres.SearchReader)
	postgres.RequireEpoch(b, p.at)
	b.Exec(sql, args...)
	if err := p.remake(ctx, b); err != nil {
		return err
	}
	p.write(b)
	return p.db.Send(ctx, b)
}
