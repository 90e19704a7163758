package sync

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	"github.com/natter-chat/natter/internal/protocol"
	"github.com/natter-chat/natter/sync/catchup"
)

// CatchUp finds what each request has missed, and calls each once for it, in order, unless it fails first.
// One query to each shard reads all the heads. Events are read a budget's worth at a time, each range once.
func (r *Reader) CatchUp(ctx context.Context, reqs []*catchup.Request, each func(int, *catchup.Result)) error {
	results, err := r.plan(ctx, reqs)
	if err != nil {
		return err
	}
	for from := 0; from < len(results); {
		to, fetched := from, map[catchup.Range]*catchup.Fetched{}
		for events := int64(0); to < len(results) && events < catchup.MaxEvents; to++ {
			events += results[to].Want(fetched)
		}
		if err := r.fetch(ctx, fetched); err != nil {
			return err
		}
		for ; from < to; from++ {
			results[from].Fill(fetched)
			each(from, &results[from])
			results[from] = catchup.Result{}
		}
	}
	return nil
}

var (
	allMembershipsSQL  = statement("all_memberships")
	someMembershipsSQL = statement("some_memberships")
	revocationsOfSQL   = statement("revocations_of")
	backendsViewSQL    = statement("backends_view")
	checkpointsSQL     = statement("checkpoints")
	eventRangesSQL     = statement("event_ranges")
)

// asked is the arguments of a query about many requests.
type asked struct {
	places       []int32
	users, convs []string
}

// byKind sorts requests into those for all of a user's conversations, those for some, and the backend's.
func byKind(reqs []*catchup.Request) (whole, some, backend asked) {
	for i, req := range reqs {
		switch {
		case req.Backend:
			backend.addCursors(i, req)
		case req.Only:
			some.addCursors(i, req)
		default:
			whole.places, whole.users = append(whole.places, int32(i)), append(whole.users, req.User)
		}
	}
	return whole, some, backend
}

func (a *asked) addCursors(place int, req *catchup.Request) {
	for conv := range req.Cursors {
		a.places, a.users, a.convs = append(a.places, int32(place)), append(a.users, req.User), append(a.convs, conv)
	}
}

func (r *Reader) plan(ctx context.Context, reqs []*catchup.Request) ([]catchup.Result, error) {
	whole, some, backend := byKind(reqs)
	var skip command.PartitionSet
	for _, req := range reqs {
		skip = skip.Union(req.Missing)
	}
	hellos := slices.ContainsFunc(reqs, func(req *catchup.Request) bool { return !req.Live })
	shards := len(r.shards.Map().Shards())
	answers, err := postgres.Ask(ctx, r.shards, skip, func(b *postgres.Batch, own []int, into *shardAnswer) {
		into.memberships, into.revoked = make([][]catchup.Membership, len(reqs)), map[string]protocol.Standing{}
		for i, req := range reqs {
			into.memberships[i] = make([]catchup.Membership, 0, len(req.Cursors)/shards)
		}
		if hellos { // First, so that the memberships are no older.
			into.readAt = map[int]command.Position{}
			b.Query(into.scanCheckpoint, checkpointsSQL, own)
		}
		if len(whole.users) > 0 {
			b.Query(into.intoMemberships(), allMembershipsSQL, whole.places, whole.users, own)
		}
		if len(some.users) > 0 {
			b.Query(into.intoMemberships(), someMembershipsSQL, some.places, some.users, some.convs, own)
		}
		if len(backend.convs) > 0 {
			b.Query(into.intoMemberships(), backendsViewSQL, backend.places, backend.convs, own)
		}
		if hellos {
			b.Query(intoStandings(into.revoked), revocationsOfSQL, whole.users, own)
		}
	})
	if err != nil {
		return nil, err
	}
	all, gen := merge(answers.From, len(reqs)), ""
	if hellos {
		if gen, err = clientGen(all.gen, answers.Map, answers.Missing); err != nil {
			return nil, err
		}
	}
	results := make([]catchup.Result, len(reqs))
	for i, req := range reqs {
		asked := *req
		asked.Missing = answers.Missing
		results[i] = catchup.Result{Gen: gen, Standing: all.revoked[req.User], Convs: catchup.Plan(&asked, gen, all.memberships[i]), Missing: asked.Missing, ReadAt: all.readAt}
	}
	return results, nil
}

