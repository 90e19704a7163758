-- name: member_columns
m.user_id, m.role, m.muted, m.joined_seq, {{read_seq}}, m.delivered_seq

-- name: member_page
SELECT {{member_columns}}
FROM (SELECT * FROM conversation_heads WHERE id = $1 LIMIT 1) c,
LATERAL ({{listed}} ORDER BY user_id LIMIT $3) m
ORDER BY m.user_id

-- name: everyone
SELECT * FROM members WHERE conv_id = c.id AND user_id > $2 AND left_seq = 0

-- name: admins_and_caller
-- Under a hidden roster, there is no plain member but $4. The first part reads the index members_in_charge.
({{everyone}} AND role <> 'member' ORDER BY user_id LIMIT $3) UNION ALL {{everyone}} AND role = 'member' AND user_id = $4

-- name: invite_page
SELECT hash, creator, expires_ts, uses_left FROM invites
WHERE conv_id = $1 AND hash > $2 AND (expires_ts = 0 OR expires_ts > $3) ORDER BY hash LIMIT $4

-- name: role
SELECT role FROM members
WHERE conv_id = $1 AND user_id = $2 AND left_seq = 0 AND NOT (SELECT deleted FROM conversations WHERE id = $1)

-- name: receipts
-- How many have got and read the message $2, of those who were members before it, its sender $3 left out.
SELECT count(*) FILTER (WHERE GREATEST(m.delivered_seq, {{read_seq}}) >= $2), count(*) FILTER (WHERE {{read_seq}} >= $2)
FROM (SELECT * FROM conversation_heads WHERE id = $1 LIMIT 1) c,
LATERAL (SELECT * FROM members WHERE conv_id = c.id AND left_seq = 0 AND joined_seq < $2 AND user_id <> $3 OFFSET 0) m
