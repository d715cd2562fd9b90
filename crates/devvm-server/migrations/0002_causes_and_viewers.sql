-- `cause` stays, as the sentence that people read. Rules go by this code.
ALTER TABLE vms ADD COLUMN cause_code TEXT;

UPDATE vms SET cause_code = CASE
    WHEN cause LIKE 'its lease of % ran out' THEN 'lease_ran_out'
    WHEN cause = 'banned: its key was rejected on the master' THEN 'banned'
    WHEN cause = 'the master accepts another key under its id' THEN 'key_replaced'
    WHEN cause = 'its key was deleted on the master' THEN 'key_deleted'
    WHEN cause = 'its machine was destroyed' THEN 'machine_destroyed'
    WHEN cause LIKE 'its machine enrolled again, as %' THEN 'superseded'
    WHEN cause = 'its owner removed it' THEN 'removed_by_owner'
    WHEN cause = 'the operator removed it' THEN 'removed_by_operator'
    WHEN cause = 'it left with `devvm-agent leave`' THEN 'left'
    WHEN cause = 'the hook unregistered it' THEN 'unregistered'
END
WHERE cause IS NOT NULL;

-- A page session says outright that it is the operator's, so that a lost login_id cannot make it so.
-- SQLite cannot add such a constraint to a table, so the table is replaced.
CREATE TABLE page_tokens (
    digest     TEXT PRIMARY KEY,
    stage      TEXT NOT NULL CHECK (stage IN ('link', 'session')),
    viewer     TEXT NOT NULL CHECK (viewer IN ('operator', 'developer')),
    login_id   TEXT REFERENCES logins,
    expires_at BIGINT NOT NULL,
    CHECK ((viewer = 'developer') = (login_id IS NOT NULL))
);

INSERT INTO page_tokens
SELECT digest, stage, CASE WHEN login_id IS NULL THEN 'operator' ELSE 'developer' END, login_id,
       expires_at
FROM page_sessions;

DROP TABLE page_sessions;
