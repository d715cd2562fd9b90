//! Making a new server's folder: its CA, settings and database, and the first service key.

mod settings_file;

use devvm_local::Result;
use devvm_local::agent_binary::{self, AgentBinary};
use devvm_local::file::{self, Draft};
use devvm_protocol::ServiceKey;

pub use self::settings_file::{FIRST_GROUP, MasterAccess, NewSettings};
use super::agents;
use super::registry::Registry;
use crate::ca::Ca;
use crate::clock::Clock;
use crate::model::Operator;
use crate::settings::{DATABASE, Database, Folder, MasterName};
use crate::store::Store;

const IF_IN_USE: &str =
    "init never overwrites: choose another --dir, or use `key add` for a new key";

pub fn check_is_unused(folder: &Folder) -> Result<()> {
    folder.check_is_unused(IF_IN_USE)
}

/// Returns the first group's service key. A failure leaves the folder empty.
pub async fn create(folder: &Folder, settings: &NewSettings) -> Result<ServiceKey> {
    folder.create(IF_IN_USE)?;
    fill(folder, settings).await.inspect_err(|_| folder.empty())
}

async fn fill(folder: &Folder, settings: &NewSettings) -> Result<ServiceKey> {
    Ca::first()?.write(folder)?;
    make_tables(folder).await?;
    Draft::new(&folder.settings(), file::PRIVATE).replace(settings.text())?;
    copy_agent(folder)?;

    let (registry, operator) = Registry::open_as_operator(folder, Clock::default()).await?;
    let key = fill_registry(&registry, &operator, settings).await;
    registry.close().await;
    key
}

async fn make_tables(folder: &Folder) -> Result<()> {
    let path = folder.path().join(DATABASE);
    let store = Store::create(&Database::Sqlite(path), MasterName::default().as_str()).await?;
    store.close().await;
    Ok(())
}

/// Lets the server hand out the agent that was installed beside it, unless its package has one.
fn copy_agent(folder: &Folder) -> Result<()> {
    file::make_folder(&folder.agents(), 0o755)?;
    if let Some(agent) = AgentBinary::beside_this_program()?
        && let Some(arch) = agent.arch()
        && agents::choose(folder, &arch, None)?.is_none()
    {
        let place = folder.agents().join(arch.as_str());
        file::make_folder(&place, 0o755)?;
        Draft::new(&place.join(agent_binary::NAME), file::PROGRAM).replace(agent.bytes)?;
    }
    Ok(())
}

async fn fill_registry(
    registry: &Registry,
    operator: &Operator,
    settings: &NewSettings,
) -> Result<ServiceKey> {
    registry
        .reconciler
        .learn(settings.access.options().clone())
        .await?;
    registry.reconciler.heartbeat.stop().await?;
    let key = registry
        .identity
        .keys
        .add_first(operator, FIRST_GROUP.parse()?)
        .await?;
    Ok(key)
}
