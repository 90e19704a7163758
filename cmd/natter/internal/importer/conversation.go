package importer

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/natter-chat/natter/internal/protocol"
)

// Settings is what creates a conversation.
type Settings struct {
	ID      string   `json:"id,omitzero"`
	Type    string   `json:"type"`
	Members []string `json:"members,omitzero"`
	Owner   string   `json:"owner,omitzero"`
	TS      int64    `json:"ts,omitzero"`
	Tenant  string   `json:"tenant,omitzero"`
	History string   `json:"history,omitzero"`
	protocol.Settings
}

// Conversation is one that is being imported. It is created with its first call, so that it can date from before its first message.
type Conversation struct {
	Settings
	// RootsMayLack has a deleted message stand in for the root of a thread that was never imported.
	RootsMayLack bool

	where   string
	lastTS  int64
	batch   batch
	last    chan struct{} // Closed once its latest call has ended.
	closed  bool
	crowd   []string // The members that are added after the messages.
	created string   // Its id on the server. Only its calls touch it.
}

var (
	errNoID   = errors.New("the server's answer has no id")
	errNoPair = errors.New("a dm's members must be exactly two different users")
	errOwner  = errors.New("owner must be one of the members, and a dm has none")
)

// checkMembers finds what the server would, so that a dry run does too.
func (s *Settings) checkMembers() error {
	switch {
	case s.Type == protocol.TypeDM && len(s.Members) != 2:
		return errNoPair
	case s.Owner != "" && (s.Type == protocol.TypeDM || !slices.Contains(s.Members, s.Owner)):
		return errOwner
	}
	return protocol.CheckUsers("members", s.Members, len(s.Members))
}

// Open checks a conversation. It returns nil for a bad one, whose messages are then skipped.
func (im *Importer) Open(where string, s Settings) *Conversation {
	s.Tenant, s.Members = cmp.Or(im.Tenant, s.Tenant), protocol.Distinct(s.Members)
	var err error
	s.Settings, err = s.Clean()
	err = cmp.Or(err, protocol.CheckChoice("type", cmp.Or(s.Type, "missing"), protocol.TypeDM, protocol.TypeGroup, protocol.TypeChannel),
		protocol.CheckChoice("history", s.History, protocol.HistoryAll, protocol.HistoryJoined), s.checkMembers())
	if s.Type == protocol.TypeDM {
		s.ID = ""
	} else {
		err = cmp.Or(err, protocol.CheckConv("id", s.ID))
	}
	if err != nil {
		im.Problem(where, err)
		return nil
	}
	c := &Conversation{Settings: s, where: where}
	if i := slices.Index(c.Members, c.Owner); i >= protocol.MaxMembers {
		c.Members[0], c.Members[i] = c.Members[i], c.Members[0]
	}
	if len(c.Members) > protocol.MaxMembers {
		c.Members, c.crowd = c.Members[:protocol.MaxMembers], c.Members[protocol.MaxMembers:]
	}
	im.convs = append(im.convs, c)
	return c
}

// Close sends what waits. Run closes those that the source doesn't.
func (im *Importer) Close(c *Conversation) {
	if c == nil || c.closed {
		return
	}
	c.closed = true
	im.flush(c)
	for users := range slices.Chunk(c.crowd, protocol.MaxMembers/4) { // Even the longest ids then fit in a request.
		im.inTurn(c, 0, func() {
			add := struct {
				Users []string `json:"users"`
			}{users}
			if c.created == "" {
				return
			}
			if err := im.call(http.MethodPost, c.path("members"), &add, new(struct{})); err != nil {
				im.refused(c.where, err)
			}
		})
	}
}

func (c *Conversation) path(part string) string { return "/v1/conversations/" + c.created + "/" + part }

// inTurn starts a call that waits for the conversation's one before.
func (im *Importer) inTurn(c *Conversation, messages int, call func()) {
	before, ended := c.last, make(chan struct{})
	c.last = ended
	im.start(messages, func() {
		defer close(ended)
		if before != nil {
			<-before
		}
		call()
	})
}

func (im *Importer) create(c *Conversation) {
	if len(c.batch.messages) > 0 {
		c.TS = min(cmp.Or(c.TS, c.lastTS), c.batch.messages[0].TS)
	}
	im.admit(c.where, slices.Concat(c.Members, c.crowd))
	if c.Tenant != "" { // Its members must have that first.
		im.settle()
	}
	im.inTurn(c, 0, func() {
		var answer struct {
			ID string `json:"id"`
		}
		err := im.call(http.MethodPost, "/v1/conversations", &c.Settings, &answer)
		c.created, c.Members = answer.ID, nil
		if im.DryRun {
			c.created = "dry"
		}
		if c.created == "" {
			im.refused(c.where, cmp.Or(err, errNoID))
			return
		}
		im.count(func(n *Counts) { n.Conversations++ })
	})
}
