//! A command that waits for its user to sign in, and that user.

use std::fs;

use regex_lite::Regex;
use serde_json::json;
use tempfile::NamedTempFile;

use super::program::Running;
use super::provider::{Provider, plain_request};
use super::{Host, Output, Program, Server, wait_for};

pub struct SignIn {
    running: Running,
    log: NamedTempFile,
    /// Where the command sends its user.
    pub link: String,
    /// What the user is to type there, in a device flow.
    pub user_code: Option<String>,
}

impl SignIn {
    /// Its browser is one that does nothing.
    #[track_caller]
    pub fn start(command: Program) -> Self {
        let log = NamedTempFile::new().unwrap();
        let running = command.env("BROWSER", "true").spawn(log.reopen().unwrap());
        let prompt =
            Regex::new(r"To sign in, .*(http://\S+)(?: and enter the code (\S+))?\n").unwrap();
        let (link, user_code) = wait_for(|| {
            let said = fs::read_to_string(log.path()).unwrap();
            assert!(!said.contains("hint: "), "{said}");
            let found = prompt.captures(&said)?;
            Some((
                found[1].to_owned(),
                found.get(2).map(|code| code.as_str().to_owned()),
            ))
        });
        Self {
            running,
            log,
            link,
            user_code,
        }
    }

    /// Goes through the provider's pages. Returns where the browser is then sent, if anywhere.
    pub fn visit_provider(&self, provider: &Provider, account: &str, deny: bool) -> Option<String> {
        let visit = json!({ "url": self.link, "account": account, "userCode": self.user_code, "deny": deny });
        provider.tell("browse", visit).as_str().map(str::to_owned)
    }

    /// Follows the browser to `callback`, if there is one, and waits for the command's end.
    #[track_caller]
    pub fn finish(mut self, callback: Option<String>) -> Output {
        let page = callback.map(|url| plain_request("GET", &url, "").ok().body);
        let status = self.running.wait();
        assert!(page.is_none_or(|text| text.contains("not signed in") == (status != 0)));
        let err = fs::read_to_string(self.log.path()).unwrap();
        Output {
            status,
            out: String::new(),
            err,
        }
    }

    #[track_caller]
    pub fn complete(self, provider: &Provider, account: &str) -> Output {
        let callback = self.visit_provider(provider, account, false);
        self.finish(callback)
    }
}

impl Host {
    /// Writes a devvm.toml with the server's pin, and `more`.
    pub fn point_at(&self, server: &Server, more: &str) {
        let (url, pin) = (&server.url, server.pin());
        self.write_project(format!("server = \"{url}\"\npin = \"{pin}\"\n{more}"));
    }

    /// `devvm login --sso`, by the browser.
    #[track_caller]
    pub fn sign_in(&self, server: &Server, provider: &Provider, account: &str) -> Output {
        self.point_at(server, "");
        SignIn::start(self.command(&["login", "--sso"])).complete(provider, account)
    }
}
