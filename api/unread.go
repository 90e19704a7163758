package api

import (
	"context"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

func (s *Service) read(ctx context.Context, c *call) (reply, error) {
	var to struct {
		Seq *int64 `json:"seq"`
	}
	if err := c.decode(&to); err != nil {
		return reply{}, err
	}
	if to.Seq == nil || *to.Seq < 0 {
		return reply{}, protocol.Errorf(protocol.BadRequest, "seq is required, and must not be negative")
	}
	cursors := []command.Cursor{{User: c.actor.User(), Read: *to.Seq}}
	return s.done(ctx, c, &command.Command{Kind: command.MoveCursors, Conv: c.conv, Cursors: cursors})
}

func (s *Service) markUnread(ctx context.Context, c *call) (reply, error) {
	var from struct {
		Seq int64 `json:"seq"`
	}
	if err := c.decode(&from); err != nil {
		return reply{}, err
	}
	if from.Seq < 1 {
		return reply{}, protocol.Errorf(protocol.BadRequest, "seq is required, and must be that of a message")
	}
	return s.done(ctx, c, &command.Command{Kind: command.MarkUnread, Conv: c.conv, Target: from.Seq})
}

func (s *Service) unmarkUnread(ctx context.Context, c *call) (reply, error) {
	return s.done(ctx, c, &command.Command{Kind: command.MarkUnread, Conv: c.conv})
}
