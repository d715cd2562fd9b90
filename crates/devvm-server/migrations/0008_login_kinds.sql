-- What a login was made with, such as 'key' or 'sso'. `subject` is who was vouched for, in that kind's
-- own form.
ALTER TABLE logins ADD COLUMN kind TEXT NOT NULL DEFAULT 'key';
UPDATE logins
SET kind = CASE WHEN aws_arn IS NOT NULL THEN 'aws' WHEN job_claims IS NOT NULL THEN 'id_token' ELSE 'sso' END
WHERE key_id IS NULL;

ALTER TABLE logins RENAME COLUMN aws_arn TO subject;
UPDATE logins SET subject = job_claims WHERE kind = 'id_token';
ALTER TABLE logins DROP COLUMN job_claims;
