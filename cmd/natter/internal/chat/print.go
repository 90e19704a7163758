package chat

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/natter-chat/natter/client"
)

// isUnsafe reports whether a terminal might act on r, or let it rearrange the rest of a line.
func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp) || 0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// Escape spells out each unsafe character as JSON would, so that what is JSON keeps its meaning.
func Escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// asJSON is an event as one line of JSON Lines.
func asJSON(e client.Event) (string, error) {
	line, err := e.MarshalJSON()
	return Escape(string(line)), err
}

// asText is an event for people to read. It is empty for one that isn't worth a line.
func asText(e client.Event, withConv bool) string {
	what := describe(e)
	if what == "" {
		return ""
	}
	where := fmt.Sprint("#", e.Seq)
	if withConv {
		where = Escape(e.ConvID) + where
	}
	who := "(system)"
	if e.Sender != "" {
		who = "<" + Escape(e.Sender) + ">"
	}
	return fmt.Sprint(time.UnixMilli(e.TS).Format("15:04"), " ", where, " ", who, what)
}

func describe(e client.Event) string {
	switch {
	case e.Type == client.EventMsg && e.Thread > 0:
		return fmt.Sprintf("→#%d %s", e.Thread, content(e)+fileNames(e))
	case e.Type == client.EventMsg:
		return " " + content(e) + fileNames(e)
	case e.Type == client.EventEdit:
		return fmt.Sprintf("* edited #%d: %s", e.Target, content(e))
	case e.Type == client.EventDelete:
		return fmt.Sprintf("* deleted #%d", e.Target)
	case e.Type == client.EventReact && e.On:
		return fmt.Sprintf("* reacted to #%d: %s", e.Target, Escape(e.Emoji))
	case e.Type == client.EventMember && e.Op == "add":
		return "* added " + Escape(strings.Join(e.Users, ", "))
	case e.Type == client.EventMember && e.Op == "remove":
		return "* removed " + Escape(strings.Join(e.Users, ", "))
	}
	return ""
}

// content indents a message's later lines, so that none can pass for another message.
func content(e client.Event) string {
	switch {
	case e.Deleted:
		return "(deleted)"
	case e.Body == "":
		return Escape(string(e.Data))
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(e.Body), "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n    | ")
}

func fileNames(e client.Event) string {
	var names strings.Builder
	for _, f := range e.Files {
		names.WriteString(" [file: " + Escape(f.Name) + "]")
	}
	return names.String()
}

// asEvent shows a message of history as the event that would have made it.
func asEvent(m client.Message) client.Event {
	return client.Event{
		Type: client.EventMsg, ConvID: m.ConvID, Seq: m.Seq, TS: m.TS, Sender: m.Sender, MsgID: m.MsgID, ClientMsgID: m.ClientMsgID,
		Body: m.Body, Data: m.Data, Thread: m.Thread, Mentions: m.Mentions, Deleted: m.Deleted,
		MessageDetails: m.MessageDetails,
	}
}
