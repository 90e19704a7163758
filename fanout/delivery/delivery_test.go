package delivery

import (
	"encoding/hex"
	"reflect"
	"testing"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

func sample() *Delivery {
	return &Delivery{
		Header: Header{
			Partition: 3, Link: 1 << 63, Count: 2, Position: command.Position{Seq: 5, Time: 6}, More: true, Committed: 10,
			Epoch: "e", Registry: 7, Revision: 8, KnownAfter: command.Position{Seq: 3, Time: 4}, Threshold: 9, Gen: -1, Ready: true, Stopped: true,
		},
		Results: []command.Result{{Ref: 1, Seq: 2, TS: 3, MsgID: "m", Repeat: true, Members: 11, Length: 13, Repeated: 14, TooOld: 15}, {Ref: 2, Err: protocol.ErrNoMessage}},
		Events:  []*Event{{Conv: "c", Seq: 4, Flags: Joins | Large, Edits: 1, Users: []string{"名"}, Frame: []byte("{}"), Members: 12, Committed: 10, about: new(about)}},
		Signals: []Signal{{Conv: "c", User: "u", Kind: Typing, Seq: 1, Members: 2, Private: true, Frame: []byte("[]"), Head: 14}},
	}
}

func seal(d *Delivery, format int) []byte {
	body := Records{Format: format}
	for i := range d.Results {
		body.Result(&d.Results[i])
	}
	for _, e := range d.Events {
		body.Event(e, e.Users)
	}
	for i := range d.Signals {
		body.Signal(&d.Signals[i])
	}
	return Seal(nil, &d.Header, body)
}

func TestEveryFieldSurvives(t *testing.T) {
	want := sample()
	answer := want.Results[0]
	answer.Err = want.Results[1].Err // A result has either this or the rest.
	for _, part := range []any{want.Header, want.Header.Position, answer, *want.Events[0], want.Signals[0]} {
		for field, value := range reflect.ValueOf(part).Fields() {
			if value.IsZero() {
				t.Errorf("the sample leaves %T.%s at zero, so its loss would not show", part, field.Name)
			}
		}
	}
	if got, err := Open(seal(want, command.NewestFormat)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestFormat1IsWhatTheFirstReleaseSends(t *testing.T) {
	const released = "010380808080808080808001020506010a0165070809ffffffffffffffffff01010101000203016d010b010201096e6f745f666f756e640f6e6f2073756368206d6573736167650201630421010c0103e5908d027b7d030163017506747970696e67010201"
	want := sample()
	want.Header.Stopped, want.Signals[0].Frame, want.Signals[0].Head = false, nil, 0
	want.Header.KnownAfter = want.Header.Position
	want.Results[0].Length, want.Results[0].Repeated, want.Results[0].TooOld = 0, 0, 0
	data := seal(want, command.FirstFormat)
	if got := hex.EncodeToString(data); got != released {
		t.Errorf("got %s", got)
	}
	if got, err := Open(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestAReaderSkipsWhatALaterReleaseAdds(t *testing.T) {
	want := sample()
	signal := want.Signals[0]
	want.Signals = nil
	r := Records{Format: command.NewestFormat, Bytes: seal(want, command.NewestFormat)}
	start := r.begin()
	r.number(99).text("a new kind of record").end(start)
	start = len(r.Bytes) + lengthBytes
	r.Signal(&signal)
	r.text("a new field").end(start)

	if got, err := Open(r.Bytes); err != nil || !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func FuzzOpen(f *testing.F) {
	for format := command.FirstFormat; format <= command.NewestFormat; format++ {
		whole := seal(sample(), format)
		f.Add(whole)
		f.Add(whole[:len(whole)-3])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if d, err := Open(data); err == nil {
			if again, err := Open(seal(d, command.NewestFormat)); err != nil || !reflect.DeepEqual(again, d) {
				t.Fatalf("%+v came back as %+v, with %v", d, again, err)
			}
		}
	})
}
