package transport

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"

	"github.com/natter-chat/natter/gateway/sendqueue"
	"github.com/natter-chat/natter/internal/protocol"
)

func masked(frames ...ws.Frame) (data []byte) {
	for _, f := range frames {
		data = append(data, ws.MustCompileFrame(ws.MaskFrame(f))...)
	}
	return data
}

func part(op ws.OpCode, fin bool, payload string) ws.Frame {
	return ws.NewFrame(op, fin, []byte(payload))
}

func packed(text string) ws.Frame {
	f := ws.NewTextFrame(deflated(&sendqueue.Frame{Payload: []byte(text)}))
	f.Header.Rsv = ws.Rsv(true, false, false)
	return f
}

// parse feeds the bytes a few at a time, and returns what was handled, with the close code last if there is one.
func parse(data []byte, step int, deflate bool) (seen []string) {
	var p Parser
	for chunk := range slices.Chunk(bytes.Clone(data), step) {
		if v := p.Feed(chunk, deflate, func(op ws.OpCode, payload []byte) { seen = append(seen, fmt.Sprintf("%d:%.20s", op, payload)) }); v != nil {
			return append(seen, fmt.Sprint(v.Code))
		}
	}
	return seen
}

var streams = map[string]struct {
	data    []byte
	deflate bool
	want    string
}{
	"a ping inside a character":   {data: masked(part(ws.OpText, false, "a\xe5"), part(ws.OpPing, true, "p"), part(ws.OpContinuation, true, "\x90\x8d")), want: "9:p 1:a名"},
	"empty fragments":             {data: masked(part(ws.OpText, false, ""), part(ws.OpContinuation, true, ""), part(ws.OpText, true, "x")), want: "1: 1:x"},
	"bad UTF-8":                   {data: masked(part(ws.OpText, true, "ok"), part(ws.OpText, true, "\xff")), want: "1:ok 1007"},
	"binary":                      {data: masked(part(ws.OpBinary, true, "x")), want: "1003"},
	"no mask":                     {data: ws.MustCompileFrame(part(ws.OpText, true, "x")), want: "1002"},
	"a stray continuation":        {data: masked(part(ws.OpContinuation, true, "x")), want: "1002"},
	"text inside text":            {data: masked(part(ws.OpText, false, "x"), part(ws.OpText, true, "y")), want: "1002"},
	"a fragmented ping":           {data: masked(part(ws.OpPing, false, "")), want: "1002"},
	"a long ping":                 {data: masked(part(ws.OpPing, true, strings.Repeat("x", 126))), want: "1002"},
	"too big by its header alone": {data: []byte("\x81\xff\x00\x00\x00\x00\x00\x10\x00\x01mask"), want: "1009"},
	"deflate":                     {data: masked(packed("hello"), packed("again")), deflate: true, want: "1:hello 1:again"},
	"deflate, not agreed":         {data: masked(packed("hello")), want: "1002"},
	"too big once inflated":       {data: masked(packed(strings.Repeat("x", protocol.MaxFrameBytes+1))), deflate: true, want: "1009"},
}

func TestFraming(t *testing.T) {
	for name, c := range streams {
		for _, step := range []int{1, 3, 1 << 20} {
			if got := strings.Join(parse(c.data, step, c.deflate), " "); got != c.want {
				t.Errorf("%s, %d bytes at a time: got %q, want %q", name, step, got, c.want)
			}
		}
	}
}

func TestFragmentsCountTowardsTheLimit(t *testing.T) {
	half := strings.Repeat("x", protocol.MaxFrameBytes/2)
	for last, want := range map[string]string{"": "1:" + half[:20], "x": "1009"} {
		data := masked(part(ws.OpText, false, half), part(ws.OpContinuation, false, half), part(ws.OpContinuation, true, last))
		if got := parse(data, 64<<10, false); len(got) != 1 || got[0] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCloseAnswer(t *testing.T) {
	for payload, want := range map[string]ws.StatusCode{
		"": 0, "\x03": 1002, "\x03\xe8bye": 1000, "\x03\xed": 1002, "\x03\xf4": 1012, "\x0f\xa0": 4000, "\x13\x88": 1002, "\x03\xe8\xff": 1007,
	} {
		if got := CloseAnswer([]byte(payload)); got != want {
			t.Errorf("%q: got %d, want %d", payload, got, want)
		}
	}
}

// However the network cuts the bytes, they mean the same.
func FuzzFraming(f *testing.F) {
	for _, c := range streams {
		f.Add(c.data, uint8(0), c.deflate)
	}
	f.Fuzz(func(t *testing.T, data []byte, step uint8, deflate bool) {
		if whole, cut := parse(data, len(data)+1, deflate), parse(data, int(step)+1, deflate); !slices.Equal(whole, cut) {
			t.Fatalf("whole: %q\ncut: %q", whole, cut)
		}
	})
}

func TestARunIsWrittenAsItsFramesAre(t *testing.T) {
	parts := []*sendqueue.Frame{{Payload: []byte("short")}, {Payload: bytes.Repeat([]byte("long"), 1000)}}
	run := sendqueue.Join(parts)
	for _, deflate := range []bool{true, false, false, true} { // The third is written from what the second kept.
		want := AppendFrame(AppendFrame([]byte("before"), parts[0], deflate), parts[1], deflate)
		if got := AppendFrame([]byte("before"), run, deflate); !bytes.Equal(got, want) {
			t.Errorf("with deflate %v: got %d bytes, want %d", deflate, len(got), len(want))
		}
	}
}
