package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Left to itself, Postgres plans a statement over arrays again on every run, and keeps a sequential scan that it chose
// while a table was nearly empty. So plans are pinned: made once, and on indexes. A connection of our own is told that
// when it opens. A pooler's may be another client's next, so there each batch says it again.

// pinPlans leaves Citus the choice of when to plan, since it can't plan some statements without their arguments.
const pinPlans = `SELECT set_config('plan_cache_mode',
		CASE WHEN current_setting('citus.version', true) IS NULL THEN 'force_generic_plan' ELSE 'auto' END, %[1]t),
	set_config('enable_seqscan', 'off', %[1]t), set_config('enable_bitmapscan', 'off', %[1]t),
	set_config('enable_hashjoin', 'off', %[1]t), set_config('enable_mergejoin', 'off', %[1]t),
	set_config('enable_memoize', 'off', %[1]t), set_config('jit', 'off', %[1]t)`

// freePlansForBatch puts back the server's own settings, which is what a null asks for.
const freePlansForBatch = `SELECT set_config(name, NULL, true) FROM unnest(ARRAY['plan_cache_mode',
	'enable_seqscan', 'enable_bitmapscan', 'enable_hashjoin', 'enable_mergejoin', 'enable_memoize', 'jit']) name`

var pinPlansForBatch, pinPlansForSession = fmt.Sprintf(pinPlans, true), fmt.Sprintf(pinPlans, false)

func pinSessionPlans(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, pinPlansForSession)
	return err
}
