package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer/rules"
)

// A row of reply_counts has the number of a thread's live replies through some seq, and a read counts only those after it.
// So reads are right however far a row has got, and with no row. There are none before the rise, since a sequencer
// of the first release would delete a reply and leave its count.

const (
	// shortThread is how many replies of format 1 a thread may have and be left for its readers to count.
	shortThread = 50
	// threadSearchRows is how many entries of the index by target one look for longer threads reads.
	threadSearchRows = 10_000
	// threadSearchPause, after each look, leaves the database most of its time for live traffic.
	threadSearchPause = 100 * time.Millisecond
)

// countReplies takes up to so many more replies into each thread's count, and returns a row for each count that it moves.
// A thread whose root has expired gets none, since no expiry would remove that.
const countReplies = `INSERT INTO reply_counts (conv_id, seq, counted_seq, replies)
	SELECT k.conv_id, k.seq, more.last_seq, COALESCE(c.replies, 0) + more.live
	FROM unnest($1::text[], $2::bigint[], $3::bigint[]) k(conv_id, seq, n)
	LEFT JOIN LATERAL (SELECT * FROM reply_counts WHERE conv_id = k.conv_id AND seq = k.seq LIMIT 1) c ON true,
	LATERAL (SELECT max(seq) AS last_seq, count(*) FILTER (WHERE NOT deleted) AS live FROM (
		SELECT seq, deleted FROM events WHERE conv_id = k.conv_id AND target = k.seq AND ` + postgres.UncountedReply + `
		ORDER BY kind, seq LIMIT k.n) step) more
	WHERE more.last_seq IS NOT NULL AND (SELECT seq FROM events WHERE conv_id = k.conv_id AND seq = k.seq) IS NOT NULL
	ON CONFLICT (conv_id, seq) DO UPDATE SET counted_seq = excluded.counted_seq, replies = excluded.replies
	RETURNING true`

// countNewReplies follows a commit's effects, one of which empties the replies that were imported as deleted.
func (w *writer) countNewReplies(events []*rules.Event) {
	added := map[rules.MessageKey]int64{}
	for _, e := range events {
		if e.Thread > 0 {
			added[rules.MessageKey{Conv: e.ConvID, Seq: e.Thread}]++
		}
	}
	if len(added) == 0 {
		return
	}
	roots := slices.Collect(maps.Keys(added))
	w.Exec(countReplies,
		postgres.Column(roots, func(k rules.MessageKey) string { return k.Conv }),
		postgres.Column(roots, func(k rules.MessageKey) int64 { return k.Seq }),
		postgres.Column(roots, func(k rules.MessageKey) int64 { return added[k] + shortThread }))
}

// uncountReplies must come before some messages of the conversation $1 are emptied. The query selects their seqs.
func (w *writer) uncountReplies(query string, args ...any) {
	w.Exec(`UPDATE reply_counts SET replies = replies - gone.n FROM (
			SELECT c.ctid AS place, count(*) AS n FROM (`+query+`) k,
				LATERAL (SELECT target FROM events WHERE conv_id = $1 AND seq = k.seq AND NOT deleted LIMIT 1) reply,
				LATERAL (SELECT ctid FROM reply_counts WHERE conv_id = $1 AND seq = reply.target AND counted_seq >= k.seq LIMIT 1) c
			GROUP BY c.ctid) gone
		WHERE reply_counts.ctid = gone.place`, args...)
}

// CountOldThreads counts the partition's long threads of format 1, once it has risen. It can stop anywhere and go on from there.
func (db Store) CountOldThreads(ctx context.Context, at postgres.Checkpoint) error {
	var after rules.MessageKey
	var due bool
	err := db.Query(ctx, postgres.Into(&due, &after.Conv, &after.Seq),
		"SELECT true, counted_conv, counted_root FROM partitions WHERE id = $1 AND format > 1 AND counted_conv IS NOT NULL", at.Partition)
	if err != nil || !due {
		return err
	}
	for {
		roots, err := db.longThreads(ctx, after)
		if err != nil {
			return err
		}
		if len(roots) == 0 {
			return db.Query(ctx, nil, "UPDATE partitions SET counted_conv = NULL WHERE id = $1", at.Partition)
		}
		for _, root := range roots {
			if err := db.countThread(ctx, at, root); err != nil {
				return err
			}
		}
		after = roots[len(roots)-1]
		err = db.Query(ctx, nil, "UPDATE partitions SET counted_conv = $2, counted_root = $3 WHERE id = $1", at.Partition, after.Conv, after.Seq)
		if err != nil || !loop.Sleep(ctx, threadSearchPause) {
			return err
		}
	}
}

// longThreads returns the roots of the next long threads, of any partition. It ends with the last message that it reached,
// whose thread it may have seen only a part of.
func (db Store) longThreads(ctx context.Context, after rules.MessageKey) (roots []rules.MessageKey, err error) {
	err = db.Query(ctx, postgres.Scanning(&roots, func(r postgres.Row, k *rules.MessageKey) error { return r.Scan(&k.Conv, &k.Seq) }), `
		SELECT conv_id, target FROM (
			SELECT conv_id, target, count(*) FILTER (WHERE kind = 'msg') AS replies, lead(target) OVER (ORDER BY conv_id, target) AS next
			FROM (SELECT conv_id, target, kind FROM events WHERE target > 0 AND (conv_id, target) >= ($1, $2::bigint + 1)
				ORDER BY conv_id, target LIMIT $3) step
			GROUP BY conv_id, target) threads
		WHERE replies > $4 OR next IS NULL ORDER BY conv_id, target`, after.Conv, after.Seq, threadSearchRows, shortThread)
	return roots, err
}

// countThread leaves another partition's thread alone. Each step holds the partition's row, as a commit does,
// so that no reply is deleted between being counted and the count being stored.
func (db Store) countThread(ctx context.Context, at postgres.Checkpoint, root rules.MessageKey) error {
	for moved := at.Holds(root.Conv); moved; {
		moved = false
		b := postgres.NewBatch()
		b.Exec("SELECT FROM partitions WHERE id = $1 FOR UPDATE", at.Partition)
		postgres.RequireEpoch(b, at)
		b.Query(postgres.Into(&moved), countReplies, []string{root.Conv}, []int64{root.Seq}, []int64{rules.StepRows})
		if err := db.Send(ctx, b); err != nil {
			return err
		}
	}
	return nil
}
