-- Brings into a copy of a backup (`main`) what the registry that it replaces (`live`) has learned
-- since. What has ended in either stays ended, whichever of the two is newer. `given` has one row,
-- and merge_events.sql has run.

-- The backup's events keep their numbers.
CREATE TEMP TABLE shift AS SELECT MAX(0,
    COALESCE((SELECT MAX(number) FROM main.events) + 1 - (SELECT MIN(number) FROM only_in_live), 0)) AS amount;
UPDATE only_in_live SET number = number + (SELECT amount FROM shift);
INSERT INTO events SELECT * FROM only_in_live;

-- One person may have two ids, if the two registries have each met them anew.
UPDATE persons SET known_by = known_by || ' ' || id,
    removed_at = COALESCE(removed_at, (SELECT removed_at FROM live.persons AS twin
        WHERE (twin.kind, twin.known_by) = (persons.kind, persons.known_by)))
WHERE id NOT IN (SELECT id FROM live.persons)
  AND (kind, known_by) IN (SELECT kind, known_by FROM live.persons);

-- Someone with a personal key may have signed in since.
UPDATE persons SET kind = 'sso', known_by = later.known_by
FROM live.persons AS later WHERE later.id = persons.id AND later.kind = 'sso' AND persons.kind <> 'sso';

INSERT INTO persons SELECT * FROM live.persons WHERE true ON CONFLICT (id) DO UPDATE
SET name = excluded.name, removed_at = COALESCE(MAX(excluded.removed_at, removed_at), excluded.removed_at, removed_at);
-- A removal is the one end that the operator can take back.
CREATE TEMP TABLE allowed AS
SELECT detail, MAX(at) AS at FROM main.events WHERE action = 'allow_person' GROUP BY detail;
UPDATE persons SET removed_at = NULL
FROM allowed WHERE detail = 'person ' || id AND allowed.at > removed_at;

-- The provider may have replaced the older refresh tokens, or refused them.
INSERT OR IGNORE INTO sign_ins SELECT * FROM live.sign_ins;
INSERT OR REPLACE INTO sign_ins SELECT * FROM live.sign_ins
WHERE NOT (SELECT is_ahead FROM backup) OR person_id IN (
    SELECT person_id FROM live.logins WHERE created_at > (SELECT knows_up_to FROM backup));

-- What either registry has given to someone who signs in stays theirs.
CREATE TEMP TABLE signed_in AS SELECT person_id FROM sign_ins;

-- Keys and logins that were made since end. Their rows stay, so that their VMs can renew.
CREATE TEMP TABLE made_since AS
SELECT id FROM live.service_keys WHERE id NOT IN (SELECT id FROM main.service_keys)
UNION SELECT id FROM live.logins WHERE id NOT IN (SELECT id FROM main.logins);

INSERT INTO service_keys SELECT * FROM live.service_keys WHERE true ON CONFLICT (id) DO UPDATE
SET uses_left = MIN(uses_left, excluded.uses_left),
    -- A key only ever loses groups.
    group_name = IIF(LENGTH(excluded.other_groups) < LENGTH(other_groups), excluded.group_name, group_name),
    other_groups = IIF(LENGTH(excluded.other_groups) < LENGTH(other_groups), excluded.other_groups, other_groups),
    person_id = IIF(person_id IN signed_in, person_id, excluded.person_id),
    suspended_on = excluded.suspended_on,
    retired_at = COALESCE(retired_at, excluded.retired_at),
    revoked_at = COALESCE(revoked_at, excluded.revoked_at);
UPDATE service_keys SET retired_at = (SELECT now FROM given)
WHERE id IN made_since AND retired_at IS NULL;

INSERT INTO logins SELECT * FROM live.logins WHERE true ON CONFLICT (id) DO UPDATE
SET logged_out_at = COALESCE(logged_out_at, excluded.logged_out_at),
    revoked_at = COALESCE(revoked_at, excluded.revoked_at),
    person_id = IIF(person_id IN signed_in, person_id, excluded.person_id),
    has_idled_out = MAX(has_idled_out, excluded.has_idled_out),
    suspended_on = excluded.suspended_on,
    used_on = excluded.used_on;
