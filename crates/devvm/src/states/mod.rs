//! Having a guest apply states, and showing how that goes. The Vagrant plugin, `attach` and `apply`
//! all use this.

pub mod interrupt;
mod own_states;
mod progress;
mod sources;
mod summary;

pub use self::own_states::Snapshot;
pub use self::progress::{Progress, Screen};
pub use self::sources::{Inputs, Sources};
pub use self::summary::{Summary, first_causes};
