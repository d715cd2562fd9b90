-- When the person last signed in, and when their provider last vouched for them. A server fills in
-- the time of its start where these are absent.
ALTER TABLE sign_ins ADD COLUMN signed_in_at BIGINT;
ALTER TABLE sign_ins ADD COLUMN vouched_at BIGINT;
-- When the sign-in was found to be older than `sign_in_lasts`.
ALTER TABLE sign_ins ADD COLUMN expired_at BIGINT;
-- How often in a row the provider has refused this person unclearly, and when it last did.
ALTER TABLE sign_ins ADD COLUMN doubts BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sign_ins ADD COLUMN doubted_at BIGINT;
CREATE INDEX sign_ins_by_age ON sign_ins (signed_in_at) WHERE expired_at IS NULL;
CREATE INDEX sign_ins_expired_by_age ON sign_ins (signed_in_at) WHERE expired_at IS NOT NULL;
-- A check also joins a person's personal keys to their sign-in.
UPDATE sign_ins SET next_check_at = 0;

-- The groups that a personal key serves besides `group_name`, with spaces between them.
ALTER TABLE service_keys ADD COLUMN other_groups TEXT NOT NULL DEFAULT '';
-- 1 if an admin made the key, and not the operator.
ALTER TABLE service_keys ADD COLUMN by_admin BIGINT NOT NULL DEFAULT 0;
-- As in `logins`, for the VMs that joined directly with the key.
ALTER TABLE service_keys ADD COLUMN suspended_on BIGINT;
CREATE INDEX keys_by_person ON service_keys (person_id) WHERE person_id IS NOT NULL;
CREATE INDEX keys_suspended ON service_keys (id) WHERE suspended_on IS NOT NULL;
CREATE INDEX keys_in_order ON service_keys (group_name, created_at, id);

-- What the computer calls itself. It proves nothing.
ALTER TABLE logins ADD COLUMN computer TEXT;

-- The login of the admin who ran the command, whose name is then in `operator_name`.
ALTER TABLE endings ADD COLUMN admin_login TEXT;
