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
    subject text,
    group_name text NOT NULL,
    owner text NOT NULL,
    created_at bigint NOT NULL,
    logged_out_at bigint,
    revoked_at bigint,
    person_id text,
    suspended_on bigint,
    used_on bigint DEFAULT 0 NOT NULL,
    has_idled_out bigint DEFAULT 0 NOT NULL,
    kind text DEFAULT 'key'::text NOT NULL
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
    noted_health text,
    health_since bigint,
    CONSTRAINT vms_state_check CHECK ((state = ANY (ARRAY['active'::text, 'lapsed'::text, 'removed'::text])))
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2027-01-02 18:18:09.254527+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 45618149);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2027-01-02 18:18:09.301006+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 5587254);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2027-01-02 18:18:09.30697+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 9994346);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2027-01-02 18:18:09.317491+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 17406892);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2027-01-02 18:18:09.335459+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 5391021);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2027-01-02 18:18:09.341367+00', true, '\xdb4273fdab4cb003ef79fc01c08455e4d3220e1a4e6c53ecc7e57e80b62ee51e2fc1df8d41012a58fcb70c2b350f9500', 6067950);
INSERT INTO public._sqlx_migrations VALUES (7, 'endings', '2027-01-02 18:18:09.347826+00', true, '\x442c3a817b7efc9da9f2518ec2cd5dc213796d1b5ae3f3e37173f0d5490a7ad4d87abf680d73e80bc5fca94a3082e579', 6639492);
INSERT INTO public._sqlx_migrations VALUES (8, 'login kinds', '2027-01-02 18:18:09.354941+00', true, '\x9a274cd2b0d0c06f4a5d90f4cd4752cf7fa89ebfae5165b21a7fe2ad8bb0068c32d9777a7f28e9d7f0e27ad2e8f85adc', 1447079);
INSERT INTO public._sqlx_migrations VALUES (9, 'health', '2027-01-02 18:18:09.35667+00', true, '\x55dd495ddec50ee8af526fc55b2a227092a3d43ee1023911b06cc6522826439f6f130866a4e175119f13cd537b25d1f8', 1252628);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('bfcbd81a66f81646a63957b3beb62c0425baa55c53405199c6e6d7666d2543fa', 'fa81b12104581ac09a0648af18e2f3769173cbf97c86f6244a711e9abcf06a5c', 0, 0, NULL);


--
-- Data for Name: endings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798913882275, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 7724400c873f', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1798913882903, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1798913882920, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin fa81b12104581ac09a0648af18e2f3769173cbf97c86f6244a711e9abcf06a5c', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1798913883920, 'log_in', 'key 7724400c873f', '127.0.0.1', '5cbe3116448ccd5e', NULL, 'dev', 'linux-dev-vm', 'login 13b20a75bffa', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1798913884021, 'enrol', 'login 13b20a75bffa', '127.0.0.1', 'e21d66dee090101c', 'linux-dev-vm-6f5a0a7c5a9c0d1c', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1798913884109, 'enrol', 'login 13b20a75bffa', '127.0.0.1', '36e0a125da68c822', 'linux-dev-vm-4b1f0e8a8b4b3f6c', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1798913884170, 'GET /', 'unknown', '127.0.0.1', '4d736a34fcacee45', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1798913884255, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '6ed2f1643f74866a', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login d0cb39c20da1', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798913884348, 'enrol', 'login d0cb39c20da1', '127.0.0.1', '867535179f293a61', 'linux-dev-vm-4a4f2a1f7b4b7c8b', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1798913884362, 'log_out', 'login d0cb39c20da1', '127.0.0.1', 'd9c47236b6b262a4', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login d0cb39c20da1', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1798913884420, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key a47c8d28c330', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1798913884435, 'log_in', 'key a47c8d28c330', '127.0.0.1', '05cc7dfafa1e6e46', NULL, 'carol', 'linux-dev-vm', 'login 4cda7f2bfcc7', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (13, 1798913884937, 'log_in', 'provider ci', '127.0.0.1', '5c57d1fc6df661aa', NULL, 'job', 'linux-dev-vm', 'login 900347f8f7b1', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (14, 1798913885084, 'log_in', 'provider company', '127.0.0.1', 'f3c77f156cef4e6a', NULL, 'alice@example.com', 'linux-dev-vm', 'login e4b52807063c', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (15, 1798913885127, 'log_in', 'key 7724400c873f', '127.0.0.1', '8102e0208c6f377b', NULL, 'dev', 'linux-dev-vm', 'login bdd1e2ac076e', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (16, 1798913885653, 'enrol', 'login bdd1e2ac076e', '127.0.0.1', '7e83b51091550ee0', 'linux-dev-vm-9c8c5e8d0c9c0d3c', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (17, 1798913888047, 'log_out', 'login bdd1e2ac076e', '127.0.0.1', '6edf91bdfd06bb18', NULL, 'dev', 'linux-dev-vm', 'login bdd1e2ac076e', NULL, 0, 'dev', 0, 0);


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

