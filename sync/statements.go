package sync

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"

	"github.com/natter-chat/natter/internal/postgres"
)

//go:embed sql/*.sql
var sqlFiles embed.FS

var (
	partName   = regexp.MustCompile(`(?m)^-- name: (\w+)$`)
	sqlComment = regexp.MustCompile(`--.*`)
	partUse    = regexp.MustCompile(`{{[\w.$ ]+}}`)
)

// parts has the SQL by name. In the files, each part follows a line "-- name: NAME", and may use another as {{NAME}}.
var parts = readParts()

func readParts() map[string]string {
	found := map[string]string{ // What other roles read too.
		"event_columns": postgres.EventColumns, "message_columns": postgres.MessageColumns, "shared_columns": postgres.SharedColumns,
		"read_seq": postgres.ReadSeq, "current_edit": postgres.CurrentEdit, "in_dm": postgres.InDM, "current_content": postgres.CurrentContent,
		"sent_streaming": postgres.SentStreaming, "ends_stream": postgres.EndsStream, "interrupts": postgres.Interrupts,
		"uncounted_reply": postgres.UncountedReply,
	}
	names, _ := fs.Glob(sqlFiles, "sql/*.sql") // The pattern is sound.
	for _, name := range names {
		text, _ := sqlFiles.ReadFile(name) // It was just listed.
		bodies := partName.Split(string(text), -1)[1:]
		for i, heading := range partName.FindAllStringSubmatch(string(text), -1) {
			found[heading[1]] = strings.TrimSpace(sqlComment.ReplaceAllString(bodies[i], ""))
		}
	}
	return found
}

// statement returns a part with all the parts that it uses. The pairs give more of those, as a name and its text.
// Call it for a package variable, so that a wrong name stops the program as it starts.
func statement(name string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] == name {
			return expand(pairs[i+1], pairs)
		}
	}
	if words := strings.Fields(name); len(words) == 3 && words[0] == "own" {
		return postgres.Own(words[1], words[2])
	}
	text, ok := parts[name]
	if !ok {
		panic("sync: no SQL is named " + name)
	}
	return expand(text, pairs)
}

func expand(text string, pairs []string) string {
	return partUse.ReplaceAllStringFunc(text, func(use string) string { return statement(strings.Trim(use, "{}"), pairs...) })
}
