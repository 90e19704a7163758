//go:build soak

// Package soak runs one node for a long time under churn, and fails if anything that should level off keeps growing.
package soak

import (
	"context"
	"encoding/base64"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/natter-chat/natter/client"
	. "github.com/natter-chat/natter/test/env"
)

var duration = flag.Duration("duration", 20*time.Minute, "how long to run; the first third is for filling up")

const (
	users, groupSize = 2000, 10
	online           = 400
	visitMessages    = 10
	meanPause        = 2 * time.Second
	// These are small, so that the tables, the log and the feed reach their full size early.
	retention    = time.Minute
	logRetention = "--log-retention=2m"
	feedSize     = "--feed-max-bytes=8MiB"
)

func TestMain(m *testing.M) { Main(m) }

type crowd struct {
	url              string
	backend          *client.Client
	features         []string // Their names, which the visits take in turn.
	visits, messages atomic.Int64
}

func TestSoak(t *testing.T) {
	s := NewStackOn(t, NewNATS(t), NewPostgres(t).Durable().NewDatabase(t))
	var pushes atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { pushes.Add(1) }))
	defer provider.Close()
	files := TempDir(t)
	node := s.Node(logRetention, "--event-feed", feedSize, "--files", "file://"+files,
		"--push-url", provider.URL, "--push-content", "--webhook-secret", "whsec_"+base64.StdEncoding.EncodeToString([]byte(APIKey)))
	backend, err := client.New(client.Config{URL: node.URL(), APIKey: APIKey})
	Must(t, err)
	c := &crowd{url: node.URL(), backend: backend, features: slices.Sorted(maps.Keys(features))}
	for first := 0; first < users; first += groupSize {
		var members []string
		for i := range groupSize {
			members = append(members, user(first+i))
			Must(t, failure(backend.UpdateUser(t.Context(), user(first+i), client.UserUpdate{Name: new("Someone")})))
		}
		node.Backend(t).Create(Fields{"id": group(first), "type": "group", "members": members})
		node.Backend(t).Patch(C(group(first)), Fields{"retention_s": retention.Seconds()}).Conversation()
	}

	ctx, stop := context.WithTimeout(t.Context(), *duration)
	var visitors sync.WaitGroup
	defer visitors.Wait()
	defer stop()
	for seat := range online {
		visitors.Go(func() {
			for ctx.Err() == nil {
				if err := c.visit(ctx, seat*(users/online)+rand.IntN(users/online)); err != nil && ctx.Err() == nil {
					t.Errorf("a visit failed: %v", err)
					stop()
				}
			}
		})
	}
	watch(ctx, t, s, node, files).judge(t)
	t.Logf("%d sockets, %d messages and %d pushes in %v", c.visits.Load(), c.messages.Load(), pushes.Load(), *duration)
}

func user(n int) string  { return fmt.Sprint("user-", n) }
func group(n int) string { return fmt.Sprint("group-", n/groupSize) }

// visit is one socket's life: it reads, writes, reacts and watches, and ends with one of the features.
func (c *crowd) visit(ctx context.Context, n int) error {
	me, err := client.New(client.Config{URL: c.url, Token: client.StaticToken(Token(user(n)))})
	if err != nil {
		return err
	}
	conn, err := me.Connect(ctx, client.ConnectOptions{Own: true, Chunks: true})
	if err != nil {
		return err
	}
	var reader sync.WaitGroup
	defer reader.Wait()
	defer conn.Close()
	feature := c.features[int(c.visits.Add(1))%len(c.features)]
	reader.Go(func() {
		for e, err := conn.Next(ctx); err == nil; e, err = conn.Next(ctx) {
			if e.Type == client.EventMsg {
				conn.MarkDelivered(e.ConvID, e.Seq)
				conn.MarkRead(e.ConvID, e.Seq)
			}
		}
	})
	seq, err := c.talk(ctx, conn, n)
	if err != nil {
		return err
	}
	if _, err = me.Messages(ctx, group(n), client.MessageQuery{}); err != nil {
		return err
	}
	if err := features[feature](&visitor{me: me, backend: c.backend, conn: conn, user: user(n), conv: group(n), seq: seq}, ctx); err != nil {
		return fmt.Errorf("%s: %w", feature, err)
	}
	return nil
}

// talk returns the seq of its last message.
func (c *crowd) talk(ctx context.Context, conn *client.Conn, n int) (int64, error) {
	err := conn.Watch(user(n^1), user(rand.IntN(users)))
	var ack client.Ack
	for i := 0; i < visitMessages && err == nil; i++ {
		conn.Typing(group(n))
		time.Sleep(rand.N(2 * meanPause))
		ack, err = conn.Send(ctx, group(n), client.Draft{Body: fmt.Sprint("a message of some words, with the number ", rand.Int()), Mentions: []string{user(n ^ 1)}[:i%2]})
		c.messages.Add(1)
	}
	if err == nil {
		_, err = conn.React(ctx, group(n), ack.Seq, "👍")
	}
	return ack.Seq, err
}
