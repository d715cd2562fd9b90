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
    former_key text,
    CONSTRAINT vms_state_check CHECK ((state = ANY (ARRAY['active'::text, 'lapsed'::text, 'removed'::text])))
);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'registry', '2026-12-25 17:54:16.566201+00', true, '\x53efab622cadbfcdc7b7f3ae22b31e9aa7522c211fb3ec0556a75e702f6a26ebdb589d401e6e4b5f6de69a25c8073cac', 46160120);


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES (1, 1798221253292, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key d13309e1b501', NULL, 0);
INSERT INTO public.events VALUES (2, 1798221253597, 'add_key', 'operator', NULL, NULL, NULL, NULL, 'linux-dev-vm', 'key 3eb1bd439947', NULL, 0);
INSERT INTO public.events VALUES (3, 1798221253729, 'log_in', 'key d13309e1b501', '127.0.0.1', '38a148fa7bc0ce67', NULL, 'dev', 'linux-dev-vm', 'login 7ff933227e77', NULL, 0);
INSERT INTO public.events VALUES (4, 1798221254221, 'enrol', 'login 7ff933227e77', '127.0.0.1', '80452dcce479e1d4', 'linux-dev-vm-835b1780bd0930bb', 'dev', 'linux-dev-vm', NULL, NULL, 1);
INSERT INTO public.events VALUES (5, 1798221254675, 'enrol', 'login 7ff933227e77', '127.0.0.1', '4ee1965b69b7d617', 'linux-dev-vm-ca6a7a4046c80d27', 'dev', 'linux-dev-vm', NULL, NULL, 1);
INSERT INTO public.events VALUES (6, 1798221254775, 'GET /', 'unknown', '127.0.0.1', '5e4b5e81b898b5f1', NULL, NULL, NULL, 'you are not signed in', 'not_signed_in', 0);
INSERT INTO public.events VALUES (7, 1798221254917, 'log_in', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', '127.0.0.1', '23bb2e6657bde32b', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login b7c6d91341b8', NULL, 0);
INSERT INTO public.events VALUES (8, 1798221254971, 'enrol', 'login b7c6d91341b8', '127.0.0.1', 'e161e02a07f88e91', 'linux-dev-vm-d5453e784943374d', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', NULL, NULL, 1);
INSERT INTO public.events VALUES (9, 1798221254985, 'log_out', 'login b7c6d91341b8', '127.0.0.1', 'b8353eff94017edf', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'login b7c6d91341b8', NULL, 0);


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

INSERT INTO public.lease_clock VALUES (0, 1798221253487);


--
-- Data for Name: logins; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.logins VALUES ('7ff933227e77', '7ff933227e77abe2480e127a6d20149d48aed729714bf156a70e270dcab42a44', 'd13309e1b501', NULL, 'linux-dev-vm', 'dev', 1798221253729, NULL, NULL);
INSERT INTO public.logins VALUES ('b7c6d91341b8', 'b7c6d91341b8a2ef9ba4a68192ff6c2861250b1e5c58e11bbc6a34fc0bb411ee', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 'linux-dev-vm', 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798221254917, 1798221254985, NULL);


--
-- Data for Name: machines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.machines VALUES ('a4590e17af7367efd1d839fea7babe08b7ed6edb98187e9afb99eaa1f8470941', 'linux-dev-vm', '/srv/project', 'kept', NULL);
INSERT INTO public.machines VALUES ('3ef3c3bcf780af8cc8cc0f38b81762e86e0ad822def0406981b2ae1bc817e0c0', 'linux-dev-vm', '/srv/project', 'destroyed', NULL);


--
-- Data for Name: masters; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.masters VALUES ('main', NULL, 1798221254994, 0, NULL, NULL, NULL);


--
-- Data for Name: page_sessions; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: placements; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.placements VALUES ('linux-dev-vm-835b1780bd0930bb', 'main', 0, NULL);
INSERT INTO public.placements VALUES ('linux-dev-vm-ca6a7a4046c80d27', 'main', 0, NULL);
INSERT INTO public.placements VALUES ('linux-dev-vm-d5453e784943374d', 'main', 0, NULL);


--
-- Data for Name: service_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.service_keys VALUES ('d13309e1b501', 'd13309e1b50139a9b2ed08e7e042d3b990b5788186b5e70e7e6910136c10e6f3', 'linux-dev-vm', 1798221253291, NULL, NULL, NULL, NULL);
INSERT INTO public.service_keys VALUES ('3eb1bd439947', '3eb1bd439947eb762998e566ccc2e099c791118b2f40579cc4f7da2b5061b7f9', 'linux-dev-vm', 1798221253593, NULL, NULL, NULL, NULL);


--
-- Data for Name: spent_challenges; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.spent_challenges VALUES ('000000006b2eb01e9237a40a42b0e468e62cc95a95fc4c6105865a7607ac5e21ab03b0f92923ad7274fab70a153e6f85', 1798221854000);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('ae8cf482a6b05f843680737068b3c4c66f2f385934db29b85984a69857a0e1d3', 'a4590e17af7367efd1d839fea7babe08b7ed6edb98187e9afb99eaa1f8470941', '7ff933227e77', 1798221853878, 'linux-dev-vm-835b1780bd0930bb');
INSERT INTO public.tickets VALUES ('d783ff185035b84d8f8e2a2e241290e8bba2a1325f83a0218708ca3ce4004836', '3ef3c3bcf780af8cc8cc0f38b81762e86e0ad822def0406981b2ae1bc817e0c0', '7ff933227e77', 1798221854319, 'linux-dev-vm-ca6a7a4046c80d27');


--
-- Data for Name: vms; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vms VALUES ('linux-dev-vm-835b1780bd0930bb', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA7E5ShsGPz9LYYlAR4mcF
SaKvZ8g27UwEOsjBQvwf0ov7ORFIdWef+KAKSkvwhqNkBdnGpIWV0DwXHM19CDXN
mP/ZLQMGzVZE2j6dkebzi1yN8lDEJYcstXIhRX1PUpEIvJ6K58jig7WBZusszp1q
3syB/vsuT/pnPmjpVSXQKlItcqi/ZPUazZs98oAg4b4NP3Tt+f3Mu7i7gn+4QvxI
LRDcuaHhcINtM/ChDc7Xxw7g496eWUfQkEuSCoKW+T2c4zJCezEkKSdpLtS/J0Co
qcMp4SQiiBlzoHsTWL+QIGkDieelG/cfpsYgXuuTdCQE7ibUEMhBOSBKuqRVHZnS
tQIDAQAB
-----END PUBLIC KEY-----
', 'b72a9952e08b2d57864777fd3c37fa41163ca2e5a721288ca752760d5c29df75', 'a4590e17af7367efd1d839fea7babe08b7ed6edb98187e9afb99eaa1f8470941', '7ff933227e77', NULL, 'dev', 1798221254217, 1798221254222, 735, NULL, NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-ca6a7a4046c80d27', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAqiMk91m1hcaqKLQSv4AF
N2/3E0r5tubyTUtB9ITlp1N5ol4J28kV61v8dfVPolaUlesMpyPpgCt9REUJrder
+MtRJgopjysXcwfY2KnqmNllKTt7uH6CdDDySBkRIlxRqqgy6njpeXHBYh3f22I8
M55dkKXxhXJ/hMo5xTHT8yo/j/TQj1wtGkoCAqykzoFBIWR/i1pjDqQdO+3aIvqM
i4He5l42NiScVB4LfSLe/jtLJrk8Yp5u4Rh0LejsLlY1M0lyZy8eBhVSEnnH24le
fMQPe3Pq77iiX47zYTSCuc4ToQwSO9JZblWuFdh2xfW+/lY5j0y7th4qaWsl4F8X
VwIDAQAB
-----END PUBLIC KEY-----
', '46ec488a8818c9712587c4bdc54b5ee46e8279f3e92d3eafc5f315256a270cbe', '3ef3c3bcf780af8cc8cc0f38b81762e86e0ad822def0406981b2ae1bc817e0c0', '7ff933227e77', NULL, 'dev', 1798221254675, 1798221254676, 1189, NULL, NULL);
INSERT INTO public.vms VALUES ('linux-dev-vm-d5453e784943374d', 'linux-dev-vm', 'active', NULL, '-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAosdaGYacNALvGzLn86ao
26UIY2ABB9jEgdwG8ElNDd6suyRlFK0N0js/9EbyRTqVO5dtsb0bxjzdNz/FYURH
r9f6nfKwvcd04VZ1l5HGpz/HnDqpYoQCaI+SorfHg1km0cGaM4+TQTxvvMOqTZvK
yssAiocYGwBSlaIfVEAn3fbKRYy4tKq5oO7kxEBA3OIG+OxYF2HfPJFFe/1hFbcg
C0vbXQi6A0jKFLR/V5vXaIGkVYtq4Ef15Y5aZzF9iJbCuoK6LU3qGhYwo/DQzaF3
jgf4vOO1kcUu/e2g06/Q6CwBmBXmRAue1BU16fUBS9GZoVyPMVzQ7wWzKyifFeTL
pwIDAQAB
-----END PUBLIC KEY-----
', '33f910fb7230f5eb9442ab624ce7bfe1f813194d4533f8de80811d6969f663a5', NULL, 'b7c6d91341b8', NULL, 'arn:aws:sts::111122223333:assumed-role/instance-role/i-0123456789abcdef0', 1798221254971, 1798221254971, 1484, NULL, NULL);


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


