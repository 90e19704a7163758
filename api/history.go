package api

import (
	"cmp"
	"context"
	"math"

	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sync/catchup"
)

const maxQueryBytes = 1024

func (s *Service) listMessages(ctx context.Context, c *call) (reply, error) {
	q := protocol.HistoryQuery{Paging: protocol.Before, Seq: math.MaxInt64, Limit: c.pageSize(maxLimit), Thread: *cmp.Or(c.thread, new(int64(protocol.AnyThread)))}
	given := 0
	for paging, seq := range []*int64{protocol.Before: c.beforeSeq, protocol.After: c.afterSeq, protocol.Around: c.aroundSeq} {
		if seq != nil {
			q.Paging, q.Seq, given = protocol.Paging(paging), *seq, given+1
		}
	}
	if given > 1 {
		return reply{}, protocol.Errorf(protocol.BadRequest, "give only one of before_seq, after_seq and around_seq")
	}
	return ok(s.Reader.History(ctx, c.conv, c.actor, q))
}

func (s *Service) getMessage(ctx context.Context, c *call) (reply, error) {
	return ok(s.Reader.Message(ctx, c.conv, c.actor, c.seq))
}

func (s *Service) listReactors(ctx context.Context, c *call) (reply, error) {
	if err := protocol.CheckEmoji(c.emoji); err != nil {
		return reply{}, err
	}
	return ok(s.Reader.Reactors(ctx, c.conv, c.actor, c.seq, c.emoji, c.cursor, c.pageSize(maxLimit)))
}

// listPins gives them all, unless a limit is asked for or they are too large for a page.
func (s *Service) listPins(ctx context.Context, c *call) (reply, error) {
	c.limit = cmp.Or(c.limit, new(int64(protocol.MaxPins)))
	return ok(s.Reader.Pins(ctx, c.conv, c.actor, c.cursor, c.pageSize(maxLimit)))
}

func (s *Service) listEvents(ctx context.Context, c *call) (reply, error) {
	return ok(s.Reader.Events(ctx, c.conv, c.actor, *cmp.Or(c.afterSeq, new(int64)), c.pageSize(maxEventLimit)))
}

func (s *Service) getReceipts(ctx context.Context, c *call) (reply, error) {
	return ok(s.Reader.Receipts(ctx, c.conv, c.actor, c.seq))
}

func (s *Service) listFollowers(ctx context.Context, c *call) (reply, error) {
	followers, err := s.Reader.Followers(ctx, c.conv, c.actor, c.seq)
	return ok(&protocol.UserPage{Users: followers}, err)
}

func (s *Service) search(ctx context.Context, c *call) (reply, error) {
	if c.q == "" {
		return reply{}, protocol.Errorf(protocol.BadRequest, "q is required")
	}
	if err := cmp.Or(protocol.CheckText("q", c.q, maxQueryBytes), c.checkFlag("prefix")); err != nil {
		return reply{}, err
	}
	q := protocol.SearchQuery{Text: c.q, Prefix: c.query.Get("prefix") == "true", ConvID: c.conv, Cursor: c.cursor, Limit: c.pageSize(maxLimit)}
	page, err := s.Reader.Search(ctx, c.actor, q, c.missing)
	if err != nil {
		return reply{}, err
	}
	return ok(page, c.refusePartial(page.Partial))
}

func (s *Service) sync(ctx context.Context, c *call) (reply, error) {
	from := struct {
		Cursors map[string]int64 `json:"cursors"`
		Gen     string           `json:"gen"`
	}{Gen: c.gen}
	if c.cursors != "" {
		var err error
		if from.Cursors, err = protocol.ParseCursors(c.cursors); err != nil {
			return reply{}, err
		}
	}
	if err := c.decode(&from); err != nil {
		return reply{}, err
	}
	if err := protocol.CheckCursors(from.Cursors); err != nil {
		return reply{}, err
	}
	var missed struct {
		Gen     string         `json:"gen"`
		Frames  []protocol.Raw `json:"frames"`
		Partial bool           `json:"partial,omitzero"`
	}
	request := &catchup.Request{User: c.actor.User(), Backend: c.actor.IsBackend(), Cursors: from.Cursors, Gen: from.Gen, Missing: c.missing}
	err := s.Reader.CatchUp(ctx, []*catchup.Request{request}, func(_ int, r *catchup.Result) {
		missed.Gen, missed.Frames, missed.Partial = r.Gen, r.Frames(), !r.Missing.Empty()
	})
	if err == nil && missed.Partial && from.Gen != "" && from.Gen != missed.Gen { // An outage never causes a reset.
		err = cmdlog.ErrBehind
	}
	return ok(&missed, cmp.Or(err, c.refusePartial(missed.Partial)))
}
