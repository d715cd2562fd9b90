-- Someone who is the same person in several logins. A login without one is a person by itself.
CREATE TABLE persons (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL CHECK (kind IN ('personal_key', 'aws', 'sso')),
    -- What they are known by for good: a personal key's name in lowercase, an ARN, or an issuer
    -- and a subject. `name` is only shown.
    known_by   TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    removed_at BIGINT,
    UNIQUE (kind, known_by)
);

ALTER TABLE service_keys ADD COLUMN person_id TEXT REFERENCES persons;
ALTER TABLE logins ADD COLUMN person_id TEXT REFERENCES persons;
ALTER TABLE vms ADD COLUMN person_id TEXT REFERENCES persons;
CREATE INDEX logins_by_person ON logins (person_id) WHERE person_id IS NOT NULL;
CREATE INDEX vms_by_person ON vms (person_id, state) WHERE person_id IS NOT NULL;

-- The logins of one IAM user, or of one Identity Center session, become one person.
INSERT INTO persons (id, kind, known_by, name, created_at)
SELECT MIN(id), 'aws', aws_arn, MIN(owner), MIN(created_at) FROM logins
WHERE aws_arn LIKE 'arn:%:iam::%:user/%'
   OR LOWER(aws_arn) LIKE 'arn:%:sts::%:assumed-role/awsreservedsso!_%' ESCAPE '!'
GROUP BY aws_arn;
UPDATE logins SET person_id = (SELECT id FROM persons WHERE kind = 'aws' AND known_by = aws_arn)
WHERE aws_arn IS NOT NULL;
UPDATE vms SET person_id = (SELECT logins.person_id FROM logins WHERE logins.id = login_id)
WHERE login_id IN (SELECT id FROM logins WHERE person_id IS NOT NULL);

-- Who stood behind `actor`, and whether someone vouched for that name and for `owner`: 1 or 0.
ALTER TABLE events ADD COLUMN actor_name TEXT;
ALTER TABLE events ADD COLUMN actor_verified BIGINT;
ALTER TABLE events ADD COLUMN owner_verified BIGINT;
-- The user who ran `devvm-server open`.
ALTER TABLE page_tokens ADD COLUMN operator_name TEXT;

-- What the identity provider last said about a person who signs in there.
CREATE TABLE sign_ins (
    person_id     TEXT PRIMARY KEY REFERENCES persons,
    claims        TEXT NOT NULL, -- JSON
    token_claims  TEXT NOT NULL, -- JSON: those that only the ID token had
    -- Sealed. Absent once the provider has refused it, or the person has no login or VM left.
    refresh_token TEXT,
    refused_at    BIGINT,
    next_check_at BIGINT,
    -- The reading of the lease clock when a server began the refresh that is under way.
    refreshing_on BIGINT,
    -- Why the last refresh brought no verdict, if it did not.
    trouble       TEXT
);
CREATE INDEX sign_ins_by_next_check ON sign_ins (next_check_at) WHERE next_check_at IS NOT NULL;
CREATE INDEX sign_ins_in_trouble ON sign_ins (person_id) WHERE trouble IS NOT NULL;

-- JSON, for a login that was made with a CI job's ID token.
ALTER TABLE logins ADD COLUMN job_claims TEXT;
-- The reading of the lease clock when the grace of its VMs began.
ALTER TABLE logins ADD COLUMN suspended_on BIGINT;
CREATE INDEX logins_suspended ON logins (id) WHERE suspended_on IS NOT NULL;

-- For ephemeral groups: the reading of the lease clock when a login was made, or last got a ticket
-- or lost a VM; and 1 once it has ended because that is a whole lease ago.
ALTER TABLE logins ADD COLUMN used_on BIGINT NOT NULL DEFAULT 0;
ALTER TABLE logins ADD COLUMN has_idled_out BIGINT NOT NULL DEFAULT 0;
UPDATE logins SET used_on = (SELECT reading FROM lease_clock);
CREATE INDEX logins_by_use ON logins (group_name, used_on)
    WHERE logged_out_at IS NULL AND revoked_at IS NULL;
CREATE INDEX vms_lapsed_by_renewal ON vms (group_name, renewed_on)
    WHERE state = 'lapsed' AND token_digest IS NOT NULL;
