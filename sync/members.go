package sync

import (
	"context"
	"time"

	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
)

var (
	memberPageSQL = statement("member_page", "listed", "{{everyone}}")
	hiddenPageSQL = statement("member_page", "listed", "{{admins_and_caller}}")
	gateSQL       = statement("gate")
	invitePageSQL = statement("invite_page")
	roleSQL       = statement("role")
)

// Members returns a page of a conversation's members, in the order of their ids.
func (r *Reader) Members(ctx context.Context, conv string, who protocol.Actor, cursor string, limit int) (*protocol.MemberPage, error) {
	from, err := resume(cursor, pageEnd{})
	if err != nil {
		return nil, err
	}
	w, viewer, err := r.enter(ctx, conv, who)
	if err != nil {
		return nil, err
	}
	sql, args := memberPageSQL, []any{conv, from.ID, limit + 1}
	if w.hidesFrom(viewer) {
		sql, args = hiddenPageSQL, append(args, viewer.User)
	}
	page := new(protocol.MemberPage)
	return page, r.shards.Of(conv).Query(ctx, func(row postgres.Row) error {
		if len(page.Members) == limit {
			page.Next = pageEnd{ID: page.Members[limit-1].User}.String()
			return nil
		}
		var m protocol.Member
		err := row.Scan(&m.User, &m.Role, &m.Muted, &m.JoinedSeq, &m.ReadSeq, &m.DeliveredSeq)
		page.Members = append(page.Members, m)
		return err
	}, sql, args...)
}

// Role returns a member's role.
func (r *Reader) Role(ctx context.Context, conv, user string) (role string, _ error) {
	err := r.shards.Of(conv).Query(ctx, postgres.Into(&role), roleSQL, conv, user)
	if err == nil && role == "" {
		err = protocol.ErrNoConversation
	}
	return role, err
}

// Gate returns what decides who may be added to a conversation, with the user's role in it, if they have one.
func (r *Reader) Gate(ctx context.Context, conv, user string) (tenant, join, role string, _ error) {
	err := r.shards.Of(conv).Query(ctx, postgres.Into(&tenant, &join, &role), gateSQL, conv, user)
	if err == nil && join == "" {
		err = protocol.ErrNoConversation
	}
	return tenant, join, role, err
}

// Invites returns a page of a conversation's live invites, to an admin.
func (r *Reader) Invites(ctx context.Context, conv string, who protocol.Actor, cursor string, limit int) (*protocol.InvitePage, error) {
	from, err := resume(cursor, pageEnd{})
	if err != nil {
		return nil, err
	}
	if _, viewer, err := r.enter(ctx, conv, who); err != nil {
		return nil, err
	} else if !viewer.Admin {
		return nil, protocol.ErrNotAdmin
	}
	page := new(protocol.InvitePage)
	scan := func(row postgres.Row, i *protocol.Invite) error {
		return row.Scan(&i.ID, &i.Creator, &i.ExpiresTS, &i.UsesLeft)
	}
	err = r.shards.Of(conv).Query(ctx, postgres.Scanning(&page.Invites, scan), invitePageSQL, conv, from.ID, time.Now().UnixMilli(), limit+1)
	if len(page.Invites) > limit {
		page.Invites, page.Next = page.Invites[:limit], pageEnd{ID: page.Invites[limit-1].ID}.String()
	}
	return page, err
}
