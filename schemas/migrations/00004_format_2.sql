-- Nodes of the first release go on working after this, until the format rises.

-- +goose Up

-- +goose StatementBegin
CREATE FUNCTION admit_first_release() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF EXISTS (SELECT FROM partitions WHERE format > 1) THEN
        RAISE EXCEPTION 'this installation has risen above format 1: upgrade this node' USING ERRCODE = 'NT003';
    END IF;
    RETURN true;
END $$;

CREATE FUNCTION check_first_release_claim() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM admit_first_release();
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- The first release reads these two before partitions, so they are locked first.
ALTER TABLE conversations
    ADD tenant    text COLLATE "C" NOT NULL DEFAULT '',
    ADD roster    text NOT NULL DEFAULT '',
    ADD imported_count bigint NOT NULL DEFAULT 0, -- Its messages that were imported, which come before all others.
    ADD reactions text[], -- Null allows any.
    ADD facets    bigint[]; -- Not history: the meta_facets of its meta, or null until a job has made them.
CREATE INDEX conversations_of_tenant ON conversations (tenant, id) WHERE tenant <> '';
CREATE INDEX conversations_without_facets ON conversations (id) WHERE meta IS NOT NULL AND facets IS NULL;
ALTER TABLE members
    ADD muted_by_backend boolean NOT NULL DEFAULT false,
    ADD blocked_ns       bigint  NOT NULL DEFAULT 0, -- In a dm, when the other side last muted or unmuted them.
    ADD unread_from      bigint  NOT NULL DEFAULT 0,
    ADD kept_seq         bigint  NOT NULL DEFAULT 0; -- Their latest message with keep_unread.
CREATE INDEX members_in_charge ON members (conv_id, user_id) WHERE role <> 'member'; -- All that a hidden roster shows.

-- A conversation with its head, which is read from its last event.
-- The columns are named, since * would leave out those that the table gains later.
CREATE VIEW conversation_heads AS
SELECT c.id, c.partition, c.type, c.name, c.meta, c.history, c.join_policy, c.post_policy, c.archived, c.retention_s,
       c.member_count, c.owner_count, c.deleted, c.purging, c.expired_seq, c.expired_ts, c.expired_message_no,
       c.tenant, c.roster, c.reactions,
       GREATEST(h.seq, c.expired_seq)               AS last_seq,
       COALESCE(h.ts, c.expired_ts)                 AS last_ts,
       COALESCE(h.message_no, c.expired_message_no) AS message_count,
       CASE WHEN h.kind = 'msg' AND COALESCE(h.detail, '') NOT LIKE ALL (ARRAY['%"keep_unread":true%', '%"imported":true%'])
            THEN h.sender ELSE '' END AS last_sender
FROM conversations c
LEFT JOIN LATERAL (
    SELECT seq, ts, message_no, kind, sender, detail FROM events WHERE conv_id = c.id ORDER BY seq DESC LIMIT 1
) h ON true;

-- The first release reads conversations through this view, and nothing else does, so it shuts that release's reads out.
-- It is locked before partitions, as those reads lock the two.
CREATE OR REPLACE VIEW heads AS
SELECT id, partition, type, name, meta, history, join_policy, post_policy, archived, retention_s,
       member_count, owner_count, deleted, purging, expired_seq, expired_ts, expired_message_no,
       last_seq, last_ts, message_count, last_sender AS speaker
FROM conversation_heads WHERE (SELECT admit_first_release());

-- Every shard has a row for every id's partition, if only an outdated one. From here on, the partition
-- of a conversation or an erasure is the one that it began in, which may since have been split.
ALTER TABLE partitions
    ADD format  integer NOT NULL DEFAULT 1, -- The newest of any command that it has applied.
    ADD start_count integer NOT NULL DEFAULT 0, -- The installation's first number of partitions. A node fills this in,
    ADD modulus integer NOT NULL DEFAULT 0,     -- and this. With the next two, it is a command.Place.
    ADD shard   text    NOT NULL DEFAULT 'main',
    ADD epoch   bigint  NOT NULL DEFAULT 0,
    ADD inherited_count bigint NOT NULL DEFAULT 0, -- The event_count that it began with, if a split made it.
    -- Not history: whether this database has the partition's rows. See postgres.Holding.
    ADD holding text    NOT NULL DEFAULT 'kept',
    -- Not history: the long threads of format 1 are in reply_counts through this one. Null means all of them.
    ADD counted_conv text COLLATE "C" DEFAULT '',
    ADD counted_root bigint NOT NULL DEFAULT 0;

-- Its commits write events after partitions, so this is locked later.
ALTER TABLE events ADD files text; -- A JSON array.

-- The first release's claims are positive, and later ones negative. With no claim, it can't pass the fence to commit.
CREATE TRIGGER first_release_claim AFTER UPDATE OF owner ON partitions
    FOR EACH ROW WHEN (NEW.owner > 0) EXECUTE FUNCTION check_first_release_claim();

