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
-- Name: endings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.endings (
    vm_id text NOT NULL,
    cause_code text NOT NULL,
    cause text NOT NULL,
    operator_name text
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
    ticketed_at bigint,
    may_have_unknown_vm bigint DEFAULT 0 NOT NULL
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
    pins text,
    urgent_since bigint,
    forced_at bigint,
    awaited bigint DEFAULT 0 NOT NULL,
    awaited_since bigint,
    aes_mark text
);


--
-- Name: moved; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.moved (
    target text NOT NULL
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

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2027-01-02 10:21:51.509963+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 37971644);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2027-01-02 10:21:51.548377+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 3889842);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2027-01-02 10:21:51.552526+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 6443560);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2027-01-02 10:21:51.559247+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 12555957);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2027-01-02 10:21:51.572065+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 3671015);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2027-01-02 10:21:51.575993+00', true, '\xdb4273fdab4cb003ef79fc01c08455e4d3220e1a4e6c53ecc7e57e80b62ee51e2fc1df8d41012a58fcb70c2b350f9500', 4383958);
INSERT INTO public._sqlx_migrations VALUES (7, 'endings', '2027-01-02 10:21:51.58064+00', true, '\x00665d09033f8490c6a8d26f3a13ae55aaf8804c473eacf3c0eeafc88cf752ac1b9bbfad97f4323702d2d36b7c2f79ed', 5393895);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('c3eaa6f6829509841a8215d73a80f080a1875f060bd3a9e927c57a074cc31dfe', '2addc7a770dabec422e50f9f9119b7fa53a0cb946cb8a7aab8c5382f6197bf26', 0, 0, NULL);


--
-- Data for Name: endings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798885305249, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key d598ebf36e38', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1798885306000, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1798885306031, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin 2addc7a770dabec422e50f9f9119b7fa53a0cb946cb8a7aab8c5382f6197bf26', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1798885307039, 'log_in', 'key d598ebf36e38', '127.0.0.1', 'f064931bc7c0585b', NULL, 'dev', 'linux-dev-vm', 'login 2c1c59daf8e1', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1798885307155, 'enrol', 'login 2c1c59daf8e1', '127.0.0.1', '7873e23db69db077', 'linux-dev-vm-7e3f1d0c4f8e4c7e', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1798885307258, 'enrol', 'login 2c1c59daf8e1', '127.0.0.1', '2357af1202dc83a2', 'linux-dev-vm-5a9c7e7f5a1c8c4c', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1798885307316, 'GET /', 'unknown', '127.0.0.1', 'f836991be7f3a71a', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1798885307411, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '11d4fbbf76fd4524', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 1cea0df9605a', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798885307483, 'enrol', 'login 1cea0df9605a', '127.0.0.1', '83b552e7f39eeefc', 'linux-dev-vm-9e1d7b3a0b4b3f8b', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1798885307488, 'log_out', 'login 1cea0df9605a', '127.0.0.1', 'd3d30538305800ea', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 1cea0df9605a', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1798885307524, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key 12fc5e5e1dcf', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1798885307555, 'log_in', 'key 12fc5e5e1dcf', '127.0.0.1', 'e58d4548bcca9610', NULL, 'carol', 'linux-dev-vm', 'login d2bff5ad5c58', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (13, 1798885308083, 'log_in', 'provider ci', '127.0.0.1', '83d88bffb2f2218f', NULL, 'job', 'linux-dev-vm', 'login 80d1e42e144d', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (14, 1798885308188, 'log_in', 'provider company', '127.0.0.1', 'e717fecb7e6af12d', NULL, 'alice@example.com', 'linux-dev-vm', 'login 2fb668cb6528', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (15, 1798885308240, 'log_in', 'key d598ebf36e38', '127.0.0.1', '0e4de09b78d4d8be', NULL, 'dev', 'linux-dev-vm', 'login 158f7c581555', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (16, 1798885308671, 'enrol', 'login 158f7c581555', '127.0.0.1', 'cc3c3384f34f3298', 'linux-dev-vm-8f2e3f6f4b2c0f5f', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (17, 1798885310455, 'log_out', 'login 158f7c581555', '127.0.0.1', '52e00368feefcd10', NULL, 'dev', 'linux-dev-vm', 'login 158f7c581555', NULL, 0, 'dev', 0, 0);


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

