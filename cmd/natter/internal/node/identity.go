package node

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/natter-chat/natter/fanout/delivery"
	"github.com/natter-chat/natter/internal/cluster"
	"github.com/natter-chat/natter/internal/cmdlog"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/internal/postgres"
	layout "github.com/natter-chat/natter/nats"
)

// A database belongs to one prefix, and a log to one database. A node with either wrong would take partitions
// from the live ones, or mark the log as broken and so spoil every backup. These checks change neither.

var (
	errPrefix        = errors.New("a database belongs to one prefix")
	errWrongShard    = errors.New("check which URL is whose")
	errOtherDatabase = errors.New("the live nodes of this --prefix use another database. " +
		"Check the URL and --postgres-schema; to change databases, stop every node first")
	errCantTell = errors.New("the live nodes can't reach their database, so it may not be this one. " +
		"To change databases, stop every node first")
)

// checkLabel fails if the database is another shard's, or another prefix's, unless it is to adopt this one. It returns that other prefix.
func (c *Connections) checkLabel(ctx context.Context, shard string, db *postgres.DB, adopt bool) (other string, _ error) {
	label, err := db.Label(ctx)
	if err == nil && label.Prefix == "" {
		label, err = c.inferLabel(ctx, db)
	}
	ours := label.Prefix == "" || label.Prefix == string(c.Bus.Names)
	switch {
	case err != nil:
		return "", blame(shard, err)
	case !ours && !adopt:
		return "", c.wrongPrefix(label.Prefix)
	case label.Shard != "" && label.Shard != shard:
		return "", wrongShard(shard, label.Shard)
	case ours:
		return "", nil
	}
	if answer, err := c.askLiveNodes(ctx, layout.Names(label.Prefix), shard, db); err != nil || answer != sameDatabase {
		return label.Prefix, err
	}
	return "", fmt.Errorf("--prefix: %w, and live nodes use this one under %q", errPrefix, label.Prefix)
}

func (c *Connections) wrongPrefix(recorded string) error {
	return fmt.Errorf("--prefix is %q, but %w, and this one's is %q. To take over a copy, run natter replay --accept-loss",
		c.Bus.Names, errPrefix, recorded)
}

func wrongShard(given, recorded string) error {
	return fmt.Errorf("%s is for the shard %s, but has the database of the shard %s, or a copy of it: %w", flagOf(given), given, recorded, errWrongShard)
}

// inferLabel is for a database of the first release, which has none. Its prefix is that of the log that has its checkpoint.
func (c *Connections) inferLabel(ctx context.Context, db *postgres.DB) (l postgres.Label, _ error) {
	rows, err := db.Checkpoints(ctx)
	if err != nil || len(rows) == 0 {
		return l, err
	}
	l.Shard = command.MainShard
	if rows[0].Position.Seq > 0 {
		l.Prefix, err = cmdlog.PrefixOf(ctx, c.Bus, rows[0].Position)
	}
	return l, err
}

// checkDatabases fails if live nodes use another database for any shard, or can't tell.
func (c *Connections) checkDatabases(ctx context.Context, dbs map[string]*postgres.DB, roster cluster.Roster) error {
	var g errgroup.Group
	for shard, db := range dbs {
		g.Go(func() error {
			answer, err := c.askLiveNodes(ctx, c.Bus.Names, shard, db)
			if err == nil && answer == "" && shard == command.MainShard {
				answer, err = c.askFirstRelease(ctx, db, roster)
			}
			switch {
			case err != nil:
			case answer == otherDatabase:
				err = errOtherDatabase
			case answer == cantTell:
				err = errCantTell
			}
			return blame(shard, err)
		})
	}
	return g.Wait()
}

// askFirstRelease is for owners of that release, which answer no question. Their token is the checkpoint:
// it logs a command that does nothing, and once that is answered, their database has got past it.
func (c *Connections) askFirstRelease(ctx context.Context, db *postgres.DB, roster cluster.Roster) (answer string, _ error) {
	recorded, err := c.Bus.RecordedSettings(ctx)
	if err != nil || recorded.Format > command.FirstFormat { // After the rise they commit nothing.
		return "", err
	}
	partitions := c.Bus.OwnedByFirstRelease(ctx, roster)
	if len(partitions) == 0 {
		return "", nil
	}
	deliveries, err := c.Bus.Conn.SubscribeSync(c.Bus.Node(c.Bus.ID))
	if err != nil {
		return "", err
	}
	defer func() { _ = deliveries.Unsubscribe() }()
	for _, p := range partitions {
		if err := cmdlog.Of(c.Bus, p).Probe(ctx); err != nil {
			return "", err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	m, silence := deliveries.NextMsgWithContext(waiting)
	if silence != nil {
		return cantTell, nil
	}
	d, err := delivery.Open(m.Data)
	if err != nil {
		return "", err
	}
	rows, err := db.Checkpoints(ctx)
	if at, found := rows.Of(d.Header.Partition); found && at.Position.Time >= d.Header.Position.Time {
		return sameDatabase, nil
	}
	return otherDatabase, err
}
