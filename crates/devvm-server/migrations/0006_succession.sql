-- One row, from the first `ca prepare` on. Before that, the CA is whichever the folder has.
CREATE TABLE authority (
    -- Of the CA in ca.pem, and of the one that is to replace it.
    pin          TEXT PRIMARY KEY,
    next_pin     TEXT,
    -- 1 while the next one signs, and 1 once it ever has.
    is_switched  BIGINT NOT NULL,
    was_switched BIGINT NOT NULL,
    -- The newer CA with its key, sealed under the older, until every master's server has it.
    handover     TEXT
);

-- What each login and VM has shown of its pins since `ca prepare`.
CREATE TABLE pin_checks (
    id        TEXT PRIMARY KEY, -- a login's or a VM's
    readiness TEXT NOT NULL
);

-- Where each master's server is reached, and the pins that it serves under, both between commas.
ALTER TABLE masters ADD COLUMN urls TEXT;
ALTER TABLE masters ADD COLUMN pins TEXT;

-- The pin that a key carries, or '' if it has none. Not known for the keys that are here already.
ALTER TABLE service_keys ADD COLUMN pin TEXT;
