//! `devvm-server open`

use devvm_local::{Result, terminal};

use crate::app::Registry;
use crate::identity::Visitor;
use crate::model::Operator;

/// A master's host has no browser, so the link is only printed.
pub async fn run(registry: &Registry, operator: Operator, (): ()) -> Result<()> {
    let link = registry
        .identity
        .page_sessions
        .link(&Visitor::Operator(operator))
        .await?;
    terminal::note("This link signs you in once, within 2 minutes, to see all VMs:");
    terminal::print(link.at(&registry.settings().url))
}
