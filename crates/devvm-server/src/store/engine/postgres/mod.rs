//! PostgreSQL. Any connection may go silent, or lead to a standby after a fail-over. So each is
//! checked before it is used, and closed when it misses a deadline.

mod connection;
mod database;
mod opener;
mod options;

pub(in crate::store) use self::connection::PostgresConnection;
pub(in crate::store) use self::database::Postgres;
