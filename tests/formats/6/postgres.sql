--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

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

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: _sqlx_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);


--
-- Name: authority; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.authority (
    pin text NOT NULL,
    next_pin text,
    is_switched bigint NOT NULL,
    was_switched bigint NOT NULL,
    handover text
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    number bigint NOT NULL,
    at bigint NOT NULL,
    action text NOT NULL,
    actor text NOT NULL,
    address text,
    request_id text,
    vm text,
    owner text,
    group_name text,
    detail text,
    refusal text,
    shift bigint NOT NULL,
    actor_name text,
    actor_verified bigint,
    owner_verified bigint
);


--
-- Name: group_sizes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.group_sizes (
    group_name text NOT NULL,
    state text NOT NULL,
    vms bigint NOT NULL
);


--
-- Name: holds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.holds (
    vm_id text NOT NULL,
    key_id text NOT NULL,
    expires_at bigint NOT NULL
);


--
-- Name: lease_clock; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.lease_clock (
    reading bigint NOT NULL,
    read_at bigint NOT NULL
);


--
-- Name: logins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.logins (
    id text NOT NULL,
    digest text NOT NULL,
    key_id text,
    aws_arn text,
    group_name text NOT NULL,
    owner text NOT NULL,
    created_at bigint NOT NULL,
    logged_out_at bigint,
    revoked_at bigint,
    person_id text,
    job_claims text,
    suspended_on bigint,
    used_on bigint DEFAULT 0 NOT NULL,
    has_idled_out bigint DEFAULT 0 NOT NULL
);


--
-- Name: machines; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.machines (
    id text NOT NULL,
    group_name text NOT NULL,
    project text,
    name text,
    destroyed_at bigint,
    ticketed_at bigint
);


--
-- Name: masters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.masters (
    name text NOT NULL,
    place text,
    running bigint NOT NULL,
    seen_at bigint NOT NULL,
    removals bigint DEFAULT 0 NOT NULL,
    first_removal bigint,
    latest_removal bigint,
    asked_at bigint,
    noted_up_to text,
    urls text,
    pins text
);


--
-- Name: page_tokens; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.page_tokens (
    digest text NOT NULL,
    stage text NOT NULL,
    viewer text NOT NULL,
    login_id text,
    expires_at bigint NOT NULL,
    operator_name text,
    CONSTRAINT page_tokens_check CHECK (((viewer = 'developer'::text) = (login_id IS NOT NULL))),
    CONSTRAINT page_tokens_stage_check CHECK ((stage = ANY (ARRAY['link'::text, 'session'::text]))),
    CONSTRAINT page_tokens_viewer_check CHECK ((viewer = ANY (ARRAY['operator'::text, 'developer'::text])))
);


--
-- Name: persons; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.persons (
    id text NOT NULL,
    kind text NOT NULL,
    known_by text NOT NULL,
    name text NOT NULL,
    created_at bigint NOT NULL,
    removed_at bigint,
    CONSTRAINT persons_kind_check CHECK ((kind = ANY (ARRAY['personal_key'::text, 'aws'::text, 'sso'::text])))
);


--
-- Name: pin_checks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pin_checks (
    id text NOT NULL,
    readiness text NOT NULL
);


--
-- Name: placements; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.placements (
    vm_id text NOT NULL,
    master text NOT NULL,
    owed bigint NOT NULL,
    trouble text,
    former_key text,
    key_is_off bigint DEFAULT 0 NOT NULL,
    CONSTRAINT placements_trouble_check CHECK ((trouble = ANY (ARRAY['lost'::text, 'banned'::text])))
);


--
-- Name: reports; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports (
    vm_id text NOT NULL,
    body text NOT NULL
);


--
-- Name: service_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.service_keys (
    id text NOT NULL,
    digest text NOT NULL,
    group_name text NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint,
    uses_left bigint,
    retired_at bigint,
    revoked_at bigint,
    person_id text,
    pin text
);


--
-- Name: sign_ins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sign_ins (
    person_id text NOT NULL,
    claims text NOT NULL,
    token_claims text NOT NULL,
    refresh_token text,
    refused_at bigint,
    next_check_at bigint,
    refreshing_on bigint,
    trouble text
);


