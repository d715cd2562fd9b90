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
    has_other_key bigint DEFAULT 0 NOT NULL,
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

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2027-01-02 10:59:08.942543+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 52798379);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2027-01-02 10:59:08.995887+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 4705909);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2027-01-02 10:59:09.000855+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 10781090);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2027-01-02 10:59:09.011938+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 17243595);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2027-01-02 10:59:09.029564+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 4650076);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2027-01-02 10:59:09.034499+00', true, '\xdb4273fdab4cb003ef79fc01c08455e4d3220e1a4e6c53ecc7e57e80b62ee51e2fc1df8d41012a58fcb70c2b350f9500', 5893800);
INSERT INTO public._sqlx_migrations VALUES (7, 'endings', '2027-01-02 10:59:09.040685+00', true, '\x442c3a817b7efc9da9f2518ec2cd5dc213796d1b5ae3f3e37173f0d5490a7ad4d87abf680d73e80bc5fca94a3082e579', 6212356);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('da8daf023da1b9c28c00b800c589764be5e5662e0d605668089c1faebfe65d2c', '934b562a28ec78628073af9d3b3007898cb9f1e69c7d2c59efea98613fa9f311', 0, 0, NULL);


--
-- Data for Name: endings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798887542820, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 24114d746ba5', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1798887543508, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1798887543540, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin 934b562a28ec78628073af9d3b3007898cb9f1e69c7d2c59efea98613fa9f311', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1798887544545, 'log_in', 'key 24114d746ba5', '127.0.0.1', '9c3e86209d34a04d', NULL, 'dev', 'linux-dev-vm', 'login 4dcd23f1d4ed', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1798887544657, 'enrol', 'login 4dcd23f1d4ed', '127.0.0.1', 'e9091140d326d12b', 'linux-dev-vm-9d5f5e1f5b5b5a1b', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1798887544791, 'enrol', 'login 4dcd23f1d4ed', '127.0.0.1', '7f4e0474cef19be0', 'linux-dev-vm-7a9e7c2a7f9a0f3b', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1798887544852, 'GET /', 'unknown', '127.0.0.1', '8c61e60e02db0537', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1798887544947, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', 'd0fe4261cb1b3811', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 36d643b0097b', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798887545011, 'enrol', 'login 36d643b0097b', '127.0.0.1', '25a6e5ba59c60f5c', 'linux-dev-vm-0d8c4f6e0c9a9f2c', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1798887545017, 'log_out', 'login 36d643b0097b', '127.0.0.1', '29cac2fd92a50b5c', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 36d643b0097b', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1798887545055, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key ae3ecc7177a1', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1798887545085, 'log_in', 'key ae3ecc7177a1', '127.0.0.1', '9a9da568955a99b2', NULL, 'carol', 'linux-dev-vm', 'login c37b91c2d014', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (13, 1798887545495, 'log_in', 'provider ci', '127.0.0.1', '3506e7d468bd5864', NULL, 'job', 'linux-dev-vm', 'login f1efa19df5b0', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (14, 1798887545599, 'log_in', 'provider company', '127.0.0.1', '2d79255354a0305b', NULL, 'alice@example.com', 'linux-dev-vm', 'login 70861616a211', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (15, 1798887545646, 'log_in', 'key 24114d746ba5', '127.0.0.1', 'a3c55c99608c1627', NULL, 'dev', 'linux-dev-vm', 'login 63c6bc1d1d46', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (16, 1798887546056, 'enrol', 'login 63c6bc1d1d46', '127.0.0.1', '56a4d7be921132fa', 'linux-dev-vm-0a7f0e4c8c4e7f7e', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (17, 1798887547830, 'log_out', 'login 63c6bc1d1d46', '127.0.0.1', '9ddfd25a18a6cc14', NULL, 'dev', 'linux-dev-vm', 'login 63c6bc1d1d46', NULL, 0, 'dev', 0, 0);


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

INSERT INTO public.lease_clock VALUES (0, 1798887543469);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('36d643b0097b', '36d643b0097bc7ad9d5e0c3a10bea08d4ae3a0cb9ac57f28e74a2c4576743d94', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798887544947, 1798887545017, NULL, NULL, NULL, NULL, 1478, 0);
INSERT INTO public.logins VALUES ('4dcd23f1d4ed', '4dcd23f1d4edc759efa8ebb85a288f9f63e43392e6301764c825628bee4a06cf', '24114d746ba5', NULL, 'linux-dev-vm', 'dev', 1798887544545, NULL, NULL, NULL, NULL, NULL, 1076, 0);
INSERT INTO public.logins VALUES ('63c6bc1d1d46', '63c6bc1d1d467f20b4057a3075a0dbfa4cf84ed03a00bd6147da97c01bcc014f', '24114d746ba5', NULL, 'linux-dev-vm', 'dev', 1798887545646, 1798887547830, NULL, NULL, NULL, NULL, 2177, 0);
INSERT INTO public.logins VALUES ('70861616a211', '70861616a211cb3e99906b04675f5c92bf8eed036004035e07b010773e444f25', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1798887545599, NULL, NULL, '2df5f222f1c1', NULL, NULL, 2130, 0);
INSERT INTO public.logins VALUES ('c37b91c2d014', 'c37b91c2d014c0d36f9da974045cd48f7d5ea91b8dfe7b8cf9d3ac9f81fcc105', 'ae3ecc7177a1', NULL, 'linux-dev-vm', 'carol', 1798887545085, NULL, NULL, '95cfed51388b', NULL, NULL, 1616, 0);
INSERT INTO public.logins VALUES ('f1efa19df5b0', 'f1efa19df5b06ba5d73ddfd5535136fea51d599bfd2a410094de9d5c560aad13', NULL, NULL, 'linux-dev-vm', 'job', 1798887545495, NULL, NULL, NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', NULL, 2026, 0);


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('1acab557bae027a4a7f632b412233d322bfdcc0add2214581e5a5e03ba62d418', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1798887544584, 0);
INSERT INTO public.machines VALUES ('c365a6f22291ebe69463903bcb326ea62ccff83c67748713e2f97eb36e84feb1', 'linux-dev-vm', 'env', 'attached', NULL, 1798887545685, 0);
INSERT INTO public.machines VALUES ('f53254e9f232ec1e817a668d9c76623c24ef767440b9aaf47c56bf1ea04c490a', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1798887544711, 0);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798887549089, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', 'da8daf023da1b9c28c00b800c589764be5e5662e0d605668089c1faebfe65d2c,934b562a28ec78628073af9d3b3007898cb9f1e69c7d2c59efea98613fa9f311', NULL, NULL, 0, NULL, NULL);


--
-- Data for Name: moved; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('2df5f222f1c1', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1798887545599, NULL);
INSERT INTO public.persons VALUES ('95cfed51388b', 'personal_key', 'carol', 'carol', 1798887545055, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('4dcd23f1d4ed', 'ready');
INSERT INTO public.pin_checks VALUES ('63c6bc1d1d46', 'ready');
INSERT INTO public.pin_checks VALUES ('70861616a211', 'ready');
INSERT INTO public.pin_checks VALUES ('c37b91c2d014', 'ready');
INSERT INTO public.pin_checks VALUES ('f1efa19df5b0', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-0a7f0e4c8c4e7f7e', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-0d8c4f6e0c9a9f2c', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-7a9e7c2a7f9a0f3b', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-9d5f5e1f5b5b5a1b', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-0a7f0e4c8c4e7f7e', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-0d8c4f6e0c9a9f2c', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-7a9e7c2a7f9a0f3b', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-9d5f5e1f5b5b5a1b', 'main', 0, NULL, NULL, 0, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-0a7f0e4c8c4e7f7e', '{"agent_version":"0.2.0","highstate":{"at":"2027-01-02T10:59:07Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","saltenv":"base"},"minion_running":null,"received_at":"2027-01-02T10:59:07.7429138Z","salt_version":"3006.30","system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-0d8c4f6e0c9a9f2c', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T10:59:05.02725738Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-7a9e7c2a7f9a0f3b', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T10:59:04.805376036Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-9d5f5e1f5b5b5a1b', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T10:59:04.681517232Z","salt_version":null,"system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('24114d746ba5', '24114d746ba5ecca85e769f3508729902e25ab76f77ca4c40fa4cf888d027d92', 'linux-dev-vm', 1798887542820, NULL, NULL, NULL, NULL, NULL, 'da8daf023da1b9c28c00b800c589764be5e5662e0d605668089c1faebfe65d2c');
INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798887543508, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO public.service_keys VALUES ('ae3ecc7177a1', 'ae3ecc7177a18444fc688dc9c7fae8b6ff45717e07c701b4d7ee4a23e0864e3b', 'linux-dev-vm', 1798887545055, NULL, NULL, NULL, NULL, '95cfed51388b', 'da8daf023da1b9c28c00b800c589764be5e5662e0d605668089c1faebfe65d2c');


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('2df5f222f1c1', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', 'h8_VgCilKub-1gYKqkoDi_bijzWkL9s7O9Jpc6ELn1qoiCV22BSNc0VCaPc8Q0ZmSxhOWY8NsSDwnOB5dtSm77vtSODvY_c', NULL, 1798888145599, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b38dad072a9f519286ed9575d0178faf48717c6f784e0a7209f5d4fe0ac09c22d4c53ae06113e48775285c3', 1798888144000);
INSERT INTO public.spent_challenges VALUES ('8f255f9c11f27be4df03fbfa5ccb08b3e291b36d092e021c226f8cb59dc9a212', 1798891145593);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('3cc8155d314995c1d94d712aabafe483f5dbd4bb3a37b478d69387d1ddea4335', '1acab557bae027a4a7f632b412233d322bfdcc0add2214581e5a5e03ba62d418', '4dcd23f1d4ed', 1798888144585, 'linux-dev-vm-9d5f5e1f5b5b5a1b');
INSERT INTO public.tickets VALUES ('877e007fdc82096cbe184a51194a0ce6790489ab5401c41a442c9d152da2fb76', 'c365a6f22291ebe69463903bcb326ea62ccff83c67748713e2f97eb36e84feb1', '63c6bc1d1d46', 1798888145685, 'linux-dev-vm-0a7f0e4c8c4e7f7e');
INSERT INTO public.tickets VALUES ('ac5321dd1bb34a7c4b4c9aaa95d6c8d45a1888dba6a6f49047fc5508add9a1b2', 'f53254e9f232ec1e817a668d9c76623c24ef767440b9aaf47c56bf1ea04c490a', '4dcd23f1d4ed', 1798888144711, 'linux-dev-vm-7a9e7c2a7f9a0f3b');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-0a7f0e4c8c4e7f7e', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA40Rk+DL8vrDKoOCMZeXb
msxHFVwQw2LNFXHu8AgxQEzmGOlNETBwy4aEWpX6mJuvm8HfvcdUEZ7k8ARFJQNQ
wNj4E6Fp1UX42ZwSaxerT1EqIXVJHpGVQtM2veThCAXXanaMpazfMl2+Lg0XpDHN
QS1AN0w/YpM5ET6cE0uhuON5k4P0PhqbdovOg3j8ga6kBEB6W/EmO7vaGt83iDAe
p9JMcwpB+ZpTZfwUOb+SeZhdAj+KtFYg2ZTvxzqiKjXuPRo7og/G5o4rF6vUZ/jj
qvlByu/bMv+QFWjJ0hpCbS5zM7rA359d9lRawldPthCjlPOSyjVj4qssItWO2Muq
6wIDAQAB
-----END PUBLIC KEY-----
', 'a5c5a4c807d429a9cc3540ed658aadd6592092d46c83551898d8e8eb8b0804f7', 'c365a6f22291ebe69463903bcb326ea62ccff83c67748713e2f97eb36e84feb1', '63c6bc1d1d46', NULL, 'dev', 1798887546056, 1798887546057, 2588, NULL, NULL, NULL, 'ok', '0.2.0', '3006.30');
INSERT INTO public.vms VALUES ('linux-dev-vm-0d8c4f6e0c9a9f2c', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAzlV0BWikBpoK1Q8ZzbZs
WiKXzJKR2pGjkAI/KmwTV8lFGw1be0D5BGi2QBQSE755gQNaKlJtFmE5OKjyAs9q
UL1G74hVnSO9MYnD+DEwRdxK2ETL6+yB2ClcVH32n62yApm9m5WlRH7olh4jeCk5
9va2VZA7TXXjsGrEzyzj28BPaHY4netKd7Vm4DlrVjX/5GzirPwgkDGN29atZ6Pw
sbI5O8kzaPdDceTZHgMy7BqqjetVu6/63gZLuZdcLYxcf/k2/quVEVcH6xJboELO
6oesSIR/dLfb9CkJBBKJuywE1zv3wUx9VRTItxsDzxmClxC6qB41YB8mUIi2cDYa
VQIDAQAB
-----END PUBLIC KEY-----
', '2c6f1885f2b329df0cc4040e2ee1f25d2e6f6e5fd19b03c8b8028f6315622955', NULL, '36d643b0097b', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798887545011, 1798887545011, 1542, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-7a9e7c2a7f9a0f3b', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA6pJoqzzsfhVbeFrX6SUS
dH0gcEz41CntfZROKVE75wIFuXLXDQqvKZ9y8ImfN9MxPQerIztOpc41EDvScyhv
7+KYUPB321x9DYn1ELweRmBgdqDFMo5N/dHZOV5xiE+6F42Y/cl9EnYJsHqogZIv
6Ps4/FD3FOyDd/3nNrzMDmOjpCEsI20U3iQ8bD0HgAicq26U7ObNu4W4hfIKzO8i
BPhYLe64d5rB/3ZHlodHntl0UQpMQKkXREnd4cQv0vmNSaXgtvl9JvrzGc69nJtq
FS2m5SVTvrnG54M/VZVdwwFolMCsyca22P31CymKa+cYhAjGNaxacre753Oh/GE2
twIDAQAB
-----END PUBLIC KEY-----
', '63402649f7b4ffb67d3ff0e74c129c6023b7a049c4dc3b8406771149826f40e4', 'f53254e9f232ec1e817a668d9c76623c24ef767440b9aaf47c56bf1ea04c490a', '4dcd23f1d4ed', NULL, 'dev', 1798887544791, 1798887544791, 1322, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-9d5f5e1f5b5b5a1b', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAoTiG2AQ6w8a8P2ce8mqz
u9STEupcmjQfJnfLyQdwa9V7oXVc1MP/yWeZAiF/1W5B5Yf2gX776GPn2UO1ly2t
6HVF8C3UQfeD0CKRKjlv2J3ZvC/hb7ztyfAVTYcWXP+twqxpE2+Tri6dsu+Bxtwl
ZdFADmBHlFpo9i2E0GIVJfjay4vULsqt/0my0eLSNhENfkxT7N/lncvLPMszzLDr
slhk+pGqID/dRCML+0nB1+DdanEd9vDdVUWygbnp+lf5sCqR93C+v/Yx43fg2Fs5
68cWd76N+YD1pSFhYHDZKU+hIXd36aK5V0oJN/0027GHTzwyDgAYzg0kZJZObgf8
IwIDAQAB
-----END PUBLIC KEY-----
', '1aeb2d932c5d091fcbc17453e6dc8167b5938d32cc20ad78ca1dca9af46a45a3', '1acab557bae027a4a7f632b412233d322bfdcc0add2214581e5a5e03ba62d418', '4dcd23f1d4ed', NULL, 'dev', 1798887544657, 1798887544657, 1188, NULL, NULL, NULL, 'ok', '0.2.0', NULL);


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


