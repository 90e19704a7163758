package protocol

import (
	"cmp"
	"slices"
)

// The limits of one call of import.
const (
	MaxImported = 1000
	// MaxImportedUsers bounds the mentions and reactions, each of which is a row.
	MaxImportedUsers = 5000
)

// Import is history from elsewhere.
type Import struct {
	Messages []OldMessage `json:"messages"`
	// SkipTooOld passes over the messages that the conversation can no longer take, which would otherwise refuse the call.
	SkipTooOld bool `json:"skip_too_old,omitzero"`
}

// OldMessage is one message of an import.
type OldMessage struct {
	Key    string `json:"client_msg_id"`
	TS     int64  `json:"ts"`
	Sender string `json:"sender,omitzero"`
	Content
	ThreadKey string        `json:"thread_key,omitzero"`
	EditedTS  int64         `json:"edited_ts,omitzero"`
	Deleted   bool          `json:"deleted,omitzero"`
	Reactions []OldReaction `json:"reactions,omitzero"`
}

// OldReaction is one user's reaction to an OldMessage.
type OldReaction struct {
	Emoji string `json:"emoji"`
	User  string `json:"user"`
}

// Imported answers an import.
type Imported struct {
	Imported int64 `json:"imported"`
	Repeated int64 `json:"repeated"`
	TooOld   int64 `json:"too_old,omitzero"`
}

// Clean checks all that needs no state, and makes each message as it will be stored.
func (i *Import) Clean() error {
	if len(i.Messages) > MaxImported {
		return Errorf(TooLarge, "messages has %d items; the limit is %d", len(i.Messages), MaxImported)
	}
	named := 0
	for n := range i.Messages {
		m := &i.Messages[n]
		err := m.Clean()
		if named += m.UsersNamed(); err == nil && named > MaxImportedUsers {
			err = Errorf(TooLarge, "with this one, the call is over the limit of %d mentions and reactions", MaxImportedUsers)
		}
		if err != nil {
			refusal, _ := Public(err)
			return m.Refuse(refusal.Code, refusal.Message)
		}
	}
	return nil
}

// Refuse returns a refusal that names the message.
func (m *OldMessage) Refuse(code Code, why string) *Error {
	return Errorf(code, "the message %q: %s", Cut(m.Key, MaxKeyBytes), why)
}

// UsersNamed is what the message counts as against MaxImportedUsers.
func (m *OldMessage) UsersNamed() int { return len(m.Mentions) + len(m.Reactions) }

// Clean is Import.Clean for one message. A deleted one loses its content, so that it never reaches the log.
func (m *OldMessage) Clean() (err error) {
	if m.Deleted {
		m.Content, m.Reactions, m.EditedTS = Content{}, nil, 0
	} else if m.Content, err = m.Content.Clean(); err == nil {
		err = m.cleanReactions()
	}
	if m.Sender != "" {
		err = cmp.Or(err, CheckUser("sender", m.Sender))
	}
	if m.ThreadKey != "" {
		err = cmp.Or(err, checkLabel("thread_key", m.ThreadKey, MaxKeyBytes))
	}
	if m.TS <= 0 {
		err = Errorf(BadRequest, "ts is required, in Unix milliseconds")
	}
	return cmp.Or(CheckKey(m.Key), err, CheckCount("edited_ts", m.EditedTS))
}

func (m *OldMessage) cleanReactions() error {
	if len(m.Reactions) == 0 {
		return nil
	}
	seen, emoji, byUser := map[OldReaction]bool{}, map[string]bool{}, map[string]int{}
	m.Reactions = slices.DeleteFunc(m.Reactions, func(r OldReaction) bool {
		r.Emoji = EmojiKey(r.Emoji)
		repeat := seen[r]
		seen[r], emoji[r.Emoji] = true, true
		return repeat
	})
	for _, r := range m.Reactions {
		if err := cmp.Or(CheckEmoji(r.Emoji), CheckUser("each reaction's user", r.User)); err != nil {
			return err
		}
		byUser[r.User]++
		if byUser[r.User] > MaxOwnReactions || len(emoji) > MaxEmoji {
			return Errorf(TooLarge, "reactions is over the limit of %d by one user, or of %d different ones", MaxOwnReactions, MaxEmoji)
		}
	}
	return nil
}
