//! Installing the master's version of Salt, with Salt's own bootstrap script.

use std::cmp::Ordering;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result, process, terminal};
use devvm_protocol::message::{Mirror, SaltInstaller, version_numbers};

use super::salt_call::SaltCall;
use crate::identity::{Enrolled, IdentityFile};
use crate::system::{Guest, paths};

const TIMEOUT: Duration = Duration::from_secs(3600);
/// Where the script begins its one function that downloads a file.
const DOWNLOAD: &str = "\n__fetch_url() {\n";
/// These are in apt's folder.
const OUR_PIN: &str = "preferences.d/devvm-salt";
const OF_THE_SCRIPT: [&str; 3] = [
    "sources.list.d/salt.sources",
    "preferences.d/salt-pin-1001",
    "keyrings/salt-archive-keyring.gpg",
];
/// What apt, dnf and yum say of a version that they cannot find.
const NO_SUCH_VERSION: [&str; 4] = [
    "Package salt-minion is not available",
    "Unable to locate package salt",
    "Unable to find a match: salt",
    "No package salt",
];
/// What the script says of a system that it does not know, or no longer supports.
const NO_SUCH_SYSTEM: [&str; 3] = [
    "installation function found",
    "End of life distributions",
    "not supported",
];

pub fn install(guest: &Guest, stored: &IdentityFile, enrolled: &Enrolled) -> Result<SaltCall> {
    if enrolled.is_by_webhook() {
        return Err(Failure::new(
            "this guest has no Salt, and the webhook does not tell which to install",
        )
        .hint("use a box that has Salt, or let Vagrant's :salt install it"));
    }
    let identity = &enrolled.identity;
    let installer = stored.client(identity)?.salt_installer(&identity.token);
    let installer = installer.context("cannot install Salt")?;
    let version = &installer.version;
    let step = format!("Installing Salt {version}, as the master has");
    terminal::step(step, || {
        with_apt_held_to(guest, version, || run_script(guest, &installer))?;
        installed_at(version)
    })
    .context(format_args!("cannot install Salt {version}"))
}

/// If the version that the script pins is missing, apt would install the newest. After a failure,
/// apt is left without Salt's repository, unless it had that before.
fn with_apt_held_to(guest: &Guest, version: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let apt = guest.path(paths::APT_FOLDER);
    if !apt.join("preferences.d").is_dir() {
        return work();
    }
    let mut new_files: Vec<PathBuf> = OF_THE_SCRIPT.map(|name| apt.join(name)).into();
    new_files.retain(|path| !path.exists());
    Draft::new(&apt.join(OUR_PIN), file::PUBLIC).replace(format!(
        "Package: salt-*\nPin: version {version}\nPin-Priority: 1001\n\n\
         Package: salt-*\nPin: version *\nPin-Priority: -1\n"
    ))?;
    let result = work();
    file::remove(&apt.join(OUR_PIN))?;
    if result.is_err() {
        new_files.iter().try_for_each(|path| file::remove(path))?;
    }
    result
}

fn run_script(guest: &Guest, installer: &SaltInstaller) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("bootstrap-salt.sh");
    let mut command = Command::new("sh");
    // No colours, no start of the minion, and no check that it runs.
    command.arg(&path).args(["-n", "-X", "-d"]);
    // The script would keep apt's errors to itself.
    let mut script =
        (installer.script).replace("return $APT_RETURN", "cat \"$APT_ERR\"; return $APT_RETURN");
    if let Some(mirror) = &installer.mirror {
        script = using_only(mirror, &script)?;
        command.args(["-R", mirror.without_scheme()]);
    }
    fs::write(&path, script)?;
    command.args(["stable", &installer.version]);
    let ended = process::run(&mut command, Vec::new(), TIMEOUT)?;
    if ended.has_succeeded() {
        return Ok(());
    }
    Err(explain(guest, installer, &(ended.stdout + &ended.stderr)))
}

/// Even with a mirror, the script downloads the file that describes Salt's repository from
/// elsewhere. This has it write apt's itself. For a given version it writes yum's anyway.
fn using_only(mirror: &Mirror, script: &str) -> Result<String> {
    if !script.contains(DOWNLOAD) {
        let what = "devvm cannot keep this version of the bootstrap script to the mirror";
        return Err(Failure::new(what).hint("ask the operator for another `bootstrap_script`"));
    }
    // The script corrects the name of the key's file.
    let sources = format!(
        "Types: deb\nURIs: {mirror}/saltproject-deb\nSuites: stable\nComponents: main\n\
         Signed-By: /etc/apt/keyrings/salt-archive-keyring.pgp"
    );
    let without_download = format!(
        "{DOWNLOAD}case $2 in\n\
         */salt.sources) echo '{sources}' >\"$1\"; return ;;\n\
         */salt.repo) return ;;\n\
         esac\n"
    );
    Ok(script.replacen(DOWNLOAD, &without_download, 1))
}

fn explain(guest: &Guest, installer: &SaltInstaller, output: &str) -> Failure {
    let line_with = |words: &[&str]| {
        let mut lines = output.lines().filter(|line| !line.contains("WARN"));
        lines.find(|line| words.iter().any(|word| line.contains(word)))
    };
    let own_box = "use a box that has the master's version of Salt";
    let source = (installer.mirror.as_ref()).map_or("Salt's repository", Mirror::as_str);
    if let Some(line) = line_with(&["Failed to fetch", "failed to download"]) {
        Failure::new("a download has failed")
            .cause(line.trim())
            .hint(format_args!(
                "check that the guest reaches {source}, and its own packages"
            ))
    } else if let Some(line) = line_with(&NO_SUCH_VERSION) {
        Failure::new(format_args!("{source} lacks that version for this system"))
            .cause(line.trim())
            .hint(format_args!("tell the operator, or {own_box}"))
    } else if let Some(line) = line_with(&NO_SUCH_SYSTEM) {
        let system = terminal::or_dash(guest.system_name());
        Failure::new(format_args!(
            "Salt's bootstrap script cannot install on {system}"
        ))
        .cause(line.trim())
        .hint(own_box)
    } else {
        let failure = Failure::new("Salt's bootstrap script has failed");
        failure.with_last_lines(output.lines()).hint(format_args!(
            "/tmp/bootstrap-salt.log in the guest has its output; or {own_box}"
        ))
    }
}

/// On some systems the script takes whatever version the system's own repository has.
fn installed_at(version: &str) -> Result<SaltCall> {
    let salt_call = SaltCall::find();
    let salt_call = salt_call.ok_or_else(|| Failure::new("the script has left no salt-call"))?;
    let found = version_of(salt_call.path())?;
    let other = Failure::new(format_args!("the script has installed Salt {found}"))
        .hint("use a box that has the master's version of Salt");
    match version_numbers(&found).cmp(&version_numbers(version)) {
        Ordering::Greater => return Err(other),
        Ordering::Less => other.warn(),
        Ordering::Equal => {}
    }
    Ok(salt_call)
}

/// It prints such as `salt-call 3006.30 (Sulfur)`.
fn version_of(salt_call: &Path) -> Result<String> {
    let line = process::output(Command::new(salt_call).arg("--version"), TIMEOUT)?;
    Ok(line
        .split_whitespace()
        .nth(1)
        .unwrap_or_default()
        .to_owned())
}
