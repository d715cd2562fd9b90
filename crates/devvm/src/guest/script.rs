//! Calling one function of script.sh, and reading how the call has ended.

use std::time::Duration;

use devvm_local::message::{Level, Message};
use devvm_local::{Failure, Result};
use devvm_protocol::apply::Event;
use serde::de::DeserializeOwned;

use super::shell::{Script, Shell};

const SCRIPT: &str = include_str!("script.sh");
/// `BEGIN` and `END` start the first and the last line that the script's `main` prints.
pub(super) const BEGIN: &str = "devvm-begin";
const END: &str = "devvm-end ";
/// A terminal cuts long lines of input.
const LONGEST_LINE: usize = 1000;

pub struct ScriptCall<'a> {
    /// The function's name, and its arguments.
    pub words: Vec<&'a str>,
    /// A last argument that no log may show.
    pub secret: Option<&'a str>,
    pub timeout: Duration,
}

/// What a guest says before its function has ended.
pub enum Said {
    /// A note or a warning.
    Message(Message),
    Event(Event),
}

#[derive(Default)]
pub struct ScriptOutput {
    pub status: i32,
    pub json: String,
    /// The agent's own error.
    error: Option<Failure>,
    /// The lines that were no message, such as the shell's complaints.
    stray_lines: Vec<String>,
}

impl<'a> ScriptCall<'a> {
    pub fn new(words: &[&'a str]) -> Self {
        Self {
            words: words.to_vec(),
            secret: None,
            timeout: Duration::from_secs(300),
        }
    }

    /// Fails only if the function did not run to its end. `root` is the agent's `--root`, or empty.
    pub fn run(
        &self,
        shell: &dyn Shell,
        root: &str,
        listen: &mut dyn FnMut(Said),
    ) -> Result<ScriptOutput> {
        let script = self.script(root)?;
        let mut output = ScriptOutput::default();
        let (mut has_begun, mut has_ended) = (false, false);
        let mut before_beginning = Vec::new();
        let ran = shell.run(&script, &mut |line| {
            let line = line.trim_end();
            if line.is_empty() || has_ended {
            } else if has_begun {
                has_ended = output.take_line(line, listen);
            } else if line == BEGIN {
                has_begun = true;
            } else {
                before_beginning.push(line.to_owned());
            }
        });
        if has_ended {
            return Ok(output);
        }
        if has_begun {
            let failure = Failure::new("the shell in the guest ended before its script did");
            let failure = failure.with_last_lines(&output.stray_lines);
            return Err(ran.err().iter().fold(failure, Failure::cause));
        }
        // A terminal echoes the script, which ends with the call and its secret.
        let is_call = |line: &str| line.contains("main ") && line.contains(self.words[0]);
        let is_echo = |line: &String| is_call(line) || script.holds_secret(line);
        let after_echo = before_beginning.rsplit(is_echo).next().unwrap_or_default();
        let failure = match ran {
            Err(failure) => with_hint(failure.with_last_lines(after_echo)),
            Ok(()) => {
                let failure = Failure::new("the command ended, and did not run its standard input");
                failure.with_last_lines(after_echo).hint(
                    "if it needs an option for that, give it, such as the -i of `podman exec`",
                )
            }
        };
        Err(failure.within("cannot run a shell as root in the guest"))
    }

    fn script(&self, root: &str) -> Result<Script> {
        let mut text = format!("{SCRIPT}main {}", quote(root)?);
        for word in &self.words {
            text += &format!(" {}", quote(word)?);
        }
        let secrets = self.secret.map(split_evenly).unwrap_or_default();
        let quoted: Result<Vec<_>> = secrets.iter().map(|part| quote(part)).collect();
        // The shell joins the parts into one word again.
        text += &format!(" {}\n", quoted?.join("\\\n"));
        Ok(Script {
            text,
            secrets,
            timeout: self.timeout,
        })
    }
}

impl ScriptOutput {
    /// Returns whether this line was the last.
    fn take_line(&mut self, line: &str, listen: &mut dyn FnMut(Said)) -> bool {
        if let Some(rest) = line.strip_prefix(END) {
            let (status, json) = rest.split_once(' ').unwrap_or((rest, ""));
            if let Ok(status) = status.parse() {
                (self.status, self.json) = (status, json.to_owned());
                return true;
            }
        }
        match serde_json::from_str::<Message>(line) {
            Ok(message) if message.level == Level::Error => self.error = Some(message.into()),
            Ok(message) => listen(Said::Message(message)),
            Err(_) => listen(serde_json::from_str(line).map_or_else(
                |_| {
                    self.stray_lines.push(line.to_owned());
                    Said::Message(Message::new(Level::Note, line))
                },
                Said::Event,
            )),
        }
        false
    }

    /// Fails unless the function has succeeded.
    pub fn check(self) -> Result<Self> {
        match self.status {
            0 => Ok(self),
            _ => Err(self.into_failure()),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json).map_err(|error| agent_is_too_old().cause(error))
    }