INSERT INTO public.lease_clock VALUES (0, 1798885305961);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('158f7c581555', '158f7c581555ed3473dc493f381621e9ed5fb40102bdf9a30c0e0713a2cd25ae', 'd598ebf36e38', NULL, 'linux-dev-vm', 'dev', 1798885308240, 1798885310455, NULL, NULL, NULL, NULL, 2279, 0);
INSERT INTO public.logins VALUES ('1cea0df9605a', '1cea0df9605a47ecfd67c7f8c38bf1d25d8b8006aac86636403adaf5b8a20841', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798885307411, 1798885307488, NULL, NULL, NULL, NULL, 1450, 0);
INSERT INTO public.logins VALUES ('2c1c59daf8e1', '2c1c59daf8e1f020654f27cd4a4444154fbf0021d188a53403349e9d8f640c7f', 'd598ebf36e38', NULL, 'linux-dev-vm', 'dev', 1798885307039, NULL, NULL, NULL, NULL, NULL, 1078, 0);
INSERT INTO public.logins VALUES ('2fb668cb6528', '2fb668cb6528e47e53cfdccb1106dd643da3d0e3289dfbe3145e37a01e9e2845', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1798885308188, NULL, NULL, '68550900f0d6', NULL, NULL, 2227, 0);
INSERT INTO public.logins VALUES ('80d1e42e144d', '80d1e42e144dc99587823885b9b97af34e3d12b43b478d463be5b844edb80988', NULL, NULL, 'linux-dev-vm', 'job', 1798885308083, NULL, NULL, NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', NULL, 2122, 0);
INSERT INTO public.logins VALUES ('d2bff5ad5c58', 'd2bff5ad5c589728adb8b3da656beaf77bc9597a052d766183451b454863838d', '12fc5e5e1dcf', NULL, 'linux-dev-vm', 'carol', 1798885307555, NULL, NULL, '98e0e3e24220', NULL, NULL, 1594, 0);


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('11ae0c042708cb9d91f50c94f1df778d314113109fe87b75a52a4725d331554b', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1798885307198, 0);
INSERT INTO public.machines VALUES ('7e80d4d1e885029f51f8a2c6d35cae01ea78179edc1e680fcd9e1aef34bd0d0b', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1798885307080, 0);
INSERT INTO public.machines VALUES ('c1218556bf10612094c25c6371c4f51bc96f3b1b5b894ca25a7d9f358e9b670f', 'linux-dev-vm', 'env', 'attached', NULL, 1798885308279, 0);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798885311629, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', 'c3eaa6f6829509841a8215d73a80f080a1875f060bd3a9e927c57a074cc31dfe,2addc7a770dabec422e50f9f9119b7fa53a0cb946cb8a7aab8c5382f6197bf26', NULL, NULL, 0, NULL, NULL);


--
-- Data for Name: moved; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('68550900f0d6', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1798885308188, NULL);
INSERT INTO public.persons VALUES ('98e0e3e24220', 'personal_key', 'carol', 'carol', 1798885307525, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('158f7c581555', 'ready');
INSERT INTO public.pin_checks VALUES ('2c1c59daf8e1', 'ready');
INSERT INTO public.pin_checks VALUES ('2fb668cb6528', 'ready');
INSERT INTO public.pin_checks VALUES ('80d1e42e144d', 'ready');
INSERT INTO public.pin_checks VALUES ('d2bff5ad5c58', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-5a9c7e7f5a1c8c4c', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-7e3f1d0c4f8e4c7e', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-8f2e3f6f4b2c0f5f', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-9e1d7b3a0b4b3f8b', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-5a9c7e7f5a1c8c4c', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-7e3f1d0c4f8e4c7e', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-8f2e3f6f4b2c0f5f', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-9e1d7b3a0b4b3f8b', 'main', 0, NULL, NULL, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-5a9c7e7f5a1c8c4c', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T10:21:47.26990672Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-7e3f1d0c4f8e4c7e', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T10:21:47.166826272Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-8f2e3f6f4b2c0f5f', '{"agent_version":"0.2.0","highstate":{"at":"2027-01-02T10:21:50Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","saltenv":"base"},"minion_running":null,"received_at":"2027-01-02T10:21:50.379952948Z","salt_version":"3006.30","system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-9e1d7b3a0b4b3f8b', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T10:21:47.497108474Z","salt_version":null,"system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('12fc5e5e1dcf', '12fc5e5e1dcfeeeb2be4e057b098f3eacf091f78a3d263832c991d8ee9f596ac', 'linux-dev-vm', 1798885307524, NULL, NULL, NULL, NULL, '98e0e3e24220', 'c3eaa6f6829509841a8215d73a80f080a1875f060bd3a9e927c57a074cc31dfe');
INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798885306000, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO public.service_keys VALUES ('d598ebf36e38', 'd598ebf36e38479ce4e253eb03fb24ccfc43f58b8002fa228a54e2934df4de17', 'linux-dev-vm', 1798885305249, NULL, NULL, NULL, NULL, NULL, 'c3eaa6f6829509841a8215d73a80f080a1875f060bd3a9e927c57a074cc31dfe');


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('68550900f0d6', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', 'S7UrGCDK4sPc974fi5VcouS0KZnp9HmAoYWAm5iyTeBh0dnYwzYgJ9GmTy73c_BFOl3S_ssFAcgRtLw45w5HJpRzUOKBYZg', NULL, 1798885908188, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b38d213d26af81a3b17fc2ed0c8c11648bdce869cc8c8dab0893ed8f3bf6badc93e987c48d832ed837de3ac', 1798885907000);
INSERT INTO public.spent_challenges VALUES ('d043ddc3267b9df098e2339eed4b5935b3af3075456dab2fd14c79d9a397bf2e', 1798888908184);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('7ff831fdc12cede06fdf32b975c4395d5592b35e3df55458ffc16be105f72b85', 'c1218556bf10612094c25c6371c4f51bc96f3b1b5b894ca25a7d9f358e9b670f', '158f7c581555', 1798885908279, 'linux-dev-vm-8f2e3f6f4b2c0f5f');
INSERT INTO public.tickets VALUES ('d0b2f50e1ac1ae5ad09700bcbdde822637ddd16268c7c1c71799fb4b1be992a1', '11ae0c042708cb9d91f50c94f1df778d314113109fe87b75a52a4725d331554b', '2c1c59daf8e1', 1798885907198, 'linux-dev-vm-5a9c7e7f5a1c8c4c');
INSERT INTO public.tickets VALUES ('d0c00c7384eafae4ff6d43747c861562fd45fbd1e8d0711fbdef0caf3ccb354e', '7e80d4d1e885029f51f8a2c6d35cae01ea78179edc1e680fcd9e1aef34bd0d0b', '2c1c59daf8e1', 1798885907080, 'linux-dev-vm-7e3f1d0c4f8e4c7e');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-5a9c7e7f5a1c8c4c', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAwIfXRrXfMiSv2zeaMCw7
UZQyspIFLf4Wlc33iPOGeJpsQw9kbnyzxCYPsqpkx3MRlUA7QwiRqacbVTrIjk2Y
FMLfyTG0nYr9oQwTzRjCLufV1sxJs5+9bB3c1LI+hA1izVOHJWYj3fufyyJ/7wtp
v98y/jz0gYZe9y8FImoGuHuFpD4/etffC8hDoj/svxkCAzOlT1pspqqAzdeOpAF9
GvpwCvk0bKcL/xfKuA0fFDWBYg+okMqsk9DMo7yxkzw5ttgOigvAVEg2d2grrRP5
ltzIjhrX3hyHpaEaH/r/gd5gK3h1aiCjoffMowf57aRU/H/zNjNMUtX+xOBg3mTY
uQIDAQAB
-----END PUBLIC KEY-----
', '9ea44787b6ebb27946566f112e44af576c1f3311c0a410510f8f48090f09dc04', '11ae0c042708cb9d91f50c94f1df778d314113109fe87b75a52a4725d331554b', '2c1c59daf8e1', NULL, 'dev', 1798885307258, 1798885307258, 1297, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-7e3f1d0c4f8e4c7e', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEArzssgrlCZjIaQ2pbJsPU
3NcraB+DPWE2zLgkBh2I7pQlJ/U2BwRDw7zH4AfO+n2bqAXwNef66o7YXUKQh+Ce
ClBOhiU7/CBS9a3AXvJqaqRpa87Qn4NBXNhZ2ZbsosFNX5k7dcO5lwkbJAg8Wbit
griMaVgW6zU17khpikIBectL6dvMKLGRK1rJDm8+fIAJJo9UUaScnKA46ZBiNBlJ
9pPiV9ikbtsNAe4e1kj/PiYPXM4iNKa5uPWMqRQtsTcGTQLKA20CgsjWc4prkzxa
RRIlMcrb6nQcNDb4tJAf0IPzVRrq5FuPxH3QcQ5YGfwZeWpx3VnkwXYI1mLN9GUP
mQIDAQAB
-----END PUBLIC KEY-----
', 'c7f84482ad4d8532b266bc6b068b8afce7f31723dfca0dea4801df79d445ee20', '7e80d4d1e885029f51f8a2c6d35cae01ea78179edc1e680fcd9e1aef34bd0d0b', '2c1c59daf8e1', NULL, 'dev', 1798885307154, 1798885307155, 1194, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-8f2e3f6f4b2c0f5f', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAnpm6AbPq0E71SbtDpMvn
pMx/lD+ABw6kITwM3DN7cacECKx99xlpzbFDiv+P7EbYhoXRPULtRq5UA4N2hkAx
BlNhUtKUY0F7R5vgQFekWDZtKn0yYgyg3fVUXTVigNmlvgdwV7SmpmPXN5EWN1+h
i1X5HHBuNdB832H/a2ZGtx3hVLg7dNoeOs/sVENDzrcYdgZGuO8sSSJDmjPa4tRw
dK1kHwA6iilQj0P1uFoI5omXL+WUs3ibaPdk0GT1Ve5lmzCe5vxEh/tqrHv92czF
GXLVu8BX3n7jKmS9f7X0su0MvpPeqghs8AhuCQ80tdw+xX6A+RjqbCG9bPfPPWJN
PQIDAQAB
-----END PUBLIC KEY-----
', '8b43a81761f6fd7f430fcc2854ffd9101d103e93b00cccd94803f3dbd360e76c', 'c1218556bf10612094c25c6371c4f51bc96f3b1b5b894ca25a7d9f358e9b670f', '158f7c581555', NULL, 'dev', 1798885308671, 1798885308671, 2710, NULL, NULL, NULL, 'ok', '0.2.0', '3006.30');
INSERT INTO public.vms VALUES ('linux-dev-vm-9e1d7b3a0b4b3f8b', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA2jUmleQv6MfCFdeZFdrn
AO5yFtyy25kjBbumzBw6Z2nRkCqd6e3pAMBJVjMcFE/AmdYQowqG5q/qbg0bkT9E
TOEbKAwcdgG3Q0xuNxxyNFJQdF6kIvfD3xLGbBc/MMaZI5htudIKO7FqonQo8uEO
maD0kMgm+/BpShSr3Zw/TleEs4Qiiv9sHBZ4H7ntAHowh+Sh0btUnsCICKFhCMzC
BUIOt36Y+3EwcTTeG7HjpsUp3ZZ5OtTFg1+kpDenMaZrCWXJ3N9KWqF8D/sO6sK7
YQ0GQQbAl5T/D2w30c+nEou0h6HN6O7pdlZI88WyxufE2jmvbdlXclPumWeD2ed3
TQIDAQAB
-----END PUBLIC KEY-----
', 'c96c2b7bcf99c47a6f3760e8c3c2d360434e28e20537612be61cc91bd4858c69', NULL, '1cea0df9605a', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798885307483, 1798885307483, 1522, NULL, NULL, NULL, 'ok', '0.2.0', NULL);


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
-- Name: endings endings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.endings
    ADD CONSTRAINT endings_pkey PRIMARY KEY (vm_id, cause_code);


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
-- Name: vms_by_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_key ON public.vms USING btree (key_id) WHERE (key_id IS NOT NULL);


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


