package gateway

import (
	"bytes"
	"cmp"
	"context"

	"github.com/gobwas/ws"

	"github.com/natter-chat/natter/gateway/order"
	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/submit"
)

// largeFrameBytes is more than any frame needs but a hello with thousands of cursors.
const largeFrameBytes = 128 << 10

var (
	errUnknownFrame = protocol.Errorf(protocol.BadRequest, "t must name a frame that a client may send")
	errHelloTwice   = protocol.Errorf(protocol.BadRequest, "hello comes once, as the first frame")
	errNeedsSeq     = protocol.Errorf(protocol.BadRequest, "seq is required")

	heartbeatAnswer = &sendqueue.Frame{Payload: []byte(`{"t":"hb"}`)}
)

var writes = map[string]command.Kind{"send": command.Send, "edit": command.Edit, "delete": command.Delete, "react": command.React, "pin": command.Pin}

// dispatch handles one text frame. It runs on one goroutine at a time for a socket, and never waits.
func (s *socket) dispatch(payload []byte) {
	if len(payload) > largeFrameBytes {
		s.dispatchLarge(bytes.Clone(payload))
		return
	}
	f, err := protocol.ParseFrame(payload)
	s.dispatchParsed(f, len(payload), err)
}

// dispatchLarge parses off the reader, which serves many sockets, and one frame at a time for the whole node.
func (s *socket) dispatchLarge(payload []byte) {
	came := s.g.now()
	s.claim(len(payload))
	s.await(func(ctx context.Context) {
		ctx, cancel := s.untilDropped(ctx)
		defer cancel()
		if s.g.parsing.Acquire(ctx, 1) != nil {
			return
		}
		defer s.g.parsing.Release(1)
		f, err := protocol.ParseFrame(payload)
		s.claim(-len(payload))
		s.waited += s.g.now() - came
		s.dispatchParsed(f, len(payload), err)
	})
}

func (s *socket) dispatchParsed(f *protocol.ClientFrame, size int, err error) {
	if s.client == nil {
		s.dispatchFirst(f, size, err)
		return
	}
	kind, isWrite := writes[f.T]
	rate := s.g.Submitter.Limits.Frames
	if isWrite {
		rate = s.g.Submitter.Limits.Writes
	}
	if isWrite && err == nil {
		if err = s.dispatchWrite(kind, f, size); err == nil {
			return // The submitter has charged for it.
		}
	}
	// A malformed frame counts against the rate too.
	switch limited := rate.Take(s.user, submit.Tokens(size, 0)); {
	case limited != nil:
		s.refuseFrame(f, limited)
	case err != nil:
		s.refuseFrame(f, err)
	default:
		s.refuseFrame(f, s.dispatchOther(f))
	}
}

// refuseFrame answers a frame with its error, if it has one.
func (s *socket) refuseFrame(f *protocol.ClientFrame, err error) {
	if err != nil {
		refusal, _ := protocol.Public(err)
		s.send(errorFrame(refusal, f.ConvID, f.ClientMsgID))
	}
}

func (s *socket) dispatchFirst(f *protocol.ClientFrame, size int, err error) {
	if err == nil && f.T != "hello" {
		s.refuse(protocol.Errorf(protocol.Unauthorized, "the first frame must be a hello with a token"), protocol.CloseUnauthorized)
		return
	}
	if err == nil {
		err = cmp.Or(protocol.CheckCursors(f.Cursors), checkStart(f.Start))
	}
	if err != nil {
		refusal, _ := protocol.Public(err)
		s.refuse(refusal, ws.StatusPolicyViolation)
		return
	}
	held := size + cursorBytes(f.Cursors)
	s.claim(held)
	s.await(func(ctx context.Context) {
		defer s.claim(-held)
		s.hello(ctx, f)
	})
}

