//! A registry in a scratch folder, and the steps that clients take against it.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use devvm_protocol::message::{EnrolRequest, LoginRequest, TicketRequest};
use devvm_protocol::{MachineToken, Pass, PrivateKey, ServiceKey, VmId, VmToken};
use jiff::SignedDuration;
use tempfile::TempDir;

use crate::authority;
use crate::clock::Clock;
use crate::folder::Folder;
use crate::registry::{Owner, Registry, Result};

/// Drawing a key is the slow part, and the registry lets VMs share one.
static KEY: LazyLock<PrivateKey> = LazyLock::new(PrivateKey::draw);

pub struct World {
    scratch: TempDir,
    clock: Clock,
    pub registry: Registry,
    pub key: ServiceKey,
}

pub struct Guest {
    pub machine: MachineToken,
    pub request: EnrolRequest,
}

impl Guest {
    pub fn new() -> Self {
        let request = EnrolRequest {
            id: VmId::draw(&"vm-".parse().unwrap()),
            public_key: KEY.public().clone(),
            vm_token: VmToken::draw(),
            proof: None,
            owner: None,
            inherited: false,
        };
        Self { machine: MachineToken::draw(), request }
    }
}

impl World {
    /// The arguments are more lines for `[salt]` and for the group.
    pub async fn new(salt: &str, group: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::new(scratch.path().to_owned());
        for name in ["pki/minions", "pki/minions_pre", "pki/minions_rejected", "cache"] {
            fs::create_dir_all(scratch.path().join(name)).unwrap();
        }
        let settings = format!(
            "url = 'salt.test'\nlisten = '127.0.0.1:0'\ndatabase = 'sqlite://db'\n\
             [salt]\nmasters = ['salt.test']\npki_dir = 'pki'\ncachedir = 'cache'\n\
             master_id = 'hq'\n{salt}\n[groups.dev]\nprefix = 'vm-'\n{group}"
        );
        let files =
            [("server.toml", &*settings), ("db", ""), ("pki/master.pub", KEY.public().as_str())];
        for (name, contents) in files {
            fs::write(scratch.path().join(name), contents).unwrap();
        }
        authority::create(&folder).unwrap();
        let clock = Clock::default();
        let registry = Registry::open(&folder, clock.clone()).await.unwrap();
        registry.report_in().await.unwrap();
        registry.resume_leases().await.unwrap();
        let key = registry
            .add_key(&"dev".parse().unwrap(), registry.draw_key(), None, None)
            .await
            .unwrap();
        Self { scratch, clock, registry, key }
    }

    pub fn path(&self, name: impl AsRef<std::path::Path>) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn wait(&self, time: &str) {
        self.clock.advance(time.parse::<SignedDuration>().unwrap());
    }

    pub fn accepted(&self) -> BTreeSet<VmId> {
        let entries = fs::read_dir(self.path("pki/minions")).unwrap();
        entries.map(|entry| entry.unwrap().file_name().to_str().unwrap().parse().unwrap()).collect()
    }

    pub async fn log_in(&self) -> Owner {
        let holder = self.registry.key_holder(&self.key).await.unwrap();
        let request = LoginRequest { owner: "dev".parse().unwrap(), group: None };
        let grant = self.registry.log_in(&holder, request).await.unwrap();
        self.registry.owner(&grant.token).await.unwrap()
    }

    pub async fn ticket(&self, owner: &Owner, guest: &Guest) -> Pass {
        let request =
            TicketRequest { machine_token: guest.machine.clone(), project: None, name: None };
        self.registry.issue_ticket(owner, request).await.unwrap().pass
    }

    pub async fn join(&self, pass: &Pass, guest: &Guest) -> Result<()> {
        let admission = self.registry.ticket_holder(pass).await?;
        self.registry.enrol(&admission, guest.request.clone()).await.map(drop)
    }

    pub async fn up(&self, owner: &Owner, guest: &Guest) -> Result<()> {
        self.join(&self.ticket(owner, guest).await, guest).await
    }

    pub async fn new_vms(&self, owner: &Owner, count: usize) -> Vec<Guest> {
        let guests: Vec<_> = (0..count).map(|_| Guest::new()).collect();
        for guest in &guests {
            self.up(owner, guest).await.unwrap();
        }
        guests
    }
}
