//! Values as people read them: counts, ages and absent values.

use std::fmt::Display;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

/// A table's cell for a value that may be absent.
pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}

pub fn yes_or_no(value: bool) -> String {
    if value { "yes" } else { "no" }.to_owned()
}

/// Such as `1 VM` or `3 VMs`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A name, marked unless someone has vouched for it.
pub fn name(name: impl Display, is_verified: bool) -> String {
    let mark = if is_verified { "" } else { " (unverified)" };
    format!("{name}{mark}")
}

/// A moment as messages give it.
pub fn minute(moment: Timestamp) -> String {
    moment.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// The time since `moment` in its largest unit, such as `3d`.
pub fn age(moment: Timestamp) -> String {
    span(Timestamp::now().duration_since(moment))
}

pub fn span(length: SignedDuration) -> String {
    let seconds = length.as_secs().max(0).unsigned_abs();
    format!(
        "{:#}",
        indicatif::HumanDuration(Duration::from_secs(seconds))
    )
}
