package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/natter-chat/natter/internal/fair"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/respond"
	"github.com/natter-chat/natter/internal/tracing"
)

const (
	// transferTimeout is for a client to send a body, or to take an answer or one line of an export.
	transferTimeout = 30 * time.Second
	exportTimeout   = 15 * time.Minute
)

var errBodyTooLarge = protocol.Errorf(protocol.TooLarge, "the request body is over the limit of 1 MiB")

// Mount adds the routes.
func (s *Service) Mount(mux *http.ServeMux) {
	for i := range operations {
		op := &operations[i]
		mux.HandleFunc(op.route, func(w http.ResponseWriter, r *http.Request) { s.serve(op, w, r) })
	}
	mux.HandleFunc(describe.route, serveOpenAPI)
	mux.HandleFunc(upload.route, s.serveUpload)
	mux.HandleFunc(download.route, s.serveDownload)
}

func (s *Service) serve(op *operation, w http.ResponseWriter, r *http.Request) {
	control, conn := http.NewResponseController(w), fair.ConnOf(r)
	_ = control.SetReadDeadline(time.Now().Add(transferTimeout)) // Every server that we run supports deadlines.
	answer, body, err := s.answer(op, w, r)
	if err == nil { // Otherwise the server may yet wait for the rest of a body.
		_ = control.SetReadDeadline(time.Time{})
	}
	conn.Answering()
	_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
	if !conn.Stands() {
		w.Header().Set("Connection", "close")
	}
	switch {
	case err != nil:
		respond.Error(w, s.public(r.Context(), op, err))
	case answer.lines != nil:
		s.stream(op, w, r, answer)
	default:
		respond.JSON(w, answer.status, body)
	}
}

func (s *Service) answer(op *operation, w http.ResponseWriter, r *http.Request) (_ reply, body []byte, _ error) {
	ctx, cancel := context.WithTimeout(tracing.ParentOf(r.Header).Into(r.Context()), callTimeout)
	defer cancel()
	caller, err := s.Access.Identify(ctx, r.Header)
	if err != nil {
		return reply{}, nil, err
	}
	c, conn := newCall(caller), fair.ConnOf(r)
	conn.Admit(c.owner(), cancel)
	conn.Add(len(r.URL.RawQuery) * queryByteCost)
	if c.params, err = parseParams(r); err != nil {
		return reply{}, nil, err
	}
	c.body, err = io.ReadAll(claimingReader{from: http.MaxBytesReader(w, r.Body, protocol.MaxFrameBytes), claim: &conn.Claim})
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over:
		return reply{}, nil, errBodyTooLarge
	case !conn.Stands():
		return reply{}, nil, fair.ErrMemory
	case err != nil:
		return reply{}, nil, protocol.Errorf(protocol.BadRequest, "the request body was cut short")
	}
	return s.invokeWithin(ctx, op, c, &conn.Claim)
}

func (s *Service) stream(op *operation, w http.ResponseWriter, r *http.Request, answer reply) {
	ctx, cancel := context.WithTimeout(r.Context(), exportTimeout)
	defer cancel()
	w.Header().Set("Content-Type", "application/x-ndjson")
	begun := false
	err := answer.lines(ctx, func(line []byte) error {
		begun = true
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
		_, err := w.Write(append(line, '\n'))
		return err
	})
	if err == nil {
		return
	}
	refusal := s.public(r.Context(), op, err)
	if begun {
		panic(http.ErrAbortHandler) // Cuts the connection, so that part of an export never passes for all of it.
	}
	respond.Error(w, refusal)
}
