SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.admit_first_release() RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF EXISTS (SELECT FROM partitions WHERE format > 1) THEN
        RAISE EXCEPTION 'this installation has risen above format 1: upgrade this node' USING ERRCODE = 'NT003';
    END IF;
    RETURN true;
END $$;
CREATE FUNCTION public.check_first_release_claim() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM admit_first_release();
    RETURN NULL;
END $$;
CREATE FUNCTION public.id_hash(id text) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
DECLARE
    bytes bytea := convert_to(id, 'UTF8');
    hash bigint := 2166136261;
BEGIN
    FOR i IN 0 .. length(bytes) - 1 LOOP
        hash := ((hash # get_byte(bytes, i)) * 16777619) & 4294967295;
    END LOOP;
    RETURN hash # (hash >> 16);
END $$;
CREATE FUNCTION public.meta_facets(meta text) RETURNS bigint[]
    LANGUAGE sql IMMUTABLE STRICT
    AS $$
    SELECT ARRAY(
        SELECT ('x' || left(encode(sha256(convert_to(length(key) || ':' || key || (value #>> '{}'), 'UTF8')), 'hex'), 16))::bit(64)::bigint
        FROM json_each(replace(replace(meta, '\\', '\u005c'), '\u0000', '\ufffd')::json) WHERE json_typeof(value) = 'string')
$$;
CREATE FUNCTION public.pass_fence(the_id integer, the_owner bigint, from_seq bigint, from_ns bigint, to_seq bigint, to_ns bigint, to_crossed_ns bigint, to_gen bigint, to_event_count bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE partitions
    SET log_seq = to_seq, log_ns = to_ns, crossed_ns = to_crossed_ns, gen = to_gen, event_count = to_event_count
    WHERE id = the_id AND owner = the_owner AND log_seq = from_seq AND log_ns = from_ns;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'partition % has another owner or checkpoint', the_id USING ERRCODE = 'NT001';
    END IF;
END $$;
CREATE FUNCTION public.pass_fence_at(the_row tid, the_id integer, the_owner bigint, from_seq bigint, from_ns bigint, to_seq bigint, to_ns bigint, to_crossed_ns bigint, to_gen bigint, to_event_count bigint) RETURNS tid
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.require_epoch(now_epoch bigint, wanted bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF now_epoch IS DISTINCT FROM wanted THEN
        RAISE EXCEPTION 'the partition has been split or moved' USING ERRCODE = 'NT002';
    END IF;
END $$;
CREATE FUNCTION public.take_outbox(the_partition integer, the_name text, from_count bigint, to_count bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE outbox_readers SET event_count = to_count
    WHERE partition = the_partition AND name = the_name AND event_count = from_count;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'another process reads the outbox of partition % for %', the_partition, the_name USING ERRCODE = 'NT002';
    END IF;
    DELETE FROM outbox WHERE partition = the_partition
        AND event_count <= (SELECT min(event_count) FROM outbox_readers WHERE partition = the_partition);
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.block_audits (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    partition integer NOT NULL,
    began_ns bigint NOT NULL
);
CREATE TABLE public.chunks (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    page integer NOT NULL,
    ts bigint NOT NULL,
    text text NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE public.conversations (
    id text NOT NULL COLLATE pg_catalog."C",
    partition integer NOT NULL,
    type text NOT NULL,
    name text NOT NULL,
    meta text,
    history text NOT NULL,
    join_policy text NOT NULL,
    post_policy text NOT NULL,
    archived boolean NOT NULL,
    retention_s bigint NOT NULL,
    member_count bigint NOT NULL,
    owner_count bigint NOT NULL,
    deleted boolean NOT NULL,
    purging boolean DEFAULT false NOT NULL,
    expired_seq bigint NOT NULL,
    expired_ts bigint DEFAULT 0 NOT NULL,
    expired_message_no bigint DEFAULT 0 NOT NULL,
    tenant text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    roster text DEFAULT ''::text NOT NULL,
    imported_count bigint DEFAULT 0 NOT NULL,
    reactions text[],
    facets bigint[]
)
WITH (fillfactor='90');
CREATE TABLE public.events (
    seq bigint NOT NULL,
    ts bigint NOT NULL,
    message_no bigint NOT NULL,
    log_seq bigint NOT NULL,
    fingerprint bigint NOT NULL,
    target bigint NOT NULL,
    deleted boolean DEFAULT false NOT NULL,
    conv_id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    sender text NOT NULL COLLATE pg_catalog."C",
    client_msg_id text COLLATE pg_catalog."C",
    msg_id text NOT NULL,
    body text NOT NULL,
    data text,
    mentions text,
    detail text,
    files text
);
CREATE VIEW public.conversation_heads AS
 SELECT c.id,
    c.partition,
    c.type,
    c.name,
    c.meta,
    c.history,
    c.join_policy,
    c.post_policy,
    c.archived,
    c.retention_s,
    c.member_count,
    c.owner_count,
    c.deleted,
    c.purging,
    c.expired_seq,
    c.expired_ts,
    c.expired_message_no,
    c.tenant,
    c.roster,
    c.reactions,
    GREATEST(h.seq, c.expired_seq) AS last_seq,
    COALESCE(h.ts, c.expired_ts) AS last_ts,
    COALESCE(h.message_no, c.expired_message_no) AS message_count,
        CASE
            WHEN ((h.kind = 'msg'::text) AND (COALESCE(h.detail, ''::text) !~~ ALL (ARRAY['%"keep_unread":true%'::text, '%"imported":true%'::text]))) THEN h.sender
            ELSE ''::text
        END AS last_sender
   FROM (public.conversations c
     LEFT JOIN LATERAL ( SELECT events.seq,
            events.ts,
            events.message_no,
            events.kind,
            events.sender,
            events.detail
           FROM public.events
          WHERE (events.conv_id = c.id)
          ORDER BY events.seq DESC
         LIMIT 1) h ON (true));
CREATE TABLE public.erasures (
    user_id text NOT NULL COLLATE pg_catalog."C",
    partition integer NOT NULL,
    began_ts bigint NOT NULL
);
CREATE TABLE public.facets (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    facet bigint NOT NULL
);
CREATE TABLE public.files (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    uploader text NOT NULL COLLATE pg_catalog."C",
    stage text NOT NULL,
    seq bigint NOT NULL,
    due_ts bigint NOT NULL,
    about text
);
CREATE VIEW public.heads AS
 SELECT conversation_heads.id,
    conversation_heads.partition,
    conversation_heads.type,
    conversation_heads.name,
    conversation_heads.meta,
    conversation_heads.history,
    conversation_heads.join_policy,
    conversation_heads.post_policy,
    conversation_heads.archived,
    conversation_heads.retention_s,
    conversation_heads.member_count,
    conversation_heads.owner_count,
    conversation_heads.deleted,
    conversation_heads.purging,
    conversation_heads.expired_seq,
    conversation_heads.expired_ts,
    conversation_heads.expired_message_no,
    conversation_heads.last_seq,
    conversation_heads.last_ts,
    conversation_heads.message_count,
    conversation_heads.last_sender AS speaker
   FROM public.conversation_heads
  WHERE ( SELECT public.admit_first_release() AS admit_first_release);
CREATE TABLE public.imported_keys (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    client_msg_id text NOT NULL COLLATE pg_catalog."C",
    root bigint NOT NULL
);
CREATE TABLE public.installation (
    single boolean DEFAULT true NOT NULL,
    prefix text NOT NULL,
    shard text NOT NULL,
    settings text,
    settings_ns bigint DEFAULT 0 NOT NULL,
    CONSTRAINT installation_single_check CHECK (single)
);
CREATE TABLE public.invites (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    expires_ts bigint NOT NULL,
    uses_left bigint NOT NULL,
    creator text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.leftovers (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    erased boolean NOT NULL,
    edits_after bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.members (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    joined_seq bigint NOT NULL,
    left_seq bigint NOT NULL,
    read_seq bigint NOT NULL,
    delivered_seq bigint NOT NULL,
    muted boolean NOT NULL,
    banned boolean NOT NULL,
    notify text NOT NULL,
    muted_by_backend boolean DEFAULT false NOT NULL,
    blocked_ns bigint DEFAULT 0 NOT NULL,
    unread_from bigint DEFAULT 0 NOT NULL,
    kept_seq bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='85');
CREATE TABLE public.mentions (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.natter_migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.natter_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.natter_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.outbox (
    partition integer NOT NULL,
    event_count bigint NOT NULL,
    conv_ids text[] NOT NULL,
    after_seqs bigint[] NOT NULL,
    last_seqs bigint[] NOT NULL
);
ALTER TABLE ONLY public.outbox ALTER COLUMN conv_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.outbox ALTER COLUMN after_seqs SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.outbox ALTER COLUMN last_seqs SET STORAGE EXTERNAL;
CREATE TABLE public.outbox_readers (
    partition integer NOT NULL,
    name text NOT NULL,
    event_count bigint NOT NULL,
    refolded_conv text DEFAULT ''::text COLLATE pg_catalog."C",
    refolded_seq bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='10');
CREATE TABLE public.partitions (
    id integer NOT NULL,
    owner bigint DEFAULT 0 NOT NULL,
    log_seq bigint DEFAULT 0 NOT NULL,
    log_ns bigint DEFAULT 0 NOT NULL,
    crossed_ns bigint DEFAULT 0 NOT NULL,
    gen bigint DEFAULT 0 NOT NULL,
    event_count bigint DEFAULT 0 NOT NULL,
    format integer DEFAULT 1 NOT NULL,
    start_count integer DEFAULT 0 NOT NULL,
    modulus integer DEFAULT 0 NOT NULL,
    shard text DEFAULT 'main'::text NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    inherited_count bigint DEFAULT 0 NOT NULL,
    holding text DEFAULT 'kept'::text NOT NULL,
    counted_conv text DEFAULT ''::text COLLATE pg_catalog."C",
    counted_root bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='10');
CREATE TABLE public.pins (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    pinned_seq bigint NOT NULL
);
CREATE TABLE public.push_claims (
    address_id text NOT NULL COLLATE pg_catalog."C",
    partition integer NOT NULL,
    set_ns bigint NOT NULL,
    claimant text COLLATE pg_catalog."C"
);
CREATE TABLE public.push_devices (
    user_id text NOT NULL COLLATE pg_catalog."C",
    device text NOT NULL COLLATE pg_catalog."C",
    provider text NOT NULL,
    address text NOT NULL,
    address_id text NOT NULL COLLATE pg_catalog."C",
    issued_ts bigint NOT NULL,
    set_ns bigint NOT NULL
);
CREATE TABLE public.reactions (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    emoji text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C",
    spelling text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.reply_counts (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    counted_seq bigint NOT NULL,
    replies bigint NOT NULL
)
WITH (fillfactor='85');
CREATE TABLE public.report_copies (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    version bigint NOT NULL,
    message text NOT NULL
);
CREATE TABLE public.reports (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    message_seq bigint NOT NULL,
    version bigint NOT NULL,
    reporter text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL,
    ts bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.revocations (
    user_id text NOT NULL COLLATE pg_catalog."C",
    before_ts bigint NOT NULL,
    noticed_at timestamp with time zone DEFAULT now() NOT NULL,
    suspended_until_ts bigint DEFAULT 0 NOT NULL,
    suspended_for text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.search_blocks (
    conv_id text NOT NULL COLLATE pg_catalog."C",
    first_seq bigint NOT NULL,
    first_ts bigint NOT NULL,
    last_ts bigint NOT NULL,
    words bit varying NOT NULL,
    folding smallint DEFAULT 1 NOT NULL
)
WITH (fillfactor='85');
CREATE TABLE public.stale_search_blocks (
    partition integer NOT NULL,
    id bigint NOT NULL,
    conv_id text NOT NULL COLLATE pg_catalog."C",
    first_seq bigint NOT NULL
);
ALTER TABLE public.stale_search_blocks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.stale_search_blocks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.tenant_audits (
    user_id text NOT NULL COLLATE pg_catalog."C",
    partition integer NOT NULL,
    began_ns bigint NOT NULL
);
CREATE TABLE public.users (
    user_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    image text NOT NULL,
    meta text,
    tenants text[] NOT NULL
);
COPY public.block_audits (conv_id, partition, began_ns) FROM stdin;
dm:n4zyzbp0htq99wversxn5ap0j8	1	1798292256081699032
\.
COPY public.chunks (conv_id, seq, page, ts, text) FROM stdin;
unfinished	105	0	1798292246319	Well
\.
COPY public.conversations (id, partition, type, name, meta, history, join_policy, post_policy, archived, retention_s, member_count, owner_count, deleted, purging, expired_seq, expired_ts, expired_message_no, tenant, roster, imported_count, reactions, facets) FROM stdin;
inbox:5hhgn6zpz3r6gep9srena11hz8	0	inbox		\N	all	invite	members	f	0	1	0	f	f	0	0	0			0	\N	\N
crowd	0	channel		\N	all	invite	members	f	0	9	0	f	f	0	0	0			0	\N	\N
early	0	channel	Plans	{"n":9007199254740993}	all	invite	members	f	0	5	1	f	f	0	0	0			0	\N	{}
acme-news	0	channel		{"state":"open"}	all	invite	admins	f	0	2	1	f	f	0	0	0	acme	admins	0	{🎉}	{5396741304702619682}
ops	1	channel	Ops	{"n":9007199254740993}	all	invite	members	f	0	4	1	f	f	0	0	0			0	\N	{}
doomed	1	group		\N	joined	invite	members	f	0	4	0	t	f	2	0	0			0	\N	\N
unfinished	4	group		\N	joined	invite	members	f	0	2	0	f	f	0	0	0			0	\N	\N
dm:n4zyzbp0htq99wversxn5ap0j8	1	dm		\N	all	invite	members	f	0	2	0	f	f	0	0	0			0	\N	\N
\.
COPY public.erasures (user_id, partition, began_ts) FROM stdin;
\.
COPY public.events (seq, ts, message_no, log_seq, fingerprint, target, deleted, conv_id, kind, sender, client_msg_id, msg_id, body, data, mentions, detail, files) FROM stdin;
1	1798292223148	0	2	0	0	f	early	conv		\N			\N	\N	{"op":"create","conv":{"id":"early","type":"channel","name":"Draft","history":"all","join":"invite","post":"members","archived":false,"member_count":4,"last_seq":1}}	\N
2	1798292223197	0	3	0	0	f	early	member		\N			\N	\N	{"op":"update","users":["ana"],"count":1,"role":"owner"}	\N
3	1798292223200	1	4	-4830666618796032293	0	f	early	msg	ana	root	01MAS93D70R1CVPHA0MYQAJCP6	Meet in the library	{"price":1.10}	["ben"]	\N	\N
4	1798292223204	2	5	0	3	f	early	msg	ben	\N	01MAS93D74YYJVZGWTKDW3JKF6	on my way	\N	["ana"]	\N	\N
6	1798292223209	4	7	0	0	f	early	msg	ben	\N	01MAS93D79BXAGJPW5RR0NR9Q9	bring the keys	\N	\N	\N	\N
7	1798292223211	4	8	0	4	f	early	edit	ben	\N		running late	\N	["cy"]	\N	\N
9	1798292223214	4	10	0	5	f	early	react	ana	\N			\N	\N	{"emoji":"👍","on":true}	\N
10	1798292223217	4	11	0	5	f	early	delete	cy	\N			\N	\N	\N	\N
5	1798292223207	3	6	0	0	t	early	msg	cy	\N	01MAS93D77JVGFRCM0VV2BGP8P		\N	\N	\N	\N
8	1798292223213	4	9	0	5	t	early	edit	cy	\N			\N	\N	\N	\N
11	1798292223220	4	12	0	3	f	early	react	cy	\N			\N	\N	{"emoji":"❤️","on":true}	\N
12	1798292223221	4	13	0	3	f	early	react	ben	\N			\N	\N	{"emoji":"❤️","on":true}	\N
13	1798292223223	4	14	0	3	f	early	react	ben	\N			\N	\N	{"emoji":"❤","on":false}	\N
14	1798292223227	4	16	0	0	f	early	member	ana	\N			\N	\N	{"op":"add","users":["dee","eve"],"count":2,"role":"member"}	\N
15	1798292223229	4	17	0	0	f	early	member	ana	\N			\N	\N	{"op":"remove","users":["dee"],"count":1,"role":"member"}	\N
16	1798292223231	4	18	0	0	f	early	member	ana	\N			\N	\N	{"op":"remove","users":["eve"],"count":1,"role":"member","banned":true}	\N
17	1798292223232	4	19	0	0	f	early	member	ana	\N			\N	\N	{"op":"update","users":["never-joined"],"count":1,"role":"member","banned":true}	\N
18	1798292223234	4	20	0	0	f	early	member	ana	\N			\N	\N	{"op":"update","users":["cy"],"count":1,"role":"member","muted":true}	\N
19	1798292223236	4	21	0	0	f	early	member	ana	\N			\N	\N	{"op":"update","users":["ben"],"count":1,"role":"admin"}	\N
20	1798292223244	4	24	0	0	f	early	member	fay	\N			\N	\N	{"op":"add","users":["fay"],"count":1,"role":"member"}	\N
21	1798292223252	4	25	0	0	f	early	conv	ana	\N			\N	\N	{"op":"update","conv":{"id":"early","type":"channel","name":"Plans","meta":{"n":9007199254740993},"history":"all","join":"invite","post":"members","archived":false,"member_count":5,"last_seq":21}}	\N
22	1798292223255	5	26	0	0	f	early	msg	ana	\N	01MAS93D8Q7Z0HD5N010JVME4Y	See you there	\N	\N	\N	\N
1	1798292237571	0	3	0	0	f	ops	conv		\N			\N	\N	{"op":"create","conv":{"id":"ops","type":"channel","name":"Ops","meta":{"n":9007199254740993},"history":"all","join":"invite","post":"members","archived":false,"member_count":4,"last_seq":1}}	\N
2	1798292237578	0	4	0	0	f	ops	member		\N			\N	\N	{"op":"update","users":["ana"],"count":1,"role":"owner"}	\N
3	1798292237581	1	5	7590078604209120111	0	f	ops	msg	ana	first	01MAS93V8DQSWAXP2SMSMC373Y	The meeting is in the library: 図書館で会議	{"price":1.10}	["ben"]	\N	\N
4	1798292237583	2	6	0	3	f	ops	msg	ben	\N	01MAS93V8F0P537ME9TQZ8YTVC	on my way	\N	\N	\N	\N
5	1798292237588	2	7	0	4	f	ops	edit	ben	\N		running late	\N	\N	\N	\N
7	1798292237591	3	9	0	6	f	ops	delete	名|cy	\N			\N	\N	\N	\N
6	1798292237590	3	8	0	0	t	ops	msg	名|cy	\N	01MAS93V8PRN74E354C3M1N9XV		\N	\N	\N	\N
8	1798292237596	3	10	0	3	f	ops	react	名|cy	\N			\N	\N	{"emoji":"👍","on":true}	\N
10	1798292237606	4	13	0	0	f	ops	member	ana	\N			\N	\N	{"op":"add","users":["dee","eve"],"count":2,"role":"member"}	\N
11	1798292237609	4	14	0	0	f	ops	member	ana	\N			\N	\N	{"op":"remove","users":["dee"],"count":1,"role":"member"}	\N
12	1798292237612	4	15	0	0	f	ops	member	ana	\N			\N	\N	{"op":"remove","users":["eve"],"count":1,"role":"member","banned":true}	\N
13	1798292237621	4	20	0	0	f	ops	member	fay	\N			\N	\N	{"op":"add","users":["fay"],"count":1,"role":"member"}	\N
1	1798292237639	0	28	0	0	f	inbox:5hhgn6zpz3r6gep9srena11hz8	conv		\N			\N	\N	{"op":"create","conv":{"id":"inbox:5hhgn6zpz3r6gep9srena11hz8","type":"inbox","history":"all","join":"invite","post":"members","archived":false,"member_count":1,"last_seq":1}}	\N
2	1798292237641	1	29	9210020877439305603	0	f	inbox:5hhgn6zpz3r6gep9srena11hz8	msg		n	01MAS93VA97HQ2D1CA58XNXESJ	Shipped	\N	\N	{"collapse_key":"order"}	\N
9	1798292237601	4	12	0	0	t	ops	msg	gone	\N	01MAS93V91YDDPF21QEM614PHM		\N	\N	\N	\N
1	1798292237671	0	36	0	0	f	acme-news	conv		\N			\N	\N	{"owner":"ida","op":"create","conv":{"id":"acme-news","type":"channel","meta":{"state":"draft"},"history":"all","join":"invite","post":"admins","archived":false,"tenant":"acme","roster":"admins","reactions":["🎉"],"member_count":3,"last_seq":1}}	\N
2	1798292237673	0	37	0	0	f	acme-news	conv		\N			\N	\N	{"op":"update","conv":{"id":"acme-news","type":"channel","meta":{"state":"open"},"history":"all","join":"invite","post":"admins","archived":false,"tenant":"acme","roster":"admins","reactions":["🎉"],"member_count":3,"last_seq":2}}	\N
3	1798292237675	1	38	0	0	f	acme-news	msg	ida	\N	01MAS93VBBEKF77E1EZKHEDS8F	We open in Łódź	\N	\N	\N	\N
4	1798292237677	1	39	0	3	f	acme-news	react	jo	\N			\N	\N	{"emoji":"🎉","on":true}	\N
1	1798292237687	0	42	0	0	f	crowd	conv		\N			\N	\N	{"op":"create","conv":{"id":"crowd","type":"channel","history":"all","join":"invite","post":"members","archived":false,"member_count":9,"last_seq":1}}	\N
5	1798292239336	1	44	0	0	f	acme-news	member		\N			\N	\N	{"op":"remove","users":["leaver"],"count":1,"role":"member"}	\N
14	1798292239342	4	25	0	0	f	ops	member		\N			\N	\N	{"op":"erase","users":["gone"],"count":1,"role":"member"}	\N
1	1798292246164	0	281474976710658	0	0	f	unfinished	conv		\N			\N	\N	{"op":"create","conv":{"id":"unfinished","type":"group","history":"joined","join":"invite","post":"members","archived":false,"member_count":2,"last_seq":1}}	\N
1	1798292246173	0	29	0	0	f	dm:n4zyzbp0htq99wversxn5ap0j8	conv	nat	\N			\N	\N	{"op":"create","conv":{"id":"dm:n4zyzbp0htq99wversxn5ap0j8","type":"dm","history":"all","join":"invite","post":"members","archived":false,"member_count":2,"last_seq":1}}	\N
103	1798292246315	1	281474976710761	0	2	f	unfinished	edit	nat	\N		101	\N	\N	\N	\N
105	1798292246318	3	281474976710763	0	0	f	unfinished	msg		\N	01MAS943SER7H4EY85G8FKBA6Z		\N	\N	{"streaming":true}	\N
106	1798292246320	4	281474976710765	0	0	f	unfinished	msg		\N	01MAS943SGQNYFVJ7SNMJS247G		\N	\N	{"streaming":true}	\N
107	1798292256051	4	281474976710769	0	106	f	unfinished	edit		\N		Well	\N	\N	{"streamed":true,"interrupted":true}	\N
2	1798292256081	0	34	0	0	f	dm:n4zyzbp0htq99wversxn5ap0j8	member	nat	\N			\N	\N	{"op":"update","users":["quin"],"count":1,"role":"member","muted":true}	\N
104	1798292246317	2	281474976710762	0	0	t	unfinished	msg	ola	\N	01MAS943SDV5X94211BS5R38ZW		\N	\N	\N	\N
108	1798292256069	4	281474976710771	0	2	f	unfinished	delete		\N			\N	\N	\N	\N
2	1798292246179	1	281474976710660	0	0	t	unfinished	msg	nat	\N	01MAS943N3XNN9VCR3AMS5YSHR		\N	\N	\N	\N
3	1798292246180	1	281474976710661	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
4	1798292246183	1	281474976710662	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
5	1798292246185	1	281474976710663	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
6	1798292246186	1	281474976710664	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
7	1798292246187	1	281474976710665	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
8	1798292246189	1	281474976710666	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
9	1798292246190	1	281474976710667	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
10	1798292246191	1	281474976710668	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
11	1798292246193	1	281474976710669	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
12	1798292246194	1	281474976710670	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
13	1798292246195	1	281474976710671	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
14	1798292246196	1	281474976710672	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
15	1798292246198	1	281474976710673	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
16	1798292246199	1	281474976710674	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
17	1798292246201	1	281474976710675	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
18	1798292246202	1	281474976710676	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
19	1798292246203	1	281474976710677	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
20	1798292246205	1	281474976710678	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
21	1798292246206	1	281474976710679	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
22	1798292246207	1	281474976710680	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
23	1798292246209	1	281474976710681	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
24	1798292246210	1	281474976710682	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
25	1798292246211	1	281474976710683	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
26	1798292246213	1	281474976710684	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
27	1798292246214	1	281474976710685	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
28	1798292246216	1	281474976710686	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
29	1798292246217	1	281474976710687	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
30	1798292246218	1	281474976710688	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
31	1798292246220	1	281474976710689	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
32	1798292246221	1	281474976710690	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
33	1798292246223	1	281474976710691	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
34	1798292246224	1	281474976710692	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
35	1798292246225	1	281474976710693	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
36	1798292246226	1	281474976710694	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
37	1798292246227	1	281474976710695	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
38	1798292246228	1	281474976710696	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
39	1798292246230	1	281474976710697	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
40	1798292246231	1	281474976710698	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
41	1798292246232	1	281474976710699	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
42	1798292246233	1	281474976710700	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
43	1798292246235	1	281474976710701	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
44	1798292246236	1	281474976710702	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
45	1798292246237	1	281474976710703	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
46	1798292246239	1	281474976710704	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
47	1798292246240	1	281474976710705	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
48	1798292246241	1	281474976710706	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
49	1798292246243	1	281474976710707	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
50	1798292246244	1	281474976710708	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
51	1798292246245	1	281474976710709	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
52	1798292246247	1	281474976710710	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
53	1798292246248	1	281474976710711	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
54	1798292246249	1	281474976710712	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
55	1798292246250	1	281474976710713	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
56	1798292246252	1	281474976710714	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
57	1798292246253	1	281474976710715	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
58	1798292246254	1	281474976710716	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
59	1798292246255	1	281474976710717	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
60	1798292246256	1	281474976710718	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
61	1798292246258	1	281474976710719	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
62	1798292246259	1	281474976710720	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
63	1798292246260	1	281474976710721	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
64	1798292246261	1	281474976710722	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
65	1798292246262	1	281474976710723	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
66	1798292246264	1	281474976710724	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
67	1798292246265	1	281474976710725	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
68	1798292246267	1	281474976710726	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
69	1798292246268	1	281474976710727	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
70	1798292246269	1	281474976710728	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
71	1798292246270	1	281474976710729	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
72	1798292246272	1	281474976710730	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
73	1798292246273	1	281474976710731	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
74	1798292246274	1	281474976710732	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
75	1798292246276	1	281474976710733	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
76	1798292246278	1	281474976710734	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
77	1798292246280	1	281474976710735	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
78	1798292246282	1	281474976710736	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
79	1798292246284	1	281474976710737	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
80	1798292246286	1	281474976710738	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
81	1798292246287	1	281474976710739	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
82	1798292246288	1	281474976710740	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
83	1798292246290	1	281474976710741	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
84	1798292246291	1	281474976710742	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
85	1798292246292	1	281474976710743	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
86	1798292246294	1	281474976710744	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
87	1798292246295	1	281474976710745	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
88	1798292246296	1	281474976710746	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
89	1798292246297	1	281474976710747	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
90	1798292246299	1	281474976710748	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
91	1798292246300	1	281474976710749	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
92	1798292246301	1	281474976710750	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
93	1798292246302	1	281474976710751	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
94	1798292246303	1	281474976710752	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
95	1798292246305	1	281474976710753	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
96	1798292246306	1	281474976710754	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
97	1798292246307	1	281474976710755	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
98	1798292246308	1	281474976710756	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
99	1798292246310	1	281474976710757	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
100	1798292246311	1	281474976710758	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
101	1798292246312	1	281474976710759	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
102	1798292246314	1	281474976710760	0	2	t	unfinished	edit	nat	\N			\N	\N	\N	\N
\.
COPY public.facets (conv_id, facet) FROM stdin;
ops	-5010664483709227796
acme-news	5396741304702619682
acme-news	-7985483486865540547
early	-5010664483709227796
\.
COPY public.files (conv_id, id, uploader, stage, seq, due_ts, about) FROM stdin;
\.
COPY public.imported_keys (conv_id, client_msg_id, root) FROM stdin;
\.
COPY public.installation (single, prefix, shard, settings, settings_ns) FROM stdin;
t	natter	second	{"format":2,"changed_ns":1798292237311851357,"broadcast_threshold":8}	1798292237311851357
\.
COPY public.invites (conv_id, hash, expires_ts, uses_left, creator) FROM stdin;
early	45cat7stctc8617e8kem0kvwxc	0	4	
ops	gbbjtzgq3etbbr8bjbwdgn4wsw	0	4	ana
\.
COPY public.leftovers (conv_id, seq, erased, edits_after) FROM stdin;
unfinished	2	f	102
\.
COPY public.members (conv_id, user_id, role, joined_seq, left_seq, read_seq, delivered_seq, muted, banned, notify, muted_by_backend, blocked_ns, unread_from, kept_seq) FROM stdin;
early	zoe	member	1	0	0	0	f	f	all	f	0	0	0
early	ana	owner	1	0	3	0	f	f	all	f	0	0	0
early	dee	member	14	15	13	13	f	f	all	f	0	0	0
early	eve	member	14	16	13	13	f	t	all	f	0	0	0
early	never-joined	member	0	16	0	0	f	t	all	f	0	0	0
early	cy	member	1	0	6	6	t	f	all	f	0	0	0
early	ben	admin	1	0	6	0	f	f	mentions	f	0	0	0
early	fay	member	20	0	19	19	f	f	all	f	0	0	0
ops	ana	owner	1	0	3	0	f	f	all	f	0	0	0
ops	名|cy	member	1	0	6	3	f	f	all	f	0	0	0
ops	dee	member	10	11	9	9	f	f	all	f	0	0	0
ops	eve	member	10	12	9	9	f	t	all	f	0	0	0
ops	ben	member	1	0	4	0	f	f	mentions	f	0	0	0
ops	fay	member	13	0	12	12	f	f	all	f	0	0	0
inbox:5hhgn6zpz3r6gep9srena11hz8	ben	member	1	0	0	0	f	f	all	f	0	0	0
acme-news	jo	member	1	0	0	0	f	f	all	f	0	0	0
acme-news	ida	owner	1	0	3	0	f	f	all	f	0	0	0
crowd	fan-3	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-5	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-6	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-8	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-1	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-2	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-4	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-7	member	1	0	0	0	f	f	all	f	0	0	0
crowd	fan-0	member	1	0	0	0	f	f	all	f	0	0	0
acme-news	leaver	member	1	5	0	0	f	f	all	f	0	0	0
dm:n4zyzbp0htq99wversxn5ap0j8	nat	member	1	0	0	0	f	f	all	f	0	0	0
unfinished	nat	member	1	0	2	0	f	f	all	f	0	0	0
unfinished	ola	member	1	0	104	0	f	f	all	f	0	0	0
dm:n4zyzbp0htq99wversxn5ap0j8	quin	member	1	0	0	0	t	f	all	f	1798292256081699032	0	0
\.
COPY public.mentions (conv_id, seq, user_id) FROM stdin;
early	3	ben
early	4	cy
ops	3	ben
\.
COPY public.natter_migrations (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 13:37:03.055993
2	1	t	2026-12-26 13:37:03.061478
3	2	t	2026-12-26 13:37:03.087063
4	3	t	2026-12-26 13:37:03.089091
5	4	t	2026-12-26 13:37:06.2753
\.
COPY public.outbox (partition, event_count, conv_ids, after_seqs, last_seqs) FROM stdin;
4	139	{unfinished}	{106}	{107}
1	18	{dm:n4zyzbp0htq99wversxn5ap0j8}	{1}	{2}
4	140	{unfinished}	{107}	{108}
\.
COPY public.outbox_readers (partition, name, event_count, refolded_conv, refolded_seq) FROM stdin;
1	search	17	\N	0
4	search	138	\N	0
\.
COPY public.partitions (id, owner, log_seq, log_ns, crossed_ns, gen, event_count, format, start_count, modulus, shard, epoch, inherited_count, holding, counted_conv, counted_root) FROM stdin;
1	-1967972540278941165	34	1798292256081699032	0	6138136414794705064	18	2	4	4	second	1	0	kept	\N	6
0	-6621186588916066813	46	1798292243492015968	0	5062292775014233445	32	2	4	8	main	1	0	gone	\N	6
2	-7581591026525784617	12	1798292243450733514	0	5448379399184958399	7	2	4	4	main	0	0	gone	\N	6
3	-1483232342713844271	2	1798292237316585222	0	8127310033939042021	0	2	4	4	main	0	0	gone	\N	6
4	-819927593816504103	281474976710772	1798292256076220967	0	-9223372036854775808	140	2	4	8	second	2	32	kept	\N	2
\.
COPY public.pins (conv_id, seq, pinned_seq) FROM stdin;
\.
COPY public.push_claims (address_id, partition, set_ns, claimant) FROM stdin;
78xsbvm0k6awedef5jrdft5ks8	0	1798292237654386971	df5x8ns37b5fecqv9q4xk676rw
pyfpz27na9thntrk0mc0yvdehc	0	1798292237657418730	df5x8ns37b5fecqv9q4xk676rw
\.
COPY public.push_devices (user_id, device, provider, address, address_id, issued_ts, set_ns) FROM stdin;
ben	phone	fcm	{"provider":"fcm","token":"of-the-phone"}	78xsbvm0k6awedef5jrdft5ks8	1798292237000	1798292237654386971
\.
COPY public.reactions (conv_id, seq, emoji, user_id, spelling) FROM stdin;
early	3	❤	cy	❤️
ops	3	👍	名|cy	👍
acme-news	3	🎉	jo	🎉
\.
COPY public.reply_counts (conv_id, seq, counted_seq, replies) FROM stdin;
ops	3	4	1
\.
COPY public.report_copies (conv_id, seq, version, message) FROM stdin;
\.
COPY public.reports (conv_id, id, message_seq, version, reporter, reason, ts, status, tenant) FROM stdin;
\.
COPY public.revocations (user_id, before_ts, noticed_at, suspended_until_ts, suspended_for) FROM stdin;
dee	1798292237660	2026-12-26 13:37:17.661053+00	0	
gone	1798292237662	2026-12-26 13:37:17.662973+00	0	
snitch	1798292246145	2026-12-26 13:37:26.147023+00	0	
\.
COPY public.search_blocks (conv_id, first_seq, first_ts, last_ts, words, folding) FROM stdin;
early	0	1798292223200	1798292223255	00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000001000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000100000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000010000000000000000000000000000000000000000100000100000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000100000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
inbox:5hhgn6zpz3r6gep9srena11hz8	0	1798292237641	1798292237641	00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
ops	0	1798292237581	1798292237583	00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000100000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000001010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000010000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000100000000000000000000000000000010000000000001000000100000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
acme-news	0	1798292237675	1798292237675	00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
unfinished	96	1798292246317	1798292246317	00000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
unfinished	0	1798292246179	1798292246179	00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
\.
COPY public.stale_search_blocks (partition, id, conv_id, first_seq) FROM stdin;
4	2	unfinished	96
\.
COPY public.tenant_audits (user_id, partition, began_ns) FROM stdin;
pat	4	1798292256076220967
\.
COPY public.users (user_id, name, image, meta, tenants) FROM stdin;
ida	IDA	https://example.com/ida	{"desk":7}	{acme}
jo	JO	https://example.com/jo	{"desk":7}	{acme}
pat			\N	{}
\.
SELECT pg_catalog.setval('public.natter_migrations_id_seq', 5, true);
SELECT pg_catalog.setval('public.stale_search_blocks_id_seq', 2, true);
ALTER TABLE ONLY public.block_audits
    ADD CONSTRAINT block_audits_pkey PRIMARY KEY (conv_id);
ALTER TABLE ONLY public.chunks
    ADD CONSTRAINT chunks_pkey PRIMARY KEY (conv_id, seq, page);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (conv_id, seq);
ALTER TABLE ONLY public.facets
    ADD CONSTRAINT facets_pkey PRIMARY KEY (conv_id, facet);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (conv_id, id);
ALTER TABLE ONLY public.imported_keys
    ADD CONSTRAINT imported_keys_pkey PRIMARY KEY (conv_id, client_msg_id);
ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (single);
ALTER TABLE ONLY public.invites
    ADD CONSTRAINT invites_pkey PRIMARY KEY (conv_id, hash);
ALTER TABLE ONLY public.leftovers
    ADD CONSTRAINT leftovers_pkey PRIMARY KEY (conv_id, seq);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (conv_id, user_id);
ALTER TABLE ONLY public.mentions
    ADD CONSTRAINT mentions_pkey PRIMARY KEY (conv_id, seq, user_id);
ALTER TABLE ONLY public.natter_migrations
    ADD CONSTRAINT natter_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (partition, event_count);
ALTER TABLE ONLY public.outbox_readers
    ADD CONSTRAINT outbox_readers_pkey PRIMARY KEY (partition, name);
ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pins_pkey PRIMARY KEY (conv_id, seq);
ALTER TABLE ONLY public.push_claims
    ADD CONSTRAINT push_claims_pkey PRIMARY KEY (address_id, partition);
ALTER TABLE ONLY public.push_devices
    ADD CONSTRAINT push_devices_pkey PRIMARY KEY (user_id, device);
ALTER TABLE ONLY public.reactions
    ADD CONSTRAINT reactions_pkey PRIMARY KEY (conv_id, seq, emoji, user_id);
ALTER TABLE ONLY public.reply_counts
    ADD CONSTRAINT reply_counts_pkey PRIMARY KEY (conv_id, seq);
ALTER TABLE ONLY public.report_copies
    ADD CONSTRAINT report_copies_pkey PRIMARY KEY (conv_id, seq, version);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (conv_id, id);
ALTER TABLE ONLY public.revocations
    ADD CONSTRAINT revocations_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.search_blocks
    ADD CONSTRAINT search_blocks_pkey PRIMARY KEY (conv_id, first_seq);
ALTER TABLE ONLY public.stale_search_blocks
    ADD CONSTRAINT stale_search_blocks_pkey PRIMARY KEY (partition, id);
ALTER TABLE ONLY public.tenant_audits
    ADD CONSTRAINT tenant_audits_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (user_id);
CREATE INDEX conversations_in_upkeep ON public.conversations USING btree (partition, id) WHERE ((retention_s > 0) OR purging);
CREATE INDEX conversations_of_tenant ON public.conversations USING btree (tenant, id) WHERE (tenant <> ''::text);
CREATE INDEX conversations_without_facets ON public.conversations USING btree (id) WHERE ((meta IS NOT NULL) AND (facets IS NULL));
CREATE UNIQUE INDEX events_by_key ON public.events USING btree (sender, conv_id, client_msg_id);
CREATE INDEX events_by_target ON public.events USING btree (conv_id, target, kind, seq) WHERE (target > 0);
CREATE INDEX events_deleted ON public.events USING btree (conv_id, seq) WHERE (deleted AND (kind = 'msg'::text));
CREATE INDEX facets_in_order ON public.facets USING btree (facet, conv_id);
CREATE INDEX files_by_message ON public.files USING btree (conv_id, seq, id) WHERE (stage <> 'dropped'::text);
CREATE INDEX files_by_uploader ON public.files USING btree (uploader, conv_id, id) WHERE (stage <> 'dropped'::text);
CREATE INDEX files_due ON public.files USING btree (due_ts) WHERE (stage <> 'sent'::text);
CREATE INDEX members_by_user ON public.members USING btree (user_id, conv_id);
CREATE INDEX members_in_charge ON public.members USING btree (conv_id, user_id) WHERE (role <> 'member'::text);
CREATE INDEX mentions_by_user ON public.mentions USING btree (user_id, conv_id, seq);
CREATE INDEX push_claims_by_claimant ON public.push_claims USING btree (claimant, partition, set_ns) WHERE (claimant IS NOT NULL);
CREATE INDEX reactions_by_user ON public.reactions USING btree (user_id, conv_id, seq);
CREATE INDEX reports_by_reporter ON public.reports USING btree (reporter, conv_id, id);
CREATE INDEX reports_in_order ON public.reports USING btree (status, ts, id);
CREATE INDEX reports_of_tenant ON public.reports USING btree (tenant, status, ts, id) WHERE (tenant <> ''::text);
CREATE INDEX revocations_by_time ON public.revocations USING btree (noticed_at);
CREATE TRIGGER first_release_claim AFTER UPDATE OF owner ON public.partitions FOR EACH ROW WHEN ((new.owner > 0)) EXECUTE FUNCTION public.check_first_release_claim();
