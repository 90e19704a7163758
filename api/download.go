package api

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/natter-chat/natter/internal/fair"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/respond"
)

// download needs no credentials: its URL is signed.
var download = operation{id: "download", route: "GET /v1/files/{id}/{file}"}

// shownInline is the types that no browser takes for a page. It leaves out any that ends in +xml.
var shownInline = regexp.MustCompile(`^(image/(png|jpeg|gif|webp|avif|bmp)|(audio|video)/[\w.-]+)$`)

var errBadLink = protocol.Errorf(protocol.Forbidden, "the URL has expired or was changed: ask for the file again")

func (s *Service) serveDownload(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), linkTime)
	defer cancel()
	out := outgoing{ResponseWriter: w, stalled: time.AfterFunc(transferTimeout, cancel)}
	defer out.stalled.Stop()
	f, stored, err := s.openLink(ctx, cancel, r)
	fair.ConnOf(r).Answering()
	if err != nil {
		respond.Error(out, s.public(r.Context(), &download, err))
		return
	}
	defer stored.Close()
	kind, disposition := "application/octet-stream", "attachment" // With its own type, it could be loaded as a script of this origin.
	if shownInline.MatchString(f.Type) {
		kind, disposition = f.Type, "inline"
	}
	h := w.Header()
	h.Set("Content-Type", kind)
	h.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": f.Name}))
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Content-Security-Policy", "sandbox allow-same-origin; default-src 'none'; media-src 'self'; style-src 'unsafe-inline'")
	h.Set("Cache-Control", "private, max-age=3600")
	h.Set("ETag", `"`+f.ID+`"`)
	if strings.Contains(r.Header.Get("Range"), ",") { // Each range would be a request to the bucket.
		r.Header.Del("Range")
	}
	http.ServeContent(out, r, "", time.Time{}, stored)
}

// openLink counts a download against its conversation, since it has no user.
func (s *Service) openLink(ctx context.Context, cancel func(), r *http.Request) (*protocol.File, io.ReadSeekCloser, error) {
	conv, id, query := r.PathValue("id"), r.PathValue("file"), r.URL.Query()
	switch {
	case !s.Files.validLink(conv, id, query.Get("expires"), query.Get("signature")):
		return nil, nil, errBadLink
	case s.Files.Store == nil:
		return nil, nil, errNoFiles
	}
	owner, conn := "\n"+conv, fair.ConnOf(r) // No user's id has a line break.
	conn.Admit(owner, cancel)
	if !conn.Add(transferBytes / 4) {
		return nil, nil, fair.ErrMemory
	}
	f, err := s.linkedFile(ctx, owner, conv, id)
	if err != nil {
		return nil, nil, err
	}
	stored, err := s.Files.Store.Open(ctx, blobKey(id))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.Log.Warn("a file's bytes are missing from the store: do all nodes have the same --files?", "file", id)
		return nil, nil, protocol.ErrNoFile
	case err != nil:
		s.Log.Warn("a file could not be read", "err", err)
		return nil, nil, errStoreDown
	}
	return f, stored, nil
}

func (s *Service) linkedFile(ctx context.Context, owner, conv, id string) (*protocol.File, error) {
	end, ok := s.turns.Take(ctx, owner, userShare)
	if !ok {
		return nil, errManyReads
	}
	defer end()
	if _, err := s.Appender.AwaitReadable(ctx, conv); err != nil {
		return nil, err
	}
	return s.Reader.File(ctx, conv, protocol.Backend, id)
}

// outgoing ends a download when either side stalls.
type outgoing struct {
	http.ResponseWriter
	stalled *time.Timer
}

func (o outgoing) Write(p []byte) (int, error) {
	o.stalled.Reset(transferTimeout)
	_ = http.NewResponseController(o.ResponseWriter).SetWriteDeadline(time.Now().Add(transferTimeout))
	return o.ResponseWriter.Write(p)
}
