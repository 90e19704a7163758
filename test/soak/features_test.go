//go:build soak

package soak

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/natter-chat/natter/client"
	. "github.com/natter-chat/natter/test/env"
)

// visitor is a user with an open socket, who has just sent a message to their group.
type visitor struct {
	me, backend *client.Client
	conn        *client.Conn
	user, conv  string
	seq         int64 // That message's.
}

// features is what a visit may end with. Each leaves only what a retention, an erasure or a bound should take away.
var features = map[string]func(*visitor, context.Context) error{
	"edits":         (*visitor).editAndDelete,
	"files":         (*visitor).shareFile,
	"imports":       (*visitor).importAndDelete,
	"invites":       (*visitor).rejoinByInvite,
	"lists":         (*visitor).listAndSearch,
	"membership":    (*visitor).rejoin,
	"notifications": (*visitor).getNotification,
	"pins":          (*visitor).pin,
	"profiles":      (*visitor).changeProfile,
	"receipts":      (*visitor).readReceipts,
	"reports":       (*visitor).beReportedByGuest,
	"streams":       (*visitor).streamAnswer,
	"threads":       (*visitor).reply,
}

// failure keeps only the error of a call.
func failure[V any](_ V, err error) error { return err }

func (v *visitor) editAndDelete(ctx context.Context) error {
	return errors.Join(
		failure(v.conn.Edit(ctx, v.conv, v.seq, client.Draft{Body: "second thoughts"})),
		failure(v.conn.Delete(ctx, v.conv, v.seq)))
}

func (v *visitor) shareFile(ctx context.Context) error {
	file, err := v.me.Upload(ctx, v.conv, client.NewFile{Name: "scan"}, io.LimitReader(rand.Reader, 64<<10))
	if err != nil {
		return err
	}
	if _, err := v.conn.Send(ctx, v.conv, client.Draft{Files: []string{file.ID}}); err != nil {
		return err
	}
	content, err := v.me.Download(ctx, v.conv, file.ID)
	if err != nil {
		return err
	}
	defer content.Close()
	return failure(io.Copy(io.Discard, content))
}

func (v *visitor) importAndDelete(ctx context.Context) error {
	const longAgo = 1_500_000_000_000
	conv, err := v.backend.CreateConversation(ctx, client.NewConversation{Type: client.TypeChannel, Members: []string{v.user}, TS: longAgo})
	if err != nil {
		return err
	}
	history := client.ImportBatch{Messages: []client.OldMessage{
		{ClientMsgID: "root", TS: longAgo, Body: "long ago", Reactions: []client.OldReaction{{Emoji: "👍", User: v.user}}},
		{ClientMsgID: "reply", TS: longAgo, Body: "indeed", Sender: v.user, ThreadKey: "root"},
	}}
	return errors.Join(failure(v.backend.Import(ctx, conv.ID, history)), v.backend.DeleteConversation(ctx, conv.ID))
}

func (v *visitor) rejoinByInvite(ctx context.Context) error {
	invite, err := v.backend.CreateInvite(ctx, v.conv, client.NewInvite{ExpiresIn: retention})
	if err != nil {
		return err
	}
	return errors.Join(
		failure(v.backend.Invites(ctx, v.conv, client.Page{})),
		failure(v.me.RemoveMember(ctx, v.conv, v.user)),
		failure(v.me.AcceptInvite(ctx, invite.Code)),
		v.backend.DeleteInvite(ctx, invite.Code))
}

func (v *visitor) listAndSearch(ctx context.Context) error {
	open := client.ConversationFilter{Meta: map[string]string{"state": "open"}}
	patch := client.ConversationUpdate{MetaPatch: JSON(Fields{"state": "open", "ticket": rand.Text()})}
	return errors.Join(
		failure(v.backend.UpdateConversation(ctx, v.conv, patch)),
		failure(v.backend.FindConversations(ctx, client.ConversationQuery{Filter: open})),
		failure(v.me.FindConversations(ctx, client.ConversationQuery{Filter: open, Sort: "unread"})),
		failure(v.me.Unread(ctx, open)),
		failure(v.me.Search(ctx, client.SearchQuery{Text: "some wor", Prefix: true})))
}

