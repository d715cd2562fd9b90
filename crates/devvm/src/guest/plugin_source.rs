//! The Vagrant plugin of this version, as text.

pub const TEXT: &str = include_str!("../../../../vagrant/devvm.rb");

/// The shell functions with which the plugin delivers the agent. Their home is the plugin, since
/// that must be one file, and work with any `devvm`.
pub fn guest_functions() -> &'static str {
    let find = || {
        TEXT.split_once("<<~FUNCTIONS\n")?
            .1
            .split_once("FUNCTIONS\n")
    };
    find().expect("the plugin has these functions").0
}
