package sync

import (
	"cmp"
	"context"
	"slices"

	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
)

var (
	messagesAtSQL    = statement("messages_at")
	liveTextSQL      = statement("live_text")
	ownReactionsSQL  = statement("own_reactions")
	senderAndRootSQL = statement("sender_and_root")
	seqOfKeySQL      = statement("seq_of_key")
	supersededSQL    = statement("superseded")
	followersSQL     = statement("followers")
)

// messageList receives messages as they now stand. It keeps them until it has more than fit in a page, and drops the rest.
type messageList struct {
	messages []protocol.Message
	sizes    []int // Of each, as JSON.
	bytes    int
}

func (l *messageList) scan(scanned postgres.Row) (err error) {
	if l.bytes > pageBytes {
		return nil
	}
	var row postgres.EventRow
	var m protocol.Message
	var editedTS int64
	var streaming, interrupted bool
	if err := scanned.Scan(row.Fields(&editedTS, &streaming, &interrupted, &m.Pinned, &m.ReplyCount, &m.Reactions)...); err != nil {
		return err
	}
	if m.Event, err = row.Event(); err != nil {
		return err
	}
	m.EditedTS, m.Streaming, m.Interrupted = cmp.Or(editedTS, m.EditedTS), streaming, interrupted
	size := jsonBytes(&m)
	if m.Quote > 0 {
		size += quotedBytes
	}
	l.messages, l.sizes, l.bytes = append(l.messages, m), append(l.sizes, size), l.bytes+size
	return nil
}

func weighMessages(p *protocol.MessagePage) (bytes int) {
	for i := range p.Messages {
		m := &p.Messages[i]
		bytes += 2*itemBytes + len(m.Body) + len(m.Data) + itemBytes*(len(m.Mentions)+len(m.Reactions)+len(m.Files))
	}
	return bytes
}

// messageKey names a message.
type messageKey struct {
	Conv string
	Seq  int64
}

func (k messageKey) conv() string { return k.Conv }

// messagesAt returns those of the messages that exist, in the order asked for, at least as far as one more than fit in a page.
func (r *Reader) messagesAt(ctx context.Context, user string, keys []messageKey) ([]protocol.Message, error) {
	messages, err := postgres.Spread(ctx, r.shards, keys, messageKey.conv, func(db postgres.Querier, keys []messageKey) ([]protocol.Message, error) {
		convs, seqs := keyColumns(keys)
		var list messageList
		if err := db.Query(ctx, list.scan, messagesAtSQL, convs, seqs); err != nil {
			return nil, err
		}
		return forReader(ctx, db, user, list.messages)
	})
	inOrder(messages, keys, func(m *protocol.Message) messageKey { return messageKey{Conv: m.ConvID, Seq: m.Seq} })
	return messages, err
}

func keyColumns(keys []messageKey) (convs []string, seqs []int64) {
	return postgres.Column(keys, messageKey.conv), postgres.Column(keys, func(k messageKey) int64 { return k.Seq })
}

// forReader returns a copy of the messages with what depends on who reads them. The user is empty for the backend.
func forReader(ctx context.Context, db postgres.Querier, user string, shared []protocol.Message) ([]protocol.Message, error) {
	own := slices.Clone(shared)
	if err := markOwnReactions(ctx, db, user, own); err != nil {
		return nil, err
	}
	return own, addQuoted(ctx, db, user, own)
}

func markOwnReactions(ctx context.Context, db postgres.Querier, user string, own []protocol.Message) error {
	var keys []messageKey
	var tallies [][]protocol.Reaction
	for i := range own {
		if m := &own[i]; len(m.Reactions) > 0 {
			m.Reactions = slices.Clone(m.Reactions)
			keys, tallies = append(keys, messageKey{Conv: m.ConvID, Seq: m.Seq}), append(tallies, m.Reactions)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	convs, seqs := keyColumns(keys)
	return db.Query(ctx, func(row postgres.Row) error {
		var n int
		var emoji string
		if err := row.Scan(&n, &emoji); err != nil {
			return err
		}
		for i := range tallies[n-1] {
			tally := &tallies[n-1][i]
			tally.Me = tally.Me || protocol.EmojiKey(tally.Emoji) == emoji
		}
		return nil
	}, ownReactionsSQL, user, convs, seqs)
}

// Message returns one message as it now stands.
func (r *Reader) Message(ctx context.Context, conv string, who protocol.Actor, seq int64) (*protocol.Message, error) {
	w, _, err := r.enter(ctx, conv, who)
	if err != nil {
		return nil, err
	}
	found, err := r.messagesAt(ctx, who.User(), []messageKey{{Conv: conv, Seq: seq}})
	if err != nil || len(found) == 0 || seq < w.floor {
		return nil, cmp.Or(err, error(protocol.ErrNoMessage))
	}
	return &found[0], nil
}

// Text returns the event of a message that is not deleted, with its content as it now stands.
// Unlike Message, it counts no reactions, of which an announcement may have one from every reader.
func (r *Reader) Text(ctx context.Context, conv string, who protocol.Actor, seq int64) (*protocol.Event, error) {
	w, _, err := r.enter(ctx, conv, who)
	if err != nil {
		return nil, err
	}
	var row postgres.EventRow
	if err := r.shards.Of(conv).Query(ctx, postgres.Into(row.Fields()...), liveTextSQL, conv, seq, w.floor); err != nil {
		return nil, err
	}
	e, err := row.Event()
	if e.Seq == 0 {
		return nil, protocol.ErrNoMessage
	}
	return &e, err
}

// message checks that the caller may see a message, and returns its sender and the root of its thread.
func (r *Reader) message(ctx context.Context, w window, seq int64) (sender string, root int64, _ error) {
	err := r.shards.Of(w.conv).Query(ctx, postgres.Into(&sender, &root), senderAndRootSQL, w.conv, seq)
	if err == nil && (root == 0 || seq < w.floor) {
		err = protocol.ErrNoMessage
	}
	return sender, root, err
}

// SeqOfKey returns the seq of the message that a sender sent with a client_msg_id.
func (r *Reader) SeqOfKey(ctx context.Context, conv, sender, key string) (seq int64, _ error) {
	err := r.shards.Of(conv).Query(ctx, postgres.Into(&seq),
		seqOfKeySQL, conv, sender, key)
	if err == nil && seq == 0 {
		err = protocol.ErrNoMessage
	}
	return seq, err
}

// collapseReach is how many events back a collapse key is looked for, so that the cost doesn't grow with an inbox.
const collapseReach = 1000

// Superseded returns the notifications before a seq that still stand and have this collapse key.
func (r *Reader) Superseded(ctx context.Context, conv, collapseKey string, by int64) (seqs []int64, _ error) {
	err := r.shards.Of(conv).Query(ctx, postgres.Collect(&seqs), supersededSQL, conv, by-collapseReach, by, collapseKey)
	return seqs, err
}

// Followers returns the members who follow a message's thread: its root's
// author, those who replied and those mentioned, as far as the caller may see.
func (r *Reader) Followers(ctx context.Context, conv string, who protocol.Actor, seq int64) (users []string, _ error) {
	w, viewer, err := r.enter(ctx, conv, who)
	if err != nil {
		return nil, err
	}
	_, root, err := r.message(ctx, w, seq)
	if err != nil {
		return nil, err
	}
	err = r.shards.Of(conv).Query(ctx, postgres.Collect(&users), followersSQL,
		conv, root, w.floor, protocol.MaxMembers, w.hidesFrom(viewer), viewer.User)
	return users, err
}
