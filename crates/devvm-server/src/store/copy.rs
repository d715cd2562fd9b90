//! Copying a whole registry into an empty database of either kind.

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Column, Row, ValueRef, query};

use super::{Reader, Result, Writer};

/// Each comes after those that it refers to.
const TABLES: [&str; 13] = [
    "service_keys",
    "logins",
    "machines",
    "tickets",
    "vms",
    "masters",
    "placements",
    "holds",
    "group_sizes",
    "lease_clock",
    "events",
    "spent_challenges",
    "page_tokens",
];
const ROWS_AT_ONCE: usize = 40;

impl Reader {
    pub async fn is_empty(&mut self) -> Result<bool> {
        let select =
            query("SELECT name FROM masters UNION ALL SELECT id FROM service_keys LIMIT 1");
        Ok(select.fetch_optional(self.connection()).await?.is_none())
    }

    pub async fn copy_into(&mut self, target: &mut Writer) -> Result<()> {
        query("DELETE FROM lease_clock")
            .execute(target.connection())
            .await?;
        for table in TABLES {
            let rows =
                query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(self.connection());
            let mut batches = rows.try_chunks(ROWS_AT_ONCE);
            while let Some(batch) = batches.try_next().await.map_err(|failed| failed.1)? {
                target.insert_rows(table, &batch).await?;
            }
        }
        Ok(())
    }
}

impl Writer {
    /// Every column is text or a number. A null is written into the SQL, since PostgreSQL would
    /// need the type of a bound one.
    async fn insert_rows(&mut self, table: &str, rows: &[AnyRow]) -> Result<()> {
        let mut tuples = Vec::new();
        let mut values = Vec::new();
        for row in rows {
            let mut cells = Vec::new();
            for at in 0..row.len() {
                cells.push(if row.try_get_raw(at)?.is_null() {
                    "NULL".to_owned()
                } else if let Ok(number) = row.try_get::<i64, _>(at) {
                    number.to_string()
                } else {
                    values.push(row.try_get::<String, _>(at)?);
                    format!("${}", values.len())
                });
            }
            tuples.push(cells.join(", "));
        }
        let names: Vec<_> = rows[0].columns().iter().map(Column::name).collect();
        let sql = format!(
            "INSERT INTO {table} ({}) VALUES ({})",
            names.join(", "),
            tuples.join("), (")
        );
        let insert = values
            .into_iter()
            .fold(query(AssertSqlSafe(sql)), |insert, it| insert.bind(it));
        insert.persistent(false).execute(self.connection()).await?;
        Ok(())
    }
}
