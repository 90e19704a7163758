package verify

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

// reach is how much of a conversation's life the log must have for some damage to be found.
type reach int

const (
	noLog       reach = iota
	unbrokenLog       // No entry, but only one log has ever numbered its events.
	itsCommands       // Those that made the damaged rows, though not the conversation's creation.
	wholeLife
)

// damage is an edit by hand to one SampleChannel, whose id is $1, or to the revoked user of that id.
type damage struct {
	name  string
	needs reach
	// admits is in what verify says that it couldn't check, when the log reaches less far.
	admits string
	sql    string
}

func event(seq int) string { return fmt.Sprintf(" WHERE conv_id = $1 AND seq = %d", seq) }

func member(user string) string { return " WHERE conv_id = $1 AND user_id = '" + user + "'" }

const (
	lastEvent = " WHERE conv_id = $1 AND seq = (SELECT max(seq) FROM events WHERE conv_id = $1)"
	blank     = "UPDATE events SET deleted = true, body = '', data = NULL, mentions = NULL"
)

var damages = []damage{
	{name: "a message's ts", sql: "UPDATE events SET ts = ts + 1" + lastEvent},
	{name: "an event's ts, out of order", sql: "UPDATE events SET ts = ts - 60000 WHERE conv_id = $1 AND kind = 'delete'"},
	{name: "an event's ts, still in order", needs: itsCommands, admits: "exact times", sql: `UPDATE events e SET ts = (
		SELECT ts FROM events WHERE conv_id = $1 AND seq = e.seq + 1) WHERE conv_id = $1 AND seq = (SELECT min(seq) FROM events a
		WHERE conv_id = $1 AND seq > 1 AND kind <> 'msg' AND ts < (SELECT ts FROM events WHERE conv_id = $1 AND seq = a.seq + 1))`},
	{name: "a body", needs: itsCommands, admits: "content", sql: "UPDATE events SET body = 'bring keys'" + event(SamplePlain)},
	{name: "a body, to words that the index lacks", sql: "UPDATE events SET body = 'forged entirely'" + event(SamplePlain)},
	{name: "a body and its log_seq, to an earlier one", needs: unbrokenLog, admits: "places in the log",
		sql: "UPDATE events SET body = 'bring keys', log_seq = 1" + event(SamplePlain)},
	{name: "a body and its log_seq, to none", sql: "UPDATE events SET body = 'See you', log_seq = 0" + lastEvent},
	{name: "a body and its log_seq, to a later one", needs: unbrokenLog, admits: "places in the log",
		sql: "UPDATE events SET body = 'bring keys', log_seq = 1000000" + event(SamplePlain)},
	{name: "a sender", needs: itsCommands, admits: "senders", sql: "UPDATE events SET sender = 'ana'" + event(SamplePlain)},
	{name: "a message number", sql: "UPDATE events SET message_no = 0" + event(SamplePlain)},
	{name: "an event deleted", sql: "DELETE FROM events" + event(SamplePlain)},
	{name: "malformed JSON", sql: "UPDATE events SET detail = '{' WHERE conv_id = $1 AND kind = 'member'"},
	{name: "a message blanked", sql: blank + event(SamplePlain)},
	{name: "a message blanked as by an erasure", sql: blank + ", fingerprint = 0" + event(SamplePlain)},
	{name: "a body emptied", sql: "UPDATE events SET body = ''" + event(SamplePlain)},
	{name: "a deleted message restored", sql: "UPDATE events SET deleted = false, body = 'room'" + event(SampleDeleted)},
	{name: "a live message made a leftover", sql: fmt.Sprintf("INSERT INTO leftovers VALUES ($1, %d, false)", SamplePlain)},

	{name: "a role", sql: "UPDATE members SET role = 'admin'" + member("fay")},
	{name: "a founder's role", sql: "UPDATE members SET role = 'admin'" + member("zoe")},
	{name: "a member replaced", sql: "UPDATE members SET user_id = 'stranger'" + member("fay")},
	{name: "a founder who spoke replaced", sql: "UPDATE members SET user_id = 'stranger'" + member("cy")},
	{name: "a silent founder replaced", needs: wholeLife, admits: "founding members", sql: "UPDATE members SET user_id = 'stranger'" + member("zoe")},
	{name: "a member deleted", sql: "DELETE FROM members" + member("zoe")},
	{name: "a member deleted with their count", sql: "WITH gone AS (DELETE FROM members" + member("zoe") +
		") UPDATE conversations SET member_count = member_count - 1 WHERE id = $1"},
	{name: "a ban lifted", sql: "UPDATE members SET banned = false" + member("eve")},
	{name: "a ban deleted", sql: "DELETE FROM members" + member("never-joined")},
	{name: "a ban added", sql: "UPDATE members SET banned = true" + member("dee")},
	{name: "a mute lifted", sql: "UPDATE members SET muted = false" + member("cy")},
	{name: "a notify setting", needs: wholeLife, admits: "notify settings", sql: "UPDATE members SET notify = 'all'" + member("ben")},
	{name: "cursors zeroed", sql: "UPDATE members SET read_seq = 0, delivered_seq = 0 WHERE conv_id = $1"},
	{name: "a cursor moved back", needs: itsCommands, admits: "cursors", sql: "UPDATE members SET read_seq = read_seq - 1" + member("cy")},
	{name: "a cursor moved on", needs: wholeLife, admits: "cursors", sql: "UPDATE members SET read_seq = 3" + member("zoe")},

	{name: "reactions deleted", sql: "DELETE FROM reactions WHERE conv_id = $1"},
	{name: "a reaction added", sql: fmt.Sprintf("INSERT INTO reactions VALUES ($1, %d, '👍', 'ben', '👍')", SampleRoot)},
	{name: "mentions deleted", sql: "DELETE FROM mentions WHERE conv_id = $1"},
	{name: "a mention from before an edit", sql: "UPDATE mentions SET user_id = 'ana'" + event(SampleReply)},
	{name: "a count of replies", sql: "UPDATE reply_counts SET replies = 2" + event(SampleRoot)},
	{name: "search blocks deleted", sql: "DELETE FROM search_blocks WHERE conv_id = $1"},
	{name: "search blocks zeroed", sql: "UPDATE search_blocks SET words = words # words WHERE conv_id = $1"},
	{name: "invites deleted", needs: wholeLife, admits: "invites", sql: "DELETE FROM invites WHERE conv_id = $1"},
	{name: "a revocation deleted", needs: itsCommands, admits: "revocations", sql: "DELETE FROM revocations WHERE user_id = $1"},
	{name: "a revocation moved on", needs: wholeLife, admits: "revocations", sql: "UPDATE revocations SET before_ts = before_ts + 1 WHERE user_id = $1"},

	{name: "a name", sql: "UPDATE conversations SET name = 'Forged' WHERE id = $1"},
	{name: "who may join", sql: "UPDATE conversations SET join_policy = 'open' WHERE id = $1"},
	{name: "a retention", sql: "UPDATE conversations SET retention_s = 86400 WHERE id = $1"},
	{name: "marked as deleted", sql: "UPDATE conversations SET deleted = true WHERE id = $1"},
	{name: "marked as deleted, to be purged", sql: `UPDATE conversations SET deleted = true, purging = true,
		expired_seq = (SELECT max(seq) FROM events WHERE conv_id = $1) WHERE id = $1`},
}

