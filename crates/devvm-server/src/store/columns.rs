//! Between columns, which are all TEXT or BIGINT, and the types that they were written from.

use std::str::FromStr;

use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::{Result, Row};

/// The `maybe` methods are for columns that may be null.
pub(super) trait Columns {
    fn maybe<T>(&self, name: &str) -> Result<Option<T>>
    where
        T: FromStr<Err: std::error::Error + Send + Sync + 'static>;

    fn maybe_time(&self, name: &str) -> Result<Option<Timestamp>>;

    fn maybe_count(&self, name: &str) -> Result<Option<u32>>;

    fn parsed<T>(&self, name: &str) -> Result<T>
    where
        T: FromStr<Err: std::error::Error + Send + Sync + 'static>,
    {
        not_null(name, self.maybe(name)?)
    }

    fn time(&self, name: &str) -> Result<Timestamp> {
        not_null(name, self.maybe_time(name)?)
    }

    fn count(&self, name: &str) -> Result<u32> {
        not_null(name, self.maybe_count(name)?)
    }
}

impl Columns for AnyRow {
    fn maybe<T>(&self, name: &str) -> Result<Option<T>>
    where
        T: FromStr<Err: std::error::Error + Send + Sync + 'static>,
    {
        let text: Option<&str> = self.try_get(name)?;
        text.map(str::parse)
            .transpose()
            .map_err(sqlx::Error::decode)
    }

    fn maybe_time(&self, name: &str) -> Result<Option<Timestamp>> {
        let number: Option<i64> = self.try_get(name)?;
        number
            .map(Timestamp::from_millisecond)
            .transpose()
            .map_err(sqlx::Error::decode)
    }

    fn maybe_count(&self, name: &str) -> Result<Option<u32>> {
        let number: Option<i64> = self.try_get(name)?;
        number
            .map(u32::try_from)
            .transpose()
            .map_err(sqlx::Error::decode)
    }
}

fn not_null<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| sqlx::Error::ColumnNotFound(name.to_owned()))
}

/// For binding a value that may be null.
pub(super) fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}
