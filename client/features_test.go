package client_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/natter-chat/natter/client"
	"github.com/natter-chat/natter/test/env"
)

func TestProfilesAndTenants(t *testing.T) {
	t.Parallel()
	url, ctx := sharedNode(t).URL(), patient(t)
	backend, ana, ben, acme := backendClient(url), env.Unique("a/na"), env.Unique("ben"), env.Unique("acme")
	must(backend.UpdateUser(ctx, ana, client.UserUpdate{Name: new("Ana"), Tenants: []string{acme}}))
	must(backend.UpdateUser(ctx, ben, client.UserUpdate{Name: new("Ben")}))
	must(backend.UpdateUser(ctx, ana, client.UserUpdate{Image: new("https://example.test/a.png")}))
	env.WantFields(t, must(backend.User(ctx, ana)), client.User{Name: "Ana", Image: "https://example.test/a.png", Tenants: []string{acme}})
	want(t, "profiles", len(must(backend.Users(ctx, ana, "nobody", ben))), 2)
	want(t, "profiles of nobody", len(must(backend.Users(ctx))), 0)
	wantCode(userClient(url, ben).User(ctx, ana))(t, client.CodeNotFound)

	conv := must(backend.CreateConversation(ctx, client.NewConversation{Type: client.TypeGroup, Tenant: acme, Members: []string{ana}}))
	found := must(backend.FindConversations(ctx, client.ConversationQuery{Filter: client.ConversationFilter{Tenant: acme}})).Conversations
	want(t, "the tenant's conversations", len(found), 1)
	env.WantFields(t, found[0], client.Conversation{ID: conv.ID, Tenant: acme})
	want(t, "tenants once cleared", len(must(backend.UpdateUser(ctx, ana, client.UserUpdate{Tenants: []string{}})).Tenants), 0)
}

func TestModeration(t *testing.T) {
	t.Parallel()
	url, ctx := sharedNode(t).URL(), patient(t)
	p, backend := newPair(t, url), backendClient(url)
	ana, ben := userClient(url, p.ana), userClient(url, p.ben)
	spam := must(ben.Send(ctx, p.conv, client.Draft{Body: "Buy my coins"}))
	id := must(ana.ReportMessage(ctx, p.conv, spam.Seq, "spam"))
	env.Must(t, backend.SetReportStatus(ctx, id, "closed"))
	closed := must(backend.Reports(ctx, client.ReportQuery{Status: "closed"})).Reports
	report := closed[len(closed)-1]
	env.WantFields(t, report, client.Report{ID: id, Reporter: p.ana, Reason: "spam", Seq: spam.Seq})
	want(t, "the copy", report.Message.Body, "Buy my coins")

	awaitCode := func(code client.Code) {
		env.Eventually(t, env.Patience, func() error {
			if _, err := ben.Conversation(ctx, p.conv); client.CodeOf(err) != code {
				return errors.Join(fmt.Errorf("the code is not %q", code), err)
			}
			return nil
		})
	}
	env.Must(t, backend.SuspendUser(ctx, p.ben, client.Suspension{Reason: "spam"}))
	awaitCode(client.CodeForbidden)
	env.Must(t, backend.UnsuspendUser(ctx, p.ben))
	awaitCode("")
	env.Must(t, backend.RevokeUser(ctx, p.ben, time.Now().Add(time.Second).UnixMilli()))
	awaitCode(client.CodeUnauthorized)

	code := must(ana.CreateInvite(ctx, p.conv, client.NewInvite{MaxUses: 3})).Code
	invite := must(ana.Invites(ctx, p.conv, client.Page{})).Invites[0]
	env.WantFields(t, invite, client.LiveInvite{Creator: p.ana, UsesLeft: 3})
	env.Must(t, ana.EndInvite(ctx, p.conv, invite.ID))
	wantCode(userClient(url, "late").AcceptInvite(ctx, code))(t, client.CodeNotFound)
	want(t, "invites", len(must(ana.Invites(ctx, p.conv, client.Page{})).Invites), 0)
}

func TestSettings(t *testing.T) {
	t.Parallel()
	url, ctx := sharedNode(t).URL(), patient(t)
	p := newPair(t, url)
	update := func(u client.ConversationUpdate) client.Conversation {
		return must(userClient(url, p.ana).UpdateConversation(ctx, p.conv, u))
	}
	update(client.ConversationUpdate{Meta: json.RawMessage(`{"a":1,"b":2}`), Reactions: []string{}})
	patched := update(client.ConversationUpdate{MetaPatch: json.RawMessage(`{"a":null}`), Roster: new("admins")})
	env.WantFields(t, patched, client.Conversation{Meta: json.RawMessage(`{"b":2}`), Roster: "admins", Reactions: []string{}})
	want(t, "any reaction is allowed", update(client.ConversationUpdate{AnyReaction: true}).Reactions == nil, true)
}

