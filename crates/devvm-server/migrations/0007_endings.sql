-- The VMs that an operator's command has ended, and whose state has yet to follow. A command writes
-- all of its rows at once. If it is killed after that, the server finishes the work.
CREATE TABLE endings (
    vm_id         TEXT NOT NULL,
    cause_code    TEXT NOT NULL,
    cause         TEXT NOT NULL,
    operator_name TEXT, -- the user who ran the command
    PRIMARY KEY (vm_id, cause_code)
);
CREATE INDEX vms_by_key ON vms (key_id) WHERE key_id IS NOT NULL;

-- When the first of `removals` that was by force came, and when the master was last asked for a new
-- AES key because of such a one.
ALTER TABLE masters ADD COLUMN urgent_since BIGINT;
ALTER TABLE masters ADD COLUMN forced_at BIGINT;
-- The removals for which it has been asked and has yet to be seen to act, since when, and a digest
-- by which the AES key of that time can be told from a new one.
ALTER TABLE masters ADD COLUMN awaited BIGINT NOT NULL DEFAULT 0;
ALTER TABLE masters ADD COLUMN awaited_since BIGINT;
ALTER TABLE masters ADD COLUMN aes_mark TEXT;

-- 1 if this master accepted another key under the VM's id, when the VM's own was last taken off.
ALTER TABLE placements ADD COLUMN has_other_key BIGINT NOT NULL DEFAULT 0;

-- 1 if it may have enrolled a VM that was lost with the registry.
ALTER TABLE machines ADD COLUMN may_have_unknown_vm BIGINT NOT NULL DEFAULT 0;

-- One row, once `database move` has taken the registry elsewhere. This copy is then out of date.
CREATE TABLE moved (target TEXT NOT NULL);
