//go:build freeze

package compat

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/natter-chat/natter/test/env"
)

// These functions make what a data set holds. No answer that they return may depend on the time at which it is asked for.

const longAgo = 1_500_000_000_000

// tellFirstRelease uses each of that release's features that stores something, and returns the requests that show it.
func tellFirstRelease(t T, node *Node) []exchange {
	backend, ana, ben, cy := node.Backend(t), node.As(t, "ana"), node.As(t, "ben"), node.As(t, "名|cy")
	everyone := []string{"ana", "ben", "名|cy", "gone"}
	node.Connect(t, "ben") // So that he has been seen.
	backend.Create(Fields{"id": "ops", "type": "channel", "name": "Ops", "meta": json.RawMessage(`{"n":9007199254740993}`), "members": everyone})
	backend.Patch(C("ops", "members", "ana"), Fields{"role": "owner"}).Ack()
	first := exchange{User: "ana", Method: "POST", Path: C("ops", "messages"), Request: JSON(Fields{
		"client_msg_id": "first", "body": "The meeting is in the library: 図書館で会議", "data": json.RawMessage(`{"price":1.10}`), "mentions": []string{"ben"},
	})}
	root := ana.Post(first.Path, first.Request).Ack().Seq
	reply := ben.Post(first.Path, Frame{Body: "on my way", Thread: root}).Ack().Seq
	ben.Patch(C("ops", "messages", reply), Frame{Body: "running late"}).Ack()
	cy.Delete(C("ops", "messages", cy.Say("ops", "wrong room").Seq)).Ack()
	cy.Put(C("ops", "messages", root, "reactions", "👍")).Ack()
	cy.Post(C("ops", "read"), Fields{"seq": root}).Want(http.StatusOK)
	node.As(t, "gone").Say("ops", "forget me")
	ana.Add("ops", "dee", "eve")
	ana.Remove("ops", "dee")
	ana.Patch(C("ops", "members", "eve"), Fields{"banned": true}).Ack()
	ben.Patch(C("ops", "members", "ben"), Fields{"notify": "mentions"}).Ack()

	var kept, dropped struct{ Code string }
	ana.Post(C("ops", "invites"), Fields{"max_uses": 5}).Decode(&kept)
	ana.Post(C("ops", "invites"), Fields{"expires_in_s": 60}).Decode(&dropped)
	ana.Delete("/v1/invites/" + dropped.Code).Want(http.StatusOK)
	node.As(t, "fay").Post("/v1/invites/"+kept.Code, nil).Want(http.StatusOK)

	dm := exchange{User: "ana", Method: "POST", Path: "/v1/conversations", Request: JSON(Fields{"type": "dm", "members": []string{"ben"}})}
	group := exchange{User: "ana", Method: "POST", Path: dm.Path, Request: JSON(Fields{"type": "group", "members": []string{"ben"}, "client_msg_id": "made"})}
	notice := exchange{Method: "POST", Path: "/v1/users/ben/notifications", Request: JSON(Fields{"client_msg_id": "n", "body": "Shipped", "collapse_key": "order"})}
	ben.Say(ana.Post(dm.Path, dm.Request).Conversation().ID, "just between us")
	ana.Post(group.Path, group.Request).Conversation()
	backend.Post(notice.Path, notice.Request).Ack()
	backend.Delete(C(backend.Create(Fields{"id": "doomed", "type": "group", "members": everyone}))).Want(http.StatusOK)
	backend.Say(backend.Create(Fields{"id": "fleeting", "type": "group", "members": everyone[:2]}), "soon gone")
	backend.Patch(C("fleeting"), Fields{"retention_s": 1}).Want(http.StatusOK)

	for _, device := range []string{"phone", "tablet"} {
		ben.Do("PUT", "/v1/devices/"+device+"/push", Fields{"provider": "fcm", "token": "of-the-" + device}).Want(http.StatusOK)
	}
	ben.Delete("/v1/devices/tablet/push").Want(http.StatusOK)
	backend.Post("/v1/users/dee/revoke", nil).Want(http.StatusOK)
	backend.Delete("/v1/users/gone").Want(http.StatusAccepted)

	exchanges := []exchange{first, dm, group, notice, {User: "fay", Method: "POST", Path: "/v1/invites/" + kept.Code}}
	return append(exchanges, reads("ben", `conversations conversations/ops/messages conversations/ops/events conversations/ops/members
		conversations/fleeting/events search?q=library search?q=%E4%BC%9A%E8%AD%B0 sync`)...)
}

// reads returns a GET for each of the paths, which have spaces between them. The user is empty for the backend.
func reads(user, paths string) (exchanges []exchange) {
	for _, path := range strings.Fields(paths) {
		exchanges = append(exchanges, exchange{User: user, Method: "GET", Path: "/v1/" + path})
	}
	return exchanges
}

func put(api *API, path string, body Fields) { api.Do(http.MethodPut, path, body).Want(http.StatusOK) }