func TestListsAndUnreadMarks(t *testing.T) {
	t.Parallel()
	url, ctx := sharedNode(t).URL(), patient(t)
	p := newPair(t, url)
	ana, ben := userClient(url, p.ana), userClient(url, p.ben)
	asked := must(ana.Send(ctx, p.conv, client.Draft{Body: "all hands", MentionAll: true}))
	dm := must(ben.CreateConversation(ctx, client.NewConversation{Type: client.TypeDM, Members: []string{p.ana}}))
	want(t, "peer", dm.Peer, p.ana)
	must(ana.UpdateConversation(ctx, p.conv, client.ConversationUpdate{Meta: json.RawMessage(`{"a b":"c&d"}`)}))
	must(ben.Send(ctx, dm.ID, client.Draft{Body: "later"}))
	list := func(q client.ConversationQuery) (ids string) {
		for _, conv := range must(ben.FindConversations(ctx, q)).Conversations {
			ids += conv.ID
		}
		return ids
	}
	want(t, "unread first", list(client.ConversationQuery{Sort: "unread"}), p.conv+dm.ID)
	want(t, "dms", list(client.ConversationQuery{Filter: client.ConversationFilter{Type: client.TypeDM}}), dm.ID)
	want(t, "unread", list(client.ConversationQuery{Filter: client.ConversationFilter{Unread: true}}), p.conv)
	want(t, "by meta", list(client.ConversationQuery{Filter: client.ConversationFilter{Meta: map[string]string{"a b": "c&d"}}}), p.conv)
	want(t, "archived", list(client.ConversationQuery{Filter: client.ConversationFilter{Archived: new(true)}}), "")

	must(ben.Send(ctx, p.conv, client.Draft{Body: "I am away", KeepUnread: true}))
	want(t, "totals", must(ben.Unread(ctx, client.ConversationFilter{})), client.UnreadTotals{Unread: 1, Mentions: 1, Conversations: 1})
	want(t, "totals of dms", must(ben.Unread(ctx, client.ConversationFilter{Type: client.TypeDM})), client.UnreadTotals{})

	conn := connect(t, ben, client.ConnectOptions{Own: true})
	await(t, conn, client.EventSynced)
	env.Must(t, ben.MarkUnread(ctx, p.conv, asked.Seq))
	env.WantFields(t, await(t, conn, client.EventOwn), client.Event{ConvID: p.conv, Notify: "all", UnreadFrom: asked.Seq})
	env.Must(t, ben.UnmarkUnread(ctx, p.conv))
	want(t, "the mark", await(t, conn, client.EventOwn).UnreadFrom, 0)
}

func TestQuotesPinsAndReactors(t *testing.T) {
	t.Parallel()
	url, ctx := sharedNode(t).URL(), patient(t)
	p := newPair(t, url)
	ana := userClient(url, p.ana)
	conn := connect(t, ana, client.ConnectOptions{})
	first := must(ana.Send(ctx, p.conv, client.Draft{Body: "draft", ClientMsgID: "a/key"})).Seq
	must(ana.EditByKey(ctx, p.conv, "a/key", client.Draft{Body: "timetable"}))
	second := must(conn.Send(ctx, p.conv, client.Draft{Body: "see this", Quote: first, Push: client.PushNone})).Seq
	env.WantFields(t, must(ana.Message(ctx, p.conv, second)), client.Message{
		Quoted: &client.Quoted{Seq: first, Sender: p.ana, Body: "timetable"}, MessageDetails: client.MessageDetails{Quote: first, Push: client.PushNone},
	})
	must(ana.React(ctx, p.conv, first, "👍"))
	env.WantFields(t, must(ana.Reactors(ctx, p.conv, first, "👍", client.Page{})), client.UserIDPage{Users: []string{p.ana}})
	want(t, "other reactors", len(must(ana.Reactors(ctx, p.conv, first, "👎", client.Page{})).Users), 0)

	must(ana.Pin(ctx, p.conv, first))
	must(conn.Pin(ctx, p.conv, second))
	env.WantFields(t, must(ana.Pins(ctx, p.conv, client.Page{Limit: 1})).Messages[0], client.Message{Seq: second, Pinned: true})
	must(ana.Unpin(ctx, p.conv, second))
	must(conn.Unpin(ctx, p.conv, first))
	want(t, "pins", len(must(ana.Pins(ctx, p.conv, client.Page{})).Messages), 0)
	for _, on := range []bool{true, true, false, false} {
		want(t, "on", await(t, conn, client.EventPin).On, on)
	}

	env.Eventually(t, env.Patience, func() error {
		if found := must(ana.Search(ctx, client.SearchQuery{Text: "timet", Prefix: true})).Messages; len(found) != 1 {
			return fmt.Errorf("found %d messages", len(found))
		}
		return nil
	})
}