-- One row, which says whose database this is. It is not a function of the log.
CREATE TABLE installation (
    single   boolean PRIMARY KEY DEFAULT true CHECK (single),
    prefix   text NOT NULL,
    shard    text NOT NULL,
    settings text, -- JSON: a copy of the record in NATS. Null before the rise.
    settings_ns bigint NOT NULL DEFAULT 0 -- When that was changed. Of the two copies, the later wins.
);

-- The messages that were deleted, erased or have expired, and whose edits or reactions are not all gone yet.
CREATE TABLE leftovers (
    conv_id     text COLLATE "C" NOT NULL,
    seq         bigint  NOT NULL,
    erased      boolean NOT NULL,           -- Its edits lose their fingerprints too.
    edits_after bigint  NOT NULL DEFAULT 0, -- Its edits through this seq have been emptied.
    PRIMARY KEY (conv_id, seq)
);

-- The blocks of the search index to make again, since an erasure has emptied some of their messages.
CREATE TABLE stale_search_blocks (
    partition integer NOT NULL,
    id        bigint GENERATED ALWAYS AS IDENTITY, -- So that a block that goes stale again meanwhile has another row.
    conv_id   text COLLATE "C" NOT NULL,
    first_seq bigint NOT NULL,
    PRIMARY KEY (partition, id)
);

-- The hash by which a conversation or a user has its partition. It is command.hash.
-- +goose StatementBegin
CREATE FUNCTION id_hash(id text) RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    bytes bytea := convert_to(id, 'UTF8');
    hash bigint := 2166136261;
