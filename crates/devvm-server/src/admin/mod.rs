//! Managing keys, people and logins. The `/v1/admin` routes and the operator's commands both call this,
//! and so give the same answers.

mod direct_joins;
mod endings;
mod keys;
mod logins;
mod people;
mod service;
mod ways_back;

pub use self::service::AdminServices;
