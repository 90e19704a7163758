-- A thread's stored count is that of its live replies, as far as it has counted.
faults(conv_id, problem) AS (
    SELECT c.conv_id, format('the count of the replies to message %s is wrong', c.seq)
    FROM reply_counts c JOIN convs ON convs.id = c.conv_id
    WHERE c.conv_id >= $1 AND c.conv_id < $2 AND (c.seq <= convs.expired_seq OR c.counted_seq > convs.last_seq OR c.replies <> (
        SELECT count(*) FROM events
        WHERE conv_id = c.conv_id AND target = c.seq AND target > 0 AND kind = 'msg' AND seq <= c.counted_seq AND NOT deleted)))
