package rules

import (
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

func init() {
	define(command.Pin, kind{
		scope: insiders, reads: readsTarget | readsPins, rules: versions{2: (*decision).pin},
		explains: func(cmd *command.Command, e *Event) bool {
			return e.T == protocol.EventPin && e.Target == cmd.Target && e.On != nil && *e.On == cmd.On
		},
	})
}

var errManyPins = protocol.Errorf(protocol.TooLarge, "the conversation has %d pins, which is the limit", protocol.MaxPins)

func (d *decision) pin() command.Result {
	if m := d.target(); m == nil || m.Deleted {
		return refuse(protocol.ErrNoMessage)
	}
	if err := d.mayWrite(); err != nil {
		return refuse(err)
	}
	pins, on := d.loaded(readsPins).PinsOf(d.conv.ID), d.cmd.On
	switch {
	case d.conv.Type != protocol.TypeDM && !d.atLeast(protocol.RoleAdmin):
		return refuse(protocol.ErrNotAdmin)
	case pins[d.cmd.Target] == on:
		return done
	case on && len(pins) >= protocol.MaxPins:
		return refuse(errManyPins)
	}
	e, pinnedSeq := d.emit(protocol.EventPin), int64(0)
	e.Target, e.On = d.cmd.Target, &on
	delete(pins, e.Target)
	if on {
		pins[e.Target], pinnedSeq = true, e.Seq
	}
	d.store(func(w Writer) { w.SetPin(targetKey(d.cmd), pinnedSeq) })
	return e.ack()
}

// PinsOf returns a conversation's pins, which are none until some are loaded or added.
func (s *State) PinsOf(conv string) map[int64]bool {
	if s.Pins[conv] == nil {
		s.Pins[conv] = map[int64]bool{}
	}
	return s.Pins[conv]
}
