package sync

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
)

var (
	totalsSQL    = statement("totals", "on_shard", "{{own m.conv_id $8}}")
	listOrderSQL = map[string]string{
		protocol.SortActivity: listOrder("0", "{{activity_ts}}"),
		protocol.SortMessage:  listOrder("0", "{{message_ts}}"),
		protocol.SortUnread:   listOrder("({{has_unread}})::integer", "{{message_ts}}"),
	}

	allByIDSQL     = statement("all_conversations", "candidates_in_order", "{{by_id}}", "indexed", "")
	allByTenantSQL = statement("all_conversations", "candidates_in_order", "{{by_id}}", "indexed", "tenant = $2 AND tenant <> '' AND")
	allByFacetSQL  = statement("all_conversations", "candidates_in_order", "{{by_facet}}", "indexed", "meta IS NOT NULL AND facets IS NULL AND")
)

func listOrder(rank, ts string) string {
	return statement("list_order", "rank", rank, "ts", ts, "on_shard", "{{own m.conv_id $12}}")
}

// filterArgs returns a statement's arguments, which begin with the filter's.
func filterArgs(f protocol.ConversationFilter, more ...any) []any {
	var pairs []string
	for _, pair := range f.Meta {
		pairs = append(pairs, string(protocol.Marshal(pair[0]))+":"+string(protocol.Marshal(pair[1])))
	}
	given := func(text string, is bool) pgtype.Text { return pgtype.Text{String: text, Valid: is} }
	meta := given("{"+strings.Join(pairs, ",")+"}", pairs != nil)
	return append([]any{given(f.Type, f.Type != ""), given(f.Tenant, f.Tenant != ""), f.Archived, meta}, more...)
}

// Unread returns the sums over those of a user's conversations that pass the filter.
func (r *Reader) Unread(ctx context.Context, user string, f protocol.ConversationFilter, missing command.PartitionSet) (*protocol.UnreadTotals, error) {
	scan := func(row postgres.Row, t *protocol.UnreadTotals) error {
		return row.Scan(&t.Unread, &t.Mentions, &t.Conversations)
	}
	parts, missing, err := postgres.Rows(ctx, r.shards, missing, scan, totalsSQL, filterArgs(f, user, int64(math.MaxInt64), false)...)
	sum := &protocol.UnreadTotals{Partial: !missing.Empty()}
	for _, t := range parts {
		sum.Unread, sum.Mentions, sum.Conversations = sum.Unread+t.Unread, sum.Mentions+t.Mentions, sum.Conversations+t.Conversations
	}
	return sum, err
}

// Conversations returns a page of a user's conversations. Later pages go by the events that there were at the first,
// so that new activity neither repeats nor hides one. The backend's page is of all conversations, by their ids.
func (r *Reader) Conversations(ctx context.Context, who protocol.Actor, q protocol.ConversationQuery, missing command.PartitionSet) (*protocol.ConversationPage, error) {
	if who.IsBackend() {
		return r.allConversations(ctx, q, missing)
	}
	from, err := resume(q.Cursor, pageEnd{Rank: math.MaxInt16, AsOf: math.MaxInt64})
	if err != nil {
		return nil, err
	}
	scan := func(row postgres.Row, b *pageEnd) error { return row.Scan(&b.ID, &b.Rank, &b.TS, &b.AsOf) }
	found, missing, err := postgres.Rows(ctx, r.shards, missing, scan, listOrderSQL[cmp.Or(q.Sort, protocol.SortActivity)],
		filterArgs(q.ConversationFilter, who.User(), from.AsOf, q.Unread, from.Rank, from.TS, from.ID, q.Limit+1)...)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, newestFirst)
	ids := postgres.Column(found[:min(len(found), q.Limit)], func(b pageEnd) string { return b.ID })
	list, err := r.ownConversations(ctx, who.User(), ids)
	if err != nil {
		return nil, err
	}
	page, passed := &protocol.ConversationPage{Conversations: list, Partial: !missing.Empty()}, len(ids)
	if n := fitting(list); n < len(list) {
		page.Conversations, passed = list[:n], slices.Index(ids, list[n].ID)
	}
	if passed < len(found) {
		next := found[passed-1]
		next.AsOf = from.AsOf
		if q.Cursor == "" {
			next.AsOf = slices.Max(postgres.Column(found, func(b pageEnd) int64 { return b.AsOf }))
		}
		page.Next = next.String()
	}
	return page, nil
}

func (r *Reader) allConversations(ctx context.Context, q protocol.ConversationQuery, missing command.PartitionSet) (*protocol.ConversationPage, error) {
	from, err := resume(q.Cursor, pageEnd{})
	if err != nil {
		return nil, err
	}
	sql := allByIDSQL
	if q.Meta != nil {
		sql = allByFacetSQL
	} else if q.Tenant != "" {
		sql = allByTenantSQL
	}
	list, missing, err := postgres.Rows(ctx, r.shards, missing, scanShared, sql, filterArgs(q.ConversationFilter, from.ID, r.threshold(), q.Limit+1)...)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(list, func(a, b protocol.Conversation) int { return cmp.Compare(a.ID, b.ID) })
	n := fitting(list[:min(len(list), q.Limit)])
	page := &protocol.ConversationPage{Conversations: list[:n], Partial: !missing.Empty()}
	if n < len(list) {
		page.Next = pageEnd{ID: list[n-1].ID}.String()
	}
	return page, nil
}
