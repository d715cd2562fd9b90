//! People: personal keys, sign-in by an identity provider, and what each person may do.

mod leads;
mod personal_keys;
mod removal;
