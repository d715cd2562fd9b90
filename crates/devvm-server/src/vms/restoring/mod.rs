//! TODO

mod by_hand;
mod import;
mod restore;
