-- name: reply_count
-- The stored count of a message e's live replies, plus those that came after it. A message with none costs one probe.
CASE WHEN (SELECT seq FROM events WHERE conv_id = e.conv_id AND target = e.seq AND target > 0 AND kind = 'msg' LIMIT 1) IS NULL THEN 0 ELSE (
    SELECT COALESCE(c.replies, 0) + (
        SELECT count(*) FROM events WHERE conv_id = e.conv_id AND target = e.seq AND {{uncounted_reply}} AND NOT deleted)
    FROM (SELECT) one LEFT JOIN reply_counts c ON c.conv_id = e.conv_id AND c.seq = e.seq) END

-- name: as_they_stand
-- The columns of a message e as it now stands, given current_edit. Edits and reactions are looked up,
-- not kept in the message's row, so they can't drift from the events. A deleted message's may not all be gone yet.
{{message_columns}}, CASE WHEN {{ends_stream}} THEN 0 ELSE COALESCE(edit.ts, 0) END,
{{sent_streaming}} AND edit.seq IS NULL AND NOT e.deleted, {{interrupts}} AND NOT e.deleted,
(SELECT seq FROM pins WHERE conv_id = e.conv_id AND seq = e.seq) IS NOT NULL,
{{reply_count}},
(SELECT json_agg(json_build_object('emoji', spelling, 'count', n) ORDER BY n DESC, spelling) FROM (
    SELECT max(spelling) AS spelling, count(*) AS n FROM reactions
    WHERE conv_id = e.conv_id AND seq = e.seq AND NOT e.deleted GROUP BY emoji) tally)

-- name: history
-- Up to $4 messages from seq $2 to $3, from one end. The caller gives direction and in_thread.
SELECT {{as_they_stand}}
FROM (SELECT * FROM events WHERE conv_id = $1 AND seq BETWEEN $2 AND $3 AND kind = 'msg' {{in_thread}}
    ORDER BY seq {{direction}} LIMIT $4) e {{current_edit}}
ORDER BY e.seq {{direction}}

-- name: messages_at
SELECT {{as_they_stand}}
FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY k(conv_id, seq, n)
CROSS JOIN LATERAL (SELECT * FROM events WHERE conv_id = k.conv_id AND seq = k.seq AND kind = 'msg' LIMIT 1) e {{current_edit}}
ORDER BY k.n

-- name: live_text
-- The message $2 with its content as it now stands, unless it is deleted or before the seq $3.
SELECT {{message_columns}}
FROM (SELECT * FROM events WHERE conv_id = $1 AND seq = $2 AND seq >= $3 AND kind = 'msg' AND NOT deleted LIMIT 1) e {{current_edit}}

-- name: quoted
-- The start of each of the messages $2 and $3 that the user $1 may see. The backend has no membership, and sees all.
SELECT n, sender, CASE WHEN deleted THEN '' ELSE left(body, $4) END, deleted FROM (
    SELECT k.n, e.sender, e.deleted, {{current_content}}
    FROM unnest($2::text[], $3::bigint[]) WITH ORDINALITY k(conv_id, seq, n)
    CROSS JOIN LATERAL (SELECT * FROM events WHERE conv_id = k.conv_id AND seq = k.seq LIMIT 1) e {{current_edit}}
    WHERE $1 = '' OR (SELECT m.joined_seq <= k.seq OR (SELECT history FROM conversations WHERE id = k.conv_id) = 'all'
        FROM members m WHERE conv_id = k.conv_id AND user_id = $1)) found(n, sender, deleted, body)

-- name: pins
-- Up to $4 of the pinned messages from seq $2 on, pinned before the event $3.
SELECT seq, pinned_seq FROM pins WHERE conv_id = $1 AND seq >= $2 AND pinned_seq < $3 ORDER BY pinned_seq DESC LIMIT $4

-- name: reactors
-- Up to $5 of those after $4 who gave a live message the emoji $3. The backend's own has no user. With $6, only that user.
SELECT user_id FROM reactions WHERE conv_id = $1 AND seq = $2 AND emoji = $3 AND user_id > $4 {{only}}
    AND NOT (SELECT deleted FROM events WHERE conv_id = $1 AND seq = $2) ORDER BY user_id LIMIT $5

-- name: own_reactions
SELECT k.n, r.emoji
FROM unnest($2::text[], $3::bigint[]) WITH ORDINALITY k(conv_id, seq, n),
LATERAL (SELECT emoji FROM reactions WHERE user_id = $1 AND conv_id = k.conv_id AND seq = k.seq OFFSET 0) r

-- name: sender_and_root
SELECT sender, CASE WHEN target > 0 THEN target ELSE seq END FROM events WHERE conv_id = $1 AND seq = $2 AND kind = 'msg'

-- name: seq_of_key
SELECT seq FROM events WHERE sender = $2 AND conv_id = $1 AND client_msg_id = $3 AND kind = 'msg'

-- name: superseded
-- CASE, so that only a live message's detail is parsed.
SELECT seq FROM events WHERE conv_id = $1 AND seq >= $2 AND seq < $3
    AND CASE WHEN kind = 'msg' AND NOT deleted THEN detail::json ->> 'collapse_key' = $4 END

-- name: followers
-- The members who wrote in the thread $2 or are mentioned in it, from seq $3 on. With $5, no plain member but $6.
WITH thread AS (
    SELECT seq, sender FROM events WHERE conv_id = $1 AND seq = $2 AND seq >= $3
    UNION ALL
    SELECT seq, sender FROM events WHERE conv_id = $1 AND target = $2 AND target > 0 AND kind = 'msg' AND seq >= $3 AND NOT deleted
), named AS (
    SELECT sender AS id FROM thread
    UNION SELECT m.user_id FROM thread, LATERAL (SELECT user_id FROM mentions WHERE conv_id = $1 AND seq = thread.seq OFFSET 0) m
)
SELECT id FROM named
WHERE (SELECT left_seq = 0 AND (NOT $5 OR role <> 'member' OR user_id = $6) FROM members WHERE conv_id = $1 AND user_id = named.id)
ORDER BY id LIMIT $4

-- name: event_page
SELECT {{event_columns}} FROM events e WHERE conv_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT $4
