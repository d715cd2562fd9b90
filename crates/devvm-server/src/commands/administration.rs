//! How the commands that `devvm admin` also has reach the registry: directly, and as the operator.

use devvm_client::Administration;
use devvm_client::admin::Format;
use devvm_local::Result;
use devvm_protocol::admin::{
    AddedKey, AllowedPerson, Ended, ListedKey, ListedLogin, ListedPerson, NewKey, Page,
    PersonWithVms, Plan, RetiredKey, Target,
};
use devvm_protocol::{KeyId, Label, ServiceKey};
use tokio::runtime::Handle;

use crate::app::Registry;
use crate::model::{self, Operator};

/// The arguments of `key`, `person` or `login`.
#[derive(clap::Args)]
pub struct Args<Command: clap::Subcommand> {
    #[command(flatten)]
    pub format: Format,
    #[command(subcommand)]
    pub command: Command,
}

pub struct LocalAdministration<'a> {
    pub registry: &'a Registry,
    pub operator: &'a Operator,
}

/// The shared commands block, as all of `devvm` does.
fn wait<T>(call: impl Future<Output = model::Result<T>>) -> Result<T> {
    Ok(tokio::task::block_in_place(|| {
        Handle::current().block_on(call)
    })?)
}

impl LocalAdministration<'_> {
    pub fn store_key(&self, key: ServiceKey, terms: &NewKey) -> Result<AddedKey> {
        wait(self.registry.admin.add_key(self.operator, key, terms))
    }
}

impl Administration for LocalAdministration<'_> {
    fn add_key(&self, terms: &NewKey) -> Result<AddedKey> {
        self.store_key(self.registry.identity.keys.draw(), terms)
    }

    fn keys(&self, after: Option<&str>) -> Result<Page<ListedKey>> {
        wait(self.registry.admin.keys(self.operator, after))
    }

    fn retire_key(&self, id: &KeyId) -> Result<RetiredKey> {
        wait(self.registry.admin.retire_key(self.operator, id))
    }

    fn people(&self, after: Option<&str>) -> Result<Page<ListedPerson>> {
        wait(self.registry.admin.people(self.operator, after))
    }

    fn person(&self, name: &Label) -> Result<PersonWithVms> {
        wait(self.registry.admin.person(self.operator, name))
    }

    fn allow_person(&self, name: &Label) -> Result<AllowedPerson> {
        wait(self.registry.admin.allow_person(self.operator, name))
    }

    fn logins(&self, all: bool, after: Option<&str>) -> Result<Page<ListedLogin>> {
        wait(self.registry.admin.logins(self.operator, all, after))
    }

    fn plan(&self, target: &Target) -> Result<Plan> {
        wait(self.registry.admin.plan(self.operator, target))
    }

    fn end(&self, target: &Target) -> Result<Ended> {
        wait(self.registry.admin.end(self.operator, target))
    }
}
