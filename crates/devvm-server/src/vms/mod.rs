//! A VM's life: how it becomes active, lapses and is removed. Each part checks who may ask for a change,
//! and has `Transitions` make it.

mod enrol;
mod expiry;
mod machines;
mod refusals;
mod removal;
mod reports;
mod restoring;
mod suspension;
mod transitions;
mod webhook;

use std::sync::Arc;

use self::enrol::Enrolments;
use self::expiry::Leases;
use self::machines::Machines;
use self::removal::Removals;
pub use self::removal::{EndedVms, Endings, end_vms_of_ended_credentials};
use self::reports::{ReportLimit, Reports};
use self::restoring::{Imports, Restores};
use self::suspension::Suspensions;
use self::transitions::Transitions;
pub(crate) use self::transitions::lapse_at;
pub use self::webhook::Registered;
use self::webhook::Webhook;
use crate::clock::Clock;
use crate::identity::IdentityServices;
use crate::masters::Reconciler;
use crate::model::Policy;
use crate::store::{Store, Ticker};

pub struct VmServices {
    pub transitions: Transitions,
    pub removals: Removals,
    pub restores: Restores,
    pub imports: Imports,
    pub enrolments: Enrolments,
    pub machines: Machines,
    pub webhook: Webhook,
    pub leases: Leases,
    pub endings: Endings,
    pub suspensions: Suspensions,
    pub reports: Reports,
}

impl VmServices {
    pub(crate) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        clock: &Clock,
        identity: &IdentityServices,
        reconciler: &Arc<Reconciler>,
    ) -> Self {
        let IdentityServices {
            people,
            keys,
            logins,
            tickets,
            vm_tokens,
            sign_ins,
            ..
        } = identity;
        let transitions = Transitions {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            reconciler: reconciler.clone(),
        };
        let removals = Removals {
            store: store.clone(),
            reconciler: reconciler.clone(),
            transitions: transitions.clone(),
        };
        let restores = Restores {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            reconciler: reconciler.clone(),
            transitions: transitions.clone(),
        };
        let imports = Imports {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            reconciler: reconciler.clone(),
            transitions: transitions.clone(),
        };
        let enrolments = Enrolments {
            store: store.clone(),
            policy: policy.clone(),
            keys: keys.clone(),
            logins: logins.clone(),
            tickets: tickets.clone(),
            reconciler: reconciler.clone(),
            transitions: transitions.clone(),
        };
        let machines = Machines {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            logins: logins.clone(),
            tickets: tickets.clone(),
            transitions: transitions.clone(),
            imports: imports.clone(),
        };
        let webhook = Webhook {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            keys: keys.clone(),
            reconciler: reconciler.clone(),
            transitions: transitions.clone(),
            removals: removals.clone(),
        };
        let leases = Leases {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            logins: logins.clone(),
            vm_tokens: vm_tokens.clone(),
            reconciler: reconciler.clone(),
            transitions: transitions.clone(),
            ticker: Ticker::default(),
        };
        let endings = Endings {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            keys: keys.clone(),
            logins: logins.clone(),
            people: people.clone(),
            reconciler: reconciler.clone(),
            transitions: transitions.clone(),
        };
        let suspensions = Suspensions {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            sign_ins: sign_ins.clone(),
            transitions: transitions.clone(),
            restores: restores.clone(),
        };
        let reports = Reports {
            store: store.clone(),
            clock: clock.clone(),
            limit: ReportLimit::new(),
        };
        Self {
            transitions,
            removals,
            restores,
            imports,
            enrolments,
            machines,
            webhook,
            leases,
            endings,
            suspensions,
            reports,
        }
    }
}
