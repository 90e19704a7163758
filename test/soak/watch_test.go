//go:build soak

package soak

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	. "github.com/natter-chat/natter/test/env"
)

const (
	samples = 60
	// allowed is how far the last third's peak may be above the middle third's. Steady growth would give 1.5.
	allowed = 1.2
	// strayRows is how many more rows a table may have besides, since one with few swings widely.
	strayRows = 100
	// strayCommits is the same for the outbox, which gains hundreds of rows in each second that a reader pauses.
	strayCommits = 5000
	mib          = 1 << 20
)

// lasting is the tables that grow by design: a deleted conversation and an erased user each keep a row.
var lasting = []string{"conversations", "revocations"}

type gauge struct {
	name   string
	read   func() float64
	slack  float64 // Growth that is allowed on top.
	values []float64
}

type gauges []*gauge

// watch takes samples until ctx ends.
func watch(ctx context.Context, t *testing.T, s *Stack, node *Node, files string) gauges {
	js, err := jetstream.New(s.NATS.Connect(t))
	Must(t, err)
	streams := func(names ...string) (bytes float64) {
		for _, name := range names {
			stream, err := js.Stream(t.Context(), name)
			Must(t, err)
			bytes += float64(stream.CachedInfo().State.Bytes)
		}
		return bytes
	}
	sql := func(query string) float64 { return s.DB.Query(t, query)[0][0].(float64) }
	all := gauges{
		{name: "resident MiB", read: func() float64 { return metric(t, node, "process_resident_memory_bytes") / mib }},
		{name: "goroutines", read: func() float64 { return metric(t, node, "go_goroutines") }},
		{name: "open files", read: func() float64 { return metric(t, node, "process_open_fds") }},
		{name: "uploads MiB", slack: 4, read: func() float64 { return folderBytes(files) / mib }},
		{name: "feed and pushes MiB", read: func() float64 { return streams("natter_events", "natter_wakeups") / mib }},
		{name: "KV KiB", read: func() float64 { return streams("KV_natter_sessions", "KV_natter_leases", "KV_natter_seen") / 1024 }},
		{name: "log MiB", read: func() float64 { return streams("natter_log_0", "natter_log_1", "natter_log_2", "natter_log_3") / mib }},
		{name: "tables and indexes MiB", read: func() float64 {
			return sql("SELECT sum(pg_total_relation_size(relid))::float8 FROM pg_stat_user_tables") / mib
		}},
		{name: "dead rows", read: func() float64 { return sql("SELECT sum(n_dead_tup)::float8 FROM pg_stat_user_tables") }},
	}
	shown := len(all)
	// The total size would hide a leak in a small table.
	for _, row := range s.DB.Query(t, "SELECT relname::text FROM pg_stat_user_tables WHERE relname <> ALL ($1) ORDER BY 1", lasting) {
		table := row[0].(string)
		rows := &gauge{name: "rows of " + table, slack: strayRows, read: func() float64 { return sql("SELECT count(*)::float8 FROM " + table) }}
		if table == "outbox" {
			rows.slack = strayCommits
		}
		all = append(all, rows)
	}
	for tick := time.Tick(*duration / samples); ; {
		select {
		case <-ctx.Done():
			return all
		case <-tick:
		}
		line := ""
		for i, g := range all {
			g.values = append(g.values, g.read())
			if i < shown {
				line += fmt.Sprintf("%.0f %s, ", g.values[len(g.values)-1], g.name)
			}
		}
		t.Log(line)
	}
}

func (all gauges) judge(t *testing.T) {
	for _, g := range all {
		third := len(g.values) / 3
		if third == 0 {
			t.Fatal("the run ended before there was anything to compare")
		}
		middle, last := slices.Max(g.values[third:2*third]), slices.Max(g.values[2*third:])
		t.Logf("%s: at most %.1f in the middle third, and %.1f in the last", g.name, middle, last)
		if last > allowed*middle+g.slack {
			t.Errorf("%s keeps growing", g.name)
		}
	}
}

func metric(t T, node *Node, name string) float64 {
	value, err := SeriesValue(node.GetOps(t, "/metrics"), name)
	Must(t, err)
	return value
}

func folderBytes(dir string) (bytes float64) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*")) // The pattern is sound.
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil { // Otherwise it has just been removed.
			bytes += float64(info.Size())
		}
	}
	return bytes
}
