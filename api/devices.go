package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/natter-chat/natter/internal/auth"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

func (s *Service) createTicket(ctx context.Context, c *call) (reply, error) {
	ticket, err := s.Tickets.Issue(ctx, c.caller.Claims)
	return reply{status: http.StatusCreated, body: struct {
		Ticket string `json:"ticket"`
	}{ticket}}, err
}

func (s *Service) setPush(ctx context.Context, c *call) (reply, error) {
	address := new(protocol.PushAddress)
	if err := c.decode(address); err != nil {
		return reply{}, err
	}
	if err := cmp.Or(protocol.CheckDevice(c.device), s.CheckAddress(address)); err != nil {
		return reply{}, err
	}
	push := &command.Push{Device: c.device, Address: address, IssuedTS: auth.IssuedAt(c.caller.Claims)}
	return s.done(ctx, c, &command.Command{Kind: command.SetPush, User: c.actor.User(), Push: push})
}

func (s *Service) deletePush(ctx context.Context, c *call) (reply, error) {
	if err := protocol.CheckDevice(c.device); err != nil {
		return reply{}, err
	}
	return s.done(ctx, c, &command.Command{Kind: command.DropPush, User: c.actor.User(), Push: &command.Push{Device: c.device}})
}
