-- For SQLite and PostgreSQL alike, so every column is TEXT or BIGINT.
-- Times are milliseconds since 1970, by the server's clock.
-- Credentials are stored only as the hex SHA-256 of their text.

CREATE TABLE service_keys (
    id         TEXT PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE,
    group_name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    uses_left  BIGINT,
    retired_at BIGINT,
    revoked_at BIGINT
);

CREATE TABLE logins (
    id            TEXT PRIMARY KEY,
    digest        TEXT NOT NULL UNIQUE,
    -- It was made with a service key, or by an AWS identity.
    key_id        TEXT REFERENCES service_keys,
    aws_arn       TEXT,
    group_name    TEXT NOT NULL,
    owner         TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    logged_out_at BIGINT,
    revoked_at    BIGINT
);
CREATE INDEX logins_by_key ON logins (key_id);

CREATE TABLE machines (
    id           TEXT PRIMARY KEY, -- the digest of the machine token
    group_name   TEXT NOT NULL,
    project      TEXT,
    name         TEXT,
    destroyed_at BIGINT
);

CREATE TABLE tickets (
    digest     TEXT PRIMARY KEY,
    machine_id TEXT NOT NULL REFERENCES machines,
    login_id   TEXT NOT NULL REFERENCES logins,
    expires_at BIGINT NOT NULL,
    spent_by   TEXT
);
CREATE INDEX tickets_by_expiry ON tickets (expires_at);

CREATE TABLE vms (
    id           TEXT PRIMARY KEY,
    group_name   TEXT NOT NULL,
    state        TEXT NOT NULL CHECK (state IN ('active', 'lapsed', 'removed')),
    cause        TEXT,
    public_key   TEXT NOT NULL,
    -- Absent for a VM without an agent, which came in by the hook or by import.
    token_digest TEXT UNIQUE,
    machine_id   TEXT REFERENCES machines,
    -- A VM belongs to its login if it has one, and otherwise to the key that it joined with.
    login_id     TEXT REFERENCES logins,
    key_id       TEXT REFERENCES service_keys,
    owner        TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    seen_at      BIGINT NOT NULL,
    -- The reading of the lease clock when it was last seen.
    renewed_on   BIGINT NOT NULL DEFAULT 0,
    -- When its lease last ran out, for the cap on mass lapses.
    expired_at   BIGINT
);
CREATE UNIQUE INDEX one_vm_per_machine ON vms (machine_id) WHERE state <> 'removed';
CREATE INDEX vms_by_machine ON vms (machine_id) WHERE machine_id IS NOT NULL;
CREATE INDEX vms_by_login ON vms (login_id, state) WHERE login_id IS NOT NULL;
CREATE INDEX vms_by_renewal ON vms (group_name, renewed_on)
    WHERE state = 'active' AND token_digest IS NOT NULL;
CREATE INDEX vms_by_expiry ON vms (group_name, expired_at) WHERE expired_at IS NOT NULL;

-- The hook's `register` calls that came before their minion's key.
CREATE TABLE holds (
    vm_id      TEXT PRIMARY KEY,
    key_id     TEXT NOT NULL REFERENCES service_keys,
    expires_at BIGINT NOT NULL
);

-- So that checking a quota does not count a whole group.
CREATE TABLE group_sizes (
    group_name TEXT NOT NULL,
    state      TEXT NOT NULL,
    vms        BIGINT NOT NULL,
    PRIMARY KEY (group_name, state)
);

CREATE TABLE masters (
    name           TEXT PRIMARY KEY,
    -- The host and folder of its server, and 1 unless that has stopped cleanly.
    place          TEXT,
    running        BIGINT NOT NULL,
    seen_at        BIGINT NOT NULL,
    -- The removals since it was last asked for a new AES key.
    removals       BIGINT NOT NULL DEFAULT 0,
    first_removal  BIGINT,
    latest_removal BIGINT,
    asked_at       BIGINT
);

CREATE TABLE placements (
    vm_id   TEXT NOT NULL REFERENCES vms,
    master  TEXT NOT NULL REFERENCES masters,
    -- The changes to the VM since the master was last made to match it.
    owed    BIGINT NOT NULL,
    trouble TEXT CHECK (trouble IN ('lost', 'banned')),
    -- Its key as of then, if the hook has since taken the id back with another.
    former_key TEXT,
    PRIMARY KEY (vm_id, master)
);
CREATE INDEX placements_owed ON placements (master) WHERE owed > 0;
CREATE INDEX placements_in_trouble ON placements (master, trouble) WHERE trouble IS NOT NULL;

-- One row: a clock that runs only while a server does, and when it was last brought up to date.
CREATE TABLE lease_clock (
    reading BIGINT NOT NULL,
    read_at BIGINT NOT NULL
);
INSERT INTO lease_clock VALUES (0, 0);

CREATE TABLE events (
    number     BIGINT PRIMARY KEY,
    at         BIGINT NOT NULL,
    action     TEXT NOT NULL,
    actor      TEXT NOT NULL,
    address    TEXT,
    request_id TEXT,
    vm         TEXT,
    owner      TEXT,
    group_name TEXT,
    detail     TEXT,
    refusal    TEXT, -- its code
    shift      BIGINT NOT NULL -- what it added to the number of active VMs
);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX events_by_vm ON events (vm, number) WHERE vm IS NOT NULL;
CREATE INDEX events_that_shift ON events (at, shift) WHERE shift <> 0;

CREATE TABLE spent_challenges (
    challenge  TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE INDEX spent_challenges_by_expiry ON spent_challenges (expires_at);

CREATE TABLE page_sessions (
    digest     TEXT PRIMARY KEY,
    stage      TEXT NOT NULL CHECK (stage IN ('link', 'session')),
    login_id   TEXT REFERENCES logins, -- absent for the operator
    expires_at BIGINT NOT NULL
);
