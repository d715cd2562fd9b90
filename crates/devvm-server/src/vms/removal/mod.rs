//! TODO

mod ending;
mod one_vm;

pub use self::ending::Ended;
