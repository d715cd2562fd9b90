//! Every file and folder that the agent reads or writes, as a running guest has it. `Guest::path`
//! puts one beneath `--root`.

// The agent's own.

pub const STATE_FOLDER: &str = "/var/lib/devvm";
pub const IDENTITY: &str = "/var/lib/devvm/identity.json";
pub const LAST_RENEWAL: &str = "/var/lib/devvm/last-renewal.json";
/// What Salt last said of the minion's settings, which spares asking again.
pub const CHECKED_SETTINGS: &str = "/var/lib/devvm/checked-settings.json";
/// This file exists from a restart of a minion that had no connection, until it has one again.
pub const RESTARTED: &str = "/var/lib/devvm/restarted";
pub const EARLIER_HOSTNAME: &str = "/var/lib/devvm/hostname.before";
pub const LOCK: &str = "/var/lib/devvm/lock";
pub const REPORT_LOCK: &str = "/var/lib/devvm/report.lock";
/// Held while devvm applies states.
pub const APPLY_LOCK: &str = "/var/lib/devvm/apply.lock";
/// The name of a run that its host has stopped.
pub const STOPPED_RUN: &str = "/var/lib/devvm/stopped-run";
/// The Vagrantfile's `pillar`.
pub const OWN_PILLAR: &str = "/var/lib/devvm/pillar.json";
pub const PACKAGED_AGENT: &str = "/usr/bin/devvm-agent";
pub const INSTALLED_AGENT: &str = "/usr/local/bin/devvm-agent";
/// For where /usr/local/bin is read-only. The host's script knows this place too.
pub const SPARE_AGENT: &str = "/opt/devvm/devvm-agent";
/// The running program can be read here even if its file has been replaced or removed.
pub const RUNNING_AGENT: &str = "/proc/self/exe";

// devvm's hooks in Salt.

/// Not in `STATE_FOLDER`, which a minion that runs as another user than root cannot enter.
pub const HOOKS_FOLDER: &str = "/var/lib/devvm-salt";
pub const HOOK_MODULES: &str = "/var/lib/devvm-salt/log_handlers";
pub const HOOK_SETTINGS: &str = "/var/lib/devvm-salt/log_handlers/settings.json";
/// The minion's user writes in this folder.
pub const HOOK_RESULTS: &str = "/var/lib/devvm-salt/results";
pub const BLACKOUT: &str = "/var/lib/devvm-salt/results/blackout";
pub const UNFINISHED_HIGHSTATE: &str = "/var/lib/devvm-salt/results/unfinished.json";
pub const LAST_HIGHSTATE: &str = "/var/lib/devvm-salt/results/highstate.json";
pub const FAILURES: &str = "/var/lib/devvm-salt/results/failures.json";
/// This file exists from a run of the developer's own states until the master's next highstate.
pub const OWN_STATES: &str = "/var/lib/devvm-salt/results/own-states.json";
/// The copy of the folders of `devvm apply --states`, and the cache that Salt has for such runs.
pub const OVERLAY: &str = "/var/lib/devvm-salt/overlay";
pub const SALT_VERSION: &str = "/var/lib/devvm-salt/results/salt-version";
/// While this file exists, a report is due.
pub const REPORT_DUE: &str = "/var/lib/devvm-salt/results/pending";

// The minion's settings. Of the files in minion.d, the one that sorts last wins. States that clean
// that folder spare only names that start with `_`. So our settings are in two files.

pub const MAIN_SETTINGS: &str = "/etc/salt/minion";
pub const SETTINGS_FOLDER: &str = "/etc/salt/minion.d";
pub const LASTING_SETTINGS: &str = "/etc/salt/minion.d/_devvm.conf";
pub const WINNING_SETTINGS: &str = "/etc/salt/minion.d/zz-devvm.conf";
pub const GRAINS_SETTINGS: &str = "/etc/salt/minion.d/_devvm-grains.conf";
pub const LOADS_HOOKS: &str = "/etc/salt/minion.d/_devvm-recorder.conf";
pub const STATIC_GRAINS: &str = "/etc/salt/grains";
pub const MINION_ID: &str = "/etc/salt/minion_id";

// The rest of Salt.

pub const PKI_DIR: &str = "/etc/salt/pki/minion";
pub const PRIVATE_KEY: &str = "/etc/salt/pki/minion/minion.pem";
pub const PUBLIC_KEY: &str = "/etc/salt/pki/minion/minion.pub";
pub const MASTER_KEY: &str = "/etc/salt/pki/minion/minion_master.pub";
pub const SIGNING_KEY: &str = "/etc/salt/pki/minion/master_sign.pub";
pub const MINION_CACHE: &str = "/var/cache/salt/minion";
pub const MINION_SOCKETS: &str = "/var/run/salt/minion";
pub const SALT_LOGS: &str = "/var/log/salt";
pub const MINION_INIT_SCRIPT: &str = "/etc/init.d/salt-minion";
/// Where to look for `salt-call` besides the PATH, from which `sudo` often drops /usr/local/bin.
pub const SALT_SEARCH_PATH: &str = "/usr/bin:/usr/local/bin:/opt/saltstack/salt";

// The system's.

pub const HOSTS: &str = "/etc/hosts";
pub const HOSTNAME: &str = "/etc/hostname";
pub const OS_RELEASE: &str = "/etc/os-release";
pub const APT_FOLDER: &str = "/etc/apt";
pub const SSH_FOLDER: &str = "/etc/ssh";
pub const MOUNTS: &str = "/proc/self/mounts";
pub const UNIT_FOLDER: &str = "/etc/systemd/system";
/// This folder exists only while systemd is the init.
pub const SYSTEMD_RUNTIME: &str = "/run/systemd/system";
pub const INIT_TOOL_SEARCH_PATH: &str = "/sbin:/usr/sbin:/usr/bin";
/// On EC2 this is the instance's id.
pub const BOARD_ASSET_TAG: &str = "/sys/class/dmi/id/board_asset_tag";
pub const DMI_UUID: &str = "/sys/class/dmi/id/product_uuid";
pub const XEN_UUID: &str = "/sys/hypervisor/uuid";