// dispatchWrite returns an error if the frame is no command. Any other answer comes by itself.
func (s *socket) dispatchWrite(kind command.Kind, f *protocol.ClientFrame, size int) error {
	if err := protocol.CheckKey(f.ClientMsgID); err != nil {
		return err
	}
	cmd, err := command.FromWrite(kind, f.ConvID, &f.Write)
	if err != nil {
		return err
	}
	conv, key := cmd.Conv, cmd.Key
	s.g.Submitter.Start(submit.Write{Command: cmd, Actor: protocol.AsUser(s.user), Bytes: size, Waited: s.waited}, s.await, func(r command.Result) {
		if r.Err != nil {
			s.send(errorFrame(r.Err, conv, key))
		} else {
			s.send(r.Ack(conv, key).Frame())
		}
	})
	return nil
}

func (s *socket) dispatchOther(f *protocol.ClientFrame) error {
	switch f.T {
	case "hb":
		s.Push(heartbeatAnswer, sendqueue.Urgent)
		return nil
	case protocol.Delivered, protocol.Read:
		return s.moveCursor(f)
	case "typing":
		return s.typing(f.ConvID)
	case "view":
		return s.view(f.Convs)
	case "watch":
		return s.watch(f.Users)
	case "reauth":
		s.await(func(ctx context.Context) { s.reauth(ctx, f.Token) })
		return nil
	case "hello":
		return errHelloTwice
	default:
		return errUnknownFrame
	}
}

// progress returns how far the socket is in a conversation, or an error if its user is not in it.
func (s *socket) progress(conv string) (at order.Progress, _ error) {
	if err := protocol.CheckConv("conv_id", conv); err != nil {
		return at, err
	}
	s.g.withHub(func(*order.Hub) { at = s.client.Progress(conv) })
	if at.Unknown {
		return at, errCantServe
	}
	if !at.Member {
		return at, protocol.ErrNoConversation
	}
	return at, nil
}

func (s *socket) moveCursor(f *protocol.ClientFrame) error {
	if f.Seq == nil {
		return errNeedsSeq
	}
	if err := protocol.CheckCount("seq", *f.Seq); err != nil {
		return err
	}
	at, err := s.progress(f.ConvID)
	if err != nil {
		return err
	}
	conv := at.Conv // The frame's copy would keep all of the frame while the cursor waits.
	to := command.Cursor{User: s.user, Read: *f.Seq}
	if f.T == protocol.Delivered {
		to = command.Cursor{User: s.user, Delivered: *f.Seq}
	}
	switch cursors := &s.g.cursors; {
	case at.Large && f.T == protocol.Delivered:
	case *f.Seq > at.HandledSeq:
		// A seq past what this socket has been sent never waits: the sequencer lowers it to the head,
		// and by then the head could include messages that the user has not read.
		cursors.prompt.add(conv, to)
		cursors.prompt.wake(conv)
	case at.Large:
		cursors.lazy.add(conv, to)
	default:
		cursors.prompt.add(conv, to)
	}
	return nil
}

func (s *socket) typing(conv string) error {
	at, err := s.progress(conv)
	if err == nil && !at.Large {
		s.g.Appender.Typing(conv, s.user)
	}
	return err
}

func (s *socket) view(convs []string) error {
	if len(convs) > protocol.MaxViewed {
		return protocol.Errorf(protocol.TooLarge, "convs has %d conversations; the limit is %d", len(convs), protocol.MaxViewed)
	}
	for _, conv := range convs {
		if err := protocol.CheckConv("each id in convs", conv); err != nil {
			return err
		}
	}
	s.g.withHub(func(h *order.Hub) { h.View(s.client, convs) })
	return nil
}

func (s *socket) watch(users []string) error {
	if err := protocol.CheckUsers("users", users, protocol.MaxViewed); err != nil {
		return err
	}
	s.g.Presence.Watch(s, s.user, users)
	if s.currentPhase() == closed { // It ended meanwhile, and finish may have come too early to undo that.
		s.g.Presence.Watch(s, s.user, nil)
	}
	return nil
}
