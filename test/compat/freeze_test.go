//go:build freeze

package compat

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/natter-chat/natter/internal/command"
	layout "github.com/natter-chat/natter/nats"
	. "github.com/natter-chat/natter/test/env"
)

const (
	names              = layout.Names("natter")
	broadcastThreshold = 8
	maxFileBytes       = 1000
)

// TestFreeze makes the newest format's data set from this build, unless its folder exists: go test ./test/compat -tags freeze -run Freeze
//
// The installation begins in the first release, so that its log has the rise.
func TestFreeze(t *testing.T) {
	into, folder, addr := fmt.Sprint("testdata/v", command.NewestFormat), filepath.Join(TempDir(t), "data"), FreeAddr(t)
	Must(t, os.Mkdir(into, 0o750))
	s := NewStackOn(t, &NATS{URL: "nats://" + addr}, NewDatabase(t))
	node := LaunchBinary(t, FirstRelease(t), "dev", "--data", folder, "--nats-listen", addr, "--postgres", s.DB.URL, "--send-rate", "0",
		"--jwt-secret", JWTSecret, "--api-key", APIKey)
	node.WaitReady()
	SampleChannel(t, node.Endpoint, "early")
	s.Shards["second"] = NewDatabase(t)
	node.Replace(Binary(t), append(s.ShardFlags(), fmt.Sprint("--broadcast-threshold=", broadcastThreshold), fmt.Sprint("--max-file-bytes=", maxFileBytes))...)
	s.AwaitRise()
	js, err := jetstream.New(s.NATS.Connect(t))
	Must(t, err)

	exchanges := slices.Concat(tellFirstRelease(t, node), tellTenants(t, node), reads("", "conversations/early/messages"))
	s.DB.AwaitUpkeep(t)
	node.Backend(t).Patch(C("fleeting"), Fields{"retention_s": 0}).Want(http.StatusOK)
	reshape(t, s)
	node.WaitReady()
	exchanges = slices.Concat(exchanges, tellEveryday(t, node), tellImport(t, node))
	unfinished := beginJobs(t, node)
	awaitJobs(t, s)
	for i := range exchanges {
		exchanges[i].Answer = exchanges[i].ask(t, node)
	}
	writeLines(t, into+"/answers.jsonl", exchanges)

	Stop(t, node)
	// This one is there for its NATS, and has no sequencer.
	bus := Launch(t, append([]string{"dev", "--data", folder, "--nats-listen", addr, "--postgres", s.DB.URL, "--roles=presence"}, s.ShardFlags()...)...)
	s.AwaitStatus(func(status Status) bool { return len(status.Nodes) > 0 })
	logCommands(t, js, s, unfinished)
	WantSuccess(t, s.Run("replay"))
	writeLines(t, into+"/kv.jsonl", slices.Concat(readBucket(t, js, names.SeenBucket()), readBucket(t, js, names.RecordBucket())))
	writeLines(t, into+"/log.jsonl", readLog(t, js))
	Stop(t, bus)

	noise := regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|ALTER .* OWNER TO .*|)\n`)
	for shard, dump := range s.Dump(t) {
		write(t, dumpPath(into, shard), noise.ReplaceAllString(dump, ""))
	}
	packDevFolder(t, folder, into+"/"+devArchive)
	Must(t, isComplete(t, into))
}

// reshape splits a partition, and moves its child and another to the second shard.
func reshape(t T, s *Stack) {
	WantSuccess(t, s.Run("split", "0"))
	s.Shards["second"].Load(t, s.DB.Dump(t))
	WantSuccess(t, s.Run("move", "1", "4", "--to", "second"))
	for _, db := range s.Databases() {
		db.AwaitNone(t, "partitions WHERE holding IN ('leaving', 'awaited')")
	}
}

// logCommands appends each to its partition, as a node would.
func logCommands(t *testing.T, js jetstream.JetStream, s *Stack, commands []*command.Command) {
	for i, cmd := range commands {
		cmd.V, cmd.Node, cmd.Ref = command.NewestFormat, command.NodeID("freeze"), uint64(i+1)
		partition := s.DB.Query(t, "SELECT id FROM partitions WHERE id_hash($1) % modulus = id", cmd.ID())[0][0].(int32)
		topic := cmp.Or(cmd.Conv, layout.UserTopic)
		if cmd.Mark != nil {
			topic = layout.MarkTopic
		}
		_, err := js.Publish(t.Context(), names.LogSubject(int(partition), topic), cmd.Encode())
		Must(t, err)
	}
}

func readBucket(t *testing.T, js jetstream.JetStream, name string) (pairs []pair) {
	bucket, err := js.KeyValue(t.Context(), name)
	Must(t, err)
	keys, err := bucket.Keys(t.Context())
	Must(t, err)
	for _, key := range keys {
		e, err := bucket.Get(t.Context(), key)
		Must(t, err)
		pairs = append(pairs, pair{Bucket: name, Key: key, Value: string(e.Value())})
	}
	return pairs
}

func readLog(t *testing.T, js jetstream.JetStream) (entries []entry) {
	const partitions = 5 // Four, and the one that reshape adds.
	for partition := range partitions {
		stream, err := js.Stream(t.Context(), names.LogStream(partition))
		Must(t, err)
		state := stream.CachedInfo().State
		for i := range state.Msgs {
			m, err := stream.GetMsg(t.Context(), state.FirstSeq+i)
			Must(t, err)
			entries = append(entries, entry{Partition: partition, At: command.Position{Seq: m.Sequence, Time: m.Time.UnixNano()}, Command: m.Data})
		}
	}
	return entries
}

// packDevFolder leaves out the names of this machine's users.
func packDevFolder(t T, folder, archive string) {
	RunTool(t, "tar", append(strings.Fields("--owner=0 --group=0 --numeric-owner -czf"), archive, "-C", folder, "secrets.json", "nats", "files")...)
}
