//! Changing an installation that is in use.

mod agents;
mod groups;
mod moving;
mod new_ca;
mod restore;
