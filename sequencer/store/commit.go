package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sequencer/rules"
)

const (
	// commitTimeout is far above any healthy commit. It ends a wait on a connection that died in silence.
	commitTimeout = 30 * time.Second
	// unboundedTimeout is for a commit of format 1 that may touch millions of rows.
	unboundedTimeout = 15 * time.Minute
)

// Commit writes a batch and moves the checkpoint, all or nothing, in one round trip.
// After any error but ErrFenced and ErrKeyUsed, whether it committed is unknown.
func (db Store) Commit(ctx context.Context, from, to postgres.Checkpoint, c *rules.Changes) error {
	b := postgres.NewBatch()
	row := cmp.Or(db.fenceRow, new(pgtype.TID))
	b.Query(postgres.Into(row), "SELECT pass_fence_at($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", *row, from.Partition, from.Owner,
		from.Position.Seq, from.Position.Time, to.Position.Seq, to.Position.Time, to.CrossedNS, to.Gen, to.EventCount)
	if to.Format != from.Format {
		b.Exec("UPDATE partitions SET format = $2 WHERE id = $1", from.Partition, to.Format)
	}
	if len(c.Convs) > 0 {
		putConvs(b, from.Partition, slices.Collect(maps.Values(c.Convs)))
	}
	if len(c.Members) > 0 {
		putMembers(b, slices.Collect(maps.Values(c.Members)))
	}
	if len(c.Cursors) > 0 {
		raiseCursors(b, c.Cursors)
	}
	if len(c.Events) > 0 {
		insertEvents(b, c.Events)
		insertOutbox(b, to, c.Events)
	}
	if len(c.Chunks) > 0 {
		appendChunks(b, c.Chunks)
	}
	w := &writer{Batch: b, partition: from.Partition}
	for _, effect := range c.Effects {
		effect(w)
	}
	if to.Format > command.FirstFormat {
		w.countNewReplies(c.Events)
	}
	if to.Epoch != from.Epoch {
		w.place(from, to)
	}
	timeout := commitTimeout
	if w.unbounded {
		timeout = unboundedTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := db.Send(ctx, b)
	switch {
	case postgres.SQLState(err) == "NT001":
		return ErrFenced
	case postgres.Violates(err, "events_by_key"):
		return ErrKeyUsed
	}
	return err
}

func putConvs(b *postgres.Batch, partition int, convs []*rules.Conversation) {
	type conv = *rules.Conversation
	b.Exec(`INSERT INTO conversations (partition, id, type, name, meta, history, join_policy, post_policy,
			archived, retention_s, member_count, owner_count, deleted, purging, expired_seq, tenant, roster, reactions)
		SELECT $1, unnest($2::text[]), unnest($3::text[]), unnest($4::text[]), NULLIF(unnest($5::text[]), ''),
			unnest($6::text[]), unnest($7::text[]), unnest($8::text[]), unnest($9::boolean[]), unnest($10::bigint[]),
			unnest($11::bigint[]), unnest($12::bigint[]), unnest($13::boolean[]), unnest($13::boolean[]), unnest($14::bigint[]),
			unnest($15::text[]), unnest($16::text[]), string_to_array(NULLIF(unnest($17::text[]), $18), E'\n')
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, meta = excluded.meta, join_policy = excluded.join_policy,
			post_policy = excluded.post_policy, archived = excluded.archived, retention_s = excluded.retention_s,
			member_count = excluded.member_count, owner_count = excluded.owner_count, deleted = excluded.deleted,
			purging = excluded.purging, expired_seq = excluded.expired_seq, roster = excluded.roster, reactions = excluded.reactions,
			facets = CASE WHEN conversations.meta = excluded.meta THEN conversations.facets END`, partition,
		postgres.Column(convs, func(c conv) string { return c.ID }),
		postgres.Column(convs, func(c conv) string { return c.Type }),
		postgres.Column(convs, func(c conv) string { return c.Name }),
		postgres.Column(convs, func(c conv) string { return string(c.Meta) }),
		postgres.Column(convs, func(c conv) string { return c.History }),
		postgres.Column(convs, func(c conv) string { return c.Join }),
		postgres.Column(convs, func(c conv) string { return c.Post }),
		postgres.Column(convs, func(c conv) bool { return c.Archived }),
		postgres.Column(convs, func(c conv) int64 { return c.RetentionS }),
		postgres.Column(convs, func(c conv) int64 { return c.MemberCount }),
		postgres.Column(convs, func(c conv) int64 { return c.OwnerCount }),
		postgres.Column(convs, func(c conv) bool { return c.Deleted }),
		postgres.Column(convs, func(c conv) int64 { return c.ExpiredSeq }),
		postgres.Column(convs, func(c conv) string { return c.Tenant }),
		postgres.Column(convs, func(c conv) string { return c.Roster }),
		postgres.Column(convs, reactionsColumn), anyReaction)
}

// anyReaction stands for null. No emoji has a control character, so it is like no list of them, each on a line.
const anyReaction = "\t"

func reactionsColumn(c *rules.Conversation) string {
	if c.Reactions == nil {
		return anyReaction
	}
	return strings.Join(c.Reactions, "\n")
}

func putMembers(b *postgres.Batch, members []*rules.Member) {
	type member = *rules.Member
	b.Exec(`INSERT INTO members (conv_id, user_id, role, joined_seq, left_seq, read_seq, delivered_seq, muted, banned, notify,
			muted_by_backend, blocked_ns, unread_from, kept_seq)
		SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::text[]), unnest($4::bigint[]), unnest($5::bigint[]),
			unnest($6::bigint[]), unnest($7::bigint[]), unnest($8::boolean[]), unnest($9::boolean[]), unnest($10::text[]),
			unnest($11::boolean[]), unnest($12::bigint[]), unnest($13::bigint[]), unnest($14::bigint[])
		ON CONFLICT (conv_id, user_id) DO UPDATE SET role = excluded.role, joined_seq = excluded.joined_seq,
			left_seq = excluded.left_seq, read_seq = excluded.read_seq, delivered_seq = excluded.delivered_seq,
			muted = excluded.muted, banned = excluded.banned, notify = excluded.notify,
			muted_by_backend = excluded.muted_by_backend, blocked_ns = excluded.blocked_ns,
			unread_from = excluded.unread_from, kept_seq = excluded.kept_seq`,
		postgres.Column(members, func(m member) string { return m.Conv }),
		postgres.Column(members, func(m member) string { return m.User }),
		postgres.Column(members, func(m member) string { return m.Role }),
		postgres.Column(members, func(m member) int64 { return m.JoinedSeq }),
		postgres.Column(members, func(m member) int64 { return m.LeftSeq }),
		postgres.Column(members, func(m member) int64 { return m.ReadSeq }),
		postgres.Column(members, func(m member) int64 { return m.DeliveredSeq }),
		postgres.Column(members, func(m member) bool { return m.Muted }),
		postgres.Column(members, func(m member) bool { return m.Banned }),
		postgres.Column(members, func(m member) string { return m.Notify }),
		postgres.Column(members, func(m member) bool { return m.MutedByBackend }),
		postgres.Column(members, func(m member) int64 { return m.BlockedNS }),
		postgres.Column(members, func(m member) int64 { return m.UnreadFrom }),
		postgres.Column(members, func(m member) int64 { return m.KeptSeq }))
}

func raiseCursors(b *postgres.Batch, cursors map[rules.MemberKey]rules.Cursors) {
	keys := slices.Collect(maps.Keys(cursors))
	// By ctid, since a plain join could be planned as a walk through all of members.
	b.Exec(`UPDATE members m SET read_seq = GREATEST(m.read_seq, k.read), delivered_seq = GREATEST(m.delivered_seq, k.delivered)
		FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[]) k(conv_id, user_id, read, delivered),
			LATERAL (SELECT ctid FROM members WHERE conv_id = k.conv_id AND user_id = k.user_id LIMIT 1) found
		WHERE m.ctid = found.ctid`,
		postgres.Column(keys, func(k rules.MemberKey) string { return k.Conv }),
		postgres.Column(keys, func(k rules.MemberKey) string { return k.User }),
		postgres.Column(keys, func(k rules.MemberKey) int64 { return cursors[k].Read }),
		postgres.Column(keys, func(k rules.MemberKey) int64 { return cursors[k].Delivered }))
}

func insertEvents(b *postgres.Batch, events []*rules.Event) {
	type event = *rules.Event
	// With unnest in the select list, the arrays are read in step and never copied.
	b.Exec(`INSERT INTO events (seq, ts, message_no, log_seq, fingerprint, target,
			conv_id, kind, sender, client_msg_id, msg_id, body, data, mentions, detail, files)
		SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::bigint[]),
			unnest($6::bigint[]), unnest($7::text[]), unnest($8::text[]), unnest($9::text[]), NULLIF(unnest($10::text[]), ''),
			unnest($11::text[]), unnest($12::text[]), NULLIF(unnest($13::text[]), ''), NULLIF(unnest($14::text[]), ''),
			NULLIF(unnest($15::text[]), ''), NULLIF(unnest($16::text[]), '')`,
		postgres.Column(events, func(e event) int64 { return e.Seq }),
		postgres.Column(events, func(e event) int64 { return e.TS }),
		postgres.Column(events, func(e event) int64 { return e.MessageNo }),
		postgres.Column(events, func(e event) int64 { return int64(e.LogSeq) }),
		postgres.Column(events, func(e event) int64 { return e.Fingerprint }),
		postgres.Column(events, func(e event) int64 { return max(e.Target, e.Thread) }),
		postgres.Column(events, func(e event) string { return e.ConvID }),
		postgres.Column(events, func(e event) string { return e.T }),
		postgres.Column(events, func(e event) string { return e.Sender }),
		postgres.Column(events, func(e event) string { return e.Key }),
		postgres.Column(events, func(e event) string { return e.MsgID }),
		postgres.Column(events, func(e event) string { return e.Body }),
		postgres.Column(events, func(e event) string { return string(e.Data) }),
		postgres.Column(events, func(e event) string { return listColumn(e.Mentions) }),
		postgres.Column(events, detailColumn),
		postgres.Column(events, func(e event) string { return listColumn(e.Files) }))
}

func listColumn[T any](list []T) string {
	if len(list) == 0 {
		return ""
	}
	return string(protocol.Marshal(list))
}

func detailColumn(e *rules.Event) string {
	if protocol.IsZero(&e.Detail) {
		return ""
	}
	return string(protocol.Marshal(&e.Detail))
}

func insertOutbox(b *postgres.Batch, to postgres.Checkpoint, events []*rules.Event) {
	var convs []string
	var after, last []int64
	place := make(map[string]int, len(events))
	for _, e := range events {
		if i, ok := place[e.ConvID]; ok {
			last[i] = e.Seq
			continue
		}
		place[e.ConvID] = len(convs)
		convs, after, last = append(convs, e.ConvID), append(after, e.Seq-1), append(last, e.Seq)
	}
	b.Exec("INSERT INTO outbox VALUES ($1, $2, $3, $4, $5)", to.Partition, to.EventCount, convs, after, last)
}
