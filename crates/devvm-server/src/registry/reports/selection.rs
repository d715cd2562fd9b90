//! Choosing many VMs, for the operator to list or remove.

use std::collections::{HashMap, HashSet};

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{GroupName, Label, VmId};

use super::Reports;
use crate::registry::access::Operator;
use crate::registry::{Refusal, Result};
use crate::settings::Period;
use crate::store::{OwnerFilter, Sponsor, States, VmFilter};

/// A VM must pass each part that is set.
#[derive(Default)]
pub struct Selection {
    pub group: Option<GroupName>,
    /// A name, or the id of a person, a login or a key.
    pub owner: Option<Label>,
    pub states: States,
    pub unseen: Option<Period>,
    /// Its key is lost, or its sponsor has cut it off.
    pub unwell: bool,
}

/// The chosen VMs, the oldest first.
pub struct VmPages<'a> {
    reports: &'a Reports,
    filter: VmFilter,
    only_unwell: bool,
    last: Option<Vm>,
}

impl Reports {
    pub async fn select(&self, operator: &Operator, selection: &Selection) -> Result<VmPages<'_>> {
        let mut filter = VmFilter {
            group: selection.group.clone(),
            owner: None,
            states: selection.states,
            unseen_since: selection.unseen.map(|length| self.clock.now() - length.0),
        };
        if let Some(owner) = &selection.owner {
            filter.owner = Some(self.owner_filter(operator, owner).await?);
        }
        Ok(VmPages {
            only_unwell: selection.unwell,
            ..self.pages(operator, filter)
        })
    }

    pub fn pages(&self, _: &Operator, filter: VmFilter) -> VmPages<'_> {
        VmPages {
            reports: self,
            filter,
            only_unwell: false,
            last: None,
        }
    }

    /// Refuses them all if one has no record.
    pub async fn named_vms(&self, _: &Operator, ids: &[VmId]) -> Result<Vec<Vm>> {
        let mut reader = self.store.read().await?;
        let mut vms = Vec::new();
        for id in ids {
            let record = reader.vm(id).await?;
            vms.push(record.ok_or_else(|| Refusal::unknown_vm(id))?.vm);
        }
        Ok(vms)
    }

    async fn owner_filter(&self, operator: &Operator, name: &Label) -> Result<OwnerFilter> {
        if let Ok(id) = name.as_str().parse()
            && self.store.read().await?.key(&id).await?.is_some()
        {
            return Ok(OwnerFilter::Key(id));
        }
        Ok(match self.somebody(operator, name).await? {
            Some(it) if it.is_verified() || is_id(name, it.holder().id()) => {
                OwnerFilter::Holder(it.holder())
            }
            // A typed name also stands beside the VMs that joined directly under it.
            _ => OwnerFilter::Name(name.clone()),
        })
    }

    /// Give at least one VM.
    async fn keep_unwell(&self, page: Vec<(Vm, Sponsor)>) -> Result<Vec<Vm>> {
        let mut reader = self.store.read_for_report().await?;
        let lost = reader.lost_among(page.iter().map(|(vm, _)| &vm.id)).await?;
        let lost = HashSet::<_>::from_iter(lost);
        let mut is_cut_off = HashMap::new();
        let mut unwell = Vec::new();
        for (vm, sponsor) in page {
            if !is_cut_off.contains_key(&sponsor) {
                let verdict = self.access.is_cut_off(&mut reader, &sponsor).await?;
                is_cut_off.insert(sponsor.clone(), verdict);
            }
            if vm.state != VmState::Removed && (is_cut_off[&sponsor] || lost.contains(&vm.id)) {
                unwell.push(vm);
            }
        }
        Ok(unwell)
    }
}

impl VmPages<'_> {
    /// `None` after the last page. An earlier one may be empty.
    pub async fn next(&mut self) -> Result<Option<Vec<Vm>>> {
        let mut reader = self.reports.store.read_for_report().await?;
        let page = reader.vms(&self.filter, self.last.as_ref()).await?;
        drop(reader);
        let Some((last, _)) = page.last() else {
            if self.last.is_none() {
                self.reports.check_no_typo(self.filter.group.as_ref())?;
            }
            return Ok(None);
        };
        self.last = Some(last.clone());
        if self.only_unwell {
            return self.reports.keep_unwell(page).await.map(Some);
        }
        Ok(Some(page.into_iter().map(|(vm, _)| vm).collect()))
    }

    pub async fn all(mut self) -> Result<Vec<Vm>> {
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
