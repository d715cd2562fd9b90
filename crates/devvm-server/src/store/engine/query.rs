//! One statement with its parameters, for either database.

use std::borrow::Cow;

use super::row::{Row, Value};

/// Parameters are `$1`, `$2` and so on. Text from outside is bound, and never part of `sql`.
pub(in crate::store) fn query(sql: impl Into<Cow<'static, str>>) -> Query {
    Query {
        sql: sql.into(),
        parameters: Vec::new(),
        is_repeated: true,
    }
}

#[derive(Clone)]
pub(in crate::store) struct Query {
    pub sql: Cow<'static, str>,
    pub parameters: Vec<Value>,
    /// Whether the connection should keep it prepared.
    pub is_repeated: bool,
}

pub(in crate::store) struct QueryResult {
    pub rows: Vec<Row>,
    /// How many rows the statement inserted, updated or deleted.
    pub changed: u64,
}

impl Query {
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.parameters.push(value.into());
        self
    }

    /// Adds `sql` at the end.
    pub fn then(mut self, sql: &str) -> Self {
        self.sql.to_mut().push_str(sql);
        self
    }

    /// Adds `sql` at the end, with the next parameter in place of each `?`.
    pub fn then_with(self, sql: &str, value: impl Into<Value>) -> Self {
        let parameter = format!("${}", self.parameters.len() + 1);
        self.then(&sql.replace('?', &parameter)).bind(value)
    }

    /// Adds a list such as `($2, $3)` at the end. It needs at least one value.
    pub fn then_list(mut self, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let mut separator = "(?";
        for value in values {
            // Lists of every length would push the everyday statements out of the cache.
            self.is_repeated &= separator == "(?";
            self = self.then_with(separator, value);
            separator = ", ?";
        }
        self.then(")")
    }

    /// Adds rows such as `($1, $2), ($3, $4)` at the end. It needs at least one.
    pub fn then_rows<const N: usize>(mut self, rows: impl IntoIterator<Item = [Value; N]>) -> Self {
        let (mut separator, mut is_repeated) = ("", self.is_repeated);
        for row in rows {
            is_repeated &= separator.is_empty();
            self = self.then(separator).then_list(row);
            separator = ", ";
        }
        Self {
            is_repeated,
            ..self
        }
    }

    /// For a statement whose text, or whose best plan, differs each time.
    pub fn once(self) -> Self {
        Self {
            is_repeated: false,
            ..self
        }
    }
}
