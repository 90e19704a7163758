//go:build freeze

package compat

import (
	"net/http"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
	. "github.com/natter-chat/natter/test/env"
)

// beginJobs makes conversations that no answer shows, and returns commands that leave work in them for every job.
// They are to be applied by a replay, which runs no job, so that the tables of unfinished work are frozen with rows.
func beginJobs(t T, node *Node) []*command.Command {
	const conv = "unfinished"
	backend, nat := node.Backend(t), node.As(t, "nat")
	backend.Create(Fields{"id": conv, "type": "group", "members": []string{"nat", "ola"}})
	put(backend, "/v1/users/pat", Fields{"tenants": []string{"acme"}})
	dm := nat.Create(Fields{"type": "dm", "members": []string{"quin"}})
	edited, erased := muchEdited(nat, conv), node.As(t, "ola").Say(conv, "forget me too").Seq
	stream := func() int64 {
		seq := backend.Post(C(conv, "messages"), Frame{Streaming: true}).Ack().Seq
		backend.Post(C(conv, "messages", seq, "chunks"), Fields{"offset": 0, "text": "Well"}).Want(http.StatusOK)
		return seq
	}
	stream()
	return []*command.Command{
		{Kind: command.SetMark, Mark: &command.Mark{Gen: 1}},                                      // The log's own marks are the first release's. This one changes nothing.
		{Kind: command.Interrupt, Conv: conv, Target: stream(), Chunk: &command.Chunk{Offset: 4}}, // Its job would take a minute.
		{Kind: command.BeginErasure, User: "ola", Before: longAgo},
		{Kind: command.Erase, Conv: conv, User: "ola", Seqs: []int64{erased}},
		{Kind: command.Delete, Conv: conv, Target: edited},
		{Kind: command.SetProfile, User: "pat", Profile: &protocol.Profile{Tenants: protocol.Tenants{}}},
		{Kind: command.UpdateMember, Conv: dm, Actor: "nat", User: "quin", MemberChange: command.MemberChange{Muted: new(true)}},
	}
}