func TestAStreamedMessage(t *testing.T) {
	t.Parallel()
	url, ctx := sharedNode(t).URL(), patient(t)
	p, backend := newPair(t, url), backendClient(url)
	ben := connect(t, userClient(url, p.ben), client.ConnectOptions{Chunks: true})
	await(t, ben, client.EventSynced)
	seq := must(backend.Send(ctx, p.conv, client.Draft{Streaming: true, Body: "é", Push: client.PushAll})).Seq
	env.WantFields(t, await(t, ben, client.EventMsg), client.Event{MessageDetails: client.MessageDetails{Streaming: true, Push: client.PushAll}})
	length := must(backend.AppendChunk(ctx, p.conv, seq, client.Chunk{Offset: 2, Text: "té"}))
	env.WantFields(t, await(t, ben, client.EventChunk), client.Event{Target: seq, Offset: 2, Text: "té"})
	wantCode(backend.AppendChunk(ctx, p.conv, seq, client.Chunk{Offset: length, Text: "é"[:1]}))(t, client.CodeBadRequest)
	want(t, "length", must(backend.AppendChunk(ctx, p.conv, seq, client.Chunk{Offset: length, Done: true})), 5)
	env.WantFields(t, await(t, ben, client.EventEdit), client.Event{Target: seq, Body: "été", Streamed: true})
}

func TestImport(t *testing.T) {
	t.Parallel()
	const longAgo = 1_500_000_000_000
	ctx, backend, ana := patient(t), backendClient(sharedNode(t).URL()), env.Unique("ana")
	conv := must(backend.CreateConversation(ctx, client.NewConversation{Type: client.TypeChannel, Members: []string{ana}, Owner: ana, TS: longAgo})).ID
	batch := client.ImportBatch{Messages: []client.OldMessage{
		{ClientMsgID: "root", TS: longAgo + 1, Sender: "gone", Body: "first", Reactions: []client.OldReaction{{Emoji: "👍", User: ana}}},
		{ClientMsgID: "reply", TS: longAgo + 2, Sender: ana, Body: "second", ThreadKey: "root"},
	}}
	want(t, "counts", must(backend.Import(ctx, conv, batch)), client.ImportResult{Imported: 2})
	batch.Messages, batch.SkipTooOld = append(batch.Messages, client.OldMessage{ClientMsgID: "late", TS: longAgo, Body: "late"}), true
	want(t, "counts", must(backend.Import(ctx, conv, batch)), client.ImportResult{Repeated: 2, TooOld: 1})
	env.WantFields(t, must(backend.As(ana).Message(ctx, conv, 2)), client.Message{
		TS: longAgo + 1, MessageDetails: client.MessageDetails{Imported: true}, ReplyCount: 1, Reactions: []client.Reaction{{Emoji: "👍", Count: 1, Me: true}},
	})
}

func TestNotificationsTicketsAndProbes(t *testing.T) {
	t.Parallel()
	node, ctx, user := sharedNode(t), patient(t), env.Unique("ana")
	ana := userClient(node.URL(), user)
	ack := must(backendClient(node.URL()).Notify(ctx, user, client.Notification{Draft: client.Draft{Body: "Shipped"}, Priority: "critical", CollapseKey: "order"}))
	env.WantFields(t, must(ana.Message(ctx, ack.ConvID, ack.Seq)), client.Message{Body: "Shipped", MessageDetails: client.MessageDetails{Priority: "critical", CollapseKey: "order"}})

	env.Must(t, ana.SetPushAddress(ctx, "my phone", client.PushAddress{Provider: "fcm", Token: env.Unique("token")}))
	env.Must(t, ana.DeletePushAddress(ctx, "my phone"))

	socket, _ := node.DialTicket(t, must(ana.CreateTicket(ctx)))
	socket.Send(env.Frame{T: "hello"})
	socket.Expect(env.Frame{T: "ready", User: user})
	env.Must(t, ana.CheckHealth(ctx))
	env.Must(t, ana.CheckReady(ctx))
}
