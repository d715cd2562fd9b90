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
    CONSTRAINT vms_state_check CHECK ((state = ANY (ARRAY['active'::text, 'lapsed'::text, 'removed'::text])))
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2027-01-02 15:02:27.091492+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 175065968);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2027-01-02 15:02:27.267629+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 33586184);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2027-01-02 15:02:27.303604+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 32602666);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2027-01-02 15:02:27.337194+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 65712189);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2027-01-02 15:02:27.409211+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 20036214);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2027-01-02 15:02:27.430431+00', true, '\xdb4273fdab4cb003ef79fc01c08455e4d3220e1a4e6c53ecc7e57e80b62ee51e2fc1df8d41012a58fcb70c2b350f9500', 33016945);
INSERT INTO public._sqlx_migrations VALUES (7, 'endings', '2027-01-02 15:02:27.465929+00', true, '\x442c3a817b7efc9da9f2518ec2cd5dc213796d1b5ae3f3e37173f0d5490a7ad4d87abf680d73e80bc5fca94a3082e579', 26205385);
INSERT INTO public._sqlx_migrations VALUES (8, 'login kinds', '2027-01-02 15:02:27.493181+00', true, '\x9a274cd2b0d0c06f4a5d90f4cd4752cf7fa89ebfae5165b21a7fe2ad8bb0068c32d9777a7f28e9d7f0e27ad2e8f85adc', 2863781);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('fd9f879c1fe535b339e2e1234c18cd5cf5d4fd66f65d69a4441694f01574fb7b', '97ee0147b7a5e33800409e35783e9f35a34ab20da108e6b13ed0a11054111ea8', 0, 0, NULL);


--
-- Data for Name: endings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798902131925, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 5e32676bf0a4', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1798902133306, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1798902133414, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin 97ee0147b7a5e33800409e35783e9f35a34ab20da108e6b13ed0a11054111ea8', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1798902134370, 'log_in', 'key 5e32676bf0a4', '127.0.0.1', '886d38f6c4e279d5', NULL, 'dev', 'linux-dev-vm', 'login d6793f45e178', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1798902134794, 'enrol', 'login d6793f45e178', '127.0.0.1', '665996fce2e5d952', 'linux-dev-vm-4e2f6c9f8c9e2d4e', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1798902135442, 'enrol', 'login d6793f45e178', '127.0.0.1', '8cd0683e3e626a6c', 'linux-dev-vm-9a6e4d1b0e3a6b6a', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1798902135723, 'GET /', 'unknown', '127.0.0.1', '9d1988ac3f3a1dce', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1798902135965, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '90a44c33c00fa154', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login b2c0819d8716', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798902136451, 'enrol', 'login b2c0819d8716', '127.0.0.1', '7c1cea0bd615873b', 'linux-dev-vm-7a3e8d5a6c1d3e3b', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1798902136508, 'log_out', 'login b2c0819d8716', '127.0.0.1', '32588d3616ca945a', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login b2c0819d8716', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1798902136769, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key c77f6a0a6136', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1798902136857, 'log_in', 'key c77f6a0a6136', '127.0.0.1', '0847bc460c35c96d', NULL, 'carol', 'linux-dev-vm', 'login b5d13b269717', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (13, 1798902138562, 'log_in', 'provider ci', '127.0.0.1', 'a66970aef0909e7c', NULL, 'job', 'linux-dev-vm', 'login 5a9409f1ad31', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (14, 1798902139234, 'log_in', 'provider company', '127.0.0.1', '69f40429fdda21b6', NULL, 'alice@example.com', 'linux-dev-vm', 'login 15660b030416', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (15, 1798902139398, 'log_in', 'key 5e32676bf0a4', '127.0.0.1', '74afb45955a5ab55', NULL, 'dev', 'linux-dev-vm', 'login d00c59b38796', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (16, 1798902140914, 'enrol', 'login d00c59b38796', '127.0.0.1', '4bc19a9bb7d05543', 'linux-dev-vm-6a4f7f5b3b5f1d7b', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (17, 1798902144959, 'log_out', 'login d00c59b38796', '127.0.0.1', '27a941ef5ac3f124', NULL, 'dev', 'linux-dev-vm', 'login d00c59b38796', NULL, 0, 'dev', 0, 0);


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

