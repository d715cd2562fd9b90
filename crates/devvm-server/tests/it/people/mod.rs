//! People: personal keys, sign-in by an identity provider, and what each person may do.

mod admins;
mod computers;
mod every_route;
mod failing_closed;
mod habits;
mod id_tokens;
mod leads;
mod leavers;
mod one_person;
mod personal_keys;
mod removal;
mod rules;
mod several_groups;
mod sso;
mod steps;
