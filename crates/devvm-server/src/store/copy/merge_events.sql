-- Finds out what each of a backup (`main`) and a registry (`live`) knows that the other does not.
-- Mostly the registry has all that the backup has. But it may itself come from an older backup, and may
-- have gone on from there. The same event can then have another number in each.

CREATE TEMP TABLE only_in_backup AS
SELECT at, action, vm FROM main.events AS own
WHERE refusal IS NULL
  -- Older ones may have been trimmed from the registry.
  AND at >= COALESCE((SELECT MIN(at) FROM live.events), (SELECT kept_since FROM given))
  AND NOT EXISTS (SELECT 1 FROM live.events WHERE number = own.number AND at = own.at
      AND action = own.action)
  AND NOT EXISTS (SELECT 1 FROM live.events INDEXED BY events_by_time
      WHERE at = own.at AND action = own.action AND vm IS own.vm);

CREATE TEMP TABLE only_in_live AS
SELECT * FROM live.events AS own
WHERE NOT EXISTS (SELECT 1 FROM main.events WHERE number = own.number AND at = own.at
      AND action = own.action)
  AND NOT EXISTS (SELECT 1 FROM main.events INDEXED BY events_by_time
      WHERE at = own.at AND action = own.action AND vm IS own.vm);

CREATE TEMP TABLE ca_steps AS
VALUES ('prepare_ca'), ('switch_ca'), ('finish_ca'), ('undo_ca');
CREATE TEMP TABLE backup AS SELECT
    EXISTS (SELECT 1 FROM only_in_backup) AS is_ahead,
    (SELECT MAX(at) FROM only_in_backup) AS knows_up_to,
    (SELECT COALESCE(MAX(at), 0) FROM only_in_backup WHERE action IN ca_steps)
        > (SELECT COALESCE(MAX(at), 0) FROM only_in_live WHERE action IN ca_steps)
        AS has_later_ca_step;
