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
-- Name: cause_counts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cause_counts (
    group_name text NOT NULL,
    cause text NOT NULL,
    vms bigint NOT NULL,
    owners bigint NOT NULL
);


--
-- Name: cause_owners; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cause_owners (
    group_name text NOT NULL,
    cause text NOT NULL,
    owner text NOT NULL,
    vms bigint NOT NULL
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
-- Name: health_counts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.health_counts (
    group_name text NOT NULL,
    state text NOT NULL,
    health_rank bigint NOT NULL,
    agent_version text NOT NULL,
    salt_version text NOT NULL,
    vms bigint NOT NULL
);


--
-- Name: health_histories; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.health_histories (
    vm_id text NOT NULL,
    changes text NOT NULL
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
-- Name: turnover; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.turnover (
    day bigint NOT NULL,
    group_name text NOT NULL,
    action text NOT NULL,
    shift bigint NOT NULL
);


--
-- Name: vm_causes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.vm_causes (
    vm_id text NOT NULL,
    cause text NOT NULL,
    group_name text NOT NULL,
    owner text NOT NULL,
    since bigint NOT NULL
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
    health_since bigint,
    recheck_at bigint DEFAULT 0,
    health_rank bigint DEFAULT 8 NOT NULL,
    counted_state text,
    saltenvs text,
    CONSTRAINT vms_state_check CHECK ((state = ANY (ARRAY['active'::text, 'lapsed'::text, 'removed'::text])))
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2027-01-04 12:22:43.936902+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 39933570);
INSERT INTO public._sqlx_migrations VALUES (2, 'causes and viewers', '2027-01-04 12:22:43.977637+00', true, '\x8ff5733d6c05057ae4cbd8bb73ed79f36d1a5320d7b70ad5953c087532dddfde104edd8c5be09cc85c54bb49a56678e8', 4615775);
INSERT INTO public._sqlx_migrations VALUES (3, 'work in batches', '2027-01-04 12:22:43.982643+00', true, '\x8a777866df87ae41f472cdc7108bc48e9d658b6b078dcec09d3c4d47e982264339915c73a2b1493263a8b37759285736', 9082347);
INSERT INTO public._sqlx_migrations VALUES (4, 'people', '2027-01-04 12:22:43.992138+00', true, '\x4fec6eb95431a97ee0beef754dc6ab4a0fa7f372e53a1fa1b90747c0ddad3ed2599f8ebfa35997bc94da4b824792f832', 14976372);
INSERT INTO public._sqlx_migrations VALUES (5, 'reports', '2027-01-04 12:22:44.007678+00', true, '\xcfc728e985995eb1980ffcff6db0668a3f11450825ae713d884b31bfd5f8763049139e4f9c67703276efd2190df3dce6', 4232518);
INSERT INTO public._sqlx_migrations VALUES (6, 'succession', '2027-01-04 12:22:44.012386+00', true, '\xdb4273fdab4cb003ef79fc01c08455e4d3220e1a4e6c53ecc7e57e80b62ee51e2fc1df8d41012a58fcb70c2b350f9500', 5484120);
INSERT INTO public._sqlx_migrations VALUES (7, 'endings', '2027-01-04 12:22:44.018366+00', true, '\x442c3a817b7efc9da9f2518ec2cd5dc213796d1b5ae3f3e37173f0d5490a7ad4d87abf680d73e80bc5fca94a3082e579', 6075121);
INSERT INTO public._sqlx_migrations VALUES (8, 'login kinds', '2027-01-04 12:22:44.024781+00', true, '\x9a274cd2b0d0c06f4a5d90f4cd4752cf7fa89ebfae5165b21a7fe2ad8bb0068c32d9777a7f28e9d7f0e27ad2e8f85adc', 1412076);
INSERT INTO public._sqlx_migrations VALUES (9, 'health', '2027-01-04 12:22:44.02652+00', true, '\x55dd495ddec50ee8af526fc55b2a227092a3d43ee1023911b06cc6522826439f6f130866a4e175119f13cd537b25d1f8', 1369222);
INSERT INTO public._sqlx_migrations VALUES (10, 'sign-ins and admins', '2027-01-04 12:22:44.028174+00', true, '\xa9b8c71bcf6d09296d2721c2907c078795acb78e2a8f3ffecbcaf2040661262eb63dd9e459ce3d9bf6c39bc0048a108c', 6217503);
INSERT INTO public._sqlx_migrations VALUES (11, 'causes', '2027-01-04 12:22:44.03478+00', true, '\x7125e3c67d3ac22c9b5f1d9888e92114b8a10fddba3030cb5c38cb3c8c288e632f79030ba0df9970b4c181423d5fff31', 21268872);


--
-- Data for Name: authority; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.authority VALUES ('d91640247462d788ddfd53643ad105be12e6a4044aef1f91bd86da602291e63d', '0ef269774943ee80710d79fc23b0c566cc8776db282d8ea38c960c492f1ab50f', 0, 0, NULL);


--
-- Data for Name: cause_counts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.cause_counts VALUES ('', 'health:not_configured', 3, 2);
INSERT INTO public.cause_counts VALUES ('linux-dev-vm', 'health:not_configured', 3, 2);


--
-- Data for Name: cause_owners; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.cause_owners VALUES ('', 'health:not_configured', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1);
INSERT INTO public.cause_owners VALUES ('', 'health:not_configured', 'dev', 2);
INSERT INTO public.cause_owners VALUES ('linux-dev-vm', 'health:not_configured', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1);
INSERT INTO public.cause_owners VALUES ('linux-dev-vm', 'health:not_configured', 'dev', 2);


--
-- Data for Name: endings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1799065357138, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 1cea63f6c017', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (2, 1799065357678, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (3, 1799065357693, 'prepare_ca', 'operator', NULL, NULL, NULL, NULL, NULL, 'pin 0ef269774943ee80710d79fc23b0c566cc8776db282d8ea38c960c492f1ab50f', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (4, 1799065358686, 'log_in', 'key 1cea63f6c017', '127.0.0.1', '09159250dd80fec5', NULL, 'dev', 'linux-dev-vm', 'login 2f9e633d603f', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (5, 1799065358771, 'enrol', 'login 2f9e633d603f', '127.0.0.1', '2fe827872ba01a46', 'linux-dev-vm-4b9b9d5d4b6f5c3f', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (6, 1799065358900, 'enrol', 'login 2f9e633d603f', '127.0.0.1', 'dc8f0a399af85e16', 'linux-dev-vm-3f7a8c8a9b8e8a3f', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (7, 1799065358961, 'GET /', 'unknown', '127.0.0.1', '214e3fbd290ab0e0', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0, NULL, NULL, NULL);
INSERT INTO public.events VALUES (8, 1799065359042, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '9eecb66101501bd2', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 0f7a47b715ff', NULL, 0, NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1799065359086, 'enrol', 'login 0f7a47b715ff', '127.0.0.1', '9bf0e2e0a26d54a2', 'linux-dev-vm-6a3e8d2f3a5d0c6a', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (10, 1799065359097, 'log_out', 'login 0f7a47b715ff', '127.0.0.1', 'dd6eb3fb2a4ee3a5', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 0f7a47b715ff', NULL, 0, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1, 1);
INSERT INTO public.events VALUES (11, 1799065359150, 'add_key', 'operator', NULL, NULL, NULL, 'carol', 'linux-dev-vm', 'key 3e7e8cfebbbe', NULL, 0, 'root', 1, 1);
INSERT INTO public.events VALUES (12, 1799065359186, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'qa', 'key 7b233c25b76f', NULL, 0, 'root', 1, NULL);
INSERT INTO public.events VALUES (13, 1799065359218, 'log_in', 'key 3e7e8cfebbbe', '127.0.0.1', '626a96bc0fcca531', NULL, 'carol', 'linux-dev-vm', 'login 1ba042d7701d', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (14, 1799065359237, 'add_key', 'admin 1ba042d7701d', '127.0.0.1', '59f2916640e268e6', NULL, 'dave', 'linux-dev-vm', 'key 08b126d9c8a1, of groups linux-dev-vm, qa', NULL, 0, 'carol', 1, 1);
INSERT INTO public.events VALUES (15, 1799065359249, 'log_in', 'key 08b126d9c8a1', '127.0.0.1', 'e9558fb9eb1355d5', NULL, 'dave', 'linux-dev-vm', 'login dcd4198d060f', NULL, 0, 'dave', 1, 1);
INSERT INTO public.events VALUES (16, 1799065359249, 'log_in', 'key 08b126d9c8a1', '127.0.0.1', 'e9558fb9eb1355d5', NULL, 'dave', 'qa', 'login a40040fb681f', NULL, 0, 'dave', 1, 1);
INSERT INTO public.events VALUES (17, 1799065359865, 'log_in', 'provider ci', '127.0.0.1', '56b2ad4a7e1b4347', NULL, 'job', 'linux-dev-vm', 'login eea3a2bf829c', NULL, 0, 'job', 1, 1);
INSERT INTO public.events VALUES (18, 1799065360000, 'log_in', 'provider company', '127.0.0.1', '6d7cce409119fdff', NULL, 'alice@example.com', 'linux-dev-vm', 'login a28aab589c57', NULL, 0, 'alice@example.com', 1, 1);
INSERT INTO public.events VALUES (19, 1799065360040, 'log_in', 'key 1cea63f6c017', '127.0.0.1', '5f8666ae5f988982', NULL, 'dev', 'linux-dev-vm', 'login 3f22eff86912', NULL, 0, NULL, NULL, 0);
INSERT INTO public.events VALUES (20, 1799065360540, 'enrol', 'login 3f22eff86912', '127.0.0.1', '1e3167bf0f6be48f', 'linux-dev-vm-3c5a9a3b7f5b2a6d', 'dev', 'linux-dev-vm', NULL, NULL, 1, 'dev', 0, 0);
INSERT INTO public.events VALUES (21, 1799065362860, 'log_out', 'login 3f22eff86912', '127.0.0.1', 'eee43dc66f4ca232', NULL, 'dev', 'linux-dev-vm', 'login 3f22eff86912', NULL, 0, 'dev', 0, 0);


--
-- Data for Name: group_sizes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.group_sizes VALUES ('linux-dev-vm', 'active', 4);


--
-- Data for Name: health_counts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.health_counts VALUES ('linux-dev-vm', 'active', 5, '0.3.0', '', 3);
INSERT INTO public.health_counts VALUES ('linux-dev-vm', 'active', 8, '0.3.0', '3006.30', 1);


--
-- Data for Name: health_histories; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: holds; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: lease_clock; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.lease_clock VALUES (0, 1799065357630);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('0f7a47b715ff', '0f7a47b715ffc2e029500b014a2320a0e17bbfa10665602780d85442207c534d', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1799065359042, 1799065359097, NULL, NULL, NULL, 1412, 0, 'aws', NULL);
INSERT INTO public.logins VALUES ('1ba042d7701d', '1ba042d7701dc8be29f8b20a55bd4f99d8c066c464401430698b083760b92fb1', '3e7e8cfebbbe', NULL, 'linux-dev-vm', 'carol', 1799065359218, NULL, NULL, '1d1db6832877', NULL, 1588, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('2f9e633d603f', '2f9e633d603f41b8ad5c098b1d83023f9f75fb7b3b4494e2deaa1efab3ea1395', '1cea63f6c017', NULL, 'linux-dev-vm', 'dev', 1799065358686, NULL, NULL, NULL, NULL, 1056, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('3f22eff86912', '3f22eff8691228503ed8aec9411d6f6cde6a7969d0b9b1aba992991a89239249', '1cea63f6c017', NULL, 'linux-dev-vm', 'dev', 1799065360040, 1799065362860, NULL, NULL, NULL, 2410, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('a28aab589c57', 'a28aab589c576345f578be418821d329e001527e420367299c18c96b764149b6', NULL, NULL, 'linux-dev-vm', 'alice@example.com', 1799065360000, NULL, NULL, '105c3a4602b1', NULL, 2370, 0, 'sso', 'vm');
INSERT INTO public.logins VALUES ('a40040fb681f', 'a40040fb681f2db14373615f02a350984c65e5b6739ccb666e1413dde6bed4e8', '08b126d9c8a1', NULL, 'qa', 'dave', 1799065359249, NULL, NULL, '982197b2f5b2', NULL, 1619, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('dcd4198d060f', 'dcd4198d060f544d470d88949bf0915237dfce1f91a0d99c77248e96e4db5933', '08b126d9c8a1', NULL, 'linux-dev-vm', 'dave', 1799065359249, NULL, NULL, '982197b2f5b2', NULL, 1619, 0, 'key', 'vm');
INSERT INTO public.logins VALUES ('eea3a2bf829c', 'eea3a2bf829c1099f86fc5a64a526d129520a12d59fece6f24b7cb2f104353d3', NULL, '{"aud":"jobs","iss":"http://127.0.0.1:19998","sub":"job"}', 'linux-dev-vm', 'job', 1799065359865, NULL, NULL, NULL, NULL, 2235, 0, 'id_token', 'vm');


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('31dc5f9174c70f24cbbe1a440de320da2994117f51a89f935d9dd2c94a937665', 'linux-dev-vm', '/srv/project', 'destroyed', NULL, 1799065358809, 0);
INSERT INTO public.machines VALUES ('968360753198a3c3cd3a3b429b2ffb0227b715e0d5e744a5d50193a5c07bf88b', 'linux-dev-vm', '/srv/project', 'kept', NULL, 1799065358709, 0);
INSERT INTO public.machines VALUES ('ab3d718236e1ba103f2c9caa51a5d52bc2ef320ccdf0a1cf92795eb3d4ee228c', 'linux-dev-vm', 'env', 'attached', NULL, 1799065360066, 0);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1799065364110, 0, NULL, NULL, NULL, NULL, 'https://127.0.0.1:19999', 'd91640247462d788ddfd53643ad105be12e6a4044aef1f91bd86da602291e63d,0ef269774943ee80710d79fc23b0c566cc8776db282d8ea38c960c492f1ab50f', NULL, NULL, 0, NULL, NULL);


--
-- Data for Name: moved; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: page_tokens; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: persons; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.persons VALUES ('105c3a4602b1', 'sso', 'http://127.0.0.1:19998 alice', 'alice@example.com', 1799065359999, NULL);
INSERT INTO public.persons VALUES ('1d1db6832877', 'personal_key', 'carol', 'carol', 1799065359151, NULL);
INSERT INTO public.persons VALUES ('982197b2f5b2', 'personal_key', 'dave', 'dave', 1799065359237, NULL);


--
-- Data for Name: pin_checks; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pin_checks VALUES ('1ba042d7701d', 'ready');
INSERT INTO public.pin_checks VALUES ('2f9e633d603f', 'ready');
INSERT INTO public.pin_checks VALUES ('3f22eff86912', 'ready');
INSERT INTO public.pin_checks VALUES ('a28aab589c57', 'ready');
INSERT INTO public.pin_checks VALUES ('a40040fb681f', 'ready');
INSERT INTO public.pin_checks VALUES ('dcd4198d060f', 'ready');
INSERT INTO public.pin_checks VALUES ('eea3a2bf829c', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-3c5a9a3b7f5b2a6d', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-3f7a8c8a9b8e8a3f', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-4b9b9d5d4b6f5c3f', 'ready');
INSERT INTO public.pin_checks VALUES ('linux-dev-vm-6a3e8d2f3a5d0c6a', 'ready');


--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-3c5a9a3b7f5b2a6d', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-3f7a8c8a9b8e8a3f', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-4b9b9d5d4b6f5c3f', 'main', 0, NULL, NULL, 0, 0);
INSERT INTO public.placements VALUES ('linux-dev-vm-6a3e8d2f3a5d0c6a', 'main', 0, NULL, NULL, 0, 0);


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('linux-dev-vm-3c5a9a3b7f5b2a6d', '{"agent_version":"0.3.0","halted":false,"highstate":{"at":"2027-01-04T12:22:42Z","changed":3,"failed":0,"failed_ids":[],"outcome":"passed","passed":3,"pillarenv":"base","run":"d5a44ea9a6bd4f80b2e3b15936f9e9d6","saltenv":"base"},"minion_connected":null,"minion_running":null,"received_at":"2027-01-04T12:22:42.718764194Z","salt_version":"3006.30","system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-3f7a8c8a9b8e8a3f', '{"agent_version":"0.3.0","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-04T12:22:38.923832783Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-4b9b9d5d4b6f5c3f', '{"agent_version":"0.3.0","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-04T12:22:38.788758341Z","salt_version":null,"system":null}');
INSERT INTO public.reports VALUES ('linux-dev-vm-6a3e8d2f3a5d0c6a', '{"agent_version":"0.3.0","halted":false,"highstate":null,"minion_connected":null,"minion_running":null,"received_at":"2027-01-04T12:22:39.109942323Z","salt_version":null,"system":null}');


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('08b126d9c8a1', '08b126d9c8a1cc428b11f62462c652285767d042abb9c6e579688154bf8393e8', 'linux-dev-vm', 1799065359237, NULL, NULL, NULL, NULL, '982197b2f5b2', 'd91640247462d788ddfd53643ad105be12e6a4044aef1f91bd86da602291e63d', 'qa', 1, NULL);
INSERT INTO public.service_keys VALUES ('1cea63f6c017', '1cea63f6c0175ab9ff4ec8b65d8d3020a69c2089290d36ea7e714c10c7da615e', 'linux-dev-vm', 1799065357138, NULL, NULL, NULL, NULL, NULL, 'd91640247462d788ddfd53643ad105be12e6a4044aef1f91bd86da602291e63d', '', 0, NULL);
INSERT INTO public.service_keys VALUES ('3e7e8cfebbbe', '3e7e8cfebbbef6edd5accc870100b7d77cfcdbea7657cd57b08ca3df0d5ff681', 'linux-dev-vm', 1799065359150, NULL, NULL, NULL, NULL, '1d1db6832877', 'd91640247462d788ddfd53643ad105be12e6a4044aef1f91bd86da602291e63d', '', 0, NULL);
INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1799065357678, NULL, NULL, NULL, NULL, NULL, '', '', 0, NULL);
INSERT INTO public.service_keys VALUES ('7b233c25b76f', '7b233c25b76fc0a890f759435a8e769d9ec1b998b80d0a8f65919a21bb405d64', 'qa', 1799065359186, NULL, NULL, NULL, NULL, NULL, 'd91640247462d788ddfd53643ad105be12e6a4044aef1f91bd86da602291e63d', '', 0, NULL);


--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sign_ins VALUES ('105c3a4602b1', '{"aud":"devvm","email":"alice@example.com","groups":["engineering"],"iss":"http://127.0.0.1:19998","sub":"alice"}', '{"aud":"devvm","iss":"http://127.0.0.1:19998","sub":"alice"}', 'hlKR-9lQ_E5xw4hdlAsEVlj4G0rYVvM0lYKVdl7YTvEaVVQdySleI8E7Sh_uIm41vqnZwGM_z06cOQBJW9v8Q9T7L3YtgpA', NULL, 1799065959999, NULL, NULL, 1799065359999, 1799065359999, NULL, 0, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b3b916792b676a1edb845538dadedcce65f9b06c9e0262b9c6e06c3d3cc3f4abe514bd02ba764914d5a7074', 1799065959000);
INSERT INTO public.spent_challenges VALUES ('b0acda3aa0db6640b3914253d74d918f4e01dd2d296052fb95a57ff55a9ac39a', 1799068959994);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('24956d44493f3c5e75af3bad37f463b8583ed1d046f47ddc329a3fdfcf713933', 'ab3d718236e1ba103f2c9caa51a5d52bc2ef320ccdf0a1cf92795eb3d4ee228c', '3f22eff86912', 1799065960067, 'linux-dev-vm-3c5a9a3b7f5b2a6d');
INSERT INTO public.tickets VALUES ('7ca939a86b347ca46e3c43427b50e2e51161e8938bce1d0371a8c70b7146e9e8', '31dc5f9174c70f24cbbe1a440de320da2994117f51a89f935d9dd2c94a937665', '2f9e633d603f', 1799065958809, 'linux-dev-vm-3f7a8c8a9b8e8a3f');
INSERT INTO public.tickets VALUES ('f7a305469b68cb691e56f1b73c0abed12ad5ab2662906b16c42fc2f95403b1f4', '968360753198a3c3cd3a3b429b2ffb0227b715e0d5e744a5d50193a5c07bf88b', '2f9e633d603f', 1799065958709, 'linux-dev-vm-4b9b9d5d4b6f5c3f');


--
-- Data for Name: turnover; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.turnover VALUES (1799020800000, 'linux-dev-vm', 'enrol', 4);


--
-- Data for Name: vm_causes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vm_causes VALUES ('linux-dev-vm-3f7a8c8a9b8e8a3f', 'health:not_configured', 'linux-dev-vm', 'dev', 1799065358924);
INSERT INTO public.vm_causes VALUES ('linux-dev-vm-4b9b9d5d4b6f5c3f', 'health:not_configured', 'linux-dev-vm', 'dev', 1799065358790);
INSERT INTO public.vm_causes VALUES ('linux-dev-vm-6a3e8d2f3a5d0c6a', 'health:not_configured', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1799065359110);


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-3c5a9a3b7f5b2a6d', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAl29Fb4gDjXv5z90F0t30
p8mfhWvcdrs5qGHFPBoXyWKCsrvIeiAwyEv/7gMhuPHPH4hpjfiVMQNTCV8LrgnD
Sn9ehcAQ2baAWYqF+d10C6ukUljeyusGjPWONJP9CqFx/SfYI5tpsW+RGHPqnZnb
rbhNgCjoqs4Pm4M1CZvTqYZFvpL6uMFtZJkP7IYJX3+fQeV5eI9JzyC/PXFvuUtT
oYyj0oQ34pr2fbF6UZP0b3+JYCbq8OVAy9NLGnbVzowbh7JM02ErUk/AxwJ5FehW
4jXO+OwxvSnmO1IN1D/19sVNO+okXfSC49GMiqvBqXG/RVrz6D/P8M9va/cKO10M
rwIDAQAB
-----END PUBLIC KEY-----
', '2a6cbaeb5bc98cfea602853ed0120e0bbbd44501c32dcaf3d5499f72ac333409', 'ab3d718236e1ba103f2c9caa51a5d52bc2ef320ccdf0a1cf92795eb3d4ee228c', '3f22eff86912', NULL, 'dev', 1799065360540, 1799065360540, 2910, NULL, NULL, NULL, 'unknown', '0.3.0', '3006.30', 1799065362720, 1799072560541, 8, 'active', ',base,');
INSERT INTO public.vms VALUES ('linux-dev-vm-3f7a8c8a9b8e8a3f', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAhdKdOdoveYuMgiIydUmz
4OKQr5nlsuRObsYzP/wtrUmLD0i0+7DDN070iIGl5mj3q3WUggXiKYgJpU9A0ogt
JHAc8yMmiTY2vky93KBECTRqq03+Y4BZh0a3oTElIR5e2RbqhpVtkUNDXBmPj3Si
7HKxCY0LYpo6fioeIb/ih32RC8BWEC4ZlYBNhqFAGz4oJMgUl4OuBIO93TTXSDyd
CKV7aXCmNZbhdouPOYp5dD+mwrodXAfpedZn57iaopl3Y1xrj9bqUN3GN/fx7XLP
NgzCXKJVEpstcPVDy4v0aV3vJFX9r8UkIHm8AD4C+crMKh5U/Yd/IpGBi9XBHGCm
+wIDAQAB
-----END PUBLIC KEY-----
', '8933d337f0c50b40f18f332c0b5306e4a6c3218a7a6a8264e055bd1b64fa1d33', '31dc5f9174c70f24cbbe1a440de320da2994117f51a89f935d9dd2c94a937665', '2f9e633d603f', NULL, 'dev', 1799065358900, 1799065358900, 1270, NULL, NULL, NULL, 'not_configured', '0.3.0', NULL, 1799065358924, 1799072558901, 5, 'active', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-4b9b9d5d4b6f5c3f', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAy09iIzLU2zUZziKlJ+v1
LsrWB+ZC/fyShoukcGxuCUjM0dKW93kelMnPYY3W3s6DKlvoZR40ItIuNcVZ0eJA
Rk5jguTg84YjN0490Be+QJZMRlolSG1qX344R1yJ5xk7M+YocYE1G/ST08HO/Ywi
c2a/miKkSqTBcp5zV9TxOl9gbhhIo6SPddcG9t6xT7nDl6Y3uIcNU6Lco5LPv3DL
eM0XViuhJXnGOZrLGdbv8S+2lzwcirnbXKySSPARJtAwacAz6aKPBBDDFy8B5XhN
LJLyzt5I0oAhIEcuqfMJqnZI+GveAt/fNm0v1Y5oWn3ChJExSfNBdqm7Qhy+M37W
ywIDAQAB
-----END PUBLIC KEY-----
', 'ff13d4595813f9e55b309e0036af4933d15e171467af1ba73a3af17ca3c5080c', '968360753198a3c3cd3a3b429b2ffb0227b715e0d5e744a5d50193a5c07bf88b', '2f9e633d603f', NULL, 'dev', 1799065358771, 1799065358771, 1141, NULL, NULL, NULL, 'not_configured', '0.3.0', NULL, 1799065358790, 1799072558772, 5, 'active', NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-6a3e8d2f3a5d0c6a', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAwpWdd/mBJjrUZPoq3RWo
5kepo1+EXbBFvd3ckOvPRNj+wQNxyN516gF06jJO2jpW///uw3XXUPJmibdHk+kA
oWkAwwVSZawc0JMi20Un5EYEBnbquED82ucfsHH7q/LJWpyEKlluomTYdFd29HFL
DDrLQgAtT8H0ZGK5zscxYUCKv0ksCAPLX1xburC6kwspIRxhR7YbUI/jigqfZJfX
rP1T9rvxTpGlBLoPKJTcvLSZERFfCh02AiIabSLSydZqGXPFTdh1qPQoH+zCxUJp
s3c9nDZ+EV+sDpPAV15Xsa1H8cKI6dTyWgdd6Xr1dZKK9GrhuKHsheDAGgguQeQu
VwIDAQAB
-----END PUBLIC KEY-----
', '11959ce4e4a85e59fa1bb1bb24503d6ef3290a2ab448c515ecf88f5a21001bc7', NULL, '0f7a47b715ff', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1799065359086, 1799065359087, 1457, NULL, NULL, NULL, 'not_configured', '0.3.0', NULL, 1799065359110, 1799072559088, 5, 'active', NULL);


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
-- Name: cause_counts cause_counts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cause_counts
    ADD CONSTRAINT cause_counts_pkey PRIMARY KEY (group_name, cause);


--
-- Name: cause_owners cause_owners_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.cause_owners
    ADD CONSTRAINT cause_owners_pkey PRIMARY KEY (group_name, cause, owner);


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
-- Name: health_counts health_counts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.health_counts
    ADD CONSTRAINT health_counts_pkey PRIMARY KEY (group_name, state, health_rank, agent_version, salt_version);


--
-- Name: health_histories health_histories_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.health_histories
    ADD CONSTRAINT health_histories_pkey PRIMARY KEY (vm_id);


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
-- Name: turnover turnover_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.turnover
    ADD CONSTRAINT turnover_pkey PRIMARY KEY (day, group_name, action);


--
-- Name: vm_causes vm_causes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vm_causes
    ADD CONSTRAINT vm_causes_pkey PRIMARY KEY (vm_id, cause);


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
-- Name: cause_counts_at_zero; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX cause_counts_at_zero ON public.cause_counts USING btree (vms) WHERE (vms = 0);


--
-- Name: cause_owners_at_zero; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX cause_owners_at_zero ON public.cause_owners USING btree (vms) WHERE (vms = 0);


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
-- Name: health_counts_at_zero; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX health_counts_at_zero ON public.health_counts USING btree (vms) WHERE (vms = 0);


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
-- Name: vm_causes_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vm_causes_by_age ON public.vm_causes USING btree (cause, since);


--
-- Name: vm_causes_of_group_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vm_causes_of_group_by_age ON public.vm_causes USING btree (group_name, cause, since);


--
-- Name: vms_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_age ON public.vms USING btree (created_at, id);


--
-- Name: vms_by_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_expiry ON public.vms USING btree (group_name, expired_at) WHERE (expired_at IS NOT NULL);


--
-- Name: vms_by_health; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_health ON public.vms USING btree (health_rank, created_at DESC) WHERE (counted_state IS NOT NULL);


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
-- Name: vms_of_group_by_health; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_of_group_by_health ON public.vms USING btree (group_name, health_rank, created_at DESC) WHERE (counted_state IS NOT NULL);


--
-- Name: vms_taken_from_login; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_taken_from_login ON public.vms USING btree (login_id) WHERE (cause_code = 'removed_by_operator'::text);


--
-- Name: vms_to_recheck; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_to_recheck ON public.vms USING btree (recheck_at) WHERE (recheck_at IS NOT NULL);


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