// tellTenants has profiles, a tenant's conversations, a block, the loss of a tenant, and a hidden roster.
func tellTenants(t T, node *Node) []exchange {
	backend, ida := node.Backend(t), node.As(t, "ida")
	staff := []string{"ida", "jo", "leaver"}
	for _, user := range staff {
		put(backend, "/v1/users/"+user, Fields{"name": strings.ToUpper(user), "image": "https://example.com/" + user, "meta": Fields{"desk": 7}, "tenants": []string{"acme"}})
	}
	backend.Create(Fields{"id": "acme-news", "type": "channel", "tenant": "acme", "members": staff, "owner": "ida",
		"post": "admins", "roster": "admins", "reactions": []string{"🎉"}, "meta": Fields{"state": "draft"}})
	backend.Patch(C("acme-news"), Fields{"meta_patch": Fields{"state": "open"}}).Want(http.StatusOK)
	node.As(t, "jo").Put(C("acme-news", "messages", ida.Say("acme-news", "We open in Łódź").Seq, "reactions", "🎉")).Ack()
	put(backend, "/v1/users/leaver", Fields{"tenants": []string{}})

	dm := exchange{User: "ida", Method: "POST", Path: "/v1/conversations", Request: JSON(Fields{"type": "dm", "members": []string{"jo"}})}
	ida.Patch(C(ida.Post(dm.Path, dm.Request).Conversation().ID, "members", "jo"), Fields{"muted": true}).Ack()

	var crowd []string
	for i := range broadcastThreshold + 1 { // Its "large" shows that the recorded settings were read.
		crowd = append(crowd, fmt.Sprint("fan-", i))
	}
	backend.Create(Fields{"id": "crowd", "type": "channel", "members": crowd})
	return append(append(reads("", `conversations/crowd conversations?tenant=acme conversations?meta.state=open users/leaver`),
		reads("jo", `conversations conversations/acme-news/members conversations/acme-news/events users/ida search?q=lodz search?q=ope&prefix=true`)...), dm)
}

// tellEveryday has the options of a send, pins, an unread mark, invites, files, streams, reports and a suspension.
func tellEveryday(t T, node *Node) []exchange {
	backend, kim, lee := node.Backend(t), node.As(t, "kim"), node.As(t, "lee")
	backend.Create(Fields{"id": album, "type": "channel", "members": []string{"kim", "lee", "snitch"}, "owner": "kim"})
	plan := kim.SendFiles(album, kim.Note(album, "plan.txt")).Ack().Seq
	kim.Delete(C(album, "messages", kim.SendFiles(album, kim.Note(album, "regret.txt")).Ack().Seq)).Ack()
	kim.Note(album, "unsent.txt")
	kim.Upload(album, "huge", "text/plain", io.MultiReader(strings.NewReader(strings.Repeat("x", maxFileBytes+1)))).Refused("too_large")

	options := exchange{User: "lee", Method: "POST", Path: C(album, "messages"), Request: JSON(Fields{
		"client_msg_id": "options", "body": "Look", "thread": plan, "quote": plan, "mention_all": true, "keep_unread": true, "push": false,
	})}
	look := lee.Post(options.Path, options.Request).Ack().Seq
	kim.Put(C(album, "pins", plan)).Ack()
	kim.Post(C(album, "invites"), Fields{"max_uses": 2}).Want(http.StatusCreated)

	answer := backend.Post(C(album, "messages"), Frame{Streaming: true}).Ack().Seq
	backend.Post(C(album, "messages", answer, "chunks"), Fields{"offset": 0, "text": "Try turning "}).Want(http.StatusOK)
	backend.Post(C(album, "messages", answer, "chunks"), Fields{"offset": 12, "text": "it off.", "done": true}).Want(http.StatusOK)
	kim.Delete(C(album, "messages", muchEdited(kim, album))).Ack()
	kim.Post(C(album, "unread"), Fields{"seq": look}).Want(http.StatusOK)

	var closed struct{ ID string }
	kim.Post(C(album, "messages", look, "reports"), Fields{"reason": "rude"}).Want(http.StatusCreated)
	lee.Post(C(album, "messages", plan, "reports"), Fields{"reason": "spam"}).Decode(&closed)
	backend.Patch("/v1/reports/"+closed.ID, Fields{"status": "closed"}).Want(http.StatusOK)
	node.As(t, "snitch").Post(C(album, "messages", plan, "reports"), Fields{"reason": "spite"}).Want(http.StatusCreated)
	backend.Delete("/v1/users/snitch").Want(http.StatusAccepted)
	put(backend, "/v1/users/troll/suspension", Fields{"reason": "spam"})
	put(kim, "/v1/devices/watch/push", Fields{"provider": "webhook", "token": "of-the-watch"})

	return append(append(reads("", `reports reports?status=closed`),
		reads("kim", `conversations unread conversations/album/messages conversations/album/events conversations/album/pins
			conversations/album/invites search?q=plan`)...), options)
}

// muchEdited sends a message with more edits than its deletion clears at once.
func muchEdited(author *API, conv string) (seq int64) {
	seq = author.Say(conv, "0").Seq
	for i := range 101 {
		author.Patch(C(conv, "messages", seq), Frame{Body: fmt.Sprint(i + 1)}).Ack()
	}
	return seq
}

// tellImport has history from elsewhere, with a guest.
func tellImport(t T, node *Node) []exchange {
	backend := node.Backend(t)
	backend.Create(Fields{"id": "archive", "type": "channel", "members": []string{"max"}, "owner": "max", "ts": longAgo, "archived": true})
	history := exchange{Method: "POST", Path: C("archive", "import"), Request: JSON(Fields{"messages": []Fields{
		{"client_msg_id": "root", "ts": longAgo + 1, "sender": "max", "body": "antique", "edited_ts": longAgo + 9, "reactions": []Fields{{"emoji": "👍", "user": "guest"}}},
		{"client_msg_id": "gone", "ts": longAgo + 2, "body": "regretted", "deleted": true, "thread_key": "root"},
		{"client_msg_id": "reply", "ts": longAgo + 3, "sender": "guest", "body": "indeed", "mentions": []string{"max"}, "thread_key": "root"},
	}})}
	backend.Post(history.Path, history.Request).Want(http.StatusOK)
	return append(reads("max", `conversations conversations/archive/messages conversations/archive/events`), history)
}
