//! Choosing many VMs, for the operator to list or remove.

use std::collections::HashSet;

use devvm_protocol::health::{Health, ListedVm};
use devvm_protocol::message::Vm;
use devvm_protocol::{Code, GroupName, KeyId, Label, LoginId, VmId};

use super::diagnosis::Requester;
use super::service::Fleet;
use crate::model::{Admin, FleetCause, Operator, Owner, Refusal, Result};
use crate::settings::Period;
use crate::store::{HealthRule, OwnerFilter, Scope, States, VmFilter};

/// A VM must pass each part that is set.
#[derive(Default)]
pub struct Selection {
    pub group: Option<GroupName>,
    /// A name, or the id of a person, a login or a key.
    pub owner: Option<Label>,
    pub key: Option<KeyId>,
    pub login: Option<LoginId>,
    pub states: States,
    pub unseen: Option<Period>,
    pub unwell: bool,
    pub health: Option<Health>,
    /// The id of a state.
    pub failing: Option<Label>,
    pub saltenv: Option<Label>,
}

/// The chosen VMs, the oldest first.
pub struct VmPages<'a> {
    fleet: &'a Fleet,
    filter: VmFilter,
    /// Made for the first page, and kept for the others.
    rule: Option<HealthRule>,
    last: Option<Vm>,
}

impl Fleet {
    pub async fn select(&self, operator: &Operator, selection: &Selection) -> Result<VmPages<'_>> {
        let mut filter = VmFilter {
            group: selection.group.clone(),
            owner: None,
            key: selection.key.clone(),
            login: selection.login.clone(),
            states: selection.states,
            unseen_since: selection.unseen.map(|length| self.clock.now() - length.0),
            only_unwell: selection.unwell,
            health: selection.health,
            cause: selection.failing.clone().map(FleetCause::State),
            saltenv: selection.saltenv.clone(),
        };
        if filter.cause.is_some() || filter.saltenv.is_some() {
            self.note_due(&Scope::Everyone).await?;
        }
        if let Some(owner) = &selection.owner {
            filter.owner = Some(self.owner_filter(operator, owner).await?);
        }
        // An id with a typo would choose nothing, in silence.
        if let Some(id) = &selection.key {
            self.identity.keys.get(operator, id).await?;
        }
        if let Some(id) = &selection.login {
            self.identity.logins.get(operator, id).await?;
        }
        Ok(self.pages(operator, filter))
    }

    pub fn pages(&self, _: &Admin, filter: VmFilter) -> VmPages<'_> {
        VmPages {
            fleet: self,
            filter,
            rule: None,
            last: None,
        }
    }

    /// The active VMs that joined directly with a shared key, or with this one.
    pub async fn direct_joins(&self, _: &Admin, key: Option<&KeyId>) -> Result<Vec<Vm>> {
        Ok(self
            .store
            .read_for_report()
            .await?
            .direct_joins(key)
            .await?)
    }

    /// Refuses all the ids if one has no record.
    pub async fn named_vms(&self, _: &Admin, ids: &[VmId]) -> Result<Vec<ListedVm>> {
        let mut reader = self.store.read_for_report().await?;
        let found = self.health_of(&mut reader, ids).await?;
        let known: HashSet<_> = found.iter().map(|it| &it.vm.id).collect();
        if let Some(id) = ids.iter().find(|id| !known.contains(id)) {
            return Err(Refusal::unknown_vm(id));
        }
        Ok(Requester::Operator.diagnose_all(found))
    }

    async fn owner_filter(&self, operator: &Operator, name: &Label) -> Result<OwnerFilter> {
        if let Ok(id) = name.as_str().parse()
            && self.store.read().await?.key(&id).await?.is_some()
        {
            return Ok(OwnerFilter::Key(id));
        }
        Ok(match self.identity.people.find(operator, name).await? {
            Some(it) if is_id(name, it.owner_id().id()) => OwnerFilter::Id(it.owner_id()),
            Some(it) if it.is_verified() => {
                self.check_nobody_typed(operator, name, &it).await?;
                OwnerFilter::Id(it.owner_id())
            }
            // A typed name also stands beside the VMs that joined directly under it.
            _ => OwnerFilter::Name(name.clone()),
        })
    }

    /// Refuses a verified person's name if VMs have also joined directly under it.
    async fn check_nobody_typed(
        &self,
        operator: &Operator,
        name: &Label,
        verified: &Owner,
    ) -> Result<()> {
        let filter = VmFilter {
            owner: Some(OwnerFilter::DirectJoins(name.clone())),
            ..VmFilter::default()
        };
        let Some(typed) = self.pages(operator, filter).next().await? else {
            return Ok(());
        };
        let ids: Vec<_> = typed.iter().take(5).map(|it| it.vm.id.as_str()).collect();
        let owner_id = verified.owner_id();
        Err(Refusal::new(
            Code::InvalidRequest,
            format_args!("the name {name} means two: a verified person, and a name that was typed"),
            format_args!(
                "for the person, give the id {}; for the others, the id of the shared key",
                owner_id.id()
            ),
        )
        .because(format_args!(
            "VMs have joined directly under that name, such as {}",
            ids.join(", ")
        )))
    }
}

impl VmPages<'_> {
    /// `None` after the last page.
    pub async fn next(&mut self) -> Result<Option<Vec<ListedVm>>> {
        let fleet = self.fleet;
        let mut reader = fleet.store.read_for_report().await?;
        let rule = match self.rule.take() {
            Some(rule) => rule,
            None => fleet.health_rule(&mut reader, &Scope::Everyone).await?,
        };
        let page = reader.vms(&self.filter, &rule, self.last.as_ref()).await?;
        self.rule = Some(rule);
        let Some(last) = page.last() else {
            if self.last.is_none() {
                fleet.check_no_typo(self.filter.group.as_ref())?;
            }
            return Ok(None);
        };
        self.last = Some(last.vm.clone());
        Ok(Some(Requester::Operator.diagnose_all(page)))
    }

    pub async fn all(mut self) -> Result<Vec<ListedVm>> {
        let mut vms = Vec::new();
        while let Some(page) = self.next().await? {
            vms.extend(page);
        }
        Ok(vms)
    }
}

fn is_id(name: &Label, id: &str) -> bool {
    name.as_str().eq_ignore_ascii_case(id)
}