// shardAnswer is what one or more shards have about some requests.
type shardAnswer struct {
	memberships [][]catchup.Membership // By request.
	revoked     map[string]protocol.Standing
	gen         int64 // The XOR of the partitions' parts.
	readAt      map[int]command.Position
}

func (s *shardAnswer) scanCheckpoint(row postgres.Row) error {
	var partition int
	var gen int64
	var at command.Position
	err := row.Scan(&partition, &gen, &at.Seq, &at.Time)
	s.gen, s.readAt[partition] = s.gen^gen, at
	return err
}

// intoMemberships returns a row function. Its variables serve every row, or each would be allocated.
func (s *shardAnswer) intoMemberships() func(postgres.Row) error {
	var i int32
	var m catchup.Membership
	fields := []any{&i, &m.Conv, &m.History, &m.Joined, &m.Left, &m.Delivered, &m.LastSeq, &m.LastTS, &m.ExpiredTo, &m.Members, &m.Admin, &m.Veiled}
	return func(row postgres.Row) error {
		err := row.Scan(fields...)
		s.memberships[i] = append(s.memberships[i], m)
		return err
	}
}

func merge(parts []*shardAnswer, requests int) *shardAnswer {
	if len(parts) == 1 {
		return parts[0]
	}
	all := &shardAnswer{memberships: make([][]catchup.Membership, requests), revoked: map[string]protocol.Standing{}, readAt: map[int]command.Position{}}
	for _, part := range parts {
		for i := range all.memberships {
			all.memberships[i] = append(all.memberships[i], part.memberships[i]...)
		}
		maps.Copy(all.revoked, part.revoked)
		maps.Copy(all.readAt, part.readAt)
		all.gen ^= part.gen
	}
	return all
}

// clientGen adds the missing partitions' parts as they were last known, so that an outage changes nothing.
func clientGen(read int64, m *command.PartitionMap, missing command.PartitionSet) (string, error) {
	for _, p := range m.Numbers() {
		if !missing.Has(p) {
			continue
		}
		if m.Get(p).Gen == 0 {
			return "", postgres.ErrShardDown
		}
		read ^= m.Get(p).Gen
	}
	return postgres.ClientGen(read), nil
}

func (r *Reader) fetch(ctx context.Context, fetched map[catchup.Range]*catchup.Fetched) error {
	conv := func(r catchup.Range) string { return r.Conv }
	ranked := slices.SortedFunc(maps.Keys(fetched), func(a, b catchup.Range) int { return fetched[a].Rank - fetched[b].Rank })
	var budgets sync.Mutex // The shards' ranges share them.
	_, err := postgres.Spread(ctx, r.shards, ranked, conv, func(db postgres.Querier, ranges []catchup.Range) ([]struct{}, error) {
		return nil, fetchRanges(ctx, db, ranges, fetched, &budgets)
	})
	return err
}

func fetchRanges(ctx context.Context, db postgres.Querier, ranges []catchup.Range, fetched map[catchup.Range]*catchup.Fetched, budgets *sync.Mutex) error {
	var row postgres.EventRow
	var n int
	fields := row.Fields(&n)
	return db.Query(ctx, func(scanned postgres.Row) error {
		if err := scanned.Scan(fields...); err != nil {
			return err
		}
		f := fetched[ranges[n-1]]
		if f.Over() {
			return nil
		}
		e, err := row.Event()
		if err == nil {
			event := ranges[n-1].Event(&e)
			budgets.Lock()
			defer budgets.Unlock()
			f.Add(event)
		}
		return err
	}, eventRangesSQL,
		postgres.Column(ranges, func(r catchup.Range) string { return r.Conv }),
		postgres.Column(ranges, func(r catchup.Range) int64 { return r.After }),
		postgres.Column(ranges, func(r catchup.Range) int64 { return r.Last }))
}
