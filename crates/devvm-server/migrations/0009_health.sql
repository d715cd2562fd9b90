-- The health that each VM was last found to have, and since when.
ALTER TABLE vms ADD COLUMN noted_health TEXT;
ALTER TABLE vms ADD COLUMN health_since BIGINT;

-- No stored report says whether the minion is connected, so none is evidence for 'ok'.
UPDATE vms
SET reported_health = CASE
    WHEN id IN (SELECT vm_id FROM reports WHERE body LIKE '%"highstate":null%') THEN 'not_configured'
    ELSE 'unknown' END
WHERE reported_health = 'ok';
