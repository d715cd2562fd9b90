//! Trying a quick way into a guest before the usual one.

use devvm_local::Result;
use devvm_local::agent_binary::AgentBinary;

use super::script::BEGIN;
use super::shell::{Script, Shell};

pub struct ShortcutShell {
    pub shortcut: Box<dyn Shell>,
    pub usual: Box<dyn Shell>,
}

impl Shell for ShortcutShell {
    /// A script that has begun is never run a second time.
    fn run(&self, script: &Script, on_line: &mut dyn FnMut(&str)) -> Result<()> {
        let mut has_begun = false;
        let ran = self.shortcut.run(script, &mut |line| {
            has_begun |= line.trim_end() == BEGIN;
            if has_begun {
                on_line(line);
            }
        });
        if has_begun {
            ran
        } else {
            self.usual.run(script, on_line)
        }
    }

    fn upload(&self, agent: &AgentBinary, path: &str) -> Result<()> {
        (self.shortcut.upload(agent, path)).or_else(|_| self.usual.upload(agent, path))
    }
}
