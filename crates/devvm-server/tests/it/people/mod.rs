//! People: personal keys, sign-in by an identity provider, and what each person may do.

mod every_route;
mod id_tokens;
mod leads;
mod leavers;
mod personal_keys;
mod removal;
mod rules;
mod sso;
