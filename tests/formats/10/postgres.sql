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
    operator_name text,
    admin_login text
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
    kind text DEFAULT 'key'::text NOT NULL,
    computer text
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
    pin text,
    other_groups text DEFAULT ''::text NOT NULL,
    by_admin bigint DEFAULT 0 NOT NULL,
    suspended_on bigint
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
    trouble text,
    signed_in_at bigint,
    vouched_at bigint,
    expired_at bigint,
    doubts bigint DEFAULT 0 NOT NULL,
    doubted_at bigint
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

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2027-01-03 14:54:57.331482+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 31213365);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2027-01-03 14:54:57.363687+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 4247445);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2027-01-03 14:54:57.368361+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 6077083);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2027-01-03 14:54:57.374907+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 10133214);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2027-01-03 14:54:57.385429+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 3077039);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2027-01-03 14:54:57.388844+00', true, '\xdb4273fdab4cb003ef79fc01c08455e4d3220e1a4e6c53ecc7e57e80b62ee51e2fc1df8d41012a58fcb70c2b350f9500', 3164520);
INSERT INTO public._sqlx_migrations VALUES (7, 'endings', '2027-01-03 14:54:57.392352+00', true, '\x442c3a817b7efc9da9f2518ec2cd5dc213796d1b5ae3f3e37173f0d5490a7ad4d87abf680d73e80bc5fca94a3082e579', 3733318);
INSERT INTO public._sqlx_migrations VALUES (8, 'login kinds', '2027-01-03 14:54:57.396626+00', true, '\x9a274cd2b0d0c06f4a5d90f4cd4752cf7fa89ebfae5165b21a7fe2ad8bb0068c32d9777a7f28e9d7f0e27ad2e8f85adc', 1376613);
INSERT INTO public._sqlx_migrations VALUES (9, 'health', '2027-01-03 14:54:57.398305+00', true, '\x55dd495ddec50ee8af526fc55b2a227092a3d43ee1023911b06cc6522826439f6f130866a4e175119f13cd537b25d1f8', 1335592);
INSERT INTO public._sqlx_migrations VALUES (10, 'sign-ins and admins', '2027-01-03 14:54:57.399978+00', true, '\xa9b8c71bcf6d09296d2721c2907c078795acb78e2a8f3ffecbcaf2040661262eb63dd9e459ce3d9bf6c39bc0048a108c', 4538169);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('44b8fddbc86fb894c65195b9854b02848ae882289b311a749878f4ff3b59d997', 'a8befe03190a6089f495c5ae4476e11a7ef5fdb1ce42806231c87e837e294467', 0, 0, NULL);


