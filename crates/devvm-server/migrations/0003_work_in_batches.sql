-- 1 once the key of a VM that is not active has been taken off this master. A later change, such as
-- the removal of a lapsed VM, then needs no new AES key.
ALTER TABLE placements ADD COLUMN key_is_off BIGINT NOT NULL DEFAULT 0;
UPDATE placements SET key_is_off = 1
WHERE owed = 0 AND vm_id IN (SELECT id FROM vms WHERE state <> 'active');

-- A new master is owed every VM, which is noted a batch at a time. Until that is done, this is the
-- last id that has been noted.
ALTER TABLE masters ADD COLUMN noted_up_to TEXT;

-- When it last got a ticket, so that one that never enrols can be forgotten.
ALTER TABLE machines ADD COLUMN ticketed_at BIGINT;
UPDATE machines SET ticketed_at = (SELECT read_at FROM lease_clock)
WHERE NOT EXISTS (SELECT 1 FROM vms WHERE machine_id = machines.id);

-- For reading a page at a time.
DROP INDEX placements_owed;
CREATE INDEX placements_owed ON placements (master, vm_id) WHERE owed > 0;
CREATE INDEX vms_by_age ON vms (created_at, id);
CREATE INDEX logins_by_age ON logins (created_at, id);
CREATE INDEX vms_taken_from_login ON vms (login_id) WHERE cause_code = 'removed_by_operator';

-- For trimming.
CREATE INDEX events_refused ON events (number) WHERE refusal IS NOT NULL;
CREATE INDEX tickets_by_machine ON tickets (machine_id);
CREATE INDEX tickets_by_login ON tickets (login_id);
CREATE INDEX page_tokens_by_login ON page_tokens (login_id);
