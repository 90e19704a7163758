package compat

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/natter-chat/natter/internal/command"
	. "github.com/natter-chat/natter/test/env"
)

// A data set is the folder testdata/vN, with what the release of format N stored:
//
//	database.sql    the shard main
//	shard-NAME.sql  each other shard
//	log.jsonl       every partition's log
//	kv.jsonl        the buckets whose entries last: first a last-seen time, and from format 2 on the settings and the map
//	answers.jsonl   what the API said of all that
//	dev.tar.gz      from format 2 on, the folder of `natter dev`, with the dumps in place of its private Postgres
const devArchive = "dev.tar.gz"

// album is the conversation that has a file, from format 2 on.
const album = "album"

func formatOf(t T, dir string) int {
	format, err := strconv.Atoi(strings.TrimPrefix(filepath.Base(dir), "v"))
	Must(t, err)
	return format
}

// eachDataSet checks those from one format on. A missing one fails its check.
func eachDataSet(t *testing.T, from int, check func(t *testing.T, dir string)) {
	t.Parallel()
	for format := from; format <= command.NewestFormat; format++ {
		name := fmt.Sprint("v", format)
		t.Run(name, func(t *testing.T) { check(t, "testdata/"+name) })
	}
}

func dumpPath(dir, shard string) string {
	if shard == command.MainShard {
		return dir + "/database.sql"
	}
	return dir + "/shard-" + shard + ".sql"
}

// otherShards returns the names of all but main.
func otherShards(dir string) (shards []string) {
	paths, _ := filepath.Glob(dumpPath(dir, "*")) // The pattern is sound.
	for _, path := range paths {
		shards = append(shards, strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "shard-"), ".sql"))
	}
	return shards
}

// restore returns a stack with the data set's databases.
func restore(t T, nats *NATS, dir string) *Stack {
	load := func(shard string) *Database {
		db := NewDatabase(t)
		db.Load(t, read(t, dumpPath(dir, shard)))
		return db
	}
	s := NewStackOn(t, nats, load(command.MainShard))
	for _, shard := range otherShards(dir) {
		s.Shards[shard] = load(shard)
	}
	return s
}

func TestEachDataSetIsComplete(t *testing.T) {
	eachDataSet(t, command.FirstFormat, func(t *testing.T, dir string) { Must(t, isComplete(t, dir)) })
}

func isComplete(t T, dir string) error {
	if formatOf(t, dir) == command.FirstFormat { // It has no unfinished job, so some of its tables are empty.
		return hasEveryKind(t, dir)
	}
	return errors.Join(hasEveryKind(t, dir), fillsEveryTable(t, dir))
}

// hasEveryKind wants an entry in the data set's own format for each kind that the format has.
func hasEveryKind(t T, dir string) (err error) {
	format := formatOf(t, dir)
	var found []command.Kind
	for _, e := range readLines[entry](t, dir+"/log.jsonl") {
		cmd, err := command.Decode(e.Command)
		Must(t, err)
		if cmd.V == format {
			found = append(found, cmd.Kind)
		}
	}
	for _, name := range captures(t, `Kind = "(\w+)"`, read(t, RepoFile(t, "internal/command/command.go"))) {
		if kind := command.Kind(name); (&command.Command{V: format, Kind: kind}).Fits() && !slices.Contains(found, kind) {
			err = errors.Join(err, fmt.Errorf("%s has no entry of the kind %s", dir, kind))
		}
	}
	return err
}

// fillsEveryTable wants each table to have a row on some shard.
func fillsEveryTable(t T, dir string) (err error) {
	dumps := read(t, dumpPath(dir, command.MainShard))
	tables := captures(t, `CREATE TABLE (\S+)`, dumps)
	for _, shard := range otherShards(dir) {
		dumps += read(t, dumpPath(dir, shard))
	}
	for _, table := range tables {
		if !regexp.MustCompile(`(?m)^COPY ` + regexp.QuoteMeta(table) + ` .*\n[^\\]`).MatchString(dumps) { // A dump ends each table with \.
			err = errors.Join(err, fmt.Errorf("%s has no row in %s", dir, table))
		}
	}
	return err
}
