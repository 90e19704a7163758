package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

// inviteCommand finds an invite's partition by the conversation's id, with which its code starts.
func inviteCommand(kind command.Kind, code string) (*command.Command, error) {
	conv, _, _ := strings.Cut(code, ".")
	if protocol.CheckConv("code", conv) != nil {
		return nil, protocol.ErrNoInvite
	}
	return &command.Command{Kind: kind, Conv: conv, Invite: &command.Invite{Hash: command.Digest(code)}}, nil
}

func (s *Service) createInvite(ctx context.Context, c *call) (reply, error) {
	var terms struct {
		ExpiresInS int64 `json:"expires_in_s"`
		MaxUses    int64 `json:"max_uses"`
	}
	if err := c.decode(&terms); err != nil {
		return reply{}, err
	}
	code := c.conv + "." + rand.Text()
	cmd, err := inviteCommand(command.CreateInvite, code)
	if err = cmp.Or(err, protocol.CheckSeconds("expires_in_s", terms.ExpiresInS), protocol.CheckCount("max_uses", terms.MaxUses)); err != nil {
		return reply{}, err
	}
	cmd.Invite.ExpiresInS, cmd.Invite.MaxUses = terms.ExpiresInS, terms.MaxUses
	r, err := s.write(ctx, c, cmd)
	return made(r, struct {
		Code string `json:"code"`
	}{code}, err)
}

func (s *Service) listInvites(ctx context.Context, c *call) (reply, error) {
	return ok(s.Reader.Invites(ctx, c.conv, c.actor, c.cursor, c.pageSize(maxLimit)))
}

func (s *Service) acceptInvite(ctx context.Context, c *call) (reply, error) {
	cmd, err := inviteCommand(command.AcceptInvite, c.code)
	if err != nil {
		return reply{}, err
	}
	if _, err := s.writeChecked(ctx, c, cmd, s.inTurn(ctx, c, func() error { return s.mayAccept(ctx, c.actor.User(), cmd.Conv) })); err != nil {
		return reply{}, err
	}
	return ok(s.Reader.Conversation(ctx, cmd.Conv, c.actor))
}

func (s *Service) deleteInvite(ctx context.Context, c *call) (reply, error) {
	cmd, err := inviteCommand(command.DeleteInvite, c.code)
	if err == nil {
		_, err = s.write(ctx, c, cmd)
	}
	return ok(nothing{}, err)
}

// endInvite is deleteInvite by the id in the list, which is the hash of the code.
func (s *Service) endInvite(ctx context.Context, c *call) (reply, error) {
	if err := protocol.CheckConv("the invite's id", c.invite); err != nil {
		return reply{}, err
	}
	return s.done(ctx, c, &command.Command{Kind: command.DeleteInvite, Conv: c.conv, Invite: &command.Invite{Hash: c.invite}})
}
