//! Joining a master that has only the webhook recipe.

mod call;
mod enrol;

pub use self::call::WebhookCall;
pub use self::enrol::enrol;
