package sim

import (
	"context"
	"errors"
	"slices"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sequencer/store"
	"github.com/natter-chat/natter/sync/catchup"
)

// tables is a database's contents. TestMemoryStoreMatchesPostgres holds it against the real one.
type tables struct {
	convs     map[string]rules.Conversation
	members   map[rules.MemberKey]rules.Member
	events    map[string][]rules.Event // Those that are kept, ascending.
	reactions map[rules.ReactionKey]bool
	invites   map[rules.InviteKey]rules.Invite
	reports   map[rules.ReportKey]protocol.Report
	pins      map[rules.MessageKey]int64
	streams   map[rules.MessageKey]string // The body so far.
	files     map[rules.FileKey]rules.File
	imported  map[rules.ImportKey]int64 // The thread that a reply joins.
}

type memoryStore struct {
	tables
	checkpoints map[int]postgres.Checkpoint
	lastOwner   int64
	made        map[string][]rules.Event // Every event ever committed, as it was then.

	broken sabotage
	fault  func() (before, after bool) // Whether a commit fails, and on which side of taking effect.
}

var errInjected = errors.New("injected fault")

func newMemoryStore(partitions int) *memoryStore {
	s := &memoryStore{made: map[string][]rules.Event{}, fault: func() (bool, bool) { return false, false }, tables: tables{
		convs: map[string]rules.Conversation{}, members: map[rules.MemberKey]rules.Member{}, events: map[string][]rules.Event{},
		reactions: map[rules.ReactionKey]bool{}, invites: map[rules.InviteKey]rules.Invite{}, reports: map[rules.ReportKey]protocol.Report{},
		pins: map[rules.MessageKey]int64{}, streams: map[rules.MessageKey]string{},
		files: map[rules.FileKey]rules.File{}, imported: map[rules.ImportKey]int64{},
	}}
	s.checkpoints = map[int]postgres.Checkpoint{}
	for _, e := range command.NewPartitionMap(partitions, shards...).Entries() {
		s.checkpoints[e.Partition] = postgres.Checkpoint{Partition: e.Partition, Format: command.FirstFormat, Place: e.Place, Start: partitions}
	}
	return s
}

func (s *memoryStore) claim(partition int) postgres.Checkpoint {
	s.lastOwner++
	at := s.checkpoints[partition]
	at.Owner = s.lastOwner
	s.checkpoints[partition] = at
	return at
}

// head derives what the store derives, so that a stale copy in the applier's cache would show.
func (s *memoryStore) head(id string) *rules.Conversation {
	c, ok := s.convs[id]
	if !ok {
		return nil
	}
	last := s.made[id][len(s.made[id])-1]
	c.LastSeq, c.LastTS, c.MessageCount, c.LastSender = last.Seq, last.TS, last.MessageNo, ""
	if last.T == protocol.EventMsg && last.Seq > c.ExpiredSeq && !last.KeepUnread && !last.Imported {
		c.LastSender = last.Sender
	}
	c.Members, c.Complete = map[string]*rules.Member{}, false
	return &c
}

func (s *memoryStore) member(key rules.MemberKey) *rules.Member {
	m, ok := s.members[key]
	if !ok {
		return nil
	}
	if c := s.head(key.Conv); c.LastSender == key.User {
		m.ReadSeq = c.LastSeq
	}
	return &m
}

func (s *memoryStore) Load(_ context.Context, state *rules.State, n *rules.Needs, lists store.MemberLists) error {
	for _, id := range n.Convs {
		if c := s.head(id); c != nil {
			state.Convs[id] = c
		}
	}
	keys := slices.Clone(n.Members)
	for _, id := range lists.Convs {
		if c := state.Convs[id]; c != nil && c.MemberCount <= lists.Limit {
			c.Complete = true
			for _, user := range users {
				keys = append(keys, rules.MemberKey{Conv: id, User: user})
			}
		}
	}
	for _, key := range keys {
		if m, c := s.member(key), state.Convs[key.Conv]; m != nil && c != nil {
			c.Members[key.User] = m
		}
	}
	s.loadEvents(state, n)
	for _, key := range n.Reactions {
		s.loadReactions(state.ReactionsTo(key.MessageKey), key)
	}
	s.loadInvites(state, n)
	s.loadFilesAndImports(state, n)
	for key := range s.pins {
		if slices.Contains(n.Pins, key.Conv) {
			state.PinsOf(key.Conv)[key.Seq] = true
		}
	}
	for _, key := range n.Reports {
		_, state.Reports[key] = s.reports[key]
	}
	return nil
}

func (s *memoryStore) loadFilesAndImports(state *rules.State, n *rules.Needs) {
	for _, key := range n.Files {
		if f, ok := s.files[key]; ok {
			state.Files[key] = &f
		}
	}
	for key, root := range s.imported {
		imports := state.ImportsOf(key.Conv)
		if imports.Count++; slices.Contains(n.Imports, key) {
			imports.Roots[key.Key] = root
		}
	}
}

func (s *memoryStore) loadInvites(state *rules.State, n *rules.Needs) {
	for _, key := range n.Invites {
		if invite, ok := s.invites[key]; ok {
			state.Invites[key] = invite
		}
	}
	for _, at := range n.InviteCounts {
		for key, invite := range s.invites {
			if key.Conv == at.Conv && (invite.ExpiresTS == 0 || invite.ExpiresTS > at.TS) {
				state.LiveInvites[at.Conv]++
			}
		}
	}
}

