//! People: those whom a credential vouches for, and logins with a shared key, which each count as one.

mod idle_rules;
mod lookup;
mod one_person;
mod persons;

pub use self::lookup::Profile;
pub(super) use self::one_person::key_holder_named;
pub use self::persons::People;
pub(super) use self::persons::check_not_removed;
