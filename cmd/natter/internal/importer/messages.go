package importer

import (
	"errors"
	"net/http"
	"time"

	"github.com/natter-chat/natter/internal/protocol"
)

const (
	// callBytes leaves room within a request, and within NATS's limit on a message, for JSON's escapes.
	callBytes = 512 << 10
	// maxWaiting bounds the messages of all conversations that wait for a full call, where a source has them mixed.
	maxWaiting = 4 << 20
	// earliest is in 1973. A smaller ts is surely in seconds.
	earliest = 100_000_000_000
)

var (
	errSeconds    = errors.New("ts must be in Unix milliseconds, and this looks like seconds")
	errFuture     = errors.New("ts is in the future: it must be in Unix milliseconds")
	errOutOfOrder = errors.New("ts is earlier than that of the conversation's message before it: sort the messages by time")
)

// Message is one of the source's.
type Message struct {
	protocol.OldMessage
	Where string
	// More is the rest of a text that was too long for one message.
	More []protocol.OldMessage
}

type batch struct {
	messages     []Message
	bytes, named int
}

func checkTime(ts int64) error {
	switch {
	case ts < earliest:
		return errSeconds
	case ts > time.Now().UnixMilli():
		return errFuture
	}
	return nil
}

// Size is about the message's size as JSON.
func (m *Message) Size() int {
	const fields, perUser = 160, 48
	return fields + len(m.Key) + len(m.Sender) + len(m.ThreadKey) + len(m.Body) + len(m.Data) + perUser*m.UsersNamed()
}

// Add takes a conversation's next message.
func (im *Importer) Add(c *Conversation, m Message) {
	if c == nil {
		im.Skip(NoConversation, 1)
		return
	}
	err := m.Clean()
	if err == nil {
		if err = checkTime(m.TS); err == nil && m.TS < c.lastTS {
			err = errOutOfOrder
		}
	}
	if err != nil {
		im.Problem(m.Where, err)
		im.Skip(Bad, 1)
		return
	}
	b := &c.batch
	if len(b.messages) == protocol.MaxImported || b.bytes+m.Size() > callBytes || b.named+m.UsersNamed() > protocol.MaxImportedUsers {
		im.flush(c)
	}
	b.messages, b.bytes, b.named = append(b.messages, m), b.bytes+m.Size(), b.named+m.UsersNamed()
	c.lastTS, im.waiting = m.TS, im.waiting+m.Size()
	if m.More != nil { // It ends its call, since the rest must follow it and isn't counted.
		im.flush(c)
	}
	if im.waiting > maxWaiting {
		im.flushAll()
	}
}

func (im *Importer) flushAll() {
	for _, c := range im.convs {
		if len(c.batch.messages) > 0 {
			im.flush(c)
		}
	}
}

func (im *Importer) flush(c *Conversation) {
	if c.last == nil {
		im.create(c)
	}
	b := c.batch
	c.batch, im.waiting = batch{}, im.waiting-b.bytes
	if len(b.messages) > 0 {
		im.inTurn(c, len(b.messages), func() { im.send(c, b.messages) })
	}
}

// send halves a call that is refused, until the message that is to blame is alone.
func (im *Importer) send(c *Conversation, messages []Message) {
	if im.Err() != nil {
		return
	}
	if c.created == "" {
		im.Skip(NoConversation, int64(len(messages)))
		return
	}
	history := make([]protocol.OldMessage, len(messages))
	for i := range messages {
		history[i] = messages[i].OldMessage
	}
	got, err := im.post(c, history...)
	last := &messages[len(messages)-1]
	if err != nil && len(messages) == 1 && c.RootsMayLack && last.ThreadKey != "" {
		if _, rootErr := im.post(c, protocol.OldMessage{Key: last.ThreadKey, TS: last.TS, Deleted: true}); rootErr == nil {
			got, err = im.post(c, history...)
		}
	}
	switch {
	case err == nil:
		im.count(func(n *Counts) {
			n.Read, n.Imported, n.Repeated = n.Read+got.Imported+got.Repeated, n.Imported+got.Imported, n.Repeated+got.Repeated
		})
		im.Skip(TooOld, got.TooOld)
		im.sendMore(c, last)
	case len(messages) > 1:
		im.send(c, messages[:len(messages)/2])
		im.send(c, messages[len(messages)/2:])
	case im.Err() == nil:
		im.Problem(last.Where, err)
		im.Skip(Bad, 1)
	}
}

func (im *Importer) sendMore(c *Conversation, m *Message) {
	for i := range m.More {
		if _, err := im.post(c, m.More[i]); err != nil {
			im.refused(m.Where, err)
		}
	}
}

func (im *Importer) post(c *Conversation, messages ...protocol.OldMessage) (got protocol.Imported, _ error) {
	if im.DryRun {
		got.Imported = int64(len(messages))
	}
	err := im.call(http.MethodPost, c.path("import"), &protocol.Import{Messages: messages, SkipTooOld: true}, &got)
	if err == nil && got.Imported+got.Repeated+got.TooOld != int64(len(messages)) {
		err = errors.New("the server's counts are not those of the call")
		im.stop(err)
	}
	return got, err
}
