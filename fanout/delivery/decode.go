package delivery

import (
	"encoding/binary"
	"errors"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

var errMalformed = errors.New("malformed delivery, or one from another release")

// Open decodes a delivery. Its events' frames point into data.
func Open(data []byte) (*Delivery, error) {
	d := &decoder{rest: data}
	d.format = d.number()
	if d.format < command.FirstFormat || d.format > command.NewestFormat {
		return nil, errMalformed
	}
	p := new(Delivery)
	d.part(func() { p.Header = d.header() })
	for len(d.rest) > 0 {
		d.part(func() { d.record(p) })
	}
	if d.failed {
		return nil, errMalformed
	}
	return p, nil
}

// part reads the header or one record, and then skips whatever a later release has added to it.
func (d *decoder) part(read func()) {
	if d.format == command.FirstFormat {
		read()
		return
	}
	if len(d.rest) < lengthBytes || int(binary.BigEndian.Uint32(d.rest)) > len(d.rest)-lengthBytes {
		d.fail()
		return
	}
	end := lengthBytes + int(binary.BigEndian.Uint32(d.rest))
	after := d.rest[end:]
	d.rest = d.rest[lengthBytes:end]
	read()
	if !d.failed {
		d.rest = after
	}
}

func (d *decoder) header() Header {
	h := Header{
		Partition: int(d.number()), Link: uint64(d.number()), Count: uint64(d.number()),
		Position: command.Position{Seq: uint64(d.number()), Time: d.number()}, More: d.flag(), Committed: d.number(),
		Epoch: d.text(), Registry: d.number(), Revision: uint64(d.number()),
		Threshold: d.number(), Gen: d.number(), Ready: d.flag(),
	}
	h.KnownAfter = h.Position
	if d.format > command.FirstFormat {
		h.Stopped, h.KnownAfter = d.flag(), command.Position{Seq: uint64(d.number()), Time: d.number()}
	}
	return h
}

func (d *decoder) record(p *Delivery) {
	switch tag := d.number(); {
	case tag == tagResult:
		p.Results = append(p.Results, d.result())
	case tag == tagEvent:
		p.Events = append(p.Events, d.event(p.Header.Committed))
	case tag == tagSignal:
		p.Signals = append(p.Signals, d.signal())
	case d.format == command.FirstFormat:
		d.fail()
	}
}

// decoder returns zero values once it has failed, so that only the end needs a check.
type decoder struct {
	format int64
	rest   []byte
	failed bool
}

func (d *decoder) fail() { d.rest, d.failed = nil, true }

func (d *decoder) number() int64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return int64(n)
}

func (d *decoder) bytes() []byte {
	n := d.number()
	if n < 0 || n > int64(len(d.rest)) {
		d.fail()
		return nil
	}
	b := d.rest[:n:n]
	d.rest = d.rest[n:]
	return b
}

func (d *decoder) text() string { return string(d.bytes()) }
func (d *decoder) flag() bool   { return d.number() != 0 }

func (d *decoder) result() command.Result {
	ref := uint64(d.number())
	if d.flag() {
		return command.Result{Ref: ref, Err: &protocol.Error{Code: protocol.Code(d.text()), Message: d.text()}}
	}
	r := command.Result{Ref: ref, Seq: d.number(), TS: d.number(), MsgID: d.text(), Repeat: d.flag(), Members: d.number()}
	if d.format > command.FirstFormat {
		r.Length, r.Repeated, r.TooOld = d.number(), d.number(), d.number()
	}
	return r
}

func (d *decoder) signal() Signal {
	s := Signal{Conv: d.text(), User: d.text(), Kind: d.text(), Seq: d.number(), Members: d.number(), Private: d.flag()}
	if d.format > command.FirstFormat {
		s.Frame = append(s.Frame, d.bytes()...)
		s.Head = d.number()
	}
	return s
}

func (d *decoder) event(committed int64) *Event {
	e := &Event{Conv: d.text(), Seq: d.number(), Flags: Flags(d.number()), Edits: d.number(), Members: d.number(), Committed: committed}
	for n := d.number(); n > 0 && !d.failed; n-- {
		e.Users = append(e.Users, d.text())
	}
	e.Frame = d.bytes()
	return e.Prepare()
}
