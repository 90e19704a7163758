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
\.
COPY public.chunks (conv_id, seq, page, ts, text) FROM stdin;
\.
COPY public.conversations (id, partition, type, name, meta, history, join_policy, post_policy, archived, retention_s, member_count, owner_count, deleted, purging, expired_seq, expired_ts, expired_message_no, tenant, roster, imported_count, reactions, facets) FROM stdin;
dm:0ev8j4grebmndcyfrar2g58gp8	2	dm		\N	all	invite	members	f	0	2	0	f	f	0	0	0			0	\N	\N
ztqrdc7zt80180h8brzf84ja64	2	group		\N	joined	invite	members	f	0	2	1	f	f	0	0	0			0	\N	\N
dm:2asx994qp47ggdsd2ng0p5439r	0	dm		\N	all	invite	members	f	0	2	0	f	f	0	0	0	acme		0	\N	\N
fleeting	2	group		\N	joined	invite	members	f	0	2	0	f	f	3	1798292237652	1			0	\N	\N
archive	3	channel		\N	all	invite	members	t	0	1	1	f	f	0	0	0			3	\N	\N
album	3	channel		\N	all	invite	members	f	0	2	1	f	f	0	0	0			0	\N	\N
\.
COPY public.erasures (user_id, partition, began_ts) FROM stdin;
ola	2	1500000000000
\.
COPY public.events (seq, ts, message_no, log_seq, fingerprint, target, deleted, conv_id, kind, sender, client_msg_id, msg_id, body, data, mentions, detail, files) FROM stdin;
1	1798292237632	0	3	0	0	f	dm:0ev8j4grebmndcyfrar2g58gp8	conv	ana	\N			\N	\N	{"op":"create","conv":{"id":"dm:0ev8j4grebmndcyfrar2g58gp8","type":"dm","history":"all","join":"invite","post":"members","archived":false,"member_count":2,"last_seq":1}}	\N
2	1798292237635	1	4	0	0	f	dm:0ev8j4grebmndcyfrar2g58gp8	msg	ben	\N	01MAS93VA3NQKEZ8D7XPX4Q80D	just between us	\N	\N	\N	\N
1	1798292237637	0	5	0	0	f	ztqrdc7zt80180h8brzf84ja64	conv	ana	\N			\N	\N	{"op":"create","conv":{"id":"ztqrdc7zt80180h8brzf84ja64","type":"group","history":"joined","join":"invite","post":"members","archived":false,"member_count":2,"last_seq":1}}	\N
111	1798292246131	5	123	0	9	f	album	delete	kim	\N			\N	\N	\N	\N
9	1798292245987	5	21	0	0	t	album	msg	kim	\N	01MAS943F3YZRBZNR4JQQYN55Q		\N	\N	\N	\N
10	1798292245988	5	22	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
11	1798292245990	5	23	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
12	1798292245991	5	24	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
13	1798292245992	5	25	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
14	1798292245994	5	26	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
15	1798292245995	5	27	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
16	1798292245996	5	28	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
17	1798292245998	5	29	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
18	1798292246001	5	30	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
19	1798292246002	5	31	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
20	1798292246004	5	32	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
21	1798292246005	5	33	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
22	1798292246006	5	34	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
23	1798292246008	5	35	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
24	1798292246009	5	36	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
25	1798292246010	5	37	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
26	1798292246012	5	38	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
110	1798292246130	5	122	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
1	1798292237682	0	40	0	0	f	dm:2asx994qp47ggdsd2ng0p5439r	conv	ida	\N			\N	\N	{"op":"create","conv":{"id":"dm:2asx994qp47ggdsd2ng0p5439r","type":"dm","history":"all","join":"invite","post":"members","archived":false,"tenant":"acme","member_count":2,"last_seq":1}}	\N
2	1798292237685	0	41	0	0	f	dm:2asx994qp47ggdsd2ng0p5439r	member	ida	\N			\N	\N	{"op":"update","users":["jo"],"count":1,"role":"member","muted":true}	\N
4	1798292243450	1	12	0	0	f	fleeting	conv		\N			\N	\N	{"op":"update","conv":{"id":"fleeting","type":"group","history":"joined","join":"invite","post":"members","archived":false,"member_count":2,"last_seq":4}}	\N
1	1798292245952	0	3	0	0	f	album	conv		\N			\N	\N	{"owner":"kim","op":"create","conv":{"id":"album","type":"channel","history":"all","join":"invite","post":"members","archived":false,"member_count":3,"last_seq":1}}	\N
2	1798292245961	1	6	0	0	f	album	msg	kim	\N	01MAS943E9CSHKAQ2FPN6GHV1H		\N	\N	\N	[{"id":"eg4icszswgeqyaceljywyw37la","name":"plan.txt","type":"text/plain","size":8}]
4	1798292245966	2	10	0	3	f	album	delete	kim	\N			\N	\N	\N	\N
3	1798292245965	2	9	0	0	t	album	msg	kim	\N	01MAS943ED27GZ05XQ0QPY6JSK		\N	\N	\N	\N
5	1798292245976	3	15	-529563013039295047	2	f	album	msg	lee	options	01MAS943ER2NS5133YAWHZHHNA	Look	\N	\N	{"quote":2,"mention_all":true,"keep_unread":true,"push":false}	\N
6	1798292245978	3	16	0	2	f	album	pin	kim	\N			\N	\N	{"on":true}	\N
7	1798292245982	4	18	0	0	f	album	msg		\N	01MAS943EY5690RB8QYF7NJGEM		\N	\N	{"streaming":true}	\N
8	1798292245985	4	20	0	7	f	album	edit		\N		Try turning it off.	\N	\N	{"streamed":true}	\N
27	1798292246013	5	39	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
28	1798292246015	5	40	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
29	1798292246016	5	41	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
30	1798292246018	5	42	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
31	1798292246019	5	43	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
32	1798292246020	5	44	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
33	1798292246022	5	45	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
34	1798292246023	5	46	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
35	1798292246025	5	47	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
36	1798292246027	5	48	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
37	1798292246029	5	49	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
38	1798292246030	5	50	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
39	1798292246032	5	51	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
40	1798292246033	5	52	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
41	1798292246034	5	53	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
42	1798292246036	5	54	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
43	1798292246037	5	55	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
44	1798292246038	5	56	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
45	1798292246040	5	57	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
46	1798292246041	5	58	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
47	1798292246043	5	59	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
48	1798292246044	5	60	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
49	1798292246046	5	61	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
50	1798292246048	5	62	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
51	1798292246049	5	63	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
52	1798292246051	5	64	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
53	1798292246052	5	65	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
54	1798292246054	5	66	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
55	1798292246055	5	67	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
56	1798292246056	5	68	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
57	1798292246058	5	69	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
58	1798292246059	5	70	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
59	1798292246061	5	71	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
60	1798292246062	5	72	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
61	1798292246064	5	73	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
62	1798292246065	5	74	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
63	1798292246066	5	75	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
64	1798292246068	5	76	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
65	1798292246069	5	77	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
66	1798292246071	5	78	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
67	1798292246072	5	79	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
68	1798292246073	5	80	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
69	1798292246075	5	81	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
70	1798292246076	5	82	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
71	1798292246077	5	83	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
72	1798292246079	5	84	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
73	1798292246080	5	85	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
74	1798292246081	5	86	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
75	1798292246083	5	87	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
76	1798292246084	5	88	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
77	1798292246086	5	89	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
78	1798292246087	5	90	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
79	1798292246088	5	91	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
80	1798292246090	5	92	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
81	1798292246091	5	93	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
82	1798292246092	5	94	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
83	1798292246094	5	95	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
84	1798292246095	5	96	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
85	1798292246097	5	97	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
86	1798292246098	5	98	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
87	1798292246099	5	99	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
88	1798292246101	5	100	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
89	1798292246102	5	101	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
90	1798292246103	5	102	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
91	1798292246105	5	103	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
92	1798292246106	5	104	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
93	1798292246108	5	105	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
94	1798292246109	5	106	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
95	1798292246110	5	107	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
96	1798292246112	5	108	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
97	1798292246113	5	109	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
98	1798292246115	5	110	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
99	1798292246116	5	111	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
100	1798292246117	5	112	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
101	1798292246118	5	113	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
102	1798292246120	5	114	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
103	1798292246121	5	115	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
104	1798292246122	5	116	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
105	1798292246124	5	117	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
106	1798292246125	5	118	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
107	1798292246126	5	119	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
108	1798292246127	5	120	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
109	1798292246128	5	121	0	9	t	album	edit	kim	\N			\N	\N	\N	\N
1	1500000000000	0	130	0	0	f	archive	conv		\N			\N	\N	{"imported":true,"owner":"max","op":"create","conv":{"id":"archive","type":"channel","history":"all","join":"invite","post":"members","archived":true,"member_count":1,"last_seq":1}}	\N
2	1500000000001	1	131	3665897030778503797	0	f	archive	msg	max	root	01BMZFF601NKPF882MM80K7XJJ	antique	\N	\N	{"imported":true,"edited_ts":1500000000009}	\N
4	1500000000003	3	131	-104078550239551001	2	f	archive	msg	guest	reply	01BMZFF603PJNJN76XTJXHFW0W	indeed	\N	["max"]	{"imported":true}	\N
3	1500000000002	2	131	1904873679504407511	2	t	archive	msg		gone	01BMZFF602XGXKNQ40MQDQ3ECV		\N	\N	{"imported":true}	\N
112	1798292247784	5	134	0	0	f	album	member		\N			\N	\N	{"op":"erase","users":["snitch"],"count":1,"role":"member"}	\N
\.
COPY public.facets (conv_id, facet) FROM stdin;
\.
COPY public.files (conv_id, id, uploader, stage, seq, due_ts, about) FROM stdin;
album	eg4icszswgeqyaceljywyw37la	kim	sent	2	0	{"id":"eg4icszswgeqyaceljywyw37la","name":"plan.txt","type":"text/plain","size":8}
album	hppam4s2bsojkdbjxkik7uwvok	kim	unsent	0	1798378645971	{"id":"hppam4s2bsojkdbjxkik7uwvok","name":"unsent.txt","type":"text/plain","size":10}
album	zvgck5swlrduluafcnwdvar7m7		dropped	0	1798293145973	\N
\.
COPY public.imported_keys (conv_id, client_msg_id, root) FROM stdin;
archive	root	2
archive	gone	2
archive	reply	2
\.
COPY public.installation (single, prefix, shard, settings, settings_ns) FROM stdin;
t	natter	main	{"format":2,"changed_ns":1798292237311851357,"broadcast_threshold":8}	1798292237311851357
\.
COPY public.invites (conv_id, hash, expires_ts, uses_left, creator) FROM stdin;
album	149gg0ee3qj9k6yadrj62geqe0	0	2	kim
\.
COPY public.leftovers (conv_id, seq, erased, edits_after) FROM stdin;
\.
COPY public.members (conv_id, user_id, role, joined_seq, left_seq, read_seq, delivered_seq, muted, banned, notify, muted_by_backend, blocked_ns, unread_from, kept_seq) FROM stdin;
album	lee	member	1	0	0	0	f	f	all	f	0	0	5
album	kim	owner	1	0	9	0	f	f	all	f	0	5	0
dm:0ev8j4grebmndcyfrar2g58gp8	ben	member	1	0	0	0	f	f	all	f	0	0	0
dm:0ev8j4grebmndcyfrar2g58gp8	ana	member	1	0	0	0	f	f	all	f	0	0	0
ztqrdc7zt80180h8brzf84ja64	ben	member	1	0	0	0	f	f	all	f	0	0	0
ztqrdc7zt80180h8brzf84ja64	ana	owner	1	0	0	0	f	f	all	f	0	0	0
fleeting	ana	member	1	0	0	0	f	f	all	f	0	0	0
fleeting	ben	member	1	0	0	0	f	f	all	f	0	0	0
dm:2asx994qp47ggdsd2ng0p5439r	ida	member	1	0	0	0	f	f	all	f	0	0	0
dm:2asx994qp47ggdsd2ng0p5439r	jo	member	1	0	0	0	t	f	all	f	1798292237685895205	0	0
archive	guest	member	1	1	0	0	f	f	all	f	0	0	0
archive	max	owner	1	0	4	4	f	f	all	f	0	0	0
\.
COPY public.mentions (conv_id, seq, user_id) FROM stdin;
album	5	
archive	4	max
\.
COPY public.natter_migrations (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-26 13:37:03.055993
2	1	t	2026-12-26 13:37:03.061478
3	2	t	2026-12-26 13:37:03.087063
4	3	t	2026-12-26 13:37:03.089091
5	4	t	2026-12-26 13:37:06.2753
\.
COPY public.outbox (partition, event_count, conv_ids, after_seqs, last_seqs) FROM stdin;
\.
COPY public.outbox_readers (partition, name, event_count, refolded_conv, refolded_seq) FROM stdin;
0	search	32	\N	0
3	search	116	\N	0
2	search	7	\N	0
\.
COPY public.partitions (id, owner, log_seq, log_ns, crossed_ns, gen, event_count, format, start_count, modulus, shard, epoch, inherited_count, holding, counted_conv, counted_root) FROM stdin;
0	-5178676888406694463	47	1798292253586846764	0	5062292775014233445	32	2	4	8	main	1	0	kept	\N	6
1	0	27	1798292243754542520	0	6138136414794705064	16	2	4	4	second	1	0	gone	\N	6
4	0	281474976710657	1798292243754813534	0	-9223372036854775808	32	2	4	8	second	2	32	gone		0
3	-8325023804351039749	137	1798292253628708201	0	8127310033939042021	116	2	4	4	main	0	0	kept	\N	6
2	-5889062022240143805	17	1798292256057420945	0	5448379399184958399	7	2	4	4	main	0	0	kept	\N	6
\.
COPY public.pins (conv_id, seq, pinned_seq) FROM stdin;
album	2	6
\.
COPY public.push_claims (address_id, partition, set_ns, claimant) FROM stdin;
78xsbvm0k6awedef5jrdft5ks8	0	1798292237654386971	df5x8ns37b5fecqv9q4xk676rw
pyfpz27na9thntrk0mc0yvdehc	0	1798292237657418730	df5x8ns37b5fecqv9q4xk676rw
z021szgnb9wapgd8840akghs70	3	1798292246153510027	z6fnm2aac13cd4j19zmf9r36ag
\.
COPY public.push_devices (user_id, device, provider, address, address_id, issued_ts, set_ns) FROM stdin;
kim	watch	webhook	{"provider":"webhook","token":"of-the-watch"}	z021szgnb9wapgd8840akghs70	1798292245000	1798292246153510027
\.
COPY public.reactions (conv_id, seq, emoji, user_id, spelling) FROM stdin;
archive	2	👍	guest	👍
\.
COPY public.reply_counts (conv_id, seq, counted_seq, replies) FROM stdin;
album	2	5	1
archive	2	4	1
\.
COPY public.report_copies (conv_id, seq, version, message) FROM stdin;
album	5	5	{"t":"msg","conv_id":"album","seq":5,"ts":1798292245976,"sender":"lee","msg_id":"01MAS943ER2NS5133YAWHZHHNA","thread":2,"body":"Look"}
album	2	2	{"t":"msg","conv_id":"album","seq":2,"ts":1798292245961,"sender":"kim","msg_id":"01MAS943E9CSHKAQ2FPN6GHV1H","files":[{"id":"eg4icszswgeqyaceljywyw37la","name":"plan.txt","type":"text/plain","size":8}]}
\.
COPY public.reports (conv_id, id, message_seq, version, reporter, reason, ts, status, tenant) FROM stdin;
album	album.9fjfh5dn6e8ans576wbtz3dq1r	5	5	kim	rude	1798292246137	open	
album	album.g35zbr9ka7p80fv44ysd1r586g	2	2	lee	spam	1798292246140	closed	
\.
COPY public.revocations (user_id, before_ts, noticed_at, suspended_until_ts, suspended_for) FROM stdin;
troll	0	2026-12-26 13:37:26.149791+00	9223372036854775807	spam
ola	1500000000000	2026-12-26 13:37:36.153049+00	0	
\.
COPY public.search_blocks (conv_id, first_seq, first_ts, last_ts, words, folding) FROM stdin;
dm:0ev8j4grebmndcyfrar2g58gp8	0	1798292237635	1798292237635	00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
album	0	1798292245961	1798292245982	00000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000100000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000001000000000000000000000000000000000100000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
archive	0	1500000000001	1500000000003	00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000100000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	2
\.
COPY public.stale_search_blocks (partition, id, conv_id, first_seq) FROM stdin;
\.
COPY public.tenant_audits (user_id, partition, began_ns) FROM stdin;
\.
COPY public.users (user_id, name, image, meta, tenants) FROM stdin;
leaver	LEAVER	https://example.com/leaver	{"desk":7}	{}
\.
SELECT pg_catalog.setval('public.natter_migrations_id_seq', 5, true);
SELECT pg_catalog.setval('public.stale_search_blocks_id_seq', 1, true);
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
