package benchmarks

import (
	"testing"

	"github.com/jackc/pgx/v5"

	. "github.com/natter-chat/natter/test/env"
)

// BenchmarkBackup holds a snapshot open, as pg_dump does, so that Postgres keeps every version of the partition's row.
func BenchmarkBackup(b *testing.B) {
	const sends, between, connects = 3000, 30_000, 100
	s := newSite(b)
	pair := s.edge.Backend(b).Channel(userIDs(0, 2)...)
	send := func(b *testing.B, _ int) { s.send(b, pair, userID(0)) }
	connect := func(b *testing.B, _ int) { s.edge.Connect(b, userID(2)).Close() }
	s.measure(b, "send/before", sends, send)
	s.measure(b, "connect/before", connects, connect)

	backup, err := pgx.Connect(b.Context(), s.DB.URL)
	Must(b, err)
	defer backup.Close(b.Context())
	_, err = backup.Exec(b.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM events")
	Must(b, err)
	for i := range between {
		send(b, i)
	}
	s.measure(b, "send/"+name("commits", between), sends, send)
	s.measure(b, "connect/"+name("commits", between), connects, connect)
}