    /// The agent's error with its causes and its hint, or else the guest's last lines.
    pub fn into_failure(self) -> Failure {
        self.error.unwrap_or_else(|| {
            let what = format!("a command in the guest failed ({})", self.status);
            Failure::new(what).with_last_lines(&self.stray_lines)
        })
    }
}

/// Goes by what the guest or its tool has said.
pub fn with_hint(failure: Failure) -> Failure {
    let said = failure.to_string();
    let is_from_sudo = ["sudo:", "sudoers", "run sudo"]
        .iter()
        .any(|it| said.contains(it));
    if failure.next_step().is_some() {
        failure
    } else if is_from_sudo && said.contains("tty") {
        failure.hint(
            "sudo wants a terminal: set `config.ssh.pty = true` in a Vagrantfile, or take \
             `requiretty` out of the guest's sudoers",
        )
    } else if is_from_sudo {
        failure.hint(
            "as root in the guest, let the user that devvm logs in as use sudo without a password",
        )
    } else {
        failure.hint("mend what the cause names, and try again")
    }
}

pub fn agent_is_too_old() -> Failure {
    Failure::new("the guest's devvm-agent is too old for this devvm").hint(
        "upgrade the agent that the Vagrantfile or --agent names, or else the one beside devvm or \
         on the server",
    )
}

pub fn quote(text: &str) -> Result<String> {
    let quoted = shlex::try_quote(text).map_err(Failure::new)?;
    Ok(quoted.into_owned())
}

/// The parts are of one length, since hiding a very short one would garble Vagrant's other output.
fn split_evenly(secret: &str) -> Vec<String> {
    let characters: Vec<char> = secret.chars().collect();
    let count = characters.len().div_ceil(LONGEST_LINE).max(1);
    let parts = characters.chunks(characters.len().div_ceil(count).max(1));
    parts.map(String::from_iter).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use devvm_local::agent_binary::AgentBinary;
    use devvm_local::process;

    use super::*;

    /// This host's own `sh`, with a greeting before the script and a prompt after it.
    struct LocalShell;

    impl Shell for LocalShell {
        fn run(&self, script: &Script, on_line: &mut dyn FnMut(&str)) -> Result<()> {
            assert!(script.text.lines().all(|line| line.len() < 4096));
            let input = format!("printf Welcome\n{}printf '$ '", script.text).into_bytes();
            let ended = process::run(&mut process::command("sh"), input, script.timeout)?;
            ended.stdout.lines().for_each(on_line);
            ended.into_output().map(drop)
        }

        fn upload(&self, _: &AgentBinary, _: &str) -> Result<()> {
            unreachable!()
        }
    }

    #[test]
    fn any_text_comes_back_from_the_guest_as_it_was() {
        let pieces = [
            "\\", "\\c", "\\n", "\n", "\r", "  ", "*", "%s", "'", "\"", "$(x)", "`", "é", "-n", END,
        ];
        for (first, second) in pieces.iter().zip(pieces.iter().cycle().skip(4)) {
            let sent = [format!("{first}{second}"), format!("\n{second} {first}")];
            let json = serde_json::to_string_pretty(&sent).unwrap();
            let output = ScriptCall::new(&["printf", "%s", &json]).run(&LocalShell, "", &mut drop);
            assert_eq!(output.unwrap().parse::<[String; 2]>().unwrap(), sent);
        }
    }

    #[test]
    fn only_sudos_own_words_get_a_hint_about_sudo() {
        for (said, is_sudos) in [
            ("sudo: a password is required", true),
            ("vagrant is not in the sudoers file.", true),
            ("Sorry, user vagrant may not run sudo on box.", true),
            ("base64: write error: No space left on device", false),
        ] {
            let failure = with_hint(Failure::new("sudo failed (1)").cause(said));
            assert_eq!(failure.next_step().unwrap().contains("sudo"), is_sudos);
        }
    }

    #[test]
    fn a_long_secret_arrives_as_one_word() {
        let secret = "devvm_tické_".repeat(700);
        let call = ScriptCall {
            secret: Some(&secret),
            ..ScriptCall::new(&["printf", "[%s]"])
        };
        assert_eq!(call.script("").unwrap().secrets.concat(), secret);
        let output = call.run(&LocalShell, "", &mut drop).unwrap();
        assert_eq!(output.json, format!("[{secret}]"));
    }

    #[test]
    fn a_failure_is_the_agents_error_or_else_what_the_guest_printed() {
        let failure_of = |script| {
            let output = ScriptCall::new(&["sh", "-c", script]).run(&LocalShell, "", &mut drop);
            output.and_then(ScriptOutput::check).err().unwrap()
        };
        let error = r#"echo '{"level": "error", "what": "a", "causes": ["b"], "hint": "c"}' >&2"#;
        let script = format!("echo noise >&2; {error}; exit 1");
        let failure = failure_of(&script);
        assert_eq!(failure.to_string(), "a: b");
        assert_eq!(failure.next_step(), Some("c"));

        let failure = failure_of("printf 'disk full' >&2; exit 3").to_string();
        assert_eq!(failure, "a command in the guest failed (3): disk full");
    }
}
