//! A row that a query has found, and the types that its columns were written from.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::error::{Error, Result};

/// A column's value, or a query's parameter. A null has a type too, because PostgreSQL needs one.
#[derive(Clone)]
pub(in crate::store) enum Value {
    Text(Option<String>),
    Number(Option<i64>),
    Bytes(Vec<u8>),
}

/// The `maybe` methods are for columns that may be null.
pub(in crate::store) struct Row {
    pub names: Arc<[String]>,
    pub values: Vec<Value>,
}

impl Row {
    pub fn value(&self, name: &str) -> Result<&Value> {
        let position = self.names.iter().position(|known| known == name);
        let position = position.ok_or_else(|| unreadable(name, "it is missing"))?;
        Ok(&self.values[position])
    }

    pub fn maybe_text(&self, name: &str) -> Result<Option<&str>> {
        match self.value(name)? {
            Value::Text(text) => Ok(text.as_deref()),
            Value::Number(None) => Ok(None),
            _ => Err(unreadable(name, "it is not text")),
        }
    }

    pub fn maybe_number(&self, name: &str) -> Result<Option<i64>> {
        match self.value(name)? {
            Value::Number(number) => Ok(*number),
            Value::Text(None) => Ok(None),
            _ => Err(unreadable(name, "it is not a number")),
        }
    }

    pub fn maybe<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.maybe_text(name)?.map(str::parse).transpose();
        parsed.map_err(|why| unreadable(name, why))
    }

    pub fn maybe_time(&self, name: &str) -> Result<Option<Timestamp>> {
        let time = self.maybe_number(name)?.map(Timestamp::from_millisecond);
        time.transpose().map_err(|why| unreadable(name, why))
    }

    /// A reading of the lease clock.
    pub fn maybe_reading(&self, name: &str) -> Result<Option<SignedDuration>> {
        Ok(self.maybe_number(name)?.map(SignedDuration::from_millis))
    }

    pub fn maybe_count(&self, name: &str) -> Result<Option<u32>> {
        let count = self.maybe_number(name)?.map(u32::try_from);
        count.transpose().map_err(|why| unreadable(name, why))
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        not_null(name, self.maybe_text(name)?)
    }

    pub fn number(&self, name: &str) -> Result<i64> {
        not_null(name, self.maybe_number(name)?)
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        not_null(name, self.maybe(name)?)
    }

    pub fn time(&self, name: &str) -> Result<Timestamp> {
        not_null(name, self.maybe_time(name)?)
    }

    pub fn count(&self, name: &str) -> Result<u32> {
        not_null(name, self.maybe_count(name)?)
    }
}

fn not_null<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| unreadable(name, "it is null"))
}

fn unreadable(name: &str, why: impl Display) -> Error {
    Error::Other(format!("cannot read the column {name}: {why}"))
}

/// For binding a value that may be null.
pub(in crate::store) fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(Some(text.to_owned()))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(Some(text))
    }
}

impl From<Option<String>> for Value {
    fn from(text: Option<String>) -> Self {
        Self::Text(text)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(Some(number))
    }
}

impl From<Option<i64>> for Value {
    fn from(number: Option<i64>) -> Self {
        Self::Number(number)
    }
}