func (d damage) subject(id string) string {
	if strings.Contains(d.sql, "revocations") {
		return "user " + id
	}
	return id
}

// situation is a state of the log. Its functions run after the conversations are created, and after they are filled.
type situation struct {
	name                  string
	has                   reach
	afterCreation, atLast func(*testing.T, *Stack, *Node)
}

func nothing(*testing.T, *Stack, *Node) {}

func trimmed(t *testing.T, s *Stack, n *Node) {
	moveLogsOn(t, n)
	trimLog(t, s)
}

func wiped(t *testing.T, s *Stack, n *Node) { breakLog(t, s, n, s.NATS.Wipe) }

var situations = []situation{
	{name: "a whole log", has: wholeLife, afterCreation: nothing, atLast: nothing},
	{name: "a log trimmed after the creation", has: itsCommands, afterCreation: trimmed, atLast: nothing},
	{name: "a log wiped after the creation", has: itsCommands, afterCreation: wiped, atLast: nothing},
	{name: "a log trimmed to its end", has: unbrokenLog, afterCreation: nothing, atLast: trimmed},
	{name: "a wiped log", has: noLog, afterCreation: nothing, atLast: wiped},
}

// build makes some conversations alike, each with a revoked user of the same id, and stops the node.
func (in situation) build(t *testing.T, s *Stack, count int) (ids []string) {
	n := s.Node(noDrain)
	for range count {
		ids = append(ids, CreateSampleChannel(t, n.Endpoint, Unique("conv")))
	}
	in.afterCreation(t, s, n)
	for _, id := range ids {
		// A repeated create makes the conversation anew in a replay that lacks the first.
		n.Backend(t).Post("/v1/conversations", Fields{"id": id, "type": "channel", "members": []string{"ana"}}).Want(http.StatusOK)
		FillSampleChannel(t, n.Endpoint, id)
		n.Backend(t).Post("/v1/users/"+id+"/revoke", nil).Want(http.StatusOK)
	}
	s.DB.AwaitUpkeep(t)
	in.atLast(t, s, n)
	Stop(t, n)
	return ids
}