func (v *visitor) rejoin(ctx context.Context) error {
	return errors.Join(
		failure(v.backend.RemoveMember(ctx, v.conv, v.user)),
		failure(v.backend.AddMembers(ctx, v.conv, client.RoleMember, v.user)))
}

// getNotification keeps a push address only for a moment, or the group's every message would be pushed.
// A group shares one address, so that the claims on addresses level off early.
func (v *visitor) getNotification(ctx context.Context) error {
	if err := v.me.SetPushAddress(ctx, "phone", client.PushAddress{Provider: "webhook", Token: v.conv}); err != nil {
		return err
	}
	ack, err := v.backend.Notify(ctx, v.user, client.Notification{Draft: client.Draft{Body: "Shipped"}, Priority: "critical", CollapseKey: "order"})
	if err != nil {
		return err
	}
	time.Sleep(meanPause)
	return errors.Join(
		failure(v.backend.UpdateConversation(ctx, ack.ConvID, client.ConversationUpdate{RetentionSeconds: new(int64(retention.Seconds()))})),
		v.me.DeletePushAddress(ctx, "phone"))
}

func (v *visitor) pin(ctx context.Context) error {
	return errors.Join(failure(v.backend.Pin(ctx, v.conv, v.seq)), failure(v.me.Pins(ctx, v.conv, client.Page{})))
}

// changeProfile also takes a tenant away, which begins an audit of the user's conversations.
func (v *visitor) changeProfile(ctx context.Context) error {
	return errors.Join(
		failure(v.backend.UpdateUser(ctx, v.user, client.UserUpdate{Name: new(rand.Text()), Tenants: []string{"acme"}})),
		failure(v.backend.UpdateUser(ctx, v.user, client.UserUpdate{Tenants: []string{}})),
		failure(v.me.Users(ctx, v.user)))
}

func (v *visitor) readReceipts(ctx context.Context) error {
	return errors.Join(
		failure(v.me.Receipts(ctx, v.conv, v.seq)),
		failure(v.me.Reactors(ctx, v.conv, v.seq, "👍", client.Page{})),
		v.me.MarkUnread(ctx, v.conv, v.seq))
}

// beReportedByGuest ends with the guest's erasure, since nothing else removes a report.
func (v *visitor) beReportedByGuest(ctx context.Context) error {
	guest := Unique("guest")
	if _, err := v.backend.AddMembers(ctx, v.conv, client.RoleMember, guest); err != nil {
		return err
	}
	ack, err := v.conn.Send(ctx, v.conv, client.Draft{Body: "buy my coins"})
	if err != nil {
		return err
	}
	report, err := v.backend.As(guest).ReportMessage(ctx, v.conv, ack.Seq, "spam")
	if err != nil {
		return err
	}
	return errors.Join(
		v.backend.SetReportStatus(ctx, report, "closed"),
		v.backend.SuspendUser(ctx, guest, client.Suspension{Reason: "a false report"}),
		v.backend.EraseUser(ctx, guest))
}

// streamAnswer finishes one answer, and leaves another unfinished.
func (v *visitor) streamAnswer(ctx context.Context) error {
	const chunks = 10
	text := strings.Repeat("word ", 10)
	for _, finish := range []bool{true, false} {
		ack, err := v.backend.Send(ctx, v.conv, client.Draft{Streaming: true})
		for i := 0; i < chunks && err == nil; i++ {
			_, err = v.backend.AppendChunk(ctx, v.conv, ack.Seq, client.Chunk{Offset: i * len(text), Text: text, Done: finish && i == chunks-1})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *visitor) reply(ctx context.Context) error {
	return errors.Join(
		failure(v.conn.Send(ctx, v.conv, client.Draft{Body: "a reply", Thread: v.seq, Quote: v.seq, MentionAll: true, KeepUnread: true})),
		failure(v.me.Messages(ctx, v.conv, client.MessageQuery{Thread: &v.seq})),
		failure(v.me.Followers(ctx, v.conv, v.seq)))
}
