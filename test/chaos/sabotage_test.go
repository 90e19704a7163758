package chaos

import (
	"testing"

	. "github.com/natter-chat/natter/test/env"
)

// sabotage takes a safeguard out of the server. With these faults, the checker must then report this promise.
type sabotage struct {
	name, faults string
	promise      int
	edits        []edit
}

type edit struct{ file, old, new string }

const tables = "schemas/migrations/00001_tables.sql"

var sabotages = []sabotage{
	{"fence", "delay a commit", 2, []edit{
		{tables, " AND owner = the_owner AND log_seq = from_seq AND log_ns = from_ns", ""},
		{"schemas/migrations/00004_format_2.sql", " AND owner = the_owner AND log_seq = from_seq AND log_ns = from_ns", ""},
	}},
	{"dedup", "kill a gateway", 3, []edit{
		{"sequencer/rules/batch.go", "d.batch.State.Priors[writeKey(d.cmd)]; ok {", "d.batch.State.Priors[writeKey(d.cmd)]; ok && false {"},
		{tables, "CREATE UNIQUE INDEX events_by_key", "CREATE INDEX events_by_key"},
	}},
	{"repair", "drop deliveries", 5, []edit{
		{"gateway/order/links.go", "h.host.Missed(header.Partition, l.completeTo, header.Position)", ""},
	}},
}

// overlay writes the patched files, and returns the file that `go build -overlay` takes.
func (s sabotage) overlay(t T) string {
	var patches []Patch
	for _, e := range s.edits {
		patches = append(patches, Patch{File: e.file, Old: e.old, New: e.new})
	}
	return Overlay(t, patches...)
}

// The runs themselves are slow, and are left to `make chaos-sabotage`.
func TestEverySabotageStillApplies(t *testing.T) {
	for _, s := range sabotages {
		s.overlay(t)
	}
}
