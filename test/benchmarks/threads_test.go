package benchmarks

import (
	"strconv"
	"testing"

	"github.com/natter-chat/natter/client"
	. "github.com/natter-chat/natter/test/env"
)

// threadRoot is the seq of the first message that importThread stores.
const threadRoot = 2

// importThread makes a channel with one message and its replies, by the one write that stores many at once.
func (s *site) importThread(b *testing.B, replies int) (conv string) {
	const batchSize, members = 1000, 10
	conv = s.edge.Backend(b).Create(Fields{"type": "channel", "members": userIDs(0, members), "ts": longAgo})
	batch := []client.OldMessage{{ClientMsgID: "root", TS: longAgo, Sender: userID(0), Body: sentence(0)}}
	for i := range replies {
		batch = append(batch, client.OldMessage{ClientMsgID: strconv.Itoa(i), TS: longAgo, Sender: userID(i % members), Body: sentence(i), ThreadKey: "root"})
		if len(batch) == batchSize || i == replies-1 {
			_, err := s.backend.Import(b.Context(), conv, client.ImportBatch{Messages: batch})
			Must(b, err)
			batch = nil
		}
	}
	s.DB.AwaitNone(b, "outbox")
	s.DB.Query(b, "VACUUM ANALYZE")
	return conv
}

// BenchmarkThread reads a channel that is one long thread.
func BenchmarkThread(b *testing.B) {
	s := newSite(b)
	for _, replies := range []int{10_000, 100_000} {
		conv, reader, size := s.importThread(b, replies), s.backend.As(userID(0)), name("replies", replies)
		// Each read has a query of its own, so that the cache can't help.
		s.measure(b, "page/"+size, 50, func(b *testing.B, i int) {
			page, err := reader.Messages(b.Context(), conv, client.MessageQuery{AfterSeq: new(int64(0)), Limit: pageSize/2 + i})
			Must(b, err)
			want(b, "the root's replies", page.Messages[0].ReplyCount, replies)
		})
		s.measure(b, "roots/"+size, 50, func(b *testing.B, i int) {
			page, err := reader.Messages(b.Context(), conv, client.MessageQuery{Thread: new(int64(0)), Limit: pageSize/2 + i})
			Must(b, err)
			want(b, "the roots", len(page.Messages), 1)
		})
		s.measure(b, "followers/"+size, 10, func(b *testing.B, _ int) {
			followers, err := reader.Followers(b.Context(), conv, threadRoot)
			Must(b, err)
			want(b, "the followers", len(followers), 10)
		})
		s.measure(b, "reply/"+size, 200, func(b *testing.B, _ int) {
			_, err := reader.Send(b.Context(), conv, client.Draft{Body: sentence(0), Thread: threadRoot})
			Must(b, err)
		})
	}
}
