//! The real programs and the real client against the real server, with no root, Salt or Docker.
//!
//! All of these tests are one program, since each further one would cost a link.

#![allow(clippy::unwrap_used)]

mod harness;

mod attach;
mod audit;
mod bad_input;
mod boundaries;
mod broken_vms;
mod causes;
mod chores;
mod command_reference;
mod damage;
mod doctors;
mod ending;
mod formats;
mod health;
mod hook;
mod host_state;
mod ids;
mod imports;
mod limits;
mod logins;
mod long_lists;
mod many_vms;
mod migrations;
mod monitoring;
mod old_programs;
mod page;
mod page_actions;
mod people;
mod policy;
mod postgres;
mod promise;
mod proxies;
mod queue;
mod registry;
mod reports;
mod serving;
mod settings;
mod snapshots;
mod storage;
mod true_causes;
mod trust;
mod upkeep;
