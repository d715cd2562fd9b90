//! A master that has only the webhook recipe.

pub mod hook;
