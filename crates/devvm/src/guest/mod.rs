//! The one way to run things in a guest. `Guest` calls a function of script.sh through a `Shell`,
//! which a tool's command or the Vagrant plugin provides.

mod agent;
mod agent_source;
mod command_shell;
mod plugin_channel;
mod script;
mod shell;
mod shortcut_shell;

pub use self::agent::{Guest, Inspection, JoinOptions, JoinResult, LastHighstate};
pub use self::agent_source::AgentSource;
pub use self::plugin_channel::PluginChannel;
pub use self::script::Said;