INSERT INTO public.lease_clock VALUES (0, 1798902133231);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('15660b030416', '15660b030416307e697513aa5c927e74d5cfbd21b78a5aae617c886d13f6c344', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1798902139234, NULL, NULL, 'a61b58ebbaa7', NULL, 6003, 0, 'sso');
INSERT INTO public.logins VALUES ('5a9409f1ad31', '5a9409f1ad31c332bb5f54d092d03b6145100641f065f9199a872a91d2f8f392', NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', 'linux-dev-vm', 'job', 1798902138562, NULL, NULL, NULL, NULL, 5331, 0, 'id_token');
INSERT INTO public.logins VALUES ('b2c0819d8716', 'b2c0819d871634f45d7da4796733db62467bb74d5e063e85fb6bb94b4b53e39b', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798902135965, 1798902136508, NULL, NULL, NULL, 2734, 0, 'aws');
INSERT INTO public.logins VALUES ('b5d13b269717', 'b5d13b269717e366e7b07136e26f39e98c0fa3e94ac0d1d8bf2704c02a4ecd19', 'c77f6a0a6136', NULL, 'linux-dev-vm', 'carol', 1798902136857, NULL, NULL, '9f670a9fad1d', NULL, 3626, 0, 'key');
INSERT INTO public.logins VALUES ('d00c59b38796', 'd00c59b3879625c95e74438ae3bbc86db2bb83d04937e52cde6e32bf25d49bb3', '5e32676bf0a4', NULL, 'linux-dev-vm', 'dev', 1798902139398, 1798902144959, NULL, NULL, NULL, 6167, 0, 'key');
INSERT INTO public.logins VALUES ('d6793f45e178', 'd6793f45e1781eaf41ae9af76234d14e930a0c4b071765537c14bdfd651cf11d', '5e32676bf0a4', NULL, 'linux-dev-vm', 'dev', 1798902134370, NULL, NULL, NULL, NULL, 1139, 0, 'key');


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('2e150456078594e2c90929beb2ce46281b6b6c4c7309165be1a105d510247f9d', 'linux-dev-vm', 'env', 'attached', NULL, 1798902139542, 0);
INSERT INTO public.machines VALUES ('82ec1050157f472af0771380c52909ffd6f935b3ddb729c6328664c2e39a3106', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1798902134546, 0);
INSERT INTO public.machines VALUES ('8f4d5a5f60f246c4b1960ef46e86ce9c57e51c8e81873a44aab787171157a030', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1798902135068, 0);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798902147597, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', 'fd9f879c1fe535b339e2e1234c18cd5cf5d4fd66f65d69a4441694f01574fb7b,97ee0147b7a5e33800409e35783e9f35a34ab20da108e6b13ed0a11054111ea8', NULL, NULL, 0, NULL, NULL);


--
-- Data for Name: moved; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('9f670a9fad1d', 'personal_key', 'carol', 'carol', 1798902136770, NULL);
INSERT INTO public.persons VALUES ('a61b58ebbaa7', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1798902139234, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('15660b030416', 'ready');
INSERT INTO public.pin_checks VALUES ('5a9409f1ad31', 'ready');
INSERT INTO public.pin_checks VALUES ('b5d13b269717', 'ready');
INSERT INTO public.pin_checks VALUES ('d00c59b38796', 'ready');
INSERT INTO public.pin_checks VALUES ('d6793f45e178', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-4e2f6c9f8c9e2d4e', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-6a4f7f5b3b5f1d7b', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-7a3e8d5a6c1d3e3b', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-9a6e4d1b0e3a6b6a', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-4e2f6c9f8c9e2d4e', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-6a4f7f5b3b5f1d7b', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-7a3e8d5a6c1d3e3b', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-9a6e4d1b0e3a6b6a', 'main', 0, NULL, NULL, 0, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-4e2f6c9f8c9e2d4e', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T15:02:14.965732985Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-6a4f7f5b3b5f1d7b', '{"agent_version":"0.2.0","highstate":{"at":"2027-01-02T15:02:24Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","saltenv":"base"},"minion_running":null,"received_at":"2027-01-02T15:02:24.579013756Z","salt_version":"3006.30","system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-7a3e8d5a6c1d3e3b', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T15:02:16.673795154Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-9a6e4d1b0e3a6b6a', '{"agent_version":"0.2.0","highstate":null,"minion_running":null,"received_at":"2027-01-02T15:02:15.569844384Z","salt_version":null,"system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798902133306, NULL, NULL, NULL, NULL, NULL, '');
INSERT INTO public.service_keys VALUES ('5e32676bf0a4', '5e32676bf0a4caae56926e938bafd0febf841863b5073134ac05d918a5bdaa8e', 'linux-dev-vm', 1798902131925, NULL, NULL, NULL, NULL, NULL, 'fd9f879c1fe535b339e2e1234c18cd5cf5d4fd66f65d69a4441694f01574fb7b');
INSERT INTO public.service_keys VALUES ('c77f6a0a6136', 'c77f6a0a61369810eca35147ff0b38841fdb62cee35fef4c9d65fbccf2f12228', 'linux-dev-vm', 1798902136769, NULL, NULL, NULL, NULL, '9f670a9fad1d', 'fd9f879c1fe535b339e2e1234c18cd5cf5d4fd66f65d69a4441694f01574fb7b');


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('a61b58ebbaa7', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', 'tuwcwvpck7rC1evIm1FdKtL6plfW1LO9B0J09lUS8dmeagqdPyNEB3vfK2_eHaIBgSl_XfYyxlcD2c2G9V4wjyDRsLznah8', NULL, 1798902739234, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b3913cfe78471f12e94168f40cfa324acf1bab54515daa2d4cf63ce29b582ea6d8e63c8a94fcb0cbf85eaeb', 1798902735000);
INSERT INTO public.spent_challenges VALUES ('1b7f880103669fcd3f3bccc013bd202c0b03f0da8015719f58eb75f09f56137c', 1798905739212);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('0cffd7928a2d301eff241d58d8e99dd23549d8f0f22da95d5711c4c39ba93581', '8f4d5a5f60f246c4b1960ef46e86ce9c57e51c8e81873a44aab787171157a030', 'd6793f45e178', 1798902735068, 'linux-dev-vm-9a6e4d1b0e3a6b6a');
INSERT INTO public.tickets VALUES ('6c71a3b1a9db3de9ca26cb1eaf9e59c3d988532c45d542a37af3466590c98905', '2e150456078594e2c90929beb2ce46281b6b6c4c7309165be1a105d510247f9d', 'd00c59b38796', 1798902739542, 'linux-dev-vm-6a4f7f5b3b5f1d7b');
INSERT INTO public.tickets VALUES ('722d5d38a14d604855194ed555b5fce460efd87f124464df0c6afb325da39a36', '82ec1050157f472af0771380c52909ffd6f935b3ddb729c6328664c2e39a3106', 'd6793f45e178', 1798902734546, 'linux-dev-vm-4e2f6c9f8c9e2d4e');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-4e2f6c9f8c9e2d4e', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAzarTw7Nd+nuorGclg2XU
6Ol4/7PpLXRleDfD9n5eK9DRxoNZUKlMbm5Y6wEdQy74TuPnwkz7yqD0GCfSvz7M
dewZiRJy8EILCrs57PA+VbtLK8/d4C7g4kVr7VDWEMdCrhG+GDiA3S65jIEYdYw6
1qpKWRGD1RnMSDmY/n1p8SNV4XG/ws/giXXXHXTXekNxl0ytPbPvEUg3goXARP0F
ZnkCQcXmp+t4fW67lf/khRVyFjKoPoYbqe+EBqxCGQFdPDfirNl1mNlM7Dh28oEb
JBQNSSRWLWayS6e6cNOIDDE9BCiDxhXosA8S98WQleIrtEfUkyjnq5UbPuyjJwdc
KwIDAQAB
-----END PUBLIC KEY-----
', '2b3428c6cd1e21fa9aa5bf4d08f803a07ab2dcc1e060f29d244e94bdfec678b6', '82ec1050157f472af0771380c52909ffd6f935b3ddb729c6328664c2e39a3106', 'd6793f45e178', NULL, 'dev', 1798902134794, 1798902134794, 1563, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-6a4f7f5b3b5f1d7b', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA0gvjhRW6BfEgQXloD4ya
aciEgTj74RDyAJc9tqV1F7lkLF+2ixWbPjP7boq5dIoUQc+uEKAV2Nbra8JrN2cw
eA1CIng0fbJiYqZkDGHrF5VkkoYEpDMjiIDu6lNr3UYKZa7I2YdEeizJ5y26j8Rx
wcDIA8HszKR63+yYqPpzLaylx4Ko9iIsUf6hPIyA1QS6dxiQjFv84yaMPBwTUGJ4
LG+h+b51sM6P30bMrTwgDTp+fjhXAnd4X/C6zvvRuTmvVmdKPqDACOI+bwTcCdvh
YDFLXOlbowyGA/cJ54tJ2saUBoPU0/YQBnh3x/Mr+OTsVKuLph8ONTYO/HNWzNiH
PQIDAQAB
-----END PUBLIC KEY-----
', 'eb70ba3b9215ddcc715ac8eebfe25e29d53d4675d366698f4ba08a4ce5536048', '2e150456078594e2c90929beb2ce46281b6b6c4c7309165be1a105d510247f9d', 'd00c59b38796', NULL, 'dev', 1798902140914, 1798902140914, 7683, NULL, NULL, NULL, 'ok', '0.2.0', '3006.30');
INSERT INTO public.vms VALUES ('linux-dev-vm-7a3e8d5a6c1d3e3b', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAz+Ns/1Dx33swxa9v4wdJ
aEkXITQV50ZKmKib5L7fIY5n1bMdZi/FSFDpDlsFv/U6V9sxFPTRurukbB1cTSjH
Z+7B9H0B7TKpMiCvlp+p+4tb6YpIBg2ZHr4jHsd7dzUKrDmI27KF+g2+thR6RUZv
gWk2saRIc760HMZjSO2kwVP+k+InjItJ1sDT2T6ZvswT/1h/w4fjKYzvMbTSvJjX
IvKyFlzqbnXrLWo1ab86Lb2TnNnvLXfEx+3KtQqcj9wva2X6Ob37fsFZL2Sry/cL
sLda9saR+zg6GUi3hSRP6XvPcKubmw2GRSbHdBxtHw/dty/H5u6Z35rndDBrd5SA
+QIDAQAB
-----END PUBLIC KEY-----
', 'f33dd5733a0d72f5df5aaa5792f1100276a5e5988fce77eeb18f426249f5a5eb', NULL, 'b2c0819d8716', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798902136451, 1798902136451, 3220, NULL, NULL, NULL, 'ok', '0.2.0', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-9a6e4d1b0e3a6b6a', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEApYWsT8h+ijN68k7IyyhT
cM25/kuKy5vGZpK7RVyJ9RDGCCWDjdx1bC7P0OC52U9PROmHAxA3YN1hhTqJpUSY
2tKONuWCYzRbunfpKFdMQ7XrvpWt9tZBg50N1PKvy/FAaDnGnJKrbluIKnYdpOyJ
LdviDKanVyBKd+DKT12IM+KtYPZ0fx8T5TwanP3M1N2NZdRAhy/cBw1dZfALh+sF
qgkEbrCwltdziN713eyXm1e8YvizJPQwpsIkjM99qACC6P6lbiChL8Jb0K+vdQFr
x1cv+8VUib1GTBm836RcQquTXeT600Ts1VQMGUw336WPUM4OZ/WD0vw1VtGNX2U9
PQIDAQAB
-----END PUBLIC KEY-----
', 'db058ef04f96fd8177568a6f0dc4635bcdf4d08a6cbee46b1340c607888fec9c', '8f4d5a5f60f246c4b1960ef46e86ce9c57e51c8e81873a44aab787171157a030', 'd6793f45e178', NULL, 'dev', 1798902135442, 1798902135442, 2211, NULL, NULL, NULL, 'ok', '0.2.0', NULL);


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


