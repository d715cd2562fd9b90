//! Merging a registry into a copy of its backup. Both are SQLite files by then, whatever database
//! the server uses, so the rules in merge.sql need only SQLite's dialect.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::Connection;

use super::Result;

/// What differed between the two.
pub struct Merged {
    pub revoked_keys: u32,
    pub revoked_logins: u32,
    pub removed_people: u32,
    pub removed_vms: u32,
    pub new_keys: u32,
    pub new_logins: u32,
}

/// Rows that ended before `kept_since` may have been trimmed from `live`. This blocks.
pub fn merge(backup: &Path, live: &Path, now: Timestamp, kept_since: Timestamp) -> Result<Merged> {
    let connection = Connection::open(backup)?;
    // They are checked when the result is copied into the server's database.
    connection.pragma_update(None, "foreign_keys", false)?;
    connection.execute("ATTACH ?1 AS live", [live.to_string_lossy()])?;
    connection.execute(
        "CREATE TEMP TABLE given AS SELECT ?1 AS now, ?2 AS kept_since",
        [now, kept_since].map(Timestamp::as_millisecond),
    )?;

    let only_in_live = |table: &str, condition: &str| {
        let select = format!(
            "SELECT COUNT(*) FROM live.{table} WHERE {condition}
             AND id NOT IN (SELECT id FROM main.{table} WHERE {condition})"
        );
        connection.query_row(&select, [], |row| row.get(0))
    };
    let merged = Merged {
        revoked_keys: only_in_live("service_keys", "revoked_at IS NOT NULL")?,
        revoked_logins: only_in_live("logins", "revoked_at IS NOT NULL")?,
        removed_people: only_in_live("persons", "removed_at IS NOT NULL")?,
        removed_vms: only_in_live("vms", "state = 'removed'")?,
        new_keys: only_in_live("service_keys", "COALESCE(retired_at, revoked_at) IS NULL")?,
        new_logins: only_in_live("logins", "COALESCE(logged_out_at, revoked_at) IS NULL")?,
    };
    connection.execute_batch(concat!("BEGIN;", include_str!("merge.sql"), "COMMIT;"))?;
    Ok(merged)
}
