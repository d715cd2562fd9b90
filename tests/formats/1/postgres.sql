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
    shift bigint NOT NULL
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
    revoked_at bigint
);


--
-- Name: machines; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.machines (
    id text NOT NULL,
    group_name text NOT NULL,
    project text,
    name text,
    destroyed_at bigint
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
    asked_at bigint
);


--
-- Name: page_sessions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.page_sessions (
    digest text NOT NULL,
    stage text NOT NULL,
    login_id text,
    expires_at bigint NOT NULL,
    CONSTRAINT page_sessions_stage_check CHECK ((stage = ANY (ARRAY['link'::text, 'session'::text])))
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
    CONSTRAINT placements_trouble_check CHECK ((trouble = ANY (ARRAY['lost'::text, 'banned'::text])))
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
    revoked_at bigint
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
    CONSTRAINT vms_state_check CHECK ((state = ANY (ARRAY['active'::text, 'lapsed'::text, 'removed'::text])))
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2026-12-25 19:18:02.98048+00', true, '\xa6a2d72c91ab849d6d770c8e3964cbe5b4a0d0ae1e4e644b876481096749bb7e4d980e7521bb36d902e55a1ff7b259c2', 39525501);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798226279746, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 2d66a5764c3c', NULL, 0);
INSERT INTO public.events VALUES (2, 1798226280011, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0);
INSERT INTO public.events VALUES (3, 1798226280182, 'log_in', 'key 2d66a5764c3c', '127.0.0.1', '9b8bad00ba2f2345', NULL, 'dev', 'linux-dev-vm', 'login 1f0b3fe8ef2d', NULL, 0);
INSERT INTO public.events VALUES (4, 1798226280580, 'enrol', 'login 1f0b3fe8ef2d', '127.0.0.1', '4d9628feee9dc15c', 'linux-dev-vm-287914dd685983dc', 'dev', 'linux-dev-vm', NULL, NULL, 1);
INSERT INTO public.events VALUES (5, 1798226281020, 'enrol', 'login 1f0b3fe8ef2d', '127.0.0.1', '113dd3a905283bde', 'linux-dev-vm-408f4f1a02b35dd1', 'dev', 'linux-dev-vm', NULL, NULL, 1);
INSERT INTO public.events VALUES (6, 1798226281129, 'GET /', 'unknown', '127.0.0.1', 'b5de17b5c3adfcf4', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0);
INSERT INTO public.events VALUES (7, 1798226281264, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '88a9ccef8e1eb0e7', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 7c03661ebbb7', NULL, 0);
INSERT INTO public.events VALUES (8, 1798226281308, 'enrol', 'login 7c03661ebbb7', '127.0.0.1', 'b41f9e4f67957359', 'linux-dev-vm-28cb3585ffcf3aa5', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798226281321, 'log_out', 'login 7c03661ebbb7', '127.0.0.1', '4b1925b2982de8b4', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login 7c03661ebbb7', NULL, 0);


--
-- Data for Name: group_sizes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.group_sizes VALUES ('linux-dev-vm', 'active', 3);


--
-- Data for Name: holds; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: lease_clock; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.lease_clock VALUES (0, 1798226279887);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('1f0b3fe8ef2d', '1f0b3fe8ef2d3c786b3adf476053ba10ca6b42aa85b7b0f3f247a02b35a471a6', '2d66a5764c3c', NULL, 'linux-dev-vm', 'dev', 1798226280181, NULL, NULL);
INSERT INTO public.logins VALUES ('7c03661ebbb7', '7c03661ebbb74d035753c4802237610331248bbafd76cb866793ee88d1336b94', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798226281263, 1798226281321, NULL);


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('89b3e7caa1d702b9d1c73fef99a246031bb4a8559cc29b85b388e0900718a5f6', 'linux-dev-vm', '/srv/project', 'kept', NULL);
INSERT INTO public.machines VALUES ('90fc77fc342db16618f2a129e9701b5d6e06c69939c1be6ed9eafd1c7ed5cd4c', 'linux-dev-vm', '/srv/project', 'destroyed', NULL);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', 'vm:/tmp/devvm-fixture/server', 0, 1798226283039, 0, NULL, NULL, NULL);


--
-- Data for Name: page_sessions; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-287914dd685983dc', 'main', 0, NULL, NULL);
INSERT INTO public.placements VALUES ('linux-dev-vm-408f4f1a02b35dd1', 'main', 0, NULL, NULL);
INSERT INTO public.placements VALUES ('linux-dev-vm-28cb3585ffcf3aa5', 'main', 0, NULL, NULL);


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('2d66a5764c3c', '2d66a5764c3c9160dd801264af1210ee8901e253ce2af347a106a6f1230ffdb5', 'linux-dev-vm', 1798226279745, NULL, NULL, NULL, NULL);
INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798226280006, NULL, NULL, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b2ec3c10610751abd2561ae20ef6c17a72bfdea905a06866f918a1893f9a5f4d0a9ec7cd4cbfde231759957', 1798226881000);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('d67373a720e0f6c5b8184dfd913181a6ed8a5b3cef673e90540108ce09c7d26c', '89b3e7caa1d702b9d1c73fef99a246031bb4a8559cc29b85b388e0900718a5f6', '1f0b3fe8ef2d', 1798226880335, 'linux-dev-vm-287914dd685983dc');
INSERT INTO public.tickets VALUES ('dfd4160facedb52277e27a6fbcb4770e18ab9cff08917183bd8ecff5679c8cee', '90fc77fc342db16618f2a129e9701b5d6e06c69939c1be6ed9eafd1c7ed5cd4c', '1f0b3fe8ef2d', 1798226880748, 'linux-dev-vm-408f4f1a02b35dd1');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-287914dd685983dc', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAmZnROUuNpwroShnQMHsZ
7LGa1pSQntY5u3av31CkmGjtVTyQJa3X5tDOzFMWXPokjiYOiwV4wU4VbRYTSrTB
EZDH1heP4p1E5SV8H3ZoWl3/mil4D9nyxUPrMtehVwLn6ohysbPuorfCJ+j6iO65
TBdlYs/aduoojyHAjZLC2Ru01BSuSTyVu9hQ7NelllRsFMIQMgAE4nu+1UQRxawk
INy3YNOtCuN2xkk9uDGRmGpMXOVTUEcXbn0bFZ9ezjWRUovh52u7Wa1ArE5WeZAc
lWMktH3nqGCaylRh+rJFX1uhjeROEwtAUHvrZsVCr4Ss1EU4rusFPMOC4f1VS9Vs
3QIDAQAB
-----END PUBLIC KEY-----
', '2dabf7c321ed5f9a388fa0976ec0d55af1c13b28138bb730888a153b01f6e8e0', '89b3e7caa1d702b9d1c73fef99a246031bb4a8559cc29b85b388e0900718a5f6', '1f0b3fe8ef2d', NULL, 'dev', 1798226280579, 1798226280580, 693, NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-408f4f1a02b35dd1', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA9aAAMaPCfeMwdT0bD7Am
LPCvOwb+OPxMpXOsH8WrvXbx47G5LRgmq06pcVHlJ0Y+f2qlPie5Zh3hv6JAE4Qq
+F5Dzw4Jwaz8wZgPOHZgsFJAmShnkqPGLaCJwTD/K0OTizSybV5cIvuYyfHUAkaq
XWpcu1SxIeUnNTPhTR49RTJr6fBQPzP4f/vuPNYiYyA2jwSwiplsmgffPAPntfM4
T1KTMbpe5F/0NrE1Lqf4bIlO4sCeGgKc96dWKNWE/m345kcsM5Y4QKghdjGxQl2g
o4BofagUT3Y0d6Gdl35pl7YqmbEWrvmh/lY49H8wYRcVl230Is7SbERANrrvDrGe
aQIDAQAB
-----END PUBLIC KEY-----
', 'a378a211b9153101c8a98b97da593112d4cb62efd348351b199a9d645db47d8c', '90fc77fc342db16618f2a129e9701b5d6e06c69939c1be6ed9eafd1c7ed5cd4c', '1f0b3fe8ef2d', NULL, 'dev', 1798226281020, 1798226281020, 1133, NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-28cb3585ffcf3aa5', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAsndIQDIwkGr/Gq9kbCel
aiypoHRZhwiyT3xBgmoT5ooBqxZI0r7eTLWxVAwSiCMarIlT+E9b+Q0mPafSbqnY
9i1NnuT9wFn+G+2d3YHYsSt3OX499A2Xi8el7Ar/YeYkIruK/Fgp9dQgiO+HS4ho
bxSTFUVMSRSlTHaV4YVGcv4NLlynbtWkpezLVMkljYEsEMiBdSvDpIU4Ar5OqawB
xxpulTibXM+/cIWzepXyf6oUa7Vm2OaS4h2oAAeZLj10lDZBcsHQPpuU25jZBV9E
vvV3My27J7Ktfmu83Xt7oDuvc4L5b274OXwuahQtxR1y2tbjAJQYvSdRnbic0J3A
BQIDAQAB
-----END PUBLIC KEY-----
', 'c6c2f4da45bcd0e504f3e11d1bdef3ff6bfcb0a13ce258148b4d93ce4ce78650', NULL, '7c03661ebbb7', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798226281308, 1798226281308, 1421, NULL);


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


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
-- Name: page_sessions page_sessions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.page_sessions
    ADD CONSTRAINT page_sessions_pkey PRIMARY KEY (digest);


--
-- Name: placements placements_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.placements
    ADD CONSTRAINT placements_pkey PRIMARY KEY (vm_id, master);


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
-- Name: events_that_shift; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_that_shift ON public.events USING btree (at, shift) WHERE (shift <> 0);


--
-- Name: logins_by_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX logins_by_key ON public.logins USING btree (key_id);


--
-- Name: one_vm_per_machine; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX one_vm_per_machine ON public.vms USING btree (machine_id) WHERE (state <> 'removed'::text);


--
-- Name: placements_in_trouble; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX placements_in_trouble ON public.placements USING btree (master, trouble) WHERE (trouble IS NOT NULL);


--
-- Name: placements_owed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX placements_owed ON public.placements USING btree (master) WHERE (owed > 0);


--
-- Name: spent_challenges_by_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX spent_challenges_by_expiry ON public.spent_challenges USING btree (expires_at);


--
-- Name: tickets_by_expiry; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tickets_by_expiry ON public.tickets USING btree (expires_at);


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
-- Name: vms_by_renewal; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX vms_by_renewal ON public.vms USING btree (group_name, renewed_on) WHERE ((state = 'active'::text) AND (token_digest IS NOT NULL));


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
-- Name: page_sessions page_sessions_login_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.page_sessions
    ADD CONSTRAINT page_sessions_login_id_fkey FOREIGN KEY (login_id) REFERENCES public.logins(id);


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
-- PostgreSQL database dump complete
--


