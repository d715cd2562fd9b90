//! Which VMs a question is about.

use devvm_protocol::{GroupName, VmId};

use crate::model::Holder;
use crate::store::engine::Query;

pub enum Scope {
    Everyone,
    Group(GroupName),
    Own(Holder, GroupName),
    /// At least one, and at most a page.
    These(Vec<VmId>),
}

impl Scope {
    /// Adds the scope to a query that ends in a condition on `vms`.
    pub(in crate::store) fn narrow(&self, select: Query) -> Query {
        match self {
            Self::Everyone => select,
            Self::Group(group) => select.then_with(" AND vms.group_name = ?", group.as_str()),
            Self::Own(holder, group) => select
                .then_with(&format!(" AND {} = ?", holder.column()), holder.id())
                .then_with(" AND vms.group_name = ?", group.as_str()),
            Self::These(ids) => select
                .then(" AND vms.id IN ")
                .then_list(ids.iter().map(VmId::as_str)),
        }
    }
}
