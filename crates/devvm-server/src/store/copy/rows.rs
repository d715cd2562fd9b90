//! Copying a whole registry into an empty database of either kind.

use crate::store::engine::{Error, Reader, Result, Row, Value, Writer, query};

/// Each table with the columns of its primary key. It comes after those that it refers to.
const TABLES: [(&str, &[&str]); 25] = [
    ("persons", &["id"]),
    ("sign_ins", &["person_id"]),
    ("service_keys", &["id"]),
    ("logins", &["id"]),
    ("machines", &["id"]),
    ("tickets", &["digest"]),
    ("vms", &["id"]),
    ("reports", &["vm_id"]),
    ("health_histories", &["vm_id"]),
    (
        "health_counts",
        &[
            "group_name",
            "state",
            "health_rank",
            "agent_version",
            "salt_version",
        ],
    ),
    ("vm_causes", &["vm_id", "cause"]),
    ("cause_counts", &["group_name", "cause"]),
    ("cause_owners", &["group_name", "cause", "owner"]),
    ("turnover", &["day", "group_name", "action"]),
    ("endings", &["vm_id", "cause_code"]),
    ("masters", &["name"]),
    ("placements", &["vm_id", "master"]),
    ("holds", &["vm_id"]),
    ("group_sizes", &["group_name", "state"]),
    ("lease_clock", &["reading"]),
    ("events", &["number"]),
    ("spent_challenges", &["challenge"]),
    ("page_tokens", &["digest"]),
    ("authority", &["pin"]),
    ("pin_checks", &["id"]),
];
const ROWS_AT_ONCE: usize = 200;

impl Reader {
    pub async fn is_empty(&mut self) -> Result<bool> {
        let select =
            query("SELECT name FROM masters UNION ALL SELECT id FROM service_keys LIMIT 1");
        Ok(select.fetch_optional(self.connection()).await?.is_none())
    }

    /// Each change of anyone's trust adds to it, so it shows whether a copy is still up to date.
    pub async fn last_event_number(&mut self) -> Result<Option<i64>> {
        let select = query("SELECT MAX(number) AS number FROM events");
        (select.fetch_one(self.connection()).await?).maybe_number("number")
    }

    pub(in crate::store) async fn check_has_not_moved(&mut self) -> Result<()> {
        let select = query("SELECT target FROM moved");
        match select.fetch_optional(self.connection()).await? {
            Some(row) => Err(Error::Moved(row.parsed("target")?)),
            None => Ok(()),
        }
    }

    pub async fn copy_into(&mut self, target: &mut Writer) -> Result<()> {
        query("DELETE FROM lease_clock")
            .execute(target.connection())
            .await?;
        for (table, key) in TABLES {
            let mut rows = self.rows_after(table, key, None).await?;
            while let Some(last) = rows.last() {
                target.insert_rows(table, &rows).await?;
                rows = self.rows_after(table, key, Some(last)).await?;
            }
        }
        Ok(())
    }

    async fn rows_after(
        &mut self,
        table: &str,
        key: &[&str],
        last: Option<&Row>,
    ) -> Result<Vec<Row>> {
        let columns = key.join(", ");
        let mut select = query(format!("SELECT * FROM {table}"));
        if let Some(last) = last {
            let values = key.iter().map(|column| last.value(column).cloned());
            let values = values.collect::<Result<Vec<_>>>()?;
            select = select.then(&format!(" WHERE ({columns}) > "));
            select = select.then_list(values);
        }
        let select = select.then(&format!(" ORDER BY {columns} LIMIT {ROWS_AT_ONCE}"));
        select.fetch_all(self.connection()).await
    }
}

impl Writer {
    /// From then on, this database is refused.
    pub async fn mark_moved(&mut self, target: impl ToString) -> Result<()> {
        let insert = query("INSERT INTO moved VALUES ($1)").bind(target.to_string());
        insert.execute(self.connection()).await.map(drop)
    }

    /// Makes room for another registry in PostgreSQL.
    pub async fn delete_everything(&mut self) -> Result<()> {
        let tables = TABLES.map(|(table, _)| table);
        let truncate = query(format!("TRUNCATE {}", tables.join(", ")));
        truncate.execute(self.connection()).await.map(drop)
    }

    /// Tickets, held calls and the page's sessions. Those in a backup may have been used or ended since.
    pub async fn delete_what_is_short_lived(&mut self) -> Result<()> {
        for table in ["tickets", "holds", "page_tokens"] {
            query(format!("DELETE FROM {table}"))
                .execute(self.connection())
                .await?;
        }
        Ok(())
    }

    async fn insert_rows(&mut self, table: &str, rows: &[Row]) -> Result<()> {
        let names = rows[0].names.join(", ");
        let mut insert = query(format!("INSERT INTO {table} ({names}) VALUES ")).once();
        for (number, row) in rows.iter().enumerate() {
            insert = insert.then(if number == 0 { "(" } else { ", (" });
            for (column, value) in row.values.iter().enumerate() {
                insert = insert.then(if column == 0 { "" } else { ", " });
                insert = match value {
                    // PostgreSQL would need the type of a bound null, which SQLite does not tell.
                    Value::Text(None) | Value::Number(None) => insert.then("NULL"),
                    value => insert.then_with("?", value.clone()),
                };
            }
            insert = insert.then(")");
        }
        insert.execute(self.connection()).await?;
        Ok(())
    }
}
