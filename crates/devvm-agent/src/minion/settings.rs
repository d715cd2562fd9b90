//! The settings that the agent gives the minion.

use devvm_protocol::MinionSettings;
use serde_json::{Value, json};

use super::yaml;
use crate::identity::Enrolled;
use crate::system::paths;

pub type Settings = Vec<(&'static str, Value)>;

/// The text of a file for minion.d.
pub fn text(enrolled: &Enrolled) -> String {
    yaml::settings_file(without_grains(enrolled))
}

/// `text`, with the chosen grains. In a file that /etc/salt/minion includes, they would hide all
/// others.
pub fn text_with_grains(enrolled: &Enrolled) -> String {
    let mut settings = without_grains(enrolled);
    if enrolled.has_chosen_grains() {
        settings.push(("grains", json!(enrolled.choices.grains)));
    }
    yaml::settings_file(settings)
}

fn without_grains(enrolled: &Enrolled) -> Settings {
    [needed(enrolled), preferred(enrolled)].concat()
}

/// With any other value for one of these, the minion would not be this VM on this master, in
/// the environments that its owner chose.
pub fn needed(enrolled: &Enrolled) -> Settings {
    let master = &enrolled.master;
    let mut settings = vec![
        ("id", json!(enrolled.identity.id)),
        // Salt appends the domain even to an id that is given.
        ("append_domain", json!("")),
        ("master_port", json!(master.port)),
        ("publish_port", json!(master.publish_port)),
        // A box may have been built masterless, with its keys elsewhere, or for another digest.
        ("hash_type", json!("sha256")),
        ("file_client", json!("remote")),
        ("pki_dir", json!(paths::PKI_DIR)),
        // The agent knows the daemon by its Unix socket.
        ("ipc_mode", json!("ipc")),
        // With this on, the minion would take jobs from any master.
        ("open_mode", json!(false)),
    ];
    if let Some(key) = &master.public_key {
        settings.push(("master_finger", json!(key.salt_finger())));
    }
    match master.addresses.as_slice() {
        [only] => settings.extend([("master", json!(only)), ("master_type", json!("str"))]),
        several => settings.extend([
            ("master", json!(several)),
            ("master_type", json!("failover")),
        ]),
    }
    if let Some(shared) = &enrolled.minion_settings {
        settings.extend(shared_with_master(shared));
    }
    if let Some(name) = &enrolled.choices.saltenv {
        settings.push(("saltenv", json!(name)));
    }
    if let Some(name) = &enrolled.choices.pillarenv {
        settings.push(("pillarenv", json!(name)));
    }
    settings
}

fn shared_with_master(shared: &MinionSettings) -> Settings {
    let mut settings = vec![
        ("transport", json!(shared.transport)),
        ("zmq_filtering", json!(shared.zmq_filtering)),
        ("minion_sign_messages", json!(shared.minion_must_sign)),
        (
            "verify_master_pubkey_sign",
            json!(shared.master_signs_its_key),
        ),
    ];
    match shared.signing_key {
        Some(_) => settings.push(("master_sign_key_name", json!("master_sign"))),
        // The minion then checks the signature only of a key that it does not have yet.
        None => settings.push(("always_verify_signature", json!(false))),
    }
    if !shared.master_signs_jobs {
        settings.push(("sign_pub_messages", json!(false)));
    }
    if !shared.tls {
        settings.push(("ssl", Value::Null));
    }
    if let Some(algorithm) = &shared.encryption_algorithm {
        settings.push(("encryption_algorithm", json!(algorithm)));
    }
    if let Some(algorithm) = &shared.signing_algorithm {
        settings.push(("signing_algorithm", json!(algorithm)));
    }
    if let Some(algorithm) = &shared.symmetric_algorithm {
        settings.push(("symmetric_algorithm", json!(algorithm)));
    }
    settings
}

/// A file that Salt reads after ours may change these.
fn preferred(enrolled: &Enrolled) -> Settings {
    // After a suspend, a restored snapshot or a change of network, the minion's connections are
    // dead. A keepalive finds that out, unless a NAT answers it: see devvm_watcher.py.
    let mut settings = vec![
        ("tcp_keepalive", json!(true)),
        ("tcp_keepalive_idle", json!(20)),
        ("tcp_keepalive_intvl", json!(5)),
        ("tcp_keepalive_cnt", json!(3)),
    ];
    if enrolled.master.addresses.len() > 1 {
        settings.push(("master_alive_interval", json!(30)));
        settings.push(("retry_dns", json!(0)));
    }
    settings
}
