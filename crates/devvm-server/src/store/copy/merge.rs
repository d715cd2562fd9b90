//! Merging a registry into a copy of its backup. Both are SQLite files by then, whatever database
//! the server uses, so the rules in merge.sql need only SQLite's dialect.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::Connection;

use crate::store::engine::{Error, Result};

/// What differed between the two.
pub struct Merged {
    pub revoked_keys: u32,
    pub revoked_logins: u32,
    pub removed_people: u32,
    pub removed_vms: u32,
    pub new_keys: u32,
    pub new_logins: u32,
    /// Whether the backup knows of events that the registry does not, as when that is from an older one.
    pub backup_is_ahead: bool,
    /// Whether the last step of replacing the CA is among those.
    pub backup_has_later_ca_step: bool,
}

/// Rows that ended before `kept_since` may have been trimmed from `live`. This blocks.
pub fn merge(backup: &Path, live: &Path, now: Timestamp, kept_since: Timestamp) -> Result<Merged> {
    let connection = Connection::open(backup)?;
    // Foreign keys are checked at the end.
    connection.pragma_update(None, "foreign_keys", false)?;
    connection.execute("ATTACH ?1 AS live", [live.to_string_lossy()])?;
    connection.execute(
        "CREATE TEMP TABLE given AS SELECT ?1 AS now, ?2 AS kept_since",
        [now, kept_since].map(Timestamp::as_millisecond),
    )?;

    connection.execute_batch(include_str!("merge_events.sql"))?;
    let is_so = |select| connection.query_row(select, [], |row| row.get(0));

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
        backup_is_ahead: is_so("SELECT is_ahead FROM backup")?,
        backup_has_later_ca_step: is_so("SELECT has_later_ca_step FROM backup")?,
    };
    connection.execute_batch(concat!(
        "BEGIN;",
        include_str!("merge.sql"),
        include_str!("recount.sql"),
        "COMMIT;"
    ))?;
    if is_so("SELECT EXISTS (SELECT 1 FROM pragma_foreign_key_check)")? {
        return Err(Error::Missing("row"));
    }
    Ok(merged)
}
