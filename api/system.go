package api

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/nats-io/nats.go"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/metrics"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/internal/submit"
	"github.com/natter-chat/natter/internal/tracing"
)

// headerRoom is left for a dead letter's headers within NATS's limit on a message.
const headerRoom = 2048

// systemMessage is what a backend has published.
type systemMessage struct {
	conv    string // From its subject, and not yet checked.
	at      command.Position
	id      string // Its Nats-Msg-Id, if any.
	payload []byte
	trace   tracing.Parent
	remove  func() error // Takes it out of the stream.
}

// sender returns the user in whose name it is sent, if any.
func (m systemMessage) sender() string {
	_, n, _ := systemCommand(m.conv, m.payload, "") // The sender is read before anything is checked.
	if n.Sender == nil {
		return ""
	}
	return *n.Sender
}

// relayOne returns nil once the message is committed, or is a dead letter.
func (s *Service) relayOne(ctx context.Context, m systemMessage) error {
	// Its place in the stream is not enough: places are used again after a rewind.
	fallback := fmt.Sprintf("system:%d:%d", m.at.Seq, m.at.Time)
	err := s.submitSystem(ctx, m, cmp.Or(m.id, fallback))
	switch refusal, _ := protocol.Public(err); {
	case err == nil:
		metrics.SystemMessages.Inc(metrics.Acked)
	case refusal.Code != protocol.Unavailable:
		metrics.SystemMessages.Inc(metrics.Refused)
		return s.deadLetter(ctx, m.conv, m.payload, refusal)
	}
	return err
}

func (s *Service) submitSystem(ctx context.Context, m systemMessage, key string) error {
	cmd, n, err := systemCommand(m.conv, m.payload, key)
	if err != nil {
		return err
	}
	actor, refusal := s.actor(ctx, &n.newMessage, protocol.Backend)
	if actor.IsNobody() {
		return refusal
	}
	if n.Replaces != "" {
		cmd.Kind, cmd.Options = command.Edit, protocol.SendOptions{}
		if n.Streaming || cmd.Files != nil {
			return protocol.Errorf(protocol.BadRequest, "replaces goes with neither streaming nor files")
		}
		if cmd.Target, err = s.seqOfKey(ctx, m.conv, actor.User(), n.Replaces); err != nil {
			return err
		}
	}
	_, err = s.Submitter.Do(m.trace.Into(ctx), submit.Write{Command: cmd, Actor: actor, Trusted: true, Refusal: refusal})
	return err
}

// systemPayload is a send, which may name the key of a message that it is to replace.
type systemPayload struct {
	newMessage
	Replaces string `json:"replaces"`
}

func systemCommand(conv string, payload []byte, key string) (_ *command.Command, n systemPayload, _ error) {
	if !bytes.HasPrefix(payload, []byte("{")) {
		n.Body = string(payload)
	} else if err := protocol.Unmarshal(payload, &n); err != nil {
		return nil, n, err
	}
	n.ClientMsgID = cmp.Or(n.ClientMsgID, key)
	cmd, err := command.FromWrite(command.Send, conv, &n.Write)
	return cmd, n, err
}

func (s *Service) deadLetter(ctx context.Context, conv string, payload []byte, why *protocol.Error) error {
	if len(conv) > protocol.MaxConvBytes { // NATS hangs up for good on a publisher whose subject is too long.
		conv = "~too_long"
	}
	letter := nats.NewMsg(s.Bus.Dead(conv))
	letter.Data = payload[:min(len(payload), max(0, int(s.Bus.Conn.MaxPayload())-headerRoom))]
	letter.Header.Set("Natter-Error-Code", string(why.Code))
	letter.Header.Set("Natter-Error", strings.Join(strings.FieldsFunc(why.Message, unicode.IsControl), " "))
	_, err := s.Bus.JS.PublishMsg(ctx, letter)
	return err
}