func TestDamageIsNamedOrAdmittedToBeUnchecked(t *testing.T) {
	t.Parallel()
	for _, in := range situations {
		t.Run(in.name, func(t *testing.T) {
			t.Parallel()
			s := NewStack(t)
			ids := in.build(t, s, len(damages)+1) // The last stays sound.
			_, unchecked, _ := strings.Cut(wantSound(t, s).Stdout, "NOT CHECKED")
			if (unchecked == "") != (in.has == wholeLife) {
				t.Errorf("verify says that it has not checked %q", unchecked)
			}
			for i, d := range damages {
				s.DB.Query(t, d.sql, ids[i])
			}
			r := s.Run("verify")
			wantOutput(t, r, 1, "found")
			found := faults(r)
			for i, d := range damages {
				t.Run(d.name, func(t *testing.T) { d.wantVerdict(t, in.has, found[d.subject(ids[i])], unchecked) })
				delete(found, d.subject(ids[i]))
			}
			if len(found) > 0 {
				t.Errorf("these are sound: %v", found)
			}
		})
	}
}

func (d damage) wantVerdict(t T, has reach, problems, unchecked string) {
	t.Helper()
	switch {
	case has >= d.needs && problems == "":
		t.Errorf("it was not found")
	case has < d.needs && problems != "":
		t.Errorf("it was not expected to be found, but: %s", problems)
	case has < d.needs && !strings.Contains(unchecked, d.admits):
		t.Errorf("it was not found, and %q is not among what was not checked%s", d.admits, unchecked)
	}
}

func TestAConversationThatBeganWithinATrimmedLogIsReplayed(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	n := s.Node(noDrain)
	older := SampleChannel(t, n.Endpoint, "older")
	trimmed(t, s, n)
	changed, lost := SampleChannel(t, n.Endpoint, "changed"), SampleChannel(t, n.Endpoint, "lost")
	Stop(t, n)
	wantOutput(t, wantSound(t, s), 0, "Replayed 2 of 3 conversations", "NOT CHECKED: in 1 conversations")

	s.DB.Query(t, "DELETE FROM invites WHERE conv_id = ANY ($1)", []string{older, changed})
	for _, table := range []string{"events", "members", "mentions", "reactions", "invites", "search_blocks"} {
		s.DB.Query(t, "DELETE FROM "+table+" WHERE conv_id = $1", lost)
	}
	s.DB.Query(t, "DELETE FROM conversations WHERE id = $1", lost)
	r := s.Run("verify")
	wantOutput(t, r, 1, "DIFFERS changed: a replay of the log gives other rows in invites\n", "DIFFERS lost:", "DIFFERS partition ")
	problems := faults(r)[older]
	if problems != "" {
		t.Errorf("nothing can show that %s had an invite, but: %s", older, problems)
	}
}

func TestAMemberFromAnotherTenantIsFoundWithNoLog(t *testing.T) {
	t.Parallel()
	s := NewStack(t)
	n := s.Node(noDrain)
	for _, user := range []string{"ana", "ben"} {
		n.Backend(t).Do(http.MethodPut, "/v1/users/"+user, Fields{"tenants": []string{"acme"}}).Want(http.StatusOK)
	}
	conv := n.As(t, "ana").Group("ben")
	trimmed(t, s, n)
	Stop(t, n)
	wantSound(t, s)
	s.DB.Query(t, "UPDATE users SET tenants = '{bolt}' WHERE user_id = 'ben'")
	wantOutput(t, s.Run("verify"), 1, "DIFFERS "+conv+": its member ben is not in its tenant")
}
