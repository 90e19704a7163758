package api

import (
	"cmp"
	"context"
	"strings"

	"github.com/natter-chat/natter/internal/protocol"
)

var errUsersOnly = protocol.Errorf(protocol.BadRequest, "unread and sort are for a user's list: add Natter-User")

// filter reads those of a list. Other operations have fields of the same names, so they are not checked with the params.
func (c *call) filter() (f protocol.ConversationFilter, err error) {
	f = protocol.ConversationFilter{Type: c.query.Get("type"), Tenant: c.tenant, Unread: c.query.Get("unread") == "true"}
	err = cmp.Or(protocol.CheckChoice("type", f.Type, protocol.TypeDM, protocol.TypeGroup, protocol.TypeChannel, protocol.TypeInbox),
		c.checkFlag("archived"), c.checkFlag("unread"), checkTenant(f.Tenant))
	if archived := c.query.Get("archived"); archived != "" {
		f.Archived = new(archived == "true")
	}
	for name, values := range c.query {
		key, isMeta := strings.CutPrefix(name, "meta.")
		for i := 0; isMeta && i < len(values); i++ {
			f.Meta = append(f.Meta, [2]string{key, values[i]})
			err = cmp.Or(err, protocol.CheckText("a filter on meta", key+values[i], protocol.MaxObjectBytes))
		}
	}
	if len(f.Meta) > protocol.MaxMetaFilters {
		err = protocol.Errorf(protocol.BadRequest, "there are %d filters on meta; the limit is %d", len(f.Meta), protocol.MaxMetaFilters)
	}
	return f, err
}

func (s *Service) listConversations(ctx context.Context, c *call) (reply, error) {
	f, err := c.filter()
	q := protocol.ConversationQuery{ConversationFilter: f, Sort: c.query.Get("sort"), Cursor: c.cursor, Limit: c.pageSize(maxLimit)}
	if err = cmp.Or(err, protocol.CheckChoice("sort", q.Sort, protocol.SortActivity, protocol.SortMessage, protocol.SortUnread)); err != nil {
		return reply{}, err
	}
	if c.actor.IsBackend() && (q.Unread || q.Sort != "") {
		return reply{}, errUsersOnly
	}
	page, err := s.Reader.Conversations(ctx, c.actor, q, c.missing)
	if err != nil {
		return reply{}, err
	}
	return ok(page, c.refusePartial(page.Partial))
}

func (s *Service) getUnread(ctx context.Context, c *call) (reply, error) {
	f, err := c.filter()
	if err != nil {
		return reply{}, err
	}
	totals, err := s.Reader.Unread(ctx, c.actor.User(), f, c.missing)
	return ok(totals, cmp.Or(err, c.refusePartial(totals.Partial)))
}