INSERT INTO public.lease_clock VALUES (0, 1798913882853);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('13b20a75bffa', '13b20a75bffa3c2cbc39e716d8227ae778ee4a1f9f3cb1846f3d383e95d590ef', '7724400c873f', NULL, 'linux-dev-vm', 'dev', 1798913883920, NULL, NULL, NULL, NULL, 1067, 0, 'key');
INSERT INTO public.logins VALUES ('4cda7f2bfcc7', '4cda7f2bfcc7e09e8fdc1ae92dc25745163e8dbd700870196cfa74726c67cb76', 'a47c8d28c330', NULL, 'linux-dev-vm', 'carol', 1798913884435, NULL, NULL, '06d99e34d1b6', NULL, 1582, 0, 'key');
INSERT INTO public.logins VALUES ('900347f8f7b1', '900347f8f7b120e5c42ac3314128631442dff0ae57e744cc20b03cddac28a8e4', NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', 'linux-dev-vm', 'job', 1798913884937, NULL, NULL, NULL, NULL, 2084, 0, 'id_token');
INSERT INTO public.logins VALUES ('bdd1e2ac076e', 'bdd1e2ac076ef314111459ad342ec2564d2a44fba63a5b5f6faba06286346f56', '7724400c873f', NULL, 'linux-dev-vm', 'dev', 1798913885127, 1798913888047, NULL, NULL, NULL, 2274, 0, 'key');
INSERT INTO public.logins VALUES ('d0cb39c20da1', 'd0cb39c20da1d30eccdac10680ac33a15176a105527bf4541387f96406b0285a', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798913884255, 1798913884362, NULL, NULL, NULL, 1402, 0, 'aws');
INSERT INTO public.logins VALUES ('e4b52807063c', 'e4b52807063ca099cb2b7e506b8437f6491a19c73cac9ecec0b89bb49bf06846', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1798913885084, NULL, NULL, 'cc44a7a9d340', NULL, 2231, 0, 'sso');


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('889b8b8393dc8d6043e1c3f433a9e321690743a019333255bd3fb876d0ac1c02', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1798913883950, 0);
INSERT INTO public.machines VALUES ('88e160cf74caaa6e517bbe3d58f9985bc93dd07f901ff26381dacf24d9a1b613', 'linux-dev-vm', 'env', 'attached', NULL, 1798913885157, 0);
INSERT INTO public.machines VALUES ('e0cd9a2bdbc3d68e4d2b3f2bae12869ae6c677f61db8ca9b546640f2a3082af7', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1798913884061, 0);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798913889411, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', 'bfcbd81a66f81646a63957b3beb62c0425baa55c53405199c6e6d7666d2543fa,fa81b12104581ac09a0648af18e2f3769173cbf97c86f6244a711e9abcf06a5c', NULL, NULL, 0, NULL, NULL);


--
-- Data for Name: moved; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('06d99e34d1b6', 'personal_key', 'carol', 'carol', 1798913884421, NULL);
INSERT INTO public.persons VALUES ('cc44a7a9d340', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1798913885083, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('13b20a75bffa', 'ready');
INSERT INTO public.pin_checks VALUES ('4cda7f2bfcc7', 'ready');
INSERT INTO public.pin_checks VALUES ('900347f8f7b1', 'ready');
INSERT INTO public.pin_checks VALUES ('bdd1e2ac076e', 'ready');
INSERT INTO public.pin_checks VALUES ('e4b52807063c', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-4a4f2a1f7b4b7c8b', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-4b1f0e8a8b4b3f6c', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-6f5a0a7c5a9c0d1c', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-9c8c5e8d0c9c0d3c', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-4a4f2a1f7b4b7c8b', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-4b1f0e8a8b4b3f6c', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-6f5a0a7c5a9c0d1c', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-9c8c5e8d0c9c0d3c', 'main', 0, NULL, NULL, 0, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-4a4f2a1f7b4b7c8b', '{"agent_version":"0.2.2","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-02T18:18:04.377423418Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-4b1f0e8a8b4b3f6c', '{"agent_version":"0.2.2","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-02T18:18:04.128824058Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-6f5a0a7c5a9c0d1c', '{"agent_version":"0.2.2","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-02T18:18:04.042601979Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-9c8c5e8d0c9c0d3c', '{"agent_version":"0.2.2","halted":false,"highstate":{"at":"2027-01-02T18:18:07Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","run":"a626c5f7f08f4f4fa9cd85b5d664b113","saltenv":"base"},"minion_connected":null,"minion_running":null,"received_at":"2027-01-02T18:18:07.846536003Z","salt_version":"3006.30","system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798913882903, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO public.service_keys VALUES ('7724400c873f', '7724400c873fca449dfe03d66e3026d0430e43c7d2da861c3548b4900e0ac6b1', 'linux-dev-vm', 1798913882275, NULL, NULL, NULL, NULL, NULL, 'bfcbd81a66f81646a63957b3beb62c0425baa55c53405199c6e6d7666d2543fa');
INSERT INTO public.service_keys VALUES ('a47c8d28c330', 'a47c8d28c330cec62f0af3d829fc144a103d7a449945fdb8418a26cc6adee07d', 'linux-dev-vm', 1798913884420, NULL, NULL, NULL, NULL, '06d99e34d1b6', 'bfcbd81a66f81646a63957b3beb62c0425baa55c53405199c6e6d7666d2543fa');


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('cc44a7a9d340', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', 'erZJA-88eJYlawqFVfygQKMWURWJwt6rxqBcFYZAH1usOxobEhu_XSZgVpihjpwnIo4QugSw8gCR0dOMaP67c3MUnTyevfY', NULL, 1798914485084, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b3941b417ba90fe3ba8a9cc4cdd4fe733d57d663eface6fc6af40c919a38c9d0d166da7c2255cf9dc38e71a', 1798914484000);
INSERT INTO public.spent_challenges VALUES ('f89651a4bddefdff8c90bde8501158e3c45513edb4254cd9d86e9ff892a6c29c', 1798917485076);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('27fb63669673a1fac638ae0353ff8868e9e3f542df7a4373dc7cb6c4a0da1e56', 'e0cd9a2bdbc3d68e4d2b3f2bae12869ae6c677f61db8ca9b546640f2a3082af7', '13b20a75bffa', 1798914484062, 'linux-dev-vm-4b1f0e8a8b4b3f6c');
INSERT INTO public.tickets VALUES ('78bf6890967a97fdcc3cacd5c1325159bab8bff4023bcbeb28efa84a65296454', '88e160cf74caaa6e517bbe3d58f9985bc93dd07f901ff26381dacf24d9a1b613', 'bdd1e2ac076e', 1798914485157, 'linux-dev-vm-9c8c5e8d0c9c0d3c');
INSERT INTO public.tickets VALUES ('9a060c694f09897e333aebc611dd72eda3ab53ed8818425b539b3ba5e5dfc5c4', '889b8b8393dc8d6043e1c3f433a9e321690743a019333255bd3fb876d0ac1c02', '13b20a75bffa', 1798914483950, 'linux-dev-vm-6f5a0a7c5a9c0d1c');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-4a4f2a1f7b4b7c8b', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAwDTJSuUv2o9Qj2OMrMMt
9gqLoSi1oGrAZygQfvwboynv6YTCOShNRPPJHguBLE6NUW4tQ3f4WAhNTJtTeLmw
ipSkcQuT3jbhbHZlNN07WWIhfiFWd0fHxrndc3ljnL9bIMLBCy+0pKvxiHEIOZqo
etDiKYbokNGL5t6UHzOMZlfXfDLV4vvRSIoQ65WA81UVb63kjTZaCzaXFJJ88/AQ
fBLniQOLwsqVpVdeZPMcvvBARadumtjO1YZ8xf61fikW2SUyAVInBYwwgCPNfAJE
UyoUV5PDi6J6WozToyQ60I2zKHlWuws+VBlQtmqJi6cRi7x+laFiKjFVSjJ2gL1u
NQIDAQAB
-----END PUBLIC KEY-----
', 'b7ab8d241403b121088d3dedba7b278f9bbbc9e76c87705c0c402833d830c042', NULL, 'd0cb39c20da1', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798913884348, 1798913884349, 1496, NULL, NULL, NULL, 'not_configured', '0.2.2', NULL, 'not_configured', 1798913884378);
INSERT INTO public.vms VALUES ('linux-dev-vm-4b1f0e8a8b4b3f6c', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAiZL6b6ZBhb77416n/2Gy
8PV49cz2wUvsyHsB7uQrBctzGmDv7UslHXwzeyo9IpT1APj03CDlWwYkbnbaYE9A
U+UC9vfRqEAqjZPktMlI1CKX7KaMUYF/K8HcO63AH9KkuCv5d8tDlokeZ5MASrlh
y/nAhtgImnRHBGgtg2yHoFXQd4ktJk7Vvq66atSdlr22+/A5U9T+PiucmUveCEgi
sbXZOuQ2IyiLrx4y4aN7Wv+4T/D8ytEqVjqTBFzUsuODi78wLT22CGYeslbtHZ1F
pF4ObhzWZlZN1O5rkGJ9X5DvNNBsoNluWMW5SHCAQ6ytuJXcrmgsyx+0mCbZGw3R
IwIDAQAB
-----END PUBLIC KEY-----
', 'ffed64bf5b1e561e32908691c381fcf162463ae4e971da4469246008a35d0a79', 'e0cd9a2bdbc3d68e4d2b3f2bae12869ae6c677f61db8ca9b546640f2a3082af7', '13b20a75bffa', NULL, 'dev', 1798913884109, 1798913884110, 1257, NULL, NULL, NULL, 'not_configured', '0.2.2', NULL, 'not_configured', 1798913884129);
INSERT INTO public.vms VALUES ('linux-dev-vm-6f5a0a7c5a9c0d1c', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAvtYKhLZN3ugW+sV7SOw6
w2fl8dFXiobo965G2KrsA+A1l+73+ULX6QLBJB19V+k+WLojnnVQrufdg6bhSNkR
MYkPy1NIRMexxVJcRplzkR353U70Sa1sw1mCTwJ5T+qQSXGJGNPEfZbihpkGWEz0
0BKdS+8aZ+xK+Q6I6M5vkqIfwGsmFuHK8Dg0x7ZjaPatad9hmgwTwxhs2NzOljeW
6EyD54tomBwq05Ku5VpCQp7eg9Bcx0iR4DJi/gj2F2D+CHR6IKCzDuibJY9zvymQ
LcVlL/XJVGdQ4C8SzuSXjZQHzivdaO7Kho8flwFUBaGyJxqk58zXXHQl6T1THGIC
kQIDAQAB
-----END PUBLIC KEY-----
', 'e353efb779121b4edffeed37266ce12182c20cba4b4830824a5a496a59462676', '889b8b8393dc8d6043e1c3f433a9e321690743a019333255bd3fb876d0ac1c02', '13b20a75bffa', NULL, 'dev', 1798913884020, 1798913884021, 1168, NULL, NULL, NULL, 'not_configured', '0.2.2', NULL, 'not_configured', 1798913884044);
INSERT INTO public.vms VALUES ('linux-dev-vm-9c8c5e8d0c9c0d3c', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA1qyDTa5HUJvFCiuqMkBm
IyGIZZhJsTOXEg3+w469OQXM87DxqYgx25UZxHQuYs6uqvNkvOqShv/2aZ69jEQX
DmM6XrNY8SNf9uULgSPfVY4AoZJrRE15vp+NTrO+gw1WbEXsc3OoerQAyZSTNNLV
NSd6pGYNUx3/5Dmq+KLjz8cgK2TCJQGU4OOYkHEngEb/Y5YnovgLRRLeWJYNsjrG
BCoYfY62rBl1EqLE429Qi5cKbTFFUwmOko+GnFdMtlUwr8ZAc4EKdpV+g8Pfs4Ba
qmxisnFbT5ao/hHzdru55JQBhkcJmD1u9UtX0vG1vUeXrjup5khqg2vrYC+EuBO/
0QIDAQAB
-----END PUBLIC KEY-----
', '2b903c3ff7930338f8529a37e1a20e51e4c2d2d19e6aeca91f9e154edeaa5648', '88e160cf74caaa6e517bbe3d58f9985bc93dd07f901ff26381dacf24d9a1b613', 'bdd1e2ac076e', NULL, 'dev', 1798913885653, 1798913885653, 2800, NULL, NULL, NULL, 'unknown', '0.2.2', '3006.30', 'unknown', 1798913887847);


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


