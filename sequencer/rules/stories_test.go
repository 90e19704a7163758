package rules_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"go.yaml.in/yaml/v4"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sequencer"
	"github.com/natter-chat/natter/sequencer/rules"
	"github.com/natter-chat/natter/sequencer/store"
	"github.com/natter-chat/natter/test/env"
)

func TestMain(m *testing.M) {
	flag.BoolFunc("update", "record the stories' output anew", func(on string) error { return flag.Set("rewrite", on) })
	env.Main(m)
}

// TestStories applies each file of testdata to an empty database. A line is one of these:
//
//	KIND [CONV] FIELD=VALUE...  A command, with the log's own field names. A value is YAML, and a dot leads into an object.
//	                            With times=N there are N of them, in which # stands for 1 to N.
//	format N                    Later commands are stamped with this format. It is the newest until then.
//	wait DURATION               The log's clock goes on. It starts at 0, and each command takes a millisecond.
//	show TABLE, count TABLE     What is stored: see views.
//
// Below a command is recorded its answer, with the events and receipts that it made. After a change in behaviour,
// run `go test ./sequencer/rules -update` and read the diff. What a released format has recorded must never change.
func TestStories(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		t.Parallel()
		datadriven.RunTest(t, path, newStory(t).run)
	})
}

// story is one partition, with a real store.
type story struct {
	store.Store
	applier *sequencer.Applier
	format  int
	at      command.Position

	events   []*rules.Event // Those of the line being run, and its receipts.
	receipts []rules.Receipt
}

func newStory(t *testing.T) *story {
	db, err := postgres.Open(t.Context(), postgres.Address{URL: env.NewDatabase(t).URL}, 2)
	env.Must(t, err)
	t.Cleanup(db.Close)
	env.Must(t, db.Migrate(t.Context()))
	err = db.RecordPartitions(t.Context(), command.NewPartitionMap(1, command.MainShard), command.MainShard)
	env.Must(t, err)
	s := &story{Store: store.Store{DB: db}, format: command.NewestFormat}
	claim, err := s.Claim(t.Context(), 0)
	env.Must(t, err)
	s.applier = sequencer.NewApplier(s, claim, 0, slog.New(slog.DiscardHandler))
	return s
}

// Commit notes what the store has taken. The applier decides again after a commit that a used key refuses.
func (s *story) Commit(ctx context.Context, from, to postgres.Checkpoint, c *rules.Changes) error {
	err := s.Store.Commit(ctx, from, to, c)
	if err == nil {
		s.events, s.receipts = append(s.events, c.Events...), append(s.receipts, c.Receipts...)
	}
	return err
}

func (s *story) run(t *testing.T, d *datadriven.TestData) string {
	var err error
	switch d.Cmd {
	case "format":
		s.format, err = strconv.Atoi(d.CmdArgs[0].Key)
	case "wait":
		var pause time.Duration
		pause, err = time.ParseDuration(d.CmdArgs[0].Key)
		s.at.Time += pause.Nanoseconds()
	case "show":
		return s.show(t, views[d.CmdArgs[0].Key])
	case "count":
		return s.show(t, "SELECT count(*) FROM ("+views[d.CmdArgs[0].Key]+") counted")
	default:
		return s.apply(t, d)
	}
	env.Must(t, err)
	return ""
}

// apply also checks that each event is explained by its command, as verify will.
func (s *story) apply(t *testing.T, d *datadriven.TestData) string {
	times := 1
	d.MaybeScanArgs(t, "times", &times)
	var entries []sequencer.Entry
	commands := map[uint64]*command.Command{}
	for n := range times {
		s.at = command.Position{Seq: s.at.Seq + 1, Time: s.at.Time + time.Millisecond.Nanoseconds()}
		cmd := parse(t, d, n+1)
		cmd.V, cmd.Node, cmd.Ref = s.format, command.NodeID("story"), s.at.Seq
		entries, commands[s.at.Seq] = append(entries, sequencer.Entry{Position: s.at, Data: protocol.Marshal(cmd)}), cmd
	}
	s.events, s.receipts = nil, nil
	var results []command.Result
	for committed, err := range s.applier.Apply(t.Context(), entries) {
		if err != nil {
			return "the partition stops: " + err.Error()
		}
		for _, answer := range committed.Answers {
			results = append(results, answer.Result)
		}
	}
	for _, e := range s.events {
		if !rules.Explains(commands[e.LogSeq], entries[0].Position, e) {
			d.Fatalf(t, "the command doesn't explain its event %s", e.Frame())
		}
	}
	return s.describe(t, results)
}

// parse returns the nth command of a line.
func parse(t *testing.T, d *datadriven.TestData, n int) *command.Command {
	fields := map[string]any{"kind": d.Cmd}
	for _, arg := range d.CmdArgs {
		if len(arg.Vals) == 0 {
			fields["conv"] = arg.Key
		} else if arg.Key != "times" {
			var value any
			env.Must(t, yaml.Unmarshal([]byte(strings.ReplaceAll(arg.Vals[0], "#", fmt.Sprint(n))), &value))
			set(fields, strings.Split(arg.Key, "."), value)
		}
	}
	cmd := new(command.Command)
	if err := protocol.UnmarshalKnown(env.JSON(fields), cmd); err != nil {
		d.Fatalf(t, "%v", err)
	}
	return cmd
}

func set(object map[string]any, path []string, value any) {
	if len(path) == 1 {
		object[path[0]] = value
		return
	}
	if object[path[0]] == nil {
		object[path[0]] = map[string]any{}
	}
	set(object[path[0]].(map[string]any), path[1:], value)
}
