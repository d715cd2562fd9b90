//! A real OpenID provider on loopback: rig/oidc/provider.mjs, which says what it can be told.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use url::Url;

use super::wait::LIMIT;
use super::{Answer, Server, files, report_missing};

/// The rule that admits the provider's alice and bob, and not its carol.
pub const ADMIT: &str = r#"admit = [{ oidc = "company", claims = { groups = "engineering" } }]"#;

pub struct Provider {
    pub issuer: String,
    process: Child,
}

/// Runs `scenario` with a new provider, if that is installed.
pub fn with_provider(options: Value, scenario: impl FnOnce(&Provider)) {
    let default_rig = || format!("/var/tmp/devvm-rig-{}", rustix::process::getuid().as_raw());
    let rig = PathBuf::from(std::env::var("DEVVM_RIG").unwrap_or_else(|_| default_rig()));
    if !rig.join("oidc/installed").exists() {
        return report_missing("The OpenID provider of rig/oidc");
    }
    let mut process = Command::new("node")
        .arg(files::in_repository("rig/oidc/provider.mjs"))
        .arg(rig.join("oidc/node_modules"))
        .arg(options.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut issuer = String::new();
    let mut output = BufReader::new(process.stdout.as_mut().unwrap());
    output.read_line(&mut issuer).unwrap();
    issuer.truncate(issuer.trim_end().len());
    let provider = Provider { issuer, process };
    assert!(
        provider.issuer.starts_with("http://127.0.0.1:"),
        "the provider did not start"
    );
    scenario(&provider);
}

impl Provider {
    /// Makes it `[oidc.company]`, with `more` settings, and admits its engineers.
    pub fn serve(&self, server: &Server, more: &str) {
        let issuer = &self.issuer;
        let table = format!("[oidc.company]\nissuer = \"{issuer}\"\nclient_id = \"devvm\"\n{more}");
        server.edit("\n[salt]", &format!("\n{table}\n\n[salt]"));
        server.set_in_group(ADMIT);
    }

    pub fn tell(&self, control: &str, body: Value) -> Value {
        let url = format!("{}/test/{control}", self.issuer);
        plain_request("POST", &url, &body.to_string()).ok().json()
    }

    /// Changes an account's claims, or `disabled`.
    pub fn change(&self, name: &str, mut changes: Value) {
        changes["name"] = name.into();
        self.tell("account", changes);
    }

    /// Gives everyone this answer in place of the real one. `null` mends it.
    pub fn answer_with(&self, answer: Value) {
        self.tell("state", json!({ "answer": answer }));
    }

    /// `"none"` mends it.
    pub fn break_by(&self, fault: &str) {
        self.tell("state", json!({ "fault": fault }));
    }

    /// One of `paths`, `refreshes`, `issued` and `answered`.
    pub fn seen(&self, what: &str) -> Vec<String> {
        serde_json::from_value(self.tell("seen", json!({}))[what].take()).unwrap()
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// One request without TLS.
pub fn plain_request(method: &str, url: &str, body: &str) -> Answer {
    let url: Url = url.parse().unwrap();
    let mut socket = TcpStream::connect(url.authority()).unwrap();
    socket.set_read_timeout(Some(LIMIT)).unwrap();
    let target = &url[url::Position::BeforePath..];
    let (host, length) = (url.authority(), body.len());
    let head = format!("{method} {target} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {length}");
    write!(socket, "{head}\r\n\r\n{body}").unwrap();
    Answer::read(socket.take(1 << 20))
}
