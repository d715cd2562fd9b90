//! Which VMs a question is about.

use devvm_protocol::{GroupName, VmId};

use crate::model::OwnerId;
use crate::store::engine::Query;

pub enum Scope {
    Everyone,
    Group(GroupName),
    Own(OwnerId, GroupName),
    /// At least one, and at most a page.
    These(Vec<VmId>),
}

impl Scope {
    /// Ends a query on `table` with a condition: the `column` of some VM in the scope has the row's
    /// id. VMs that are removed, or have lapsed for a revocation, are past deciding and do not count.
    pub(in crate::store) fn with_vms(&self, select: Query, table: &str, column: &str) -> Query {
        // Start from whichever there are fewer of.
        let select = select.then(&match self {
            Self::Everyone | Self::Group(_) => {
                format!("EXISTS (SELECT 1 FROM vms WHERE vms.{column} = {table}.id")
            }
            Self::Own(..) | Self::These(_) => {
                format!("id IN (SELECT vms.{column} FROM vms WHERE true")
            }
        });
        self.narrow(select)
            .then(" AND state IN ('active', 'lapsed') AND COALESCE(cause_code, '') <> 'revoked')")
    }

    /// Adds the scope to a query that ends in a condition on `vms`.
    pub(in crate::store) fn narrow(&self, select: Query) -> Query {
        match self {
            Self::Everyone => select,
            Self::Group(group) => select.then_with(" AND vms.group_name = ?", group.as_str()),
            Self::Own(owner_id, group) => select
                .then_with(&format!(" AND {} = ?", owner_id.column()), owner_id.id())
                .then_with(" AND vms.group_name = ?", group.as_str()),
            Self::These(ids) => select
                .then(" AND vms.id IN ")
                .then_list(ids.iter().map(VmId::as_str)),
        }
    }
}