func (s *memoryStore) loadReactions(into *rules.Reactions, asked rules.ReactionKey) {
	emoji, own := map[string]bool{}, 0
	for key := range s.reactions {
		if key.MessageKey == asked.MessageKey {
			emoji[key.Emoji] = true
			if key.User == asked.User {
				own++
			}
		}
	}
	into.Has[asked], into.InUse[asked.Emoji], into.ByUser[asked.User], into.Different = s.reactions[asked], emoji[asked.Emoji], own, len(emoji)
}

func (s *memoryStore) loadEvents(state *rules.State, n *rules.Needs) {
	for _, key := range n.Priors {
		for i := range s.events[key.Conv] {
			if e := &s.events[key.Conv][i]; e.Sender == key.Sender && e.Key == key.Key && s.broken != noDedup {
				state.Priors[key] = rules.Prior{Seq: e.Seq, TS: e.TS, MsgID: e.MsgID, Fingerprint: e.Fingerprint}
			}
		}
	}
	for _, key := range n.Messages {
		if m := s.message(key); m != nil {
			state.Messages[key] = m
		}
	}
}

func (s *memoryStore) message(key rules.MessageKey) (m *rules.Message) {
	for i := range s.events[key.Conv] {
		switch e := &s.events[key.Conv][i]; {
		case e.T == protocol.EventMsg && e.Seq == key.Seq:
			m = &rules.Message{Sender: e.Sender, Thread: e.Thread, Deleted: e.Deleted, Content: e.Content, Files: e.Files, Version: e.Seq, TS: e.TS, MsgID: e.MsgID}
			if e.Streaming {
				m.Stream, m.Content.Body = rules.Streaming, s.streams[key]
			}
		case m != nil && e.T == protocol.EventEdit && e.Target == key.Seq:
			if m.Content, m.Version = e.Content, e.Seq; e.Streamed {
				m.Stream = map[bool]rules.Stream{false: rules.Finished, true: rules.Interrupted}[e.Interrupted]
			}
		}
	}
	return m
}

func (s *memoryStore) Commit(_ context.Context, from, to postgres.Checkpoint, c *rules.Changes) error {
	before, after := s.fault()
	if before {
		return errInjected
	}
	if at := s.checkpoints[from.Partition]; (at.Owner != from.Owner || at.Position != from.Position) && s.broken != noFence {
		return store.ErrFenced
	}
	for _, e := range c.Events {
		sameKey := func(old rules.Event) bool { return old.Sender == e.Sender && old.Key == e.Key }
		if e.Key != "" && slices.ContainsFunc(s.events[e.ConvID], sameKey) && s.broken != noDedup {
			return store.ErrKeyUsed
		}
	}
	s.checkpoints[from.Partition] = to
	if to.Modulus != from.Modulus {
		s.split(from, to)
	}
	for id, conv := range c.Convs {
		s.convs[id] = rules.Conversation{Shared: conv.Shared, OwnerCount: conv.OwnerCount, Deleted: conv.Deleted, ExpiredSeq: conv.ExpiredSeq}
	}
	for key, m := range c.Members {
		s.members[key] = *m
	}
	for key, to := range c.Cursors {
		if m, ok := s.members[key]; ok {
			m.ReadSeq, m.DeliveredSeq = max(m.ReadSeq, to.Read), max(m.DeliveredSeq, to.Delivered)
			s.members[key] = m
		}
	}
	for _, e := range c.Events {
		s.events[e.ConvID], s.made[e.ConvID] = append(s.events[e.ConvID], *e), append(s.made[e.ConvID], *e)
	}
	for _, chunk := range c.Chunks {
		s.streams[chunk.MessageKey] += chunk.Text
	}
	for _, effect := range c.Effects {
		effect(s)
	}
	if after {
		return errInjected
	}
	return nil
}

func (s *memoryStore) catchUp(req *catchup.Request) *catchup.Result {
	var memberships []catchup.Membership
	for _, id := range convs {
		_, asked := req.Cursors[id]
		if m, ok := s.members[rules.MemberKey{Conv: id, User: req.User}]; ok && (asked || !req.Only) && !s.convs[id].Deleted {
			c := s.head(id)
			memberships = append(memberships, catchup.Membership{
				Conv: id, History: c.History, Joined: m.JoinedSeq, Left: m.LeftSeq, Delivered: m.DeliveredSeq,
				LastSeq: c.LastSeq, LastTS: c.LastTS, ExpiredTo: c.ExpiredSeq, Members: c.MemberCount,
				Admin: m.Role != protocol.RoleMember, Veiled: c.Roster == protocol.RosterAdmins,
			})
		}
	}
	result := &catchup.Result{Convs: catchup.Plan(req, "", memberships), ReadAt: map[int]command.Position{}}
	for partition, at := range s.checkpoints {
		result.ReadAt[partition] = at.Position
	}
	fetched := map[catchup.Range]*catchup.Fetched{}
	for _, c := range result.Convs {
		f := new(catchup.Fetched)
		for i := range s.events[c.Wanted.Conv] {
			if e := &s.events[c.Wanted.Conv][i]; e.Seq > c.Wanted.After && e.Seq <= c.Wanted.Last {
				f.Events = append(f.Events, c.Wanted.Event(&e.Event))
			}
		}
		fetched[c.Wanted] = f
	}
	result.Fill(fetched)
	return result
}
