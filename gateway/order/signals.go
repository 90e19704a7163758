package order

import (
	"strconv"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/protocol"
)

// Asked is which of the optional frames a client gets.
type Asked struct{ Own, Chunks bool }

// sendSignal passes on a frame that is no event. It has no seq, so a lost one is not repaired.
func (h *Hub) sendSignal(sig *delivery.Signal) {
	conv := h.convs[sig.Conv]
	switch {
	case conv == nil:
	case sig.Kind == protocol.FrameOwn:
		h.sendOwn(sig)
	case sig.Kind == protocol.FrameChunk:
		conv.sendChunk(sig)
	case sig.Frame == nil: // Any other with a frame is a later release's.
		h.sendReceiptOrTyping(conv, sig)
	}
}

func (h *Hub) sendOwn(sig *delivery.Signal) {
	for _, c := range h.users[sig.User] {
		if c.Asked.Own && c.Progress(sig.Conv).Member {
			c.Sink.Signal(sig.Kind+" "+sig.Conv, &sendqueue.Frame{Payload: sig.Frame})
		}
	}
}

// sendChunk reaches the clients that may see the message, and have had every event before the chunk. One that they lack could be their removal.
func (conv *conversation) sendChunk(sig *delivery.Signal) {
	f, key := &sendqueue.Frame{Payload: sig.Frame}, sig.Kind+" "+sig.Conv+" "+strconv.FormatInt(sig.Seq, 10)
	for _, s := range conv.subs {
		if s.client.Asked.Chunks && s.viewer().Floor <= sig.Seq && sig.Head <= s.sentSeq && s.held == nil && !s.offScreen() {
			s.client.Sink.Signal(key, f)
		}
	}
}

func (h *Hub) sendReceiptOrTyping(conv *conversation, sig *delivery.Signal) {
	f := &sendqueue.Frame{Payload: protocol.ReceiptFrame(sig.Conv, sig.User, sig.Kind, sig.Seq)}
	if sig.Kind == delivery.Typing {
		f.Payload = protocol.TypingFrame(sig.Conv, sig.User)
	}
	key := sig.Kind + " " + sig.Conv + " " + sig.User
	if sig.Kind == protocol.Read {
		for _, c := range h.users[sig.User] {
			if c.Progress(sig.Conv).Member {
				c.Sink.Signal(key, f)
			}
		}
	}
	if sig.Private {
		return
	}
	for _, s := range conv.subs {
		// A subscription that holds events may be about to learn that its user was removed, so it gets no signals.
		if c := s.client; c.user != sig.User && s.held == nil && (c.view[sig.Conv] || c.view == nil && sig.Members <= protocol.MaxIntimate) {
			c.Sink.Signal(key, f)
		}
	}
}
