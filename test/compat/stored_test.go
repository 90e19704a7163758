package compat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/sequencer"
	"github.com/natter-chat/natter/sequencer/store"
	. "github.com/natter-chat/natter/test/env"
)

// entry is a line of log.jsonl.
type entry struct {
	Partition int              `json:"partition"`
	At        command.Position `json:"at"`
	Command   json.RawMessage  `json:"command"`
}

// exchange is a line of answers.jsonl: a read, or the retry of a write, with what the release answered.
type exchange struct {
	User    string          `json:"user,omitzero"`
	Method  string          `json:"method"`
	Path    string          `json:"path"`
	Request json.RawMessage `json:"request,omitzero"`
	Answer  json.RawMessage `json:"answer"`
}

// pair is a line of kv.jsonl.
type pair struct {
	Bucket string `json:"bucket"`
	Key    string `json:"key"`
	Value  string `json:"value"`
}

func (e *exchange) ask(t T, node *Node) []byte {
	api := node.Backend(t)
	if e.User != "" {
		api = node.As(t, e.User)
	}
	answer := api.Do(e.Method, e.Path, string(e.Request))
	if answer.Status >= http.StatusBadRequest {
		t.Fatalf("%v", answer)
	}
	return answer.Body
}

func wantSameAnswers(t *testing.T, node *Node, dir string) {
	for _, e := range readLines[exchange](t, dir+"/answers.jsonl") {
		if got := e.ask(t, node); !holds(decode(t, got), decode(t, e.Answer)) {
			t.Errorf("%s %s gives\n%s\nand gave\n%s", e.Method, e.Path, got, e.Answer)
		}
	}
}

func TestAReleasesDataOpens(t *testing.T) {
	eachDataSet(t, command.FirstFormat, func(t *testing.T, dir string) {
		s := restore(t, NewNATS(t), dir)
		node := s.Node()
		wantSameAnswers(t, node, dir)

		js, err := jetstream.New(s.NATS.Connect(t))
		Must(t, err)
		pairs := readLines[pair](t, dir+"/kv.jsonl")
		for _, p := range pairs {
			bucket, err := js.KeyValue(t.Context(), p.Bucket)
			Must(t, err)
			_, err = bucket.PutString(t.Context(), p.Key, p.Value)
			Must(t, err)
		}
		ana := node.Connect(t, "ana")
		ana.Send(Frame{T: "watch", Users: []string{"ben"}})
		if seen := ana.Expect(Frame{T: "presence", User: "ben"}).LastSeen; fmt.Sprint(seen) != pairs[0].Value {
			t.Errorf("Ben was last seen at %d, and the bucket has %v", seen, pairs)
		}
		head := node.Backend(t).Conversation("ops").LastSeq
		WantFields(t, ana.Say("ops", "and on it goes"), Frame{Seq: head + 1})
	})
}

// The entries go straight to the code that replay drives, since a stream would give them new timestamps.
func TestAReleasesLogGivesItsDatabase(t *testing.T) {
	eachDataSet(t, command.FirstFormat, func(t *testing.T, dir string) {
		stored, replayed := restore(t, nil, dir), NewDatabase(t)
		main := migrated(t, stored.DB)
		checkpoints, err := main.Checkpoints(t.Context())
		Must(t, err)
		db := migrated(t, replayed)
		partitions := command.NewPartitionMap(checkpoints[0].Start, command.MainShard)
		Must(t, errors.Join(db.RecordPartitions(t.Context(), partitions, command.MainShard), main.RecordPartitions(t.Context(), partitions, command.MainShard)))
		logs := make([][]sequencer.Entry, len(checkpoints))
		for _, e := range readLines[entry](t, dir+"/log.jsonl") {
			logs[e.Partition] = append(logs[e.Partition], sequencer.Entry{Position: e.At, Data: e.Command})
		}
		for partition, entries := range logs {
			at, err := db.Claim(t.Context(), partition)
			Must(t, err)
			Must(t, sequencer.NewApplier(db, at, 0, slog.Default()).ApplyQuietly(t.Context(), entries))
		}
		if len(stored.Shards) == 0 {
			Must(t, stored.DB.SameHistory(t, replayed))
			return
		}
		for _, shard := range stored.Databases() { // The one replayed database has the partitions of them all.
			migrated(t, shard)
			Must(t, shard.SamePartitions(t, replayed))
		}
	})
}

func migrated(t *testing.T, d *Database) store.Store {
	db, err := postgres.Open(t.Context(), postgres.Address{URL: d.URL}, 2)
	Must(t, err)
	t.Cleanup(db.Close)
	Must(t, db.Migrate(t.Context()))
	return store.Store{DB: db}
}

func decode(t T, text []byte) (v any) {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	Must(t, d.Decode(&v))
	return v
}

// holds reports whether an answer is the old one, but for added fields.
func holds(got, old any) bool {
	switch old := old.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for name, value := range old {
			ok = ok && holds(got[name], value)
		}
		return ok
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(got, old, holds)
	default:
		return got == old
	}
}
