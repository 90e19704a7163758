package sync

import (
	"context"
	"maps"
	"time"

	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
)

var (
	standingSQL          = statement("standing")
	recentRevocationsSQL = statement("recent_revocations")
)

func intoStandings(standings map[string]protocol.Standing) func(postgres.Row) error {
	return func(row postgres.Row) error {
		var user string
		var s protocol.Standing
		err := row.Scan(&user, &s.RevokedBefore, &s.UntilTS, &s.Reason)
		standings[user] = s
		return err
	}
}

// Standing returns whether a user's tokens work.
func (r *Reader) Standing(ctx context.Context, user string) (protocol.Standing, error) {
	standings := map[string]protocol.Standing{}
	err := r.shards.Of(user).Query(ctx, intoStandings(standings), standingSQL, user)
	return standings[user], err
}

// revocationOverlap is longer than any commit, which stamps its rows with the time that it began.
const revocationOverlap = time.Minute

// Revocations returns the standings that have changed, at least, since the last call with the same since,
// in which it keeps each partition's time. It passes over those whose shard is down.
func (r *Reader) Revocations(ctx context.Context, since map[int]time.Time) (map[string]protocol.Standing, error) {
	type answer struct {
		partitions []int
		now        time.Time
		standings  map[string]protocol.Standing
	}
	answers, err := postgres.Ask(ctx, r.shards, r.shards.Down(), func(b *postgres.Batch, own []int, a *answer) {
		a.partitions, a.standings = own, map[string]protocol.Standing{}
		if own == nil {
			a.partitions = r.shards.Map().Numbers()
		}
		var from time.Time // The earliest. With none, it is just now.
		for _, p := range a.partitions {
			if from.IsZero() || !since[p].IsZero() && since[p].Before(from) {
				from = since[p]
			}
		}
		b.Query(postgres.Into(&a.now), "SELECT now()")
		b.Query(intoStandings(a.standings), recentRevocationsSQL, from.IsZero(), from, revocationOverlap, own)
	})
	all := map[string]protocol.Standing{}
	if err != nil {
		return all, err
	}
	for _, a := range answers.From {
		maps.Copy(all, a.standings)
		for _, p := range a.partitions {
			since[p] = a.now
		}
	}
	return all, nil
}
