package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer/rules"
)

// ownEvents selects those of the events at the seqs $3 that the user $2 made in the conversation $1.
// OFFSET 0 has each found by its seq, and not among all that the user made.
const ownEvents = `(SELECT ctid, * FROM events WHERE conv_id = $1 AND seq = ANY ($3::bigint[]) OFFSET 0) own WHERE sender = $2`

func (w *writer) EraseEvents(who rules.MemberKey, seqs []int64) {
	if len(seqs) == 0 {
		return
	}
	w.Exec(`DELETE FROM reactions WHERE ctid = ANY (ARRAY(SELECT (
			SELECT ctid FROM reactions WHERE conv_id = $1 AND seq = own.target AND user_id = $2
			AND emoji = replace(own.detail::json ->> 'emoji', U&'\FE0F', '') COLLATE "C")
		FROM `+ownEvents+` AND kind = 'react'))`, who.Conv, who.User, seqs)
	const messages = "SELECT seq FROM " + ownEvents + " AND kind = 'msg'"
	w.uncountReplies(messages, who.Conv, who.User, seqs)
	w.detach(messages, true, who.Conv, who.User, seqs)
	w.dropCopies(messages, who.Conv, who.User, seqs)
	w.markBlocksStale(messages, who.Conv, who.User, seqs)
	// A fingerprint would give a short text away. Of the details, only a reaction's has content.
	w.Exec("UPDATE events SET "+blank+", fingerprint = 0, detail = CASE WHEN kind <> 'react' THEN detail END "+
		"WHERE ctid = ANY (ARRAY(SELECT ctid FROM "+ownEvents+" AND kind IN ('msg', 'edit', 'react')))", who.Conv, who.User, seqs)
}

// markBlocksStale has the search index made again for some messages of the conversation $1. The query selects their seqs.
func (w *writer) markBlocksStale(query string, args ...any) {
	w.Exec(fmt.Sprintf(`INSERT INTO stale_search_blocks (partition, conv_id, first_seq)
		SELECT DISTINCT %d, $1::text, seq - seq %% %d FROM (%s) emptied`, w.partition, postgres.SearchBlock, query), args...)
}

func (w *writer) DropMember(who rules.MemberKey) {
	w.Exec("DELETE FROM members WHERE conv_id = $1 AND user_id = $2", who.Conv, who.User)
}

func (w *writer) BeginErasure(user string, ts int64) {
	w.Exec("INSERT INTO erasures (user_id, partition, began_ts) VALUES ($1, $2, $3) ON CONFLICT (user_id) DO UPDATE SET began_ts = $3", user, w.partition, ts)
}

func (w *writer) FinishErasure(user string, ts int64) {
	w.Exec("DELETE FROM push_devices WHERE user_id = $1 AND set_ns / 1000000 <= $2", user, ts)
	w.Exec("DELETE FROM erasures WHERE user_id = $1 AND began_ts = $2", user, ts)
}

// Erasure is a user who is being erased.
type Erasure struct {
	User    string
	BeganTS int64
}

// Erasures returns up to limit of a partition's erasures, the oldest first.
func (db Store) Erasures(ctx context.Context, at postgres.Checkpoint, limit int) (erasures []Erasure, err error) {
	err = db.Query(ctx, func(r postgres.Row) error {
		var e Erasure
		err := r.Scan(&e.User, &e.BeganTS)
		erasures = append(erasures, e)
		return err
	}, "SELECT user_id, began_ts FROM erasures WHERE partition = ANY ($3) AND "+inPartition("user_id")+" ORDER BY began_ts LIMIT $4",
		partitionArgs(at, limit)...)
	return erasures, err
}

// Memberships returns up to limit of the conversations, after an id, that have the user as a member or a former one. A bare ban doesn't count.
// It says whether it could ask about all partitions.
func Memberships(ctx context.Context, shards *postgres.Shards, user, after string, limit int) (convs []string, complete bool, _ error) {
	convs, missing, err := postgres.Rows(ctx, shards, command.PartitionSet{}, postgres.One[string], `SELECT conv_id FROM members m
		WHERE user_id = $1 AND conv_id > $2 AND NOT (banned AND joined_seq = 0)
			AND NOT (SELECT deleted FROM conversations WHERE id = m.conv_id) AND `+postgres.Own("conv_id", "$4")+`
		ORDER BY conv_id LIMIT $3`, user, after, limit)
	slices.Sort(convs)
	return convs[:min(len(convs), limit)], missing.Empty(), err
}

// unerased holds for an event e that an erasure has yet to empty. A message that is deleted may still have
// an edit by the backend, or a report's copy.
const unerased = `e.kind IN ('msg', 'edit', 'react') AND (NOT e.deleted OR e.fingerprint <> 0 OR e.kind = 'msg' AND (
	SELECT seq FROM events WHERE conv_id = $1 AND target = e.seq AND target > 0 AND kind = 'edit' LIMIT 1) IS NOT NULL
	OR (SELECT seq FROM report_copies WHERE conv_id = $1 AND seq = e.seq LIMIT 1) IS NOT NULL)`

// LookForUnerased finds a step of the events that an erasure has yet to empty.
func LookForUnerased(ctx context.Context, db postgres.Querier, who rules.MemberKey, after int64) (postgres.Look, error) {
	return postgres.LookForEvents(ctx, db, who.Conv, who.User, unerased, after)
}
