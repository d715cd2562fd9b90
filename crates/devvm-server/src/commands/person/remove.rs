//! `devvm-server person remove`

use devvm_local::Result;
use devvm_local::terminal::{self, Consent, count};

use super::list::personal_keys;
use super::ways_back;
use crate::app::Registry;
use crate::commands::vm::print_vms;
use crate::commands::{direct_joins, ending};
use crate::identity::LoginState;
use crate::model::{Operator, Owner};
use crate::store::{OwnerFilter, VmFilter};

pub async fn run(
    registry: &Registry,
    operator: &Operator,
    owner: Owner,
    consent: &Consent,
) -> Result<()> {
    let name = terminal::name(owner.name(), owner.is_verified());
    show_plan(registry, operator, &owner, &name).await?;
    name_direct_joins(registry, operator, &owner).await?;
    ways_back::name(registry, operator, &owner).await?;
    if !consent.confirm(&format!("Remove {}?", terminal::sanitize(&name)))? {
        return Ok(());
    }

    let ended = (registry.vms.endings.remove_person(operator, &owner)).await?;
    terminal::note(format_args!("Removed {name}."));
    ending::finish(registry, operator, &ended, "VMs removed").await
}

async fn show_plan(
    registry: &Registry,
    operator: &Operator,
    owner: &Owner,
    name: &str,
) -> Result<()> {
    let keys = personal_keys(registry, operator, owner).await?;
    let mut profile = registry
        .identity
        .people
        .profile(operator, owner.clone())
        .await?;
    profile
        .logins
        .retain(|(_, state)| !matches!(state, LoginState::Revoked | LoginState::LoggedOut));
    print_vms(
        &registry.fleet.named_vms(operator, &profile.vms).await?,
        false,
    )?;
    terminal::note(format_args!(
        "This revokes {} and {} of {name}, and removes {}.",
        count(profile.logins.len(), "login"),
        count(keys.len(), "personal key"),
        count(profile.vms.len(), "VM"),
    ));
    Ok(())
}

/// Any of them may be this person's. Those with the same typed name come first.
async fn name_direct_joins(registry: &Registry, operator: &Operator, owner: &Owner) -> Result<()> {
    let filter = VmFilter {
        owner: Some(OwnerFilter::SharedKeys),
        ..VmFilter::default()
    };
    let mut vms = registry.fleet.pages(operator, filter).all().await?;
    let name = owner.name().as_str();
    vms.sort_by_key(|it| !it.vm.owner.as_str().eq_ignore_ascii_case(name));
    direct_joins::name(&vms, "a shared key");
    Ok(())
}
