-- Fills each table of counts anew, from the rows that it counts.

DELETE FROM group_sizes;
INSERT INTO group_sizes SELECT group_name, state, COUNT(*) FROM vms GROUP BY 1, 2;

DELETE FROM health_counts;
INSERT INTO health_counts
SELECT group_name, counted_state, health_rank, COALESCE(agent_version, ''), COALESCE(salt_version, ''), COUNT(*)
FROM vms WHERE counted_state IS NOT NULL GROUP BY 1, 2, 3, 4, 5;

DELETE FROM cause_owners;
INSERT INTO cause_owners SELECT group_name, cause, owner, COUNT(*) FROM vm_causes GROUP BY 1, 2, 3;
INSERT INTO cause_owners SELECT '', cause, owner, COUNT(*) FROM vm_causes GROUP BY 2, 3;
DELETE FROM cause_counts;
INSERT INTO cause_counts SELECT group_name, cause, SUM(vms), COUNT(*) FROM cause_owners GROUP BY 1, 2;

DELETE FROM turnover;
INSERT INTO turnover
SELECT at - at % 86400000, COALESCE(group_name, ''), action, SUM(shift) FROM events WHERE shift <> 0
GROUP BY 1, 2, 3;