-- An old login that only the backup has may have been revoked, and trimmed since.
UPDATE logins SET logged_out_at = (SELECT now FROM given)
WHERE logged_out_at IS NULL AND (id IN made_since
    OR (id NOT IN (SELECT id FROM live.logins) AND created_at < (SELECT kept_since FROM given)));

INSERT INTO machines SELECT * FROM live.machines WHERE true ON CONFLICT (id) DO UPDATE
SET destroyed_at = COALESCE(destroyed_at, excluded.destroyed_at),
    may_have_unknown_vm = excluded.may_have_unknown_vm;

-- The masters' keys go by the live VMs, so those rows win, unless the backup knows better: it has the VM
-- removed, or has the last event of one that is not.
CREATE TEMP TABLE better_in_backup AS
SELECT old.id FROM main.vms AS old JOIN live.vms AS new USING (id)
WHERE old.state = 'removed' AND old.cause_code IS NOT 'unregistered' AND new.state <> 'removed'
UNION SELECT id FROM only_in_backup JOIN live.vms ON id = only_in_backup.vm
WHERE (state <> 'removed' OR cause_code = 'unregistered') AND NOT EXISTS (
    SELECT 1 FROM live.events WHERE vm = id AND refusal IS NULL AND at > only_in_backup.at);
CREATE TEMP TABLE taken AS SELECT id FROM live.vms WHERE id NOT IN better_in_backup;

DELETE FROM placements WHERE vm_id IN (SELECT id FROM live.vms);
DELETE FROM reports WHERE vm_id IN taken;
DELETE FROM health_histories WHERE vm_id IN taken;
DELETE FROM vm_causes WHERE vm_id IN taken;
DELETE FROM endings WHERE vm_id IN taken;
DELETE FROM vms WHERE id IN taken;
-- Now only the backup's own are left. Their leases start again, and a machine has one VM.
UPDATE vms SET renewed_on = (SELECT reading FROM live.lease_clock), recheck_at = 0;
UPDATE vms SET machine_id = NULL WHERE state <> 'removed' AND machine_id IN (
    SELECT machine_id FROM live.vms WHERE state <> 'removed' AND id IN taken);
INSERT INTO vms SELECT * FROM live.vms WHERE id IN taken;
INSERT INTO reports SELECT * FROM live.reports WHERE vm_id IN taken;
INSERT INTO health_histories SELECT * FROM live.health_histories WHERE vm_id IN taken;
INSERT INTO vm_causes SELECT * FROM live.vm_causes WHERE vm_id IN taken;
INSERT OR IGNORE INTO endings SELECT * FROM live.endings;

-- A holder of keys who has been merged into someone who signs in has nothing left.
DELETE FROM persons WHERE kind = 'personal_key' AND id NOT IN (
    SELECT person_id FROM service_keys WHERE person_id IS NOT NULL
    UNION SELECT person_id FROM logins WHERE person_id IS NOT NULL
    UNION SELECT person_id FROM vms WHERE person_id IS NOT NULL);

DELETE FROM masters;
INSERT INTO masters SELECT * FROM live.masters;
-- Each server then checks that its master has a row for every VM.
UPDATE masters SET noted_up_to = '';
DELETE FROM placements WHERE master NOT IN (SELECT name FROM masters);
INSERT INTO placements SELECT * FROM live.placements;
UPDATE placements SET owed = owed + 1, trouble = NULL, key_is_off = 0
WHERE vm_id IN better_in_backup;

DELETE FROM lease_clock;
INSERT INTO lease_clock SELECT * FROM live.lease_clock;
INSERT OR IGNORE INTO spent_challenges SELECT * FROM live.spent_challenges;
DELETE FROM authority WHERE NOT (SELECT has_later_ca_step FROM backup);
INSERT INTO authority SELECT * FROM live.authority WHERE NOT (SELECT has_later_ca_step FROM backup);
DELETE FROM pin_checks WHERE NOT (SELECT has_later_ca_step FROM backup);
INSERT INTO pin_checks SELECT * FROM live.pin_checks WHERE NOT (SELECT has_later_ca_step FROM backup);
