package upgrade

import (
	"net/http"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

func TestRepliesAreCountedExactlyAcrossTheRise(t *testing.T) {
	t.Parallel()
	const many = 520 // More than one step of the job that counts them.
	s := NewStack(t)
	n := s.FirstRelease().Node(noDrain)
	backend := n.Backend(t)
	conv := backend.Group("ana", "ben", "cy")
	long, short := backend.Say(conv, "long").Seq, backend.Say(conv, "short").Seq
	reply := func(user string, to int64) int64 {
		return n.As(t, user).Post(C(conv, "messages"), Frame{Body: "re", Thread: to}).Ack().Seq
	}
	remove := func(seq int64) { backend.Delete(C(conv, "messages", seq)).Ack() }
	wantReplies := func(inLong, inShort int) {
		t.Helper()
		roots := backend.Get(C(conv, "messages") + "?after_seq=0&limit=2").Page().Messages
		wantSame(t, []int{roots[0].ReplyCount, roots[1].ReplyCount}, []int{inLong, inShort})
	}

	early, byBen, inShort := reply("ana", long), reply("ben", long), reply("ana", short)
	reply("ben", short)
	reply("cy", long)
	ana := n.Connect(t, "ana")
	for range many {
		ana.Acked(Frame{ConvID: conv, Body: "re", Thread: long})
	}
	last := reply("ben", long)
	remove(early)
	wantReplies(many+3, 2)

	// While the format is held, the first release may come back, and would leave a stored count as it was.
	n.Replace(Binary(t), "--hold-format")
	held := reply("ana", long)
	wantReplies(many+4, 2)
	n.Replace(FirstRelease(t))
	remove(held)

	n.Replace(Binary(t))
	wantReplies(many+3, 2)
	s.AwaitRise()
	s.DB.AwaitNone(t, "partitions WHERE counted_conv IS NOT NULL")
	s.DB.AwaitNone(t, "events e WHERE seq = $1 AND seq > COALESCE((SELECT counted_seq FROM reply_counts WHERE seq = e.target), 0)", last)
	wantReplies(many+3, 2)

	reply("cy", last)
	reply("cy", short)
	wantReplies(many+4, 3)
	remove(byBen)
	remove(inShort)
	remove(long)
	wantReplies(many+3, 2)
	backend.Delete("/v1/users/ben").Want(http.StatusAccepted)
	s.DB.AwaitUpkeep(t)
	wantReplies(many+2, 1)
	wantSound(t, s)

	backend.Patch(C(conv), Fields{"retention_s": 1}).Want(http.StatusOK)
	s.DB.AwaitNone(t, "reply_counts")
}