--
-- Data for Name: endings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798988089346, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key d640d7b5b1aa', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1798988090036, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1798988090056, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin a8befe03190a6089f495c5ae4476e11a7ef5fdb1ce42806231c87e837e294467', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1798988091057, 'log_in', 'key d640d7b5b1aa', '127.0.0.1', '1b9c1aef79ad1c4e', NULL, 'dev', 'linux-dev-vm', 'login 176a70c92cd1', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1798988091170, 'enrol', 'login 176a70c92cd1', '127.0.0.1', '3f9dc3f317230eaa', 'linux-dev-vm-0d5b5c3e2a8d7b2c', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1798988091327, 'enrol', 'login 176a70c92cd1', '127.0.0.1', 'bfb9a7ac55b6cac2', 'linux-dev-vm-4c1b3b6b6a6e7d1f', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1798988091404, 'GET /', 'unknown', '127.0.0.1', '13df1b7868e10bec', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1798988091490, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', 'e1fbb7c695fcb381', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login d3530209f7b4', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798988091561, 'enrol', 'login d3530209f7b4', '127.0.0.1', 'c0b848c70901bb8b', 'linux-dev-vm-7b0a5e8d7a6c1f3d', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1798988091584, 'log_out', 'login d3530209f7b4', '127.0.0.1', 'e2f17b8e272380c8', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login d3530209f7b4', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1798988091651, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key 9b9adb70411a', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1798988091691, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'qa', 'key f9eab3083d1c', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (13, 1798988091728, 'log_in', 'key 9b9adb70411a', '127.0.0.1', '9b7b1822d5a04a2e', NULL, 'carol', 'linux-dev-vm', 'login 06a735b3de28', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (14, 1798988091754, 'add_key', 'admin 06a735b3de28', '127.0.0.1', '96ac77eafc5c5911', NULL, 'dave', 'linux-dev-vm', 'key 67d1b2cbe53a, of groups linux-dev-vm, qa', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (15, 1798988091771, 'log_in', 'key 67d1b2cbe53a', '127.0.0.1', 'd8a67e4d57fc2075', NULL, 'dave', 'linux-dev-vm', 'login 746ba2685efc', NULL, 0, 'dave', 1, 1);
INSERT INTO public.events VALUES (16, 1798988091771, 'log_in', 'key 67d1b2cbe53a', '127.0.0.1', 'd8a67e4d57fc2075', NULL, 'dave', 'qa', 'login 0183c4adcea8', NULL, 0, 'dave', 1, 1);
INSERT INTO public.events VALUES (17, 1798988092792, 'log_in', 'provider ci', '127.0.0.1', 'f0ed865b2bd3865a', NULL, 'job', 'linux-dev-vm', 'login 5b700fc47146', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (18, 1798988092931, 'log_in', 'provider company', '127.0.0.1', 'd3ba5af659bc1a86', NULL, 'alice@example.com', 'linux-dev-vm', 'login 68b666aeaf61', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (19, 1798988092981, 'log_in', 'key d640d7b5b1aa', '127.0.0.1', 'cedef7afc69cb438', NULL, 'dev', 'linux-dev-vm', 'login 4df4dcbad1a3', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (20, 1798988093564, 'enrol', 'login 4df4dcbad1a3', '127.0.0.1', 'ae69408fa523b0ee', 'linux-dev-vm-1a3a6f8f2d6e0e4a', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (21, 1798988096065, 'log_out', 'login 4df4dcbad1a3', '127.0.0.1', 'f31014b8a0329128', NULL, 'dev', 'linux-dev-vm', 'login 4df4dcbad1a3', NULL, 0, 'dev', 0, 0);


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

INSERT INTO public.lease_clock VALUES (0, 1798988089983);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('0183c4adcea8', '0183c4adcea8e21b9f50811ee5402aa8fa2096395ffe231bba3b545e4bafb9f2', '67d1b2cbe53a', NULL, 'qa', 'dave', 1798988091771, NULL, NULL, '62053d19168c', NULL, 1788, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('06a735b3de28', '06a735b3de28b27b634393cc51d256a0090761263189d6820aae4866394df290', '9b9adb70411a', NULL, 'linux-dev-vm', 'carol', 1798988091728, NULL, NULL, '6d1481e46ecc', NULL, 1745, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('176a70c92cd1', '176a70c92cd143c9867d373e061a8cbab46d3001fc5ff49f084e8e1c4755d192', 'd640d7b5b1aa', NULL, 'linux-dev-vm', 'dev', 1798988091057, NULL, NULL, NULL, NULL, 1074, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('4df4dcbad1a3', '4df4dcbad1a335e7a3a792383e85dcf7e4a910b1ea7ae0277d0f2291ec8ed7c0', 'd640d7b5b1aa', NULL, 'linux-dev-vm', 'dev', 1798988092981, 1798988096065, NULL, NULL, NULL, 2998, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('5b700fc47146', '5b700fc47146ce3b42fe4b3039c98081bf8501a5db3d4cc7f2205883dc75775c', NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', 'linux-dev-vm', 'job', 1798988092792, NULL, NULL, NULL, NULL, 2809, 0, 'id_token', 'vm');
INSERT INTO public.logins VALUES ('68b666aeaf61', '68b666aeaf6152a63739051d501d886adcd36d24d12bf30283a371983327e561', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1798988092931, NULL, NULL, '51483cba2d26', NULL, 2948, 0, 'sso', 'vm');
INSERT INTO public.logins VALUES ('746ba2685efc', '746ba2685efc2da832f21606d6ee4489e890823cd42e5b4996300cc3b130b250', '67d1b2cbe53a', NULL, 'linux-dev-vm', 'dave', 1798988091771, NULL, NULL, '62053d19168c', NULL, 1788, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('d3530209f7b4', 'd3530209f7b403282ac7374383abd84a5a6c8011c4a9f7e483d46d3810dbc9dc', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798988091490, 1798988091584, NULL, NULL, NULL, 1507, 0, 'aws', NULL);


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('6cd273d4d7bdbe11b470cc6b2bf3732f077eb96f40db3033cea64f9740b6607b', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1798988091219, 0);
INSERT INTO public.machines VALUES ('9b230e3963b8e0d7cbf2af61e2d6ef9583989bd6f6b30349f6f02bfa5ab9c50b', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1798988091090, 0);
INSERT INTO public.machines VALUES ('eb90e98ad9cd76f754e94328f6592b1da91784bf99eff0df7393c93219667a7c', 'linux-dev-vm', 'env', 'attached', NULL, 1798988093016, 0);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798988097471, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', '44b8fddbc86fb894c65195b9854b02848ae882289b311a749878f4ff3b59d997,a8befe03190a6089f495c5ae4476e11a7ef5fdb1ce42806231c87e837e294467', NULL, NULL, 0, NULL, NULL);


--
-- Data for Name: moved; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('51483cba2d26', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1798988092930, NULL);
INSERT INTO public.persons VALUES ('62053d19168c', 'personal_key', 'dave', 'dave', 1798988091754, NULL);
INSERT INTO public.persons VALUES ('6d1481e46ecc', 'personal_key', 'carol', 'carol', 1798988091651, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('0183c4adcea8', 'ready');
INSERT INTO public.pin_checks VALUES ('06a735b3de28', 'ready');
INSERT INTO public.pin_checks VALUES ('176a70c92cd1', 'ready');
INSERT INTO public.pin_checks VALUES ('4df4dcbad1a3', 'ready');
INSERT INTO public.pin_checks VALUES ('5b700fc47146', 'ready');
INSERT INTO public.pin_checks VALUES ('68b666aeaf61', 'ready');
INSERT INTO public.pin_checks VALUES ('746ba2685efc', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-0d5b5c3e2a8d7b2c', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-1a3a6f8f2d6e0e4a', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-4c1b3b6b6a6e7d1f', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-7b0a5e8d7a6c1f3d', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-0d5b5c3e2a8d7b2c', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-1a3a6f8f2d6e0e4a', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-4c1b3b6b6a6e7d1f', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-7b0a5e8d7a6c1f3d', 'main', 0, NULL, NULL, 0, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-0d5b5c3e2a8d7b2c', '{"agent_version":"0.2.2","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-03T14:54:51.195000943Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-1a3a6f8f2d6e0e4a', '{"agent_version":"0.2.2","halted":false,"highstate":{"at":"2027-01-03T14:54:55Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","run":"89a4910025bc4c479e4f8618ae8c9d91","saltenv":"base"},"minion_connected":null,"minion_running":null,"received_at":"2027-01-03T14:54:55.860589213Z","salt_version":"3006.30","system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-4c1b3b6b6a6e7d1f', '{"agent_version":"0.2.2","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-03T14:54:51.352279421Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-7b0a5e8d7a6c1f3d', '{"agent_version":"0.2.2","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-03T14:54:51.604496981Z","salt_version":null,"system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798988090036, NULL, NULL, NULL, NULL, NULL, '', '', 0, NULL);
INSERT INTO public.service_keys VALUES ('67d1b2cbe53a', '67d1b2cbe53a1607d49f1a30d3dca830f095be2c7496b3763dd460a1cf55d938', 'linux-dev-vm', 1798988091754, NULL, NULL, NULL, NULL, '62053d19168c', '44b8fddbc86fb894c65195b9854b02848ae882289b311a749878f4ff3b59d997', 'qa', 1, NULL);
INSERT INTO public.service_keys VALUES ('9b9adb70411a', '9b9adb70411aeb55fb102992a57b580506774f179e519e62ba7cdc06856a77cf', 'linux-dev-vm', 1798988091651, NULL, NULL, NULL, NULL, '6d1481e46ecc', '44b8fddbc86fb894c65195b9854b02848ae882289b311a749878f4ff3b59d997', '', 0, NULL);
INSERT INTO public.service_keys VALUES ('d640d7b5b1aa', 'd640d7b5b1aa586bfc501a3c3297ffc2e46f3e8c22a3393296f1dcb929590d5b', 'linux-dev-vm', 1798988089346, NULL, NULL, NULL, NULL, NULL, '44b8fddbc86fb894c65195b9854b02848ae882289b311a749878f4ff3b59d997', '', 0, NULL);
INSERT INTO public.service_keys VALUES ('f9eab3083d1c', 'f9eab3083d1cb24c44b58a3bbc9fd440da757de9f5156eff00a643345080c4e4', 'qa', 1798988091691, NULL, NULL, NULL, NULL, NULL, '44b8fddbc86fb894c65195b9854b02848ae882289b311a749878f4ff3b59d997', '', 0, NULL);


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('51483cba2d26', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', 'L_inGp6RPC8BsBWYnGOjAU6x2lwqO0E85ogU8N3SDqiJSyHbR_o-A6iFY6MHdCrcf4C33W4M4Yf37XoKMYIxZzaZVWqMgnw', NULL, 1798988692930, NULL, NULL, 1798988092930, 1798988092930, NULL, 0, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b3a6393addf72e6815ce6532e03c2c326737a99017e117550aae58e4ce5199dc3a2029feca9a3b07886d7e7', 1798988691000);
INSERT INTO public.spent_challenges VALUES ('1416b2c38138f6aa4ee6607717d66f0791acb4936a66925cb9bb87b06872cf16', 1798991692923);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('6439a14e6a6e391226f0d35f528d11ce9d1c6bb5060dd87b8f18ef7e51844aa0', 'eb90e98ad9cd76f754e94328f6592b1da91784bf99eff0df7393c93219667a7c', '4df4dcbad1a3', 1798988693016, 'linux-dev-vm-1a3a6f8f2d6e0e4a');
INSERT INTO public.tickets VALUES ('dc0fd66871a7a86cfc127c64c720ed3df7d66acdc65f4ee89eae373300447a4d', '9b230e3963b8e0d7cbf2af61e2d6ef9583989bd6f6b30349f6f02bfa5ab9c50b', '176a70c92cd1', 1798988691091, 'linux-dev-vm-0d5b5c3e2a8d7b2c');
INSERT INTO public.tickets VALUES ('e3e45ee1cbdd2252981a90f5a70468e9c8ee741aa2caf401899a73564c3be50d', '6cd273d4d7bdbe11b470cc6b2bf3732f077eb96f40db3033cea64f9740b6607b', '176a70c92cd1', 1798988691219, 'linux-dev-vm-4c1b3b6b6a6e7d1f');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-0d5b5c3e2a8d7b2c', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA6YmxWCEMMe8r1w8alfZ8
MWIxlfGjPe/rUZH2AjAypRHKkLlkmn9WTYzPdUIubpX6dYPpKgbjP193QH8Xn3WE
yCu/mKVWWirjn+c7c7qlBIWPTauY8gAOXbKJwlcSbPdxyshjQR3Fx8NlQvSgfNeR
M4UvvXRKJyPTMJM2oU21K8gQLtDg1tPvEOREbf2FNuUbKQuMZW1ZE9uNMTmzzVzV
qiwN+j+LPcBVwZgk6jK5pZ62+l+UV3xWVvilGxImvuKO/yXJyWN+PdlfICrVhLdj
Du1vYtbvRxWWVG1eSEbMvB5YK9fYk3pdGywrq/X6Wz/9PJQRAoabUx7Mn23naKE1
nwIDAQAB
-----END PUBLIC KEY-----
', '8fd7cc3507a3f34e8b4a07e4d5020432e05dd771cba93939f0c7208732040374', '9b230e3963b8e0d7cbf2af61e2d6ef9583989bd6f6b30349f6f02bfa5ab9c50b', '176a70c92cd1', NULL, 'dev', 1798988091169, 1798988091170, 1187, NULL, NULL, NULL, 'not_configured', '0.2.2', NULL, 'not_configured', 1798988091198);
INSERT INTO public.vms VALUES ('linux-dev-vm-1a3a6f8f2d6e0e4a', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAwbtIm35tm7c+J49GhGzc
RjpRA5bGRm3LIYtd9mIb7vG/wpTB/oVmhuAiGYHrp/v1MtZDgqZ4GNU7lF0XeuA7
Fj0kb6Nf9e+9SaK9WloJKM2Mxv8jlvIjb/x6eyFkJg8bZd6hgmkJ8udcaWuk9+oL
9WmLT7ZkhLeurBeqjkdyJuQOa+U8G1UjG7lYaQAcF00iBDwOhVbB3OEhQ6Y5XK8Q
vlu5SZeZs6+tf+1OMwE+84cG7yUtkuZvfDBWIRrkk/knSmK0L0Ct5Am0qrC9b/oP
XpQsD9exhhktlq02i8EwP9oxft8v8GiES4B5+6HPn9dv+EKmbjLdpLBOZQoUZ2+5
IQIDAQAB
-----END PUBLIC KEY-----
', '701581bc163d60a943ae0b13f940538d46c006bbe03391213352be69b526ae1a', 'eb90e98ad9cd76f754e94328f6592b1da91784bf99eff0df7393c93219667a7c', '4df4dcbad1a3', NULL, 'dev', 1798988093564, 1798988093564, 3581, NULL, NULL, NULL, 'unknown', '0.2.2', '3006.30', 'unknown', 1798988095862);
INSERT INTO public.vms VALUES ('linux-dev-vm-4c1b3b6b6a6e7d1f', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAnm/Rlq4uzMSVSk2LIbMa
Urjw0Z8mSD3CEr4snA6KPf2pYgbv7MHbxf+sKGVF6OvA1njWA0JNOaCqvI3HKNvS
LwpfjDMFyjLsvgfiSxdUyla3V7KxugG4YJxKZPRte4wNWX9L8KeiuOhHbHM5GVWe
lhBVaj5ZrZCTjM98KFpBVEIl57GfeShUwbWsg3u/0jpRiqaNLD74k4Si6WhpmKgO
0JQQ8QULI35EjoVsC//+l2bbBbVo2VZpfY5eHH21g6LaKE0TPhNZiELOAWBZW9qZ
S+y/LrsVae37HzflRPPh0uj15CwyKFFVW0rgcRvGSq4O9s3LL9Mg6F/fsoxoLHzk
GQIDAQAB
-----END PUBLIC KEY-----
', 'b2ae6060523ba59047d3c84c40702c7c9afe97ba0c15455a22e34048c360bf49', '6cd273d4d7bdbe11b470cc6b2bf3732f077eb96f40db3033cea64f9740b6607b', '176a70c92cd1', NULL, 'dev', 1798988091327, 1798988091327, 1344, NULL, NULL, NULL, 'not_configured', '0.2.2', NULL, 'not_configured', 1798988091353);
INSERT INTO public.vms VALUES ('linux-dev-vm-7b0a5e8d7a6c1f3d', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAtis872jPxqv49ca0RnpG
8c926qImJvTmAx4smhMfy1rGDSyexiUB5gUEi6evEvGeevcKXeHlDfq+Ibk1WlQJ
cgmGwgXsBfU28SHQVi2CL0lkXr8RJKSAlB2MWErp+0LVrscxvhmYqrBlC/yalfpH
o4cDGxs0WhgRF/8kiTwI+qpy9HaPb5ZKQ+x9SpMeXNel+3+ndyigLUXcKVYR1Sh7
0USoufTEVHa5i8l+LtWaWg4YTD5Ltg9Y7eqXmzYUUeimLgmecDoaklJOO5es6KI3
KVrWnENpzlBcUbW+Zt1jLVzCz6Og5yR+NxCHyH62uLbfU5Ba5EfMI7Xi6aVSNHGb
pQIDAQAB
-----END PUBLIC KEY-----
', '7ef86b8517ac5a80ce54481d3317e3987070542ae8ac22566b1e4541a47eb5b1', NULL, 'd3530209f7b4', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798988091561, 1798988091561, 1578, NULL, NULL, NULL, 'not_configured', '0.2.2', NULL, 'not_configured', 1798988091605);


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
-- Name: keys_by_person; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX keys_by_person ON public.service_keys USING btree (person_id) WHERE (person_id IS NOT NULL);


--
-- Name: keys_in_order; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX keys_in_order ON public.service_keys USING btree (group_name, created_at, id);


--
-- Name: keys_suspended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX keys_suspended ON public.service_keys USING btree (id) WHERE (suspended_on IS NOT NULL);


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
-- Name: sign_ins_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sign_ins_by_age ON public.sign_ins USING btree (signed_in_at) WHERE (expired_at IS NULL);


--
-- Name: sign_ins_by_next_check; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sign_ins_by_next_check ON public.sign_ins USING btree (next_check_at) WHERE (next_check_at IS NOT NULL);


--
-- Name: sign_ins_expired_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sign_ins_expired_by_age ON public.sign_ins USING btree (signed_in_at) WHERE (expired_at IS NOT NULL);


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


