package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

// storeStall is how long the store may take to ask for more of an upload.
const storeStall = 20 * time.Second

// incoming is an upload's body. It ends the upload if either side stalls, and keeps the client's faults apart from the store's.
type incoming struct {
	ctx     context.Context
	control *http.ResponseController
	stalled *time.Timer

	mu    sync.Mutex // An HTTP client may read its request's body even after it has returned.
	from  io.Reader
	bytes int64
	last  time.Time // When a read last returned.
	err   error
}

func newIncoming(ctx context.Context, cancel func(), w http.ResponseWriter, from io.Reader) *incoming {
	return &incoming{ctx: ctx, control: http.NewResponseController(w), stalled: time.AfterFunc(storeStall, cancel), from: from}
}

func (in *incoming) Read(p []byte) (n int, _ error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.err != nil {
		return 0, in.err
	}
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	in.stalled.Stop()
	_ = in.control.SetReadDeadline(time.Now().Add(transferTimeout))
	n, in.err = in.from.Read(p)
	in.last = time.Now()
	in.bytes += int64(n)
	if in.err == nil {
		in.stalled.Reset(storeStall)
	} else if errors.Is(in.err, io.EOF) { // From here on the server reads only to learn of a hang-up.
		_ = in.control.SetReadDeadline(time.Time{})
	}
	return n, in.err
}

// end returns how many bytes came, and the fault if the client's side had one.
func (in *incoming) end() (bytes int64, fault error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stalled.Stop()
	if !errors.Is(in.err, io.EOF) {
		fault = in.err
	}
	in.err = io.ErrClosedPipe
	return in.bytes, fault
}

// recent reports whether the client was still sending a moment ago. If not, the time since was the store's.
func (in *incoming) recent() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return time.Since(in.last) < storeStall
}
