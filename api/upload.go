package api

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/fair"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/respond"
	"github.com/natter-chat/natter/internal/submit"
	"github.com/natter-chat/natter/internal/tracing"
)

const (
	// transferBytes is about the memory that an upload or a download holds.
	transferBytes = 512 << 10
	// uploadTimeout ends an upload well before its file is due to be dropped.
	uploadTimeout = protocol.UploadTime - time.Minute
	// drainTimeout is how long the rest of a refused upload is read. A browser shows no answer until it has sent it all.
	drainTimeout  = 3 * time.Second
	bytesPerWrite = 1 << 20
)

// upload is no operation, since its body is not JSON and can't come over NATS.
var upload = operation{id: "upload", route: "POST " + conv + "/files"}

var (
	errStoreDown = protocol.Errorf(protocol.Unavailable, "the store of files can't be reached, or has refused: see this node's log")
	errTooSlow   = protocol.Errorf(protocol.BadRequest, "the upload did not end within the limit of %d minutes", int(uploadTimeout.Minutes()))
)

func (s *Service) serveUpload(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), uploadTimeout)
	defer cancel()
	control, conn := http.NewResponseController(w), fair.ConnOf(r)
	_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
	caller, err := s.Access.Identify(ctx, r.Header)
	var file *protocol.File
	if err == nil {
		c := newCall(caller)
		conn.Admit(c.owner(), cancel)
		conn.Add(transferBytes + len(r.URL.RawQuery)*queryByteCost)
		file, err = s.upload(tracing.ParentOf(r.Header).Into(ctx), c, w, r)
	}
	if !conn.Stands() && err != nil {
		err = fair.ErrMemory
	}
	if err != nil && ctx.Err() == nil && r.Header.Get("Expect") == "" {
		_ = control.SetReadDeadline(time.Now().Add(drainTimeout))
		_, _ = io.CopyN(io.Discard, r.Body, 2*s.Files.MaxBytes)
	}
	conn.Answering()
	_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
	if err != nil {
		w.Header().Set("Connection", "close")
		respond.Error(w, s.public(r.Context(), &upload, err))
		return
	}
	respond.JSON(w, http.StatusCreated, protocol.Marshal(file))
}

func (s *Service) describeUpload(c *call, r *http.Request) (_ *protocol.File, err error) {
	if c.params, err = parseParams(r); err != nil {
		return nil, err
	}
	f := &protocol.File{ID: strings.ToLower(rand.Text()), Name: c.query.Get("name")}
	f.Type, _, _ = mime.ParseMediaType(cmp.Or(r.Header.Get("Content-Type"), "application/octet-stream")) // Its parameters don't matter.
	switch {
	case s.Files.Store == nil:
		return nil, errNoFiles
	case r.ContentLength > s.Files.MaxBytes:
		return nil, s.Files.errTooLarge()
	case !strings.Contains(f.Type, "/") || len(f.Type) > protocol.MaxFileNameBytes:
		return nil, protocol.Errorf(protocol.BadRequest, "Content-Type must be a media type, such as image/png")
	case f.Type == "multipart/form-data":
		return nil, protocol.Errorf(protocol.BadRequest, "send the file's own bytes as the body, and not a form")
	}
	return f, protocol.CheckFileName(f.Name)
}

func (f *Files) errTooLarge() error {
	return protocol.Errorf(protocol.TooLarge, "the file is over the limit of %d bytes", f.MaxBytes)
}

func writesFor(bytes int64) int { return int(max(1, (bytes+bytesPerWrite-1)/bytesPerWrite)) }

// upload logs the file before it takes a byte, which also checks the caller's rights.
func (s *Service) upload(ctx context.Context, c *call, w http.ResponseWriter, r *http.Request) (*protocol.File, error) {
	f, err := s.describeUpload(c, r)
	if err != nil {
		return nil, err
	}
	log := func(ctx context.Context, kind command.Kind, tokens int) error {
		cmd := &command.Command{Kind: kind, Conv: c.conv, File: new(*f)}
		_, err := s.Submitter.Do(ctx, submit.Write{Command: cmd, Actor: c.actor, Trusted: c.caller.Trusted || tokens == 0, Tokens: tokens})
		return err
	}
	if err := log(ctx, command.BeginUpload, writesFor(r.ContentLength)); err != nil {
		return nil, err
	}
	err = s.storeBytes(ctx, f, w, r)
	if r.ContentLength < 0 && !c.caller.Trusted {
		s.Submitter.Limits.Writes.Owe(c.actor.User(), writesFor(f.Size)-1)
	}
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		err = log(ctx, command.FinishUpload, 0)
		if refusal, _ := protocol.Public(err); err == nil || refusal.Code == protocol.Unavailable { // It may yet commit.
			return f, err
		}
	}
	if !errors.Is(err, errStoreDown) {
		_ = s.removeBytes(ctx, f.ID) // What either of these two leaves, TidyFiles takes when the file is due.
	}
	_ = log(ctx, command.DropFile, 0)
	return nil, err
}

// storeBytes also fills in what they show of the file.
func (s *Service) storeBytes(ctx context.Context, f *protocol.File, w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	body := newIncoming(ctx, cancel, w, http.MaxBytesReader(w, r.Body, s.Files.MaxBytes))
	buffered := bufio.NewReaderSize(body, headerBytes)
	head, _ := buffered.Peek(headerBytes) // A short file has less, and body keeps any fault.
	isPicture, turned := lookAtHeader(head)
	err := s.Files.Store.Put(ctx, blobKey(f.ID), buffered, r.ContentLength)
	var fault error
	f.Size, fault = body.end()
	switch _, over := errors.AsType[*http.MaxBytesError](fault); {
	case over:
		return s.Files.errTooLarge()
	case fault != nil || r.Context().Err() != nil:
		return protocol.Errorf(protocol.BadRequest, "the request body was cut short")
	case err == nil && isPicture:
		err = s.measurePicture(ctx, f, turned)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && body.recent():
		return errTooSlow
	}
	s.Log.Warn("a file could not be stored", "err", err)
	return errStoreDown
}
