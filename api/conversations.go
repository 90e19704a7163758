package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/protocol"
)

type newConversation struct {
	keyed
	protocol.Settings
	Type    string   `json:"type"`
	ID      string   `json:"id"`
	Tenant  string   `json:"tenant"`
	History string   `json:"history"`
	Members []string `json:"members"`
	TS      int64    `json:"ts"`
	Owner   string   `json:"owner"`
}

func (n *newConversation) clean() (err error) {
	n.Settings, err = n.Clean()
	err = cmp.Or(err, checkTenant(n.Tenant))
	if n.Owner != "" && (n.Type == protocol.TypeDM || !slices.Contains(n.Members, n.Owner)) {
		err = cmp.Or(err, error(protocol.Errorf(protocol.BadRequest, "owner must be one of the members, and a dm has none")))
	}
	return cmp.Or(protocol.CheckCount("ts", n.TS),
		protocol.CheckChoice("type", cmp.Or(n.Type, "missing"), protocol.TypeDM, protocol.TypeGroup, protocol.TypeChannel),
		protocol.CheckChoice("history", n.History, protocol.HistoryAll, protocol.HistoryJoined),
		protocol.CheckUsers("members", n.Members, protocol.MaxMembers), n.check(), err)
}

func (s *Service) mayCreate(actor protocol.Actor, n *newConversation) error {
	switch {
	case !actor.IsBackend() && (s.ClientCreate == "none" || s.ClientCreate == protocol.TypeDM && n.Type != protocol.TypeDM):
		return protocol.Errorf(protocol.Forbidden, "users may not create a %s here", n.Type)
	case n.ID == "":
		return nil
	case !actor.IsBackend():
		return protocol.Errorf(protocol.Forbidden, "only the API key may choose an id")
	case n.Type == protocol.TypeDM:
		return protocol.Errorf(protocol.BadRequest, "a dm's id comes from its members, and can't be chosen")
	case strings.HasPrefix(n.ID, protocol.TypeDM+":"), strings.HasPrefix(n.ID, protocol.TypeInbox+":"):
		return protocol.Errorf(protocol.BadRequest, "id must not start with dm: or inbox:")
	}
	return protocol.CheckConv("id", n.ID)
}

func (s *Service) createConversation(ctx context.Context, c *call) (reply, error) {
	var n newConversation
	if err := c.decode(&n); err != nil {
		return reply{}, err
	}
	if !c.actor.IsBackend() { // The first release ignores these, so a user's must still do no harm.
		n.TS, n.Owner = 0, ""
	}
	if err := cmp.Or(n.clean(), s.mayCreate(c.actor, &n)); err != nil {
		return reply{}, err
	}
	if !c.actor.IsBackend() {
		n.Members = append(n.Members, c.actor.User())
	}
	cmd := &command.Command{Kind: command.Create, Type: n.Type, Tenant: n.Tenant, History: n.History, Users: protocol.Distinct(n.Members), Settings: &n.Settings}
	cmd.TS, cmd.Owner = n.TS, n.Owner
	create := s.createDM
	if n.Type != protocol.TypeDM {
		// From the key, so that a retry finds the same partition and the same conversation.
		cmd.Conv, create = cmp.Or(n.ID, command.Digest(c.actor.User(), cmp.Or(n.ClientMsgID, rand.Text()))), s.createOther
	}
	r, err := create(ctx, c, cmd)
	if err != nil {
		return reply{}, err
	}
	conversation, err := s.Reader.Conversation(ctx, cmd.Conv, c.actor)
	return made(r, conversation, err)
}

func (s *Service) createOther(ctx context.Context, c *call, cmd *command.Command) (command.Result, error) {
	refusal := s.inTurn(ctx, c, func() error {
		err := s.settleTenant(ctx, c.actor, cmd)
		if err == nil {
			return nil
		}
		if existing, _ := s.Reader.Conversation(ctx, cmd.Conv, c.actor); existing != nil { // A retry is owed its first answer.
			return nil
		}
		return err
	})
	return s.writeChecked(ctx, c, cmd, refusal)
}

func (s *Service) createDM(ctx context.Context, c *call, cmd *command.Command) (command.Result, error) {
	switch settings := cmd.Settings; {
	case len(cmd.Users) != 2:
		return command.Result{}, protocol.Errorf(protocol.BadRequest, "members must make exactly two different users for a dm, the caller counted")
	case settings.Join == protocol.JoinOpen, settings.Post == protocol.PostAdmins, settings.Roster == protocol.RosterAdmins:
		return command.Result{}, protocol.Errorf(protocol.BadRequest, "a dm takes none of join, post and roster")
	case !c.actor.IsBackend() && (settings.Archived != nil || settings.RetentionS != nil):
		return command.Result{}, protocol.Errorf(protocol.Forbidden, "only the backend may archive a dm or set its retention")
	}
	if err := s.inTurn(ctx, c, func() error { return s.settleTenant(ctx, c.actor, cmd) }); err != nil || cmd.Conv != "" {
		return command.Result{Repeat: true}, err
	}
	return s.createFirstFree(ctx, c, cmd, func(n int) string { return command.DMID(cmd.Users[0], cmd.Users[1], cmd.Tenant, n) })
}

// createFirstFree tries a series of ids in turn, since one that was deleted or erased is never used again.
// An import stops at one that was erased: that has its keys, and a new one would take the erased messages again.
func (s *Service) createFirstFree(ctx context.Context, c *call, cmd *command.Command, id func(n int) string) (command.Result, error) {
	for n := 0; ; n++ { // Until ctx ends, at the latest.
		cmd.Conv = id(n)
		if r, err := s.write(ctx, c, cmd); r.Err == nil || r.Err.Code != protocol.Conflict {
			return r, err
		}
		if cmd.TS != 0 {
			_, err := s.Reader.Conversation(ctx, cmd.Conv, c.actor)
			if refusal, _ := protocol.Public(err); refusal.Code != protocol.NotFound {
				return command.Result{Repeat: true}, err
			}
		}
	}
}

func (s *Service) getConversation(ctx context.Context, c *call) (reply, error) {
	return ok(s.Reader.Conversation(ctx, c.conv, c.actor))
}

func (s *Service) updateConversation(ctx context.Context, c *call) (reply, error) {
	var change struct {
		keyed
		protocol.Settings
	}
	if err := c.decode(&change); err != nil {
		return reply{}, err
	}
	settings, err := change.Clean()
	if err = cmp.Or(err, change.check()); err != nil {
		return reply{}, err
	}
	cmd := &command.Command{Kind: command.Update, Conv: c.conv, Key: change.ClientMsgID, Settings: &settings}
	if _, err := s.write(ctx, c, cmd); err != nil {
		return reply{}, err
	}
	return s.getConversation(ctx, c)
}

// deleteConversation answers with the conversation as it was, less its messages.
func (s *Service) deleteConversation(ctx context.Context, c *call) (reply, error) {
	was, err := s.Reader.Conversation(ctx, c.conv, c.actor)
	if err != nil {
		return reply{}, err
	}
	r, err := s.write(ctx, c, &command.Command{Kind: command.Destroy, Conv: c.conv})
	was.LastSeq, was.Own = r.Seq, nil
	return ok(was, err)
}
