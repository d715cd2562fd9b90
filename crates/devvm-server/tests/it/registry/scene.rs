//! A registry with no server around it, and the steps that clients take against it.

use std::net::Ipv4Addr;

use devvm_protocol::message::{EnrolRequest, LoginRequest, TicketRequest};
use devvm_protocol::{KeyId, LoginToken, MachineToken, Pass, ServiceKey, VmToken};
use devvm_server::app::Registry;
use devvm_server::identity::Developer;
use devvm_server::model::{Actor, Operator, Result};
use devvm_server::settings::Folder;

use crate::harness::sample::{new_id, public_key};
use crate::harness::{Database, World, on_each_database};

pub struct Scene {
    pub registry: Registry,
    pub operator: Operator,
    pub world: World,
    pub database: Database,
}

pub struct Machine {
    pub token: MachineToken,
    pub request: EnrolRequest,
}

/// Runs `scenario` on each database. `edits` are pairs of old and new text for server.toml.
pub fn play(edits: &[(&str, &str)], scenario: impl AsyncFn(&Scene) + Sync) {
    on_each_database(|database| play_on(database, edits, &scenario));
}

fn play_on(database: &Database, edits: &[(&str, &str)], scenario: impl AsyncFn(&Scene)) {
    let world = World::with_stopped_server(database);
    world
        .server
        .edit("vms_per_owner = 20", "vms_per_owner = 200");
    for (old, new) in edits {
        world.server.edit(old, new);
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime.block_on(async {
        let folder = Folder::new(world.server.folder.clone());
        let clock = world.server.clock.clone();
        let (registry, operator) = Registry::open_as_operator(&folder, clock).await.unwrap();
        registry.vms.leases.resume().await.unwrap();
        let scene = Scene {
            registry,
            operator,
            world,
            database: database.clone(),
        };
        scenario(&scene).await;
        scene.registry.close().await;
    });
}

pub fn stranger() -> Actor {
    Actor::stranger(Ipv4Addr::LOCALHOST.into(), "test")
}

impl Machine {
    pub fn new() -> Self {
        let request = EnrolRequest {
            id: new_id().parse().unwrap(),
            public_key: public_key().parse().unwrap(),
            vm_token: VmToken::generate(),
            proof: None,
            owner: None,
            inherited: false,
        };
        Self {
            token: MachineToken::generate(),
            request,
        }
    }

    pub fn vm_id(&self) -> &str {
        self.request.id.as_str()
    }
}

impl Scene {
    pub fn wait(&self, time: &str) {
        self.world.server.clock.advance(time.parse().unwrap());
    }

    /// The ids that the master accepts.
    pub fn accepted(&self) -> Vec<String> {
        self.world.master.keys()
    }

    /// How many rows there are in `rows`, such as `vms WHERE state = 'active'`.
    pub fn count(&self, rows: &str) -> usize {
        self.database.count(&self.world.server, rows)
    }

    pub fn execute(&self, sql: &str) {
        self.database.execute(&self.world.server, sql);
    }

    pub async fn destroy(&self, machine: &Machine) {
        let vms = &self.registry.vms;
        vms.machines
            .destroy(&stranger(), &machine.token)
            .await
            .unwrap();
    }

    pub async fn revoke_key(&self, key: &ServiceKey) {
        let (vms, operator) = (&self.registry.vms, &self.operator);
        let id = KeyId::of(key);
        let ended = vms.endings.revoke_key(operator, &id).await.unwrap();
        vms.endings.see_through(operator, &ended).await.unwrap();
    }

    pub fn key(&self) -> ServiceKey {
        self.world.server.key.parse().unwrap()
    }

    pub async fn log_in(&self) -> Developer {
        self.owner(&self.login_token(&self.key()).await).await
    }

    pub async fn owner(&self, token: &LoginToken) -> Developer {
        self.registry
            .identity
            .logins
            .authenticate(&stranger(), token)
            .await
            .unwrap()
    }

    pub async fn login_token(&self, key: &ServiceKey) -> LoginToken {
        let identity = &self.registry.identity;
        let holder = identity.keys.authenticate(&stranger(), key).await.unwrap();
        let request = LoginRequest {
            every_group: false,
            computer: None,
            owner: "dev".parse().unwrap(),
            group: None,
        };
        identity
            .key_logins
            .log_in(&holder, request)
            .await
            .unwrap()
            .login
            .token
    }

    pub async fn log_out(&self, token: &LoginToken) {
        let identity = &self.registry.identity;
        let owner = identity
            .logins
            .authenticate_to_end(&stranger(), token)
            .await
            .unwrap();
        identity.logins.log_out(&owner).await.unwrap();
    }

    pub async fn ticket(&self, developer: &Developer, machine: &Machine) -> Pass {
        let machine_token = machine.token.clone();
        let request = TicketRequest {
            machine_token,
            project: None,
            name: None,
        };
        self.registry
            .vms
            .machines
            .issue_ticket(developer, request)
            .await
            .unwrap()
            .pass
    }

    pub async fn join(&self, pass: &Pass, machine: &Machine) -> Result<()> {
        let admission = self
            .registry
            .identity
            .tickets
            .authenticate(&stranger(), pass)
            .await?;
        self.registry
            .vms
            .enrolments
            .enrol(&admission, &machine.request)
            .await?;
        Ok(())
    }

    pub async fn up(&self, developer: &Developer, machine: &Machine) {
        self.join(&self.ticket(developer, machine).await, machine)
            .await
            .unwrap();
    }

    pub async fn new_vms(&self, developer: &Developer, count: usize) -> Vec<Machine> {
        let machines: Vec<_> = (0..count).map(|_| Machine::new()).collect();
        for machine in &machines {
            self.up(developer, machine).await;
        }
        machines
    }
}
