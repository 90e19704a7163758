package slack

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kyokomi/emoji/v2"

	"github.com/natter-chat/natter/cmd/natter/internal/importer"
	"github.com/natter-chat/natter/internal/protocol"
)

type message struct {
	Type     string `json:"type"`
	Subtype  string `json:"subtype"`
	TS       string `json:"ts"`
	ThreadTS string `json:"thread_ts"`
	User     string `json:"user"`
	Text     string `json:"text"`
	Edited   struct {
		TS string `json:"ts"`
	} `json:"edited"`
	Comment struct {
		User    string `json:"user"`
		Comment string `json:"comment"`
	} `json:"comment"`
	Reactions []struct {
		Name  string   `json:"name"`
		Users []string `json:"users"`
	} `json:"reactions"`

	BotID      string `json:"bot_id"`
	Username   string `json:"username"`
	BotProfile struct {
		Name string `json:"name"`
	} `json:"bot_profile"`

	File        *file        `json:"file"`
	Files       []file       `json:"files"`
	Attachments []attachment `json:"attachments"`
	Blocks      []block      `json:"blocks"`
}

// spoken is the subtypes in which someone says something. Any other is a notice.
var spoken = []string{"", "bot_message", "me_message", "file_share", "file_comment", "thread_broadcast", "reply_broadcast", "slackbot_response", "tombstone"}

var (
	stamp = regexp.MustCompile(`^(\d{1,11})\.(\d{3})\d{0,9}$`)
	errTS = errors.New("its ts is not like 1600000000.000100")
)

// millis returns zero for anything but one of Slack's times.
func millis(ts string) int64 {
	parts := stamp.FindStringSubmatch(ts)
	if parts == nil {
		return 0
	}
	n, _ := strconv.ParseInt(parts[1]+parts[2], 10, 64)
	return n
}

// message returns a record as Natter takes it, or else why it is skipped.
func (r *reader) message(where string, record []byte) (_ *importer.Message, skip string, _ error) {
	var s message
	err := protocol.Unmarshal(record, &s)
	if err != nil { // A notice may have any shape, and its subtype may come after the fault.
		var kind struct {
			Subtype string `json:"subtype"`
		}
		_ = protocol.Unmarshal(record, &kind)
		s.Subtype = kind.Subtype
	}
	switch {
	case cmp.Or(s.Type, "message") != "message" || !slices.Contains(spoken, s.Subtype):
		return nil, importer.Notice, nil
	case err != nil || millis(s.TS) == 0:
		return nil, importer.Bad, cmp.Or(err, errTS)
	}
	m := &importer.Message{Where: where, OldMessage: protocol.OldMessage{Key: s.TS, TS: millis(s.TS), EditedTS: millis(s.Edited.TS)}}
	if s.ThreadTS != s.TS {
		m.ThreadKey = s.ThreadTS
	}
	if s.Subtype == "tombstone" {
		m.Deleted = true
		return m, "", nil
	}
	if s.Subtype == "file_comment" && s.Comment.Comment != "" {
		s.User, s.Text = s.Comment.User, s.Comment.Comment
	}
	m.Sender, m.Reactions = r.id(s.User), r.reactions(where, &s)
	m.Body, m.Data = r.plain(s.words(), &m.Mentions), r.extras(where, &s)
	if m.Mentions = protocol.Distinct(m.Mentions); len(m.Mentions) > protocol.MaxMentions {
		m.Mentions = m.Mentions[:protocol.MaxMentions]
	}
	if m.Body == "" && m.Data == nil {
		return nil, importer.Empty, nil
	}
	r.split(m)
	return m, "", nil
}

// split moves what a body can't hold into messages that follow it.
func (r *reader) split(m *importer.Message) {
	first := protocol.Cut(m.Body, protocol.MaxBodyBytes)
	for rest := m.Body[len(first):]; rest != ""; {
		more := protocol.OldMessage{Key: fmt.Sprint(m.Key, "-", len(m.More)+2), TS: m.TS, Sender: m.Sender, ThreadKey: m.ThreadKey}
		more.Body = protocol.Cut(rest, protocol.MaxBodyBytes)
		m.More, rest = append(m.More, more), rest[len(more.Body):]
	}
	m.Body = first
	if m.More != nil {
		r.Note(m.Where, fmt.Sprintf("its text is over %d bytes, and was split into %d messages", protocol.MaxBodyBytes, len(m.More)+1))
	}
}

func (r *reader) reactions(where string, s *message) (all []protocol.OldReaction) {
	byUser, left := map[string]int{}, 0
	for i, reaction := range s.Reactions {
		for _, user := range reaction.Users {
			byUser[r.id(user)]++
			if i >= protocol.MaxEmoji || byUser[r.id(user)] > protocol.MaxOwnReactions || len(all) == protocol.MaxImportedUsers/2 {
				left++
				continue
			}
			all = append(all, protocol.OldReaction{Emoji: emojiNamed(reaction.Name), User: r.id(user)})
		}
	}
	if left > 0 {
		r.Note(where, fmt.Sprintf("%d of its reactions are over the limits, and were left out", left))
	}
	return all
}

// emojiNamed returns the emoji, so that it joins live reactions, or else the name between colons.
func emojiNamed(name string) string {
	base, tone, _ := strings.Cut(name, "::")
	found := strings.TrimSpace(emoji.Emojize(":" + base + ":"))
	if strings.HasPrefix(found, ":") {
		return ":" + protocol.Cut(name, protocol.MaxEmojiBytes-2) + ":"
	}
	if tone == "" {
		return found
	}
	// A skin tone follows the first character, in place of any U+FE0F.
	runes := []rune(found)
	return string(runes[0]) + emoji.CodeMap()[":"+tone+":"] + strings.TrimPrefix(string(runes[1:]), "\ufe0f")
}
