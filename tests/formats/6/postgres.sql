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
    switched_at bigint,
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
    person_id text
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

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2026-12-31 10:05:11.629225+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 282522126);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2026-12-31 10:05:11.915671+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 20220917);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2026-12-31 10:05:11.937856+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 40377092);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2026-12-31 10:05:11.985257+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 58599132);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2026-12-31 10:05:12.04767+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 20004612);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2026-12-31 10:05:12.071643+00', true, '\x0fe9b5862d91d546db312f9780626767aa63642004413422a2c63e5d2ee5fed8da1c21a9dc5e952a181157b1f5924d96', 20002898);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('3d165b77c874e3da6c3c3da07fc29e17716d7b0864c0e9449b1fb29af79437a4', '9d4dfdbefb370c0adf8a532081dab99ed63f65a2ae3b2830c484c28a036f7c24', NULL, NULL);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798711495691, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 0439e56eaaa2', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1798711496504, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1798711496812, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin 9d4dfdbefb370c0adf8a532081dab99ed63f65a2ae3b2830c484c28a036f7c24', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1798711497677, 'log_in', 'key 0439e56eaaa2', '127.0.0.1', 'f49c0770915b7311', NULL, 'dev', 'linux-dev-vm', 'login c072eca92612', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1798711498797, 'enrol', 'login c072eca92612', '127.0.0.1', 'c97de7b34c674c6b', 'linux-dev-vm-2d474d099b74e7ac', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1798711500164, 'enrol', 'login c072eca92612', '127.0.0.1', '050bb1fcd0418e09', 'linux-dev-vm-99a4ba45178e726d', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1798711500441, 'GET /', 'unknown', '127.0.0.1', 'f0a45b96bb402579', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1798711500638, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '78aad1a6b44c61ac', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login aeefd18bbe37', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798711500952, 'enrol', 'login aeefd18bbe37', '127.0.0.1', '99cda48d00819e9e', 'linux-dev-vm-ee6339c5c3cfdffd', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1798711500972, 'log_out', 'login aeefd18bbe37', '127.0.0.1', '312b0071be5e209e', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login aeefd18bbe37', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1798711501076, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key 596b6fa62762', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1798711501162, 'log_in', 'key 596b6fa62762', '127.0.0.1', 'b8f65958117128cd', NULL, 'carol', 'linux-dev-vm', 'login eed5a54b6e4f', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (13, 1798711503010, 'log_in', 'provider ci', '127.0.0.1', 'ef4e7d119b373461', NULL, 'job', 'linux-dev-vm', 'login 887190f7b88b', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (14, 1798711503436, 'log_in', 'provider company', '127.0.0.1', '5eb98d89866e6a09', NULL, 'alice@example.com', 'linux-dev-vm', 'login 82bf57a45134', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (15, 1798711503570, 'log_in', 'key 0439e56eaaa2', '127.0.0.1', '5bbee8f5ea91f4c0', NULL, 'dev', 'linux-dev-vm', 'login 3db912fb608d', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (16, 1798711504875, 'enrol', 'login 3db912fb608d', '127.0.0.1', '20635faa1d2ef47c', 'linux-dev-vm-6d4518dbd3d6100b', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (17, 1798711509026, 'log_out', 'login 3db912fb608d', '127.0.0.1', 'dd0d751c1cc21f43', NULL, 'dev', 'linux-dev-vm', 'login 3db912fb608d', NULL, 0, 'dev', 0, 0);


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

INSERT INTO public.lease_clock VALUES (0, 1798711496251);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('3db912fb608d', '3db912fb608dbc8883d71e09ad242f67a98048f9762ec7caab6663bb43985a3c', '0439e56eaaa2', NULL, 'linux-dev-vm', 'dev', 1798711503570, 1798711509026, NULL, NULL, NULL, NULL, 7319, 0);
INSERT INTO public.logins VALUES ('82bf57a45134', '82bf57a45134f475d96f3a5edafc78a7436a29a4aa5896eb3a173cdba301f86d', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1798711503436, NULL, NULL, '30cb69f1c940', NULL, NULL, 7185, 0);
INSERT INTO public.logins VALUES ('887190f7b88b', '887190f7b88b958b19c07f4d4b1e40605c9924dacd84c55251eb7e4f294ea67b', NULL, NULL, 'linux-dev-vm', 'job', 1798711503010, NULL, NULL, NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', NULL, 6759, 0);
INSERT INTO public.logins VALUES ('aeefd18bbe37', 'aeefd18bbe37c64e3bbd695cd9c2896a39649597205e28d3eef1332f7ecaeb3c', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798711500638, 1798711500972, NULL, NULL, NULL, NULL, 4387, 0);
INSERT INTO public.logins VALUES ('c072eca92612', 'c072eca926127edec3b349752346019c4eb0180405d3949248b49a37fdb9469c', '0439e56eaaa2', NULL, 'linux-dev-vm', 'dev', 1798711497677, NULL, NULL, NULL, NULL, NULL, 1426, 0);
INSERT INTO public.logins VALUES ('eed5a54b6e4f', 'eed5a54b6e4fbd9defe6426502f7f2e3578440241d11e4f9231e0e32ceca40f3', '596b6fa62762', NULL, 'linux-dev-vm', 'carol', 1798711501162, NULL, NULL, 'b11a376a3222', NULL, NULL, 4911, 0);


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('3b7c9e664c6104be5a8032a2a69b1fdc54a009b967fc7a5b9a39c7a535585969', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1798711499256);
INSERT INTO public.machines VALUES ('45be83711b585787bb5f6e4633c46595077bbae4b7f701cb3a95cafadc6a759d', 'linux-dev-vm', 'env', 'attached', NULL, 1798711503700);
INSERT INTO public.machines VALUES ('f6c2bfa9b1fe818e70b4fa628cd9dba2fec36554c256fd0e016f22597112f2ac', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1798711498130);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798711512206, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', '3d165b77c874e3da6c3c3da07fc29e17716d7b0864c0e9449b1fb29af79437a4,9d4dfdbefb370c0adf8a532081dab99ed63f65a2ae3b2830c484c28a036f7c24');


--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('30cb69f1c940', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1798711503435, NULL);
INSERT INTO public.persons VALUES ('b11a376a3222', 'personal_key', 'carol', 'carol', 1798711501080, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('3db912fb608d', 'ready');
INSERT INTO public.pin_checks VALUES ('82bf57a45134', 'ready');
INSERT INTO public.pin_checks VALUES ('887190f7b88b', 'ready');
INSERT INTO public.pin_checks VALUES ('c072eca92612', 'ready');
INSERT INTO public.pin_checks VALUES ('eed5a54b6e4f', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-2d474d099b74e7ac', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-6d4518dbd3d6100b', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-99a4ba45178e726d', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-ee6339c5c3cfdffd', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-2d474d099b74e7ac', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-6d4518dbd3d6100b', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-99a4ba45178e726d', 'main', 0, NULL, NULL, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-ee6339c5c3cfdffd', 'main', 0, NULL, NULL, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-2d474d099b74e7ac', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2026-12-31T10:04:59.014487529Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-6d4518dbd3d6100b', '{"agent_version":"0.2.0","highstate":{"at":"2026-12-31T10:05:08Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","saltenv":"base"},"minion_running":null,"received_at":"2026-12-31T10:05:08.645218032Z","salt_version":"3006.30","system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-99a4ba45178e726d', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2026-12-31T10:05:00.296800866Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-ee6339c5c3cfdffd', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2026-12-31T10:05:01.011871538Z","salt_version":null,"system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('0439e56eaaa2', '0439e56eaaa24a229eae014c8e2ba311747cee2344d05b96f0ae54bbdbcbb6b3', 'linux-dev-vm', 1798711495691, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798711496504, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.service_keys VALUES ('596b6fa62762', '596b6fa6276224739c00c4a128ac4f5c58a567c86cf81d1df547a06e3c7fb7b7', 'linux-dev-vm', 1798711501076, NULL, NULL, NULL, NULL, 'b11a376a3222');


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('30cb69f1c940', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', '36ftXNrpAZk-WDNZ6wGNd2tct08AOBfLla0nHN1ayr1TPPYhCdE9nuIqiOSP9Trzk9P7iI8yLMHg2jUwNeyYLf0K3hXbNJE', NULL, 1798712103435, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b362b2445424b51c430136ec64b9f9c50e99ea50d158c6697f5e664e4ac5da1367ba8396dd1057a96e00e85', 1798712100000);
INSERT INTO public.spent_challenges VALUES ('c2c1a361c48299236e6bda8812f407449f0e922844d84ae0173af7fd0d3e65d4', 1798715103419);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('15497686a2e5b8a6f9f1822e7880c286f136f442d84805d2d997782dcc9ac73d', 'f6c2bfa9b1fe818e70b4fa628cd9dba2fec36554c256fd0e016f22597112f2ac', 'c072eca92612', 1798712098130, 'linux-dev-vm-2d474d099b74e7ac');
INSERT INTO public.tickets VALUES ('7e7a58ad5af13df6143aecbb238f776e0005d62926eb3406b39e51dd29e6b3c6', '45be83711b585787bb5f6e4633c46595077bbae4b7f701cb3a95cafadc6a759d', '3db912fb608d', 1798712103700, 'linux-dev-vm-6d4518dbd3d6100b');
INSERT INTO public.tickets VALUES ('989e39db9acd207b85ed17f3d50fbef23aafbcf0de007ee5bd0d0d6f16983950', '3b7c9e664c6104be5a8032a2a69b1fdc54a009b967fc7a5b9a39c7a535585969', 'c072eca92612', 1798712099256, 'linux-dev-vm-99a4ba45178e726d');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-2d474d099b74e7ac', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA2KyrmAqA/ggHAuCastOw
TP+ON7/P9+CzNSy0/mcufmUQUwhz79X9mkipyApj0Hjb0pTE/4Ir5rpA1NbHILSv
pj8aysAbG5giCLkxFH6OvJEJ93+pGu3uJggRqIC0BrPYUehLKSVsFNYY8yu/kzIo
IXlYu3Xv+KqFc/izgTXQEwBLwN9OQIApwWP2qxEcVhzrNAgrsQG+A+6tmRu9nVFN
w17xjHjEs4nRi8X0cCWWUIsXOAGZpZgDs7mqTFMLTbjWg3R1ZPFCf7t1Juekvr+V
QsM08JlyTzLWKBG8eEQ8JL36myRXyfpAeklm4Gjl0nSddLnlghLIqqIfxAlA8azq
QQIDAQAB
-----END PUBLIC KEY-----
', '4852b59d588c26270eb753327412427ca5f2a7515415dca92a617f08c4d82d45', 'f6c2bfa9b1fe818e70b4fa628cd9dba2fec36554c256fd0e016f22597112f2ac', 'c072eca92612', NULL, 'dev', 1798711498796, 1798711498797, 2546, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-6d4518dbd3d6100b', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAu3dlC/HUInrIiqGyGsUz
LlJEQ4Y2WAqBzjcEE3CIYLu08nNorOO8A9CilVzDdEvdxsF0qrIfuVTmXO+TP4Fy
xLa2bqrFwK0TavpAggBrEwiyxnNILqSsD1fyRbdZPka1c8EG0/kZOLu9aMgudf2O
BrchjOWg9CpqI0SoVH7qfdOWPiEyi8MCRW/MO41wwlDUSAEB157Twg9gaPrAIDIE
AqBYLMhw1DMtJK+gEdi7VtRtQaJBPtH7RA8NwT9xopxYyDo0rSltxzs1Wi/qNnoh
ZSIi0T9UL4IFw9a0HPbi97T0tuRMLzRqMSxLwOABXnOA+7s/rW1j7d3iG3XzRkIF
kwIDAQAB
-----END PUBLIC KEY-----
', 'eca3b7a0d84cfc6358d1c2c5e84d396b9b552b1d0d31a3494c617354c130707b', '45be83711b585787bb5f6e4633c46595077bbae4b7f701cb3a95cafadc6a759d', '3db912fb608d', NULL, 'dev', 1798711504875, 1798711504875, 8624, NULL, NULL, NULL, 'ok', '0.2.0', '3006.30');
INSERT INTO public.vms VALUES ('linux-dev-vm-99a4ba45178e726d', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAsyHl/0KGthzF/NXzeKOg
8Rt5FtSLuNM/8zkgdkfcM2pu2S0e+O39NQA+zYqt1x4yjtYQEvF/koWvn6v9n3+S
RvRfXSO4QE5d+PusG/iY9tCHTUOAS13SoFqfafptSOFmLeebbE0n2sAVXNH5oEYf
mdL8OHtReTGninUZjd1tZoeBpTnraxE/EElmuRZ9reotmZIQgmI9GBQVigyVSH+Q
ToE0hsLRacBDh53F5PueX0nMbNtSbE95ztHch4VLVTSOX19vEiV8QEiBxR0kq7WG
/uGxEae1UIMDEpqGjhIufOoE3EkLxGxIZNKMX6eMoMINQSu0oR9ezMerzPExEETT
tQIDAQAB
-----END PUBLIC KEY-----
', 'e56e0b22af70b81db7e25e4f5c47ddbe772f8151849bdced08670133b45ac1a6', '3b7c9e664c6104be5a8032a2a69b1fdc54a009b967fc7a5b9a39c7a535585969', 'c072eca92612', NULL, 'dev', 1798711500164, 1798711500164, 3913, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-ee6339c5c3cfdffd', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA1DwgXPIh5r99+fLlhv4L
noDbIqWLS4EQe9uDuGcKfte2YlraLOV7U8KNV8XQ+DpiD0o5/vxkII32Af5+QJrs
nVzblaYv2nMKySGyTNg2Lh/lXnYSthopTG3rEXvEYX43GXadUHZhVQLzFww4mct2
94hLVn32cqFHtqLxofSOiLXOR0eaRt6MQ6YbR2XxyedtB+G+FV6+x26//jajvxrd
w/xUpzKTLsjpK1VtWwPoLPHsY0XWKHhA3BNK5PHXMpoLDJjE7GliSFJxuauEErRU
3FIsqZI3hzLsgbc5AniuR7PpNWMYEcZzwDMwPqPAHfe6dm0MuJSTYHWQs3CTH/zA
GQIDAQAB
-----END PUBLIC KEY-----
', '86f65c468ad64ae81098d741ea12824db1878c39fdfe524da061f0c51b6df7d9', NULL, 'aeefd18bbe37', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798711500951, 1798711500952, 4701, NULL, NULL, NULL, 'ok', '0.2.0', NULL);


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