BEGIN
    FOR i IN 0 .. length(bytes) - 1 LOOP
        hash := ((hash # get_byte(bytes, i)) * 16777619) & 4294967295;
    END LOOP;
    RETURN hash # (hash >> 16);
END $$;

-- It is pass_fence for a caller who knows where the row is, and it returns where the row has gone. While a long transaction such as
-- a backup's is open, every version of the row is kept, and the index leads past them all. The + 0 keeps the planner off that index.
CREATE FUNCTION pass_fence_at(
    the_row tid, the_id integer, the_owner bigint, from_seq bigint, from_ns bigint,
    to_seq bigint, to_ns bigint, to_crossed_ns bigint, to_gen bigint, to_event_count bigint
) RETURNS tid LANGUAGE plpgsql AS $$
BEGIN
    UPDATE partitions
    SET log_seq = to_seq, log_ns = to_ns, crossed_ns = to_crossed_ns, gen = to_gen, event_count = to_event_count
    WHERE ctid = the_row AND id + 0 = the_id AND owner = the_owner AND log_seq = from_seq AND log_ns = from_ns
    RETURNING ctid INTO the_row;
    IF NOT FOUND THEN
        PERFORM pass_fence(the_id, the_owner, from_seq, from_ns, to_seq, to_ns, to_crossed_ns, to_gen, to_event_count);
        SELECT ctid INTO the_row FROM partitions WHERE id = the_id;
    END IF;
    RETURN the_row;
END $$;

-- It raises once a partition has been split or moved, so that work which was begun before that never lands.
CREATE FUNCTION require_epoch(now_epoch bigint, wanted bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF now_epoch IS DISTINCT FROM wanted THEN
        RAISE EXCEPTION 'the partition has been split or moved' USING ERRCODE = 'NT002';
    END IF;
END $$;
-- +goose StatementEnd

-- A user's claims, beyond their latest few, are dropped. It is a digest of the user's id, since claims outlive an erasure.
ALTER TABLE push_claims ADD claimant text COLLATE "C";
CREATE INDEX push_claims_by_claimant ON push_claims (claimant, partition, set_ns) WHERE claimant IS NOT NULL;

CREATE TABLE users (
    user_id text COLLATE "C" PRIMARY KEY,
    name    text NOT NULL,
    image   text NOT NULL,
    meta    text,
    tenants text[] NOT NULL
);

-- A suspension is kept with the revocations, so that one read checks a token and one poll finds both.
ALTER TABLE revocations
    ADD suspended_until_ts bigint NOT NULL DEFAULT 0,
    ADD suspended_for      text   NOT NULL DEFAULT '';

ALTER TABLE invites ADD creator text COLLATE "C" NOT NULL DEFAULT ''; -- Empty for the backend's, and the first release's.

-- The users who have lost a tenant, and may still be in its conversations.
CREATE TABLE tenant_audits (
    user_id   text COLLATE "C" PRIMARY KEY,
    partition integer NOT NULL,
    began_ns  bigint  NOT NULL
);

-- The dms whose blocks may differ from those of the pair's other dms.
CREATE TABLE block_audits (
    conv_id   text COLLATE "C" PRIMARY KEY,
    partition integer NOT NULL,
    began_ns  bigint  NOT NULL
);

-- A report stays after its message and its conversation have gone, until its reporter is erased.
CREATE TABLE reports (
    conv_id     text COLLATE "C" NOT NULL,
    id          text COLLATE "C" NOT NULL,
    message_seq bigint NOT NULL,
    version     bigint NOT NULL,
    reporter    text COLLATE "C" NOT NULL,
    reason      text NOT NULL,
    ts          bigint NOT NULL,
    status      text COLLATE "C" NOT NULL,
    tenant      text COLLATE "C" NOT NULL,
    PRIMARY KEY (conv_id, id)
);
CREATE INDEX reports_in_order ON reports (status, ts, id);
CREATE INDEX reports_of_tenant ON reports (tenant, status, ts, id) WHERE tenant <> '';
CREATE INDEX reports_by_reporter ON reports (reporter, conv_id, id);

-- A message as it was when reported: once for all the reports of one version, which is the seq of its last edit or its own.
CREATE TABLE report_copies (
    conv_id text COLLATE "C" NOT NULL,
    seq     bigint NOT NULL,
    version bigint NOT NULL,
    message text NOT NULL, -- JSON.
    PRIMARY KEY (conv_id, seq, version)
);

CREATE TABLE pins (
    conv_id    text COLLATE "C" NOT NULL,
    seq        bigint NOT NULL,
    pinned_seq bigint NOT NULL, -- The event that pinned it.
    PRIMARY KEY (conv_id, seq)
);

-- Not history: how many of a message's replies are live, of those through some seq.
CREATE TABLE reply_counts (
    conv_id     text COLLATE "C" NOT NULL,
    seq         bigint NOT NULL, -- The thread's root.
    counted_seq bigint NOT NULL,
    replies     bigint NOT NULL,
    PRIMARY KEY (conv_id, seq)
) WITH (fillfactor = 85);

-- The body so far of each message that is streaming, a few hundred bytes in a row.
CREATE TABLE chunks (
    conv_id text COLLATE "C" NOT NULL,
    seq     bigint  NOT NULL,
    page    integer NOT NULL,
    ts      bigint  NOT NULL, -- Of the latest chunk in it.
    text    text    NOT NULL,
    PRIMARY KEY (conv_id, seq, page)
) WITH (fillfactor = 50);

-- A facet is a hash of a key at the top of an object, with its string. Postgres can't parse \u0000, so that is replaced first.
-- +goose StatementBegin
CREATE FUNCTION meta_facets(meta text) RETURNS bigint[] LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT ARRAY(
        SELECT ('x' || left(encode(sha256(convert_to(length(key) || ':' || key || (value #>> '{}'), 'UTF8')), 'hex'), 16))::bit(64)::bigint
        FROM json_each(replace(replace(meta, '\\', '\u005c'), '\u0000', '\ufffd')::json) WHERE json_typeof(value) = 'string')
$$;
-- +goose StatementEnd

-- Not history: the index of conversations.facets, with one more for each one's tenant, under the empty key.
CREATE TABLE facets (
    conv_id text COLLATE "C" NOT NULL,
    facet   bigint NOT NULL,
    PRIMARY KEY (conv_id, facet)
);
CREATE INDEX facets_in_order ON facets (facet, conv_id);

-- The format whose way of folding words made the filter. It is zero if two ways did.
ALTER TABLE search_blocks ADD folding smallint NOT NULL DEFAULT 1;
-- The search reader has made the older blocks again through this one. Null means all of them.
ALTER TABLE outbox_readers ADD refolded_conv text COLLATE "C" DEFAULT '', ADD refolded_seq bigint NOT NULL DEFAULT 0;

CREATE TABLE files (
    conv_id  text COLLATE "C" NOT NULL,
    id       text COLLATE "C" NOT NULL,
    uploader text COLLATE "C" NOT NULL,
    stage    text   NOT NULL, -- uploading, unsent, sent or dropped.
    seq      bigint NOT NULL, -- Its message's, or zero.
    due_ts   bigint NOT NULL, -- When its time at a stage other than sent is over.
    about    text,            -- JSON. Null once it is dropped.
    PRIMARY KEY (conv_id, id)
);
CREATE INDEX files_by_message ON files (conv_id, seq, id) WHERE stage <> 'dropped';
CREATE INDEX files_by_uploader ON files (uploader, conv_id, id) WHERE stage <> 'dropped';
CREATE INDEX files_due ON files (due_ts) WHERE stage <> 'sent';

-- A key stays after its message has expired or been erased, so that no later import brings that back.
CREATE TABLE imported_keys (
    conv_id       text COLLATE "C" NOT NULL,
    client_msg_id text COLLATE "C" NOT NULL,
    root          bigint NOT NULL, -- The thread that a reply to it joins.
    PRIMARY KEY (conv_id, client_msg_id)
);
