package transport

import (
	"bytes"
	"encoding/binary"

	"github.com/gobwas/ws"

	"github.com/natter-chat/natter/gateway/sendqueue"
)

// AppendFrame appends a WebSocket frame, compressed if the connection agreed to deflate and that saves anything.
// It writes the header itself, since ws.WriteHeader allocates, and this runs for every frame of every socket.
func AppendFrame(dst []byte, f *sendqueue.Frame, deflate bool) []byte {
	if f.Run != nil {
		return appendRun(dst, f.Run, deflate)
	}
	const fin, rsv1 = 0x80, 0x40
	first, payload := fin|byte(ws.OpText), f.Payload
	if f.Op != 0 {
		first = fin | f.Op
	} else if deflate && len(payload) >= minDeflateBytes {
		first, payload = first|rsv1, deflated(f)
	}
	switch n := len(payload); {
	case n < 126:
		dst = append(dst, first, byte(n))
	case n <= 0xffff:
		dst = binary.BigEndian.AppendUint16(append(dst, first, 126), uint16(n))
	default:
		dst = binary.BigEndian.AppendUint64(append(dst, first, 127), uint64(n))
	}
	return append(dst, payload...)
}

func appendRun(dst []byte, run *sendqueue.Run, deflate bool) []byte {
	if framed := run.Framed.Load(); framed != nil && !deflate {
		return append(dst, *framed...)
	}
	start := len(dst)
	for _, f := range run.Frames {
		dst = AppendFrame(dst, f, deflate)
	}
	if !deflate {
		run.Framed.Store(new(bytes.Clone(dst[start:])))
	}
	return dst
}
