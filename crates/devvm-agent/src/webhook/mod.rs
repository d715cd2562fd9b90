//! Joining a master that has only the webhook recipe.

pub mod call;
