-- name: membership_columns
k.n, m.conv_id, c.history, m.joined_seq, m.left_seq, m.delivered_seq, c.last_seq, c.last_ts, c.expired_seq, c.member_count,
m.role <> 'member', c.roster = 'admins'

-- name: all_memberships
-- Every membership, past ones too, of the users $2, each after the number from $1 of the request that it is for.
SELECT {{membership_columns}}
FROM unnest($1::int[], $2::text[]) k(n, user_id),
LATERAL (SELECT * FROM members WHERE user_id = k.user_id AND {{own conv_id $3}} OFFSET 0) m {{with_head}}

-- name: some_memberships
SELECT {{membership_columns}}
FROM unnest($1::int[], $2::text[], $3::text[]) k(n, user_id, conv_id),
LATERAL (SELECT * FROM members WHERE conv_id = k.conv_id AND user_id = k.user_id AND {{own conv_id $4}} LIMIT 1) m {{with_head}}

-- name: backends_view
SELECT {{membership_columns}}
FROM unnest($1::int[], $2::text[]) k(n, conv_id),
LATERAL (SELECT k.conv_id, 0::bigint AS joined_seq, 0::bigint AS left_seq, 0::bigint AS delivered_seq, 'owner' AS role WHERE {{own k.conv_id $3}}) m {{with_head}}

-- name: revocations_of
SELECT {{standing_columns}} FROM revocations WHERE user_id = ANY ($1) AND {{own user_id $2}}

-- name: checkpoints
-- While a backup is open, Postgres keeps every version of these rows. Backwards, the index has a row's newest first, so this skips the rest.
WITH RECURSIVE p AS (
    (SELECT id, gen, log_seq, log_ns FROM partitions ORDER BY id DESC LIMIT 1)
    UNION ALL SELECT next.* FROM p, LATERAL (SELECT id, gen, log_seq, log_ns FROM partitions WHERE id < p.id ORDER BY id DESC LIMIT 1) next)
SELECT * FROM p WHERE $1::integer[] IS NULL OR id = ANY ($1)

-- name: event_ranges
SELECT {{event_columns}}, k.n
FROM unnest($1::text[], $2::bigint[], $3::bigint[]) WITH ORDINALITY k(conv_id, after, last, n),
LATERAL (SELECT * FROM events WHERE conv_id = k.conv_id AND seq > k.after AND seq <= k.last ORDER BY seq OFFSET 0) e
