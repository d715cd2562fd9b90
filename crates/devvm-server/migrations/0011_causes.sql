-- Each VM's health is noted, and counted, so that a question about a large fleet reads few rows.

-- When the VM's health must be worked out again. A change that bears on it sets this to 0.
ALTER TABLE vms ADD COLUMN recheck_at BIGINT DEFAULT 0;
-- As last noted: the place of its health among all healths, the worst first; the state under which
-- `health_counts` has it, if any; and its highstate's environments, each between commas.
ALTER TABLE vms ADD COLUMN health_rank BIGINT NOT NULL DEFAULT 8;
ALTER TABLE vms ADD COLUMN counted_state TEXT;
ALTER TABLE vms ADD COLUMN saltenvs TEXT;

UPDATE vms SET recheck_at = NULL, health_since = NULL WHERE state = 'removed';
UPDATE vms SET health_rank = CASE noted_health
    WHEN 'cut_off' THEN 0 WHEN 'key_lost' THEN 1 WHEN 'minion_down' THEN 2 WHEN 'not_connected' THEN 3
    WHEN 'highstate_failed' THEN 4 WHEN 'not_configured' THEN 5 WHEN 'ok' THEN 6 WHEN 'offline' THEN 7
    ELSE 8 END
WHERE noted_health IS NOT NULL AND state <> 'removed';
ALTER TABLE vms DROP COLUMN noted_health;

CREATE INDEX vms_to_recheck ON vms (recheck_at) WHERE recheck_at IS NOT NULL;
-- Only the page's query names `counted_state`, so no other is led astray by these two.
CREATE INDEX vms_by_health ON vms (health_rank, created_at DESC) WHERE counted_state IS NOT NULL;
CREATE INDEX vms_of_group_by_health ON vms (group_name, health_rank, created_at DESC)
    WHERE counted_state IS NOT NULL;

-- A version that was not reported is ''.
CREATE TABLE health_counts (
    group_name    TEXT NOT NULL,
    state         TEXT NOT NULL,
    health_rank   BIGINT NOT NULL,
    agent_version TEXT NOT NULL,
    salt_version  TEXT NOT NULL,
    vms           BIGINT NOT NULL,
    PRIMARY KEY (group_name, state, health_rank, agent_version, salt_version)
);
CREATE INDEX health_counts_at_zero ON health_counts (vms) WHERE vms = 0;

-- What is wrong with each VM, such as 'state:install-nginx' or 'health:minion_down'.
CREATE TABLE vm_causes (
    vm_id      TEXT NOT NULL,
    cause      TEXT NOT NULL,
    group_name TEXT NOT NULL,
    owner      TEXT NOT NULL,
    since      BIGINT NOT NULL,
    PRIMARY KEY (vm_id, cause)
);
CREATE INDEX vm_causes_by_age ON vm_causes (cause, since);
CREATE INDEX vm_causes_of_group_by_age ON vm_causes (group_name, cause, since);

-- The rows of `vm_causes`, counted for each group, and under the group '' for the whole fleet.
CREATE TABLE cause_counts (
    group_name TEXT NOT NULL,
    cause      TEXT NOT NULL,
    vms        BIGINT NOT NULL,
    owners     BIGINT NOT NULL,
    PRIMARY KEY (group_name, cause)
);
CREATE INDEX cause_counts_at_zero ON cause_counts (vms) WHERE vms = 0;
CREATE TABLE cause_owners (
    group_name TEXT NOT NULL,
    cause      TEXT NOT NULL,
    owner      TEXT NOT NULL,
    vms        BIGINT NOT NULL,
    PRIMARY KEY (group_name, cause, owner)
);
CREATE INDEX cause_owners_at_zero ON cause_owners (vms) WHERE vms = 0;

-- Each VM's latest changes of health, as JSON. They are no events, since a guest can make any number.
CREATE TABLE health_histories (
    vm_id   TEXT PRIMARY KEY,
    changes TEXT NOT NULL
);

-- The sum of the events' `shift`. `day` is the start of a day in UTC.
CREATE TABLE turnover (
    day        BIGINT NOT NULL,
    group_name TEXT NOT NULL,
    action     TEXT NOT NULL,
    shift      BIGINT NOT NULL,
    PRIMARY KEY (day, group_name, action)
);
INSERT INTO turnover
SELECT at - at % 86400000, COALESCE(group_name, ''), action, SUM(shift) FROM events WHERE shift <> 0
GROUP BY 1, 2, 3;
DROP INDEX events_that_shift;
