-- Rows belong to a conversation that is live, or that is still being purged.
owners AS (
    SELECT conv_id FROM events WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM members WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM reactions WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM mentions WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM imported_keys WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM files WHERE conv_id >= $1 AND conv_id < $2 AND stage <> 'dropped'
    UNION SELECT conv_id FROM reply_counts WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM pins WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM chunks WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM report_copies WHERE conv_id >= $1 AND conv_id < $2
    UNION SELECT conv_id FROM invites WHERE conv_id >= $1 AND conv_id < $2),
faults(conv_id, problem) AS (
    SELECT o.conv_id, CASE WHEN c.deleted THEN 'it is marked as deleted and purged, but has rows' ELSE 'it has rows, but none in conversations' END
    FROM owners o LEFT JOIN heads c ON c.id = o.conv_id WHERE c.id IS NULL OR c.deleted AND NOT c.purging)
