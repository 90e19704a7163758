package api

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/natter-chat/natter/api/blob"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/loop"
	"github.com/natter-chat/natter/internal/protocol"
)

const (
	linkTime = time.Hour

	tidyInterval = 3 * time.Second
	// A round takes tidyStep files from each shard, and tidiers of them at once.
	tidyStep, tidiers = 500, 32
	removeTimeout     = 10 * time.Second
)

// Files is how a node keeps the bytes of files.
type Files struct {
	Store    blob.Store // Nil if it keeps none.
	MaxBytes int64
	// Keys sign URLs. They are the API keys, which all nodes share: the first signs, and a URL that any has signed is valid.
	Keys []string
}

var errNoFiles = protocol.Errorf(protocol.BadRequest, "this node keeps no files: start it with --files")

// blobKey is part of the stored format. It spreads the files over 1,024 folders.
func blobKey(id string) string { return id[:2] + "/" + id }

func signLink(key, conv, id, expires string) string {
	mac := hmac.New(sha256.New, []byte(key))
	_, _ = fmt.Fprintln(mac, "natter file", conv, id, expires)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (f *Files) link(conv, id string) string {
	expires := strconv.FormatInt(time.Now().Add(linkTime).Unix()+1, 10)
	return "/v1/files/" + conv + "/" + id + "?expires=" + expires + "&signature=" + signLink(f.Keys[0], conv, id, expires)
}

func (f *Files) validLink(conv, id, expires, signature string) bool {
	until, _ := strconv.ParseInt(expires, 10, 64) // Any other text has expired.
	return time.Now().Unix() < until && slices.ContainsFunc(f.Keys, func(key string) bool {
		return hmac.Equal([]byte(signature), []byte(signLink(key, conv, id, expires)))
	})
}

func (s *Service) getFile(ctx context.Context, c *call) (reply, error) {
	if err := protocol.CheckFileIDs(c.file); err != nil {
		return reply{}, err
	}
	f, err := s.Reader.File(ctx, c.conv, c.actor, c.file)
	return ok(struct {
		*protocol.File
		URL string `json:"url"`
	}{f, s.Files.link(c.conv, c.file)}, err)
}

// TidyFiles drops the files that were never sent, and removes the bytes of those that are dropped, on one node at a time.
// It finds its work in the store, so it can stop anywhere.
func (s *Service) TidyFiles(ctx context.Context) {
	if s.Files.Store == nil {
		return
	}
	s.Leases.Lead(ctx, "files", func(ctx context.Context) error {
		loop.Poll(ctx, s.Log, "remove the bytes of dropped files", tidyInterval, s.tidy)
		return ctx.Err()
	})
}

func (s *Service) tidy(ctx context.Context) error {
	for {
		behind, _ := s.Appender.AwaitReadable(ctx) // The other partitions' files needn't wait for those.
		due, err := s.Reader.DueFiles(ctx, time.Now(), tidyStep, behind)
		if err != nil {
			return err
		}
		var g errgroup.Group
		g.SetLimit(tidiers)
		for _, f := range due {
			g.Go(func() error { return s.tidyOne(ctx, f) })
		}
		if err := g.Wait(); err != nil || len(due) < tidyStep {
			return err
		}
	}
}

func (s *Service) tidyOne(ctx context.Context, f protocol.DueFile) error {
	cmd := &command.Command{Kind: command.DropFile, Conv: f.Conv, File: &protocol.File{ID: f.ID}}
	if f.Stage == protocol.Dropped {
		if err := s.removeBytes(ctx, f.ID); err != nil {
			return err
		}
		cmd.Kind = command.ForgetFile
	}
	_, err := s.Appender.Do(ctx, cmd)
	return err
}

func (s *Service) removeBytes(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	return s.Files.Store.Remove(ctx, blobKey(id))
}