--
-- Name: spent_challenges; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.spent_challenges (
    challenge text NOT NULL,
    expires_at bigint NOT NULL
);


--
-- Name: tickets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tickets (
    digest text NOT NULL,
    machine_id text NOT NULL,
    login_id text NOT NULL,
    expires_at bigint NOT NULL,
    spent_by text
);


--
-- Name: vms; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.vms (
    id text NOT NULL,
    group_name text NOT NULL,
    state text NOT NULL,
    cause text,
    public_key text NOT NULL,
    token_digest text,
    machine_id text,
    login_id text,
    key_id text,
    owner text NOT NULL,
    created_at bigint NOT NULL,
    seen_at bigint NOT NULL,
    renewed_on bigint DEFAULT 0 NOT NULL,
    expired_at bigint,
    cause_code text,
    person_id text,
    reported_health text,
    agent_version text,
    salt_version text,
    CONSTRAINT vms_state_check CHECK ((state = ANY (ARRAY['active'::text, 'lapsed'::text, 'removed'::text])))
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2026-12-31 10:20:10.924958+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 154736822);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2026-12-31 10:20:11.083581+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 20093218);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2026-12-31 10:20:11.107628+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 40060118);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2026-12-31 10:20:11.151624+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 49183365);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2026-12-31 10:20:11.205417+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 18303542);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2026-12-31 10:20:11.225529+00', true, '\xdb4273fdab4cb003ef79fc01c08455e4d3220e1a4e6c53ecc7e57e80b62ee51e2fc1df8d41012a58fcb70c2b350f9500', 22169792);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('7007eabf3798709d6730e440c36451ebefa4be20cc0a014443cd55e8c163e2c6', 'f007b2d7f5099db8438fa2868ef55dab80d60fdb18df9e07b735ae627363ef0f', 0, 0, NULL);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798712398943, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key e89da4ed0ac4', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1798712399272, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1798712399499, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin f007b2d7f5099db8438fa2868ef55dab80d60fdb18df9e07b735ae627363ef0f', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1798712400428, 'log_in', 'key e89da4ed0ac4', '127.0.0.1', 'cdb6530a508f8f21', NULL, 'dev', 'linux-dev-vm', 'login 5a83d49b861f', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1798712400898, 'enrol', 'login 5a83d49b861f', '127.0.0.1', '0fe6b4a7cbebf554', 'linux-dev-vm-67421c299539f068', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1798712401223, 'enrol', 'login 5a83d49b861f', '127.0.0.1', '21bc52509010642e', 'linux-dev-vm-09918dd6251cc01f', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1798712401402, 'GET /', 'unknown', '127.0.0.1', '445ae858e8cd2624', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1798712401604, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '987cda156fb0211e', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 44f470192bdf', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798712401730, 'enrol', 'login 44f470192bdf', '127.0.0.1', '5b0c185ed8a387fb', 'linux-dev-vm-06fa63255e5427c4', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1798712401758, 'log_out', 'login 44f470192bdf', '127.0.0.1', 'f05a194576f17edd', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 44f470192bdf', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1798712401918, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key 0191566ec9b2', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1798712401998, 'log_in', 'key 0191566ec9b2', '127.0.0.1', '7e6b1a36a27a5e81', NULL, 'carol', 'linux-dev-vm', 'login 564a460a558c', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (13, 1798712403588, 'log_in', 'provider ci', '127.0.0.1', '8efbf84e0a18aa8e', NULL, 'job', 'linux-dev-vm', 'login b8d29855a59b', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (14, 1798712403938, 'log_in', 'provider company', '127.0.0.1', 'a029cc04fc423c30', NULL, 'alice@example.com', 'linux-dev-vm', 'login 81dc1c2d5eeb', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (15, 1798712404044, 'log_in', 'key e89da4ed0ac4', '127.0.0.1', '8a2690cea8b82b0f', NULL, 'dev', 'linux-dev-vm', 'login 617fc8e19ed1', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (16, 1798712405286, 'enrol', 'login 617fc8e19ed1', '127.0.0.1', '73094fdf35caea72', 'linux-dev-vm-0db5641ba29bd61d', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (17, 1798712408888, 'log_out', 'login 617fc8e19ed1', '127.0.0.1', 'd18775dc41c00d3c', NULL, 'dev', 'linux-dev-vm', 'login 617fc8e19ed1', NULL, 0, 'dev', 0, 0);


--
-- Data for Name: group_sizes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.group_sizes VALUES ('linux-dev-vm', 'active', 4);


--
-- Data for Name: holds; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: lease_clock; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.lease_clock VALUES (0, 1798712399148);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('44f470192bdf', '44f470192bdf630f761b884bb703f1e484e69caa908ca2923a29df32b455aa57', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798712401604, 1798712401758, NULL, NULL, NULL, NULL, 2456, 0);
INSERT INTO public.logins VALUES ('564a460a558c', '564a460a558cb5ed75034ccfc625590e0e6c9f9ca7466b124b3529309f41b057', '0191566ec9b2', NULL, 'linux-dev-vm', 'carol', 1798712401998, NULL, NULL, '6b6b1a7b73d7', NULL, NULL, 2850, 0);
INSERT INTO public.logins VALUES ('5a83d49b861f', '5a83d49b861f41aa5e50de9ce5002023b2551e06c1bd019d9966e5e967203dba', 'e89da4ed0ac4', NULL, 'linux-dev-vm', 'dev', 1798712400428, NULL, NULL, NULL, NULL, NULL, 1280, 0);
INSERT INTO public.logins VALUES ('617fc8e19ed1', '617fc8e19ed1414570b5de063691869acbab86be9adc31cddbb3ab3dfc65e93d', 'e89da4ed0ac4', NULL, 'linux-dev-vm', 'dev', 1798712404044, 1798712408888, NULL, NULL, NULL, NULL, 4896, 0);
INSERT INTO public.logins VALUES ('81dc1c2d5eeb', '81dc1c2d5eeb213db5499b1dcf2085cb841c75c13566bf496b933b0a41c5d807', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1798712403938, NULL, NULL, '715fde001466', NULL, NULL, 4790, 0);
INSERT INTO public.logins VALUES ('b8d29855a59b', 'b8d29855a59b03f99caf5892ade2c7ce78c3ea1593325a1dcf727ba9d219282c', NULL, NULL, 'linux-dev-vm', 'job', 1798712403588, NULL, NULL, NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', NULL, 4440, 0);


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('087197b31e8542dd66902837382a2ee1f2ad6287c841e7d494acf6396dd6c936', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1798712401099);
INSERT INTO public.machines VALUES ('c581acae5f6c1b09dd29be29c7ff81337c30204072e081bce0e1327b5272c5a0', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1798712400701);
INSERT INTO public.machines VALUES ('d27814ae3d0fb415bfee3dd1eb6a665d70f8d2589de585a712f4986a9ae4f7c0', 'linux-dev-vm', 'env', 'attached', NULL, 1798712404172);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798712411354, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', '7007eabf3798709d6730e440c36451ebefa4be20cc0a014443cd55e8c163e2c6,f007b2d7f5099db8438fa2868ef55dab80d60fdb18df9e07b735ae627363ef0f');


--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('6b6b1a7b73d7', 'personal_key', 'carol', 'carol', 1798712401919, NULL);
INSERT INTO public.persons VALUES ('715fde001466', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1798712403937, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('564a460a558c', 'ready');
INSERT INTO public.pin_checks VALUES ('5a83d49b861f', 'ready');
INSERT INTO public.pin_checks VALUES ('617fc8e19ed1', 'ready');
INSERT INTO public.pin_checks VALUES ('81dc1c2d5eeb', 'ready');
INSERT INTO public.pin_checks VALUES ('b8d29855a59b', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-06fa63255e5427c4', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-09918dd6251cc01f', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-0db5641ba29bd61d', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-67421c299539f068', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-06fa63255e5427c4', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-09918dd6251cc01f', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-0db5641ba29bd61d', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-67421c299539f068', 'main', 0, NULL, NULL, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-06fa63255e5427c4', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2026-12-31T10:20:01.84556959Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-09918dd6251cc01f', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2026-12-31T10:20:01.298635626Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-0db5641ba29bd61d', '{"agent_version":"0.2.0","highstate":{"at":"2026-12-31T10:20:08Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","saltenv":"base"},"minion_running":null,"received_at":"2026-12-31T10:20:08.645325581Z","salt_version":"3006.30","system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-67421c299539f068', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2026-12-31T10:20:01.025563871Z","salt_version":null,"system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('0191566ec9b2', '0191566ec9b29b2383ef726cd0ac9e7f2aec2617893396db7f2e1ea582413454', 'linux-dev-vm', 1798712401918, NULL, NULL, NULL, NULL, '6b6b1a7b73d7', '7007eabf3798709d6730e440c36451ebefa4be20cc0a014443cd55e8c163e2c6');
INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798712399272, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO public.service_keys VALUES ('e89da4ed0ac4', 'e89da4ed0ac4169bb3c491eb359b28f13081d516b40bdd13a10a3096de5a2de5', 'linux-dev-vm', 1798712398943, NULL, NULL, NULL, NULL, NULL, '7007eabf3798709d6730e440c36451ebefa4be20cc0a014443cd55e8c163e2c6');


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('715fde001466', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', 'W0ux-0pua9ttc9vXH1uL7fdN1WCQc74QPdoin_aSqvnxScK46hLvpQLPIptu13GCWkpPYddMas6EIvlJn-89IpodDRbi7EY', NULL, 1798713003938, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b362ea9e778aef415745fb28c3986a84f135558539f13350ab4bbbf3c4321b206ebc4b7b8fd33862cc8a204', 1798713001000);
INSERT INTO public.spent_challenges VALUES ('7c903d5da775bfd24a8adb863f6de630a82d55fda00a5580cc9d2e8457523a54', 1798716003915);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('3e8e21e5634008bd1fa5b30f16f44adecf380449a18890e7945ef40f7ab6e9fa', 'd27814ae3d0fb415bfee3dd1eb6a665d70f8d2589de585a712f4986a9ae4f7c0', '617fc8e19ed1', 1798713004172, 'linux-dev-vm-0db5641ba29bd61d');
INSERT INTO public.tickets VALUES ('7ab276b318c40ae851af2d499f7bebc9145c74e821fcd9e3ee7b9054126da079', '087197b31e8542dd66902837382a2ee1f2ad6287c841e7d494acf6396dd6c936', '5a83d49b861f', 1798713001099, 'linux-dev-vm-09918dd6251cc01f');
INSERT INTO public.tickets VALUES ('dbd8e12a4518aea9230c6d13c74211d9caaf5e4eb816a2b4b656e41b93d699f4', 'c581acae5f6c1b09dd29be29c7ff81337c30204072e081bce0e1327b5272c5a0', '5a83d49b861f', 1798713000701, 'linux-dev-vm-67421c299539f068');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-06fa63255e5427c4', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA17DlgP7DHcFyV34gN/1J
g6kOmIkkLmICV9l80ZlkarrEjqhqjqtkjWDdk44BmGr3lcgxwW7bRe1oNBAowtZ0
t8QFqm55lDY12IAbJ2YC17QhAVfwQQS4s99WMW8UxycJCm2DIhpVrHufNMiUt7nT
8ZKfo7KZV7cuH2uVchCjWBfLBJnWFWbjkOeKwLwZNaWgyoXRQXN4fDCnnYitjIV1
PS6PzcE2vYfwZlWclOlA1MChT4Nfg8emmE6qbMiiCWK4zBqPVu+EAMBgLQBwF6X9
X8AjykRji6atbDYWALpdPZ+/Q2evexuTre5z515r57hbKbNM1oqHR4rvuBwMHC/0
IwIDAQAB
-----END PUBLIC KEY-----
', 'b155de1b13b26f585c17aa558862dc7e02aa21e0a164e384b2d9bb711aff3063', NULL, '44f470192bdf', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798712401730, 1798712401730, 2582, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-09918dd6251cc01f', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAmqImtPha9zrdimF0DG2v
bOEnTCiCNP78N7LQwBuhRtgJsmkdz8ufYil37NQ0FBTGpNYI9bFpndfHLQNY+jOf
iENZT4pAK1G/2Kwrd/Aqv+W0J/tNijyKYko7leHKHXfkwWa1PdCKZhM5EDy4G5pu
fvFb+CfZszsFPoEJf+vM5IBWGqDuOiJD/xBH9W92d1g/3BBSJVGEA81fjJm9DRy+
15/+ixGZk5edLoPJYSW3KdsP8H/n30B5pkelF+0kqxPc6OlB0XIBMyQmMttlWJSf
oY3HSAzW0F6nYuIfxEP6mRf+jqOlAnLtZZaqD5EfYrAmbDAVt/a3zEcEGkIOKgQ0
3QIDAQAB
-----END PUBLIC KEY-----
', '2325190494aa3e1f3b7c3ceeecdbee2417f3e3f39734bc2b614f6c6fe166924b', '087197b31e8542dd66902837382a2ee1f2ad6287c841e7d494acf6396dd6c936', '5a83d49b861f', NULL, 'dev', 1798712401223, 1798712401223, 2075, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-0db5641ba29bd61d', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEApTUllBbF/zJ8L4G7H+db
hwXLrlTOueTIdiDAXpC5hbooHKx66QoK/uWVBxpX79xxVo2pJuYZdqRzgMh1yip2
irVAQTM6TnXcCCSddWWXVKf23r2Ru6hxefyGr85K3mQRfYH0H985NYoMhVSe5zOE
BBFjtj25wSgFiDgQtNZBEy3KNuGlbsRM1QXolCvNkMSvzIgS5W3d+IVk8OqSj8qn
6hTOR54P/M2ikEJ+Y2JDgW1X8yzUMrrGcSRXPb79nNpvyhUi/zIxc7te8fvvKVuR
+DlB43V3szlNVHaSZWJqtQDCPbW/6kwTx40cDs5tgmgy799Cu1HFdOhdFuQOMLnV
cwIDAQAB
-----END PUBLIC KEY-----
', '262e6ff9c183fbd736baa51f6c44c394bb60ed89c2c656a48ef233a214a97b1a', 'd27814ae3d0fb415bfee3dd1eb6a665d70f8d2589de585a712f4986a9ae4f7c0', '617fc8e19ed1', NULL, 'dev', 1798712405286, 1798712405286, 6138, NULL, NULL, NULL, 'ok', '0.2.0', '3006.30');
INSERT INTO public.vms VALUES ('linux-dev-vm-67421c299539f068', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA2l4aqtMvP6yB1DodsFGb
74sMP/J2EAPQVgCr4IRB1EdMctgGAsLbWfi+IO0c10ewRblb2nT0+w++1pH94ZYM
XYc1g09j6vUirvNbOqZrlJ1r6NTaWs/IlqZZAiK9jwx/jIlU1/245WnLJfkHnPn8
2V0gzijMjOERTturBrZVqzf1iAV4uEzKGa2hByb+wooSBHYvptl9PiNFDwcqIHsH
5BiWXJ4Em/UCTCABxwlIbz3GM+gG83F4Om+AUYecmKNmIQqOeXfSa5ES9Y3AdR/o
2ZQc4DrNSUgbim/DY1GWwrd3zW9IsWjO27RV1HsROUS1aHiU5bnqCc9g7rNUit2e
QQIDAQAB
-----END PUBLIC KEY-----
', 'f0e4dd870194e71ba2a7f5af147af9f97b67cf89aae60cb1241fe1e99ccd8c48', 'c581acae5f6c1b09dd29be29c7ff81337c30204072e081bce0e1327b5272c5a0', '5a83d49b861f', NULL, 'dev', 1798712400897, 1798712400898, 1750, NULL, NULL, NULL, 'ok', '0.2.0', NULL);


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


--
-- Name: authority authority_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.authority
    ADD CONSTRAINT authority_pkey PRIMARY KEY (pin);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (number);


--
-- Name: group_sizes group_sizes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.group_sizes
    ADD CONSTRAINT group_sizes_pkey PRIMARY KEY (group_name, state);


--
-- Name: holds holds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (vm_id);


--
-- Name: logins logins_digest_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_digest_key UNIQUE (digest);


--
-- Name: logins logins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_pkey PRIMARY KEY (id);


--
-- Name: machines machines_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.machines
    ADD CONSTRAINT machines_pkey PRIMARY KEY (id);


--
-- Name: masters masters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.masters
    ADD CONSTRAINT masters_pkey PRIMARY KEY (name);


--
-- Name: page_tokens page_tokens_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.page_tokens
    ADD CONSTRAINT page_tokens_pkey PRIMARY KEY (digest);


--
-- Name: persons persons_kind_known_by_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.persons
    ADD CONSTRAINT persons_kind_known_by_key UNIQUE (kind, known_by);


--
-- Name: persons persons_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.persons
    ADD CONSTRAINT persons_pkey PRIMARY KEY (id);


--
-- Name: pin_checks pin_checks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pin_checks
    ADD CONSTRAINT pin_checks_pkey PRIMARY KEY (id);


--
-- Name: placements placements_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.placements
    ADD CONSTRAINT placements_pkey PRIMARY KEY (vm_id, master);


--
-- Name: reports reports_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (vm_id);


--
-- Name: service_keys service_keys_digest_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.service_keys
    ADD CONSTRAINT service_keys_digest_key UNIQUE (digest);


--
-- Name: service_keys service_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.service_keys
    ADD CONSTRAINT service_keys_pkey PRIMARY KEY (id);


--
-- Name: sign_ins sign_ins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (person_id);


--
-- Name: spent_challenges spent_challenges_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.spent_challenges
    ADD CONSTRAINT spent_challenges_pkey PRIMARY KEY (challenge);


--
-- Name: tickets tickets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (digest);


--
-- Name: vms vms_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vms
    ADD CONSTRAINT vms_pkey PRIMARY KEY (id);


--
-- Name: vms vms_token_digest_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vms
    ADD CONSTRAINT vms_token_digest_key UNIQUE (token_digest);


--
-- Name: events_by_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_by_time ON public.events USING btree (at);


--
-- Name: events_by_vm; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_by_vm ON public.events USING btree (vm, number) WHERE (vm IS NOT NULL);


--
-- Name: events_refused; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_refused ON public.events USING btree (number) WHERE (refusal IS NOT NULL);


--
-- Name: events_that_shift; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_that_shift ON public.events USING btree (at, shift) WHERE (shift <> 0);


--
-- Name: logins_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX logins_by_age ON public.logins USING btree (created_at, id);


--
-- Name: logins_by_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX logins_by_key ON public.logins USING btree (key_id);


--
-- Name: logins_by_person; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX logins_by_person ON public.logins USING btree (person_id) WHERE (person_id IS NOT NULL);


--
-- Name: logins_by_use; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX logins_by_use ON public.logins USING btree (group_name, used_on) WHERE ((logged_out_at IS NULL) AND (revoked_at IS NULL));


--
-- Name: logins_revoked; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX logins_revoked ON public.logins USING btree (id) WHERE (revoked_at IS NOT NULL);


--
-- Name: logins_suspended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX logins_suspended ON public.logins USING btree (id) WHERE (suspended_on IS NOT NULL);


--
-- Name: one_vm_per_machine; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX one_vm_per_machine ON public.vms USING btree (machine_id) WHERE (state <> 'removed'::text);


--
-- Name: page_tokens_by_login; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX page_tokens_by_login ON public.page_tokens USING btree (login_id);


--
-- Name: placements_in_trouble; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX placements_in_trouble ON public.placements USING btree (master, trouble) WHERE (trouble IS NOT NULL);


--
-- Name: placements_owed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX placements_owed ON public.placements USING btree (master, vm_id) WHERE (owed > 0);


--
-- Name: sign_ins_by_next_check; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sign_ins_by_next_check ON public.sign_ins USING btree (next_check_at) WHERE (next_check_at IS NOT NULL);


--
-- Name: sign_ins_in_trouble; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sign_ins_in_trouble ON public.sign_ins USING btree (person_id) WHERE (trouble IS NOT NULL);


--
-- Name: spent_challenges_by_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX spent_challenges_by_expiry ON public.spent_challenges USING btree (expires_at);


--
-- Name: tickets_by_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tickets_by_expiry ON public.tickets USING btree (expires_at);


--
-- Name: tickets_by_login; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tickets_by_login ON public.tickets USING btree (login_id);


--
-- Name: tickets_by_machine; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tickets_by_machine ON public.tickets USING btree (machine_id);


--
-- Name: vms_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_age ON public.vms USING btree (created_at, id);


--
-- Name: vms_by_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_expiry ON public.vms USING btree (group_name, expired_at) WHERE (expired_at IS NOT NULL);


--
-- Name: vms_by_login; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_login ON public.vms USING btree (login_id, state) WHERE (login_id IS NOT NULL);


--
-- Name: vms_by_machine; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_machine ON public.vms USING btree (machine_id) WHERE (machine_id IS NOT NULL);


--
-- Name: vms_by_person; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_person ON public.vms USING btree (person_id, state) WHERE (person_id IS NOT NULL);


--
-- Name: vms_by_renewal; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_renewal ON public.vms USING btree (group_name, renewed_on) WHERE ((state = 'active'::text) AND (token_digest IS NOT NULL));


--
-- Name: vms_lapsed_by_renewal; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_lapsed_by_renewal ON public.vms USING btree (group_name, renewed_on) WHERE ((state = 'lapsed'::text) AND (token_digest IS NOT NULL));


--
-- Name: vms_taken_from_login; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_taken_from_login ON public.vms USING btree (login_id) WHERE (cause_code = 'removed_by_operator'::text);


--
-- Name: holds holds_key_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.service_keys(id);


--
-- Name: logins logins_key_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.service_keys(id);


--
-- Name: logins logins_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.logins
    ADD CONSTRAINT logins_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.persons(id);


--
-- Name: page_tokens page_tokens_login_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.page_tokens
    ADD CONSTRAINT page_tokens_login_id_fkey FOREIGN KEY (login_id) REFERENCES public.logins(id);


--
-- Name: placements placements_master_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.placements
    ADD CONSTRAINT placements_master_fkey FOREIGN KEY (master) REFERENCES public.masters(name);


--
-- Name: placements placements_vm_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.placements
    ADD CONSTRAINT placements_vm_id_fkey FOREIGN KEY (vm_id) REFERENCES public.vms(id);


--
-- Name: reports reports_vm_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_vm_id_fkey FOREIGN KEY (vm_id) REFERENCES public.vms(id);


--
-- Name: service_keys service_keys_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.service_keys
    ADD CONSTRAINT service_keys_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.persons(id);


--
-- Name: sign_ins sign_ins_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.persons(id);


--
-- Name: tickets tickets_login_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_login_id_fkey FOREIGN KEY (login_id) REFERENCES public.logins(id);


--
-- Name: tickets tickets_machine_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_machine_id_fkey FOREIGN KEY (machine_id) REFERENCES public.machines(id);


--
-- Name: vms vms_key_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vms
    ADD CONSTRAINT vms_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.service_keys(id);


--
-- Name: vms vms_login_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vms
    ADD CONSTRAINT vms_login_id_fkey FOREIGN KEY (login_id) REFERENCES public.logins(id);


--
-- Name: vms vms_machine_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vms
    ADD CONSTRAINT vms_machine_id_fkey FOREIGN KEY (machine_id) REFERENCES public.machines(id);


--
-- Name: vms vms_person_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vms
    ADD CONSTRAINT vms_person_id_fkey FOREIGN KEY (person_id) REFERENCES public.persons(id);


--
-- PostgreSQL database dump complete
--


