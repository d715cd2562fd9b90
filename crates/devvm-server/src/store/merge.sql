-- Brings into a copy of a backup (`main`) what the registry that it replaces (`live`) has learned
-- since. What has ended in either stays ended, whichever of the two is newer. `given` has one row.

-- One person may have two ids, if the two registries have each met them anew.
UPDATE persons SET known_by = known_by || ' ' || id,
    removed_at = COALESCE(removed_at, (SELECT removed_at FROM live.persons AS twin
        WHERE (twin.kind, twin.known_by) = (persons.kind, persons.known_by)))
WHERE id NOT IN (SELECT id FROM live.persons)
  AND (kind, known_by) IN (SELECT kind, known_by FROM live.persons);

INSERT INTO persons SELECT * FROM live.persons WHERE true ON CONFLICT (id) DO UPDATE
SET name = excluded.name, removed_at = COALESCE(excluded.removed_at, removed_at);

-- The provider may have replaced the backup's refresh tokens, or refused them.
INSERT OR REPLACE INTO sign_ins SELECT * FROM live.sign_ins;

-- Keys and logins that were made since end. Their rows stay, so that their VMs can renew.
CREATE TEMP TABLE made_since AS
SELECT id FROM live.service_keys WHERE id NOT IN (SELECT id FROM main.service_keys)
UNION SELECT id FROM live.logins WHERE id NOT IN (SELECT id FROM main.logins);

INSERT INTO service_keys SELECT * FROM live.service_keys WHERE true ON CONFLICT (id) DO UPDATE
SET uses_left = MIN(uses_left, excluded.uses_left),
    retired_at = COALESCE(retired_at, excluded.retired_at),
    revoked_at = COALESCE(revoked_at, excluded.revoked_at);
UPDATE service_keys SET retired_at = (SELECT now FROM given)
WHERE id IN made_since AND retired_at IS NULL;

INSERT INTO logins SELECT * FROM live.logins WHERE true ON CONFLICT (id) DO UPDATE
SET logged_out_at = COALESCE(logged_out_at, excluded.logged_out_at),
    revoked_at = COALESCE(revoked_at, excluded.revoked_at),
    has_idled_out = MAX(has_idled_out, excluded.has_idled_out),
    suspended_on = excluded.suspended_on,
    used_on = excluded.used_on;
-- An old login that only the backup has may have been revoked, and trimmed since.
UPDATE logins SET logged_out_at = (SELECT now FROM given)
WHERE logged_out_at IS NULL AND (id IN made_since
    OR (id NOT IN (SELECT id FROM live.logins) AND created_at < (SELECT kept_since FROM given)));

INSERT INTO machines SELECT * FROM live.machines WHERE true ON CONFLICT (id) DO UPDATE
SET destroyed_at = COALESCE(destroyed_at, excluded.destroyed_at);

-- The masters' keys go by the live VMs, so those rows win, unless only the backup has one removed.
CREATE TEMP TABLE removed_in_backup AS
SELECT old.id FROM main.vms AS old JOIN live.vms AS new USING (id)
WHERE old.state = 'removed' AND old.cause_code IS NOT 'unregistered' AND new.state <> 'removed';
CREATE TEMP TABLE taken AS SELECT id FROM live.vms WHERE id NOT IN removed_in_backup;

DELETE FROM placements WHERE vm_id IN (SELECT id FROM live.vms);
DELETE FROM reports WHERE vm_id IN taken;
DELETE FROM vms WHERE id IN taken;
-- Now only the backup's own are left. Their leases start again, and a machine has one VM.
UPDATE vms SET renewed_on = (SELECT reading FROM live.lease_clock);
UPDATE vms SET machine_id = NULL WHERE state <> 'removed' AND machine_id IN (
    SELECT machine_id FROM live.vms WHERE state <> 'removed' AND id IN taken);
INSERT INTO vms SELECT * FROM live.vms WHERE id IN taken;
INSERT INTO reports SELECT * FROM live.reports WHERE vm_id IN taken;

DELETE FROM masters;
INSERT INTO masters SELECT * FROM live.masters;
-- Each server then checks that its master has a row for every VM.
UPDATE masters SET noted_up_to = '';
DELETE FROM placements WHERE master NOT IN (SELECT name FROM masters);
INSERT INTO placements SELECT * FROM live.placements;
UPDATE placements SET owed = owed + 1, trouble = NULL WHERE vm_id IN removed_in_backup;

DELETE FROM group_sizes;
INSERT INTO group_sizes SELECT group_name, state, COUNT(*) FROM vms GROUP BY group_name, state;
DELETE FROM lease_clock;
INSERT INTO lease_clock SELECT * FROM live.lease_clock;
INSERT OR IGNORE INTO events SELECT * FROM live.events;
INSERT OR IGNORE INTO spent_challenges SELECT * FROM live.spent_challenges;
DELETE FROM authority;
INSERT INTO authority SELECT * FROM live.authority;
DELETE FROM pin_checks;
INSERT INTO pin_checks SELECT * FROM live.pin_checks;
