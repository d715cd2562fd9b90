//! How a VM is doing: its guest's report, together with what only the server knows.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::message::{KeyState, Vm};
use crate::report::{Highstate, Report};

/// Of those from `not_configured` to `cut_off`, the last that applies counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// The VM was seen lately, its minion is connected, and its last highstate passed.
    Ok,
    /// No highstate has run.
    NotConfigured,
    HighstateFailed,
    /// The minion runs, and no master can reach it.
    NotConnected,
    /// The minion is stopped, or takes no jobs.
    MinionDown,
    /// The VM was halted, or has not been seen for over two renewals. That is normal.
    Offline,
    /// A master does not accept the VM's key.
    KeyLost,
    /// The login or key that the VM depends on is no longer in force, so the VM is bound to lapse.
    CutOff,
    /// No report tells how the VM is doing, its lease ran out, or it was removed.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Health {
    /// What a report amounts to by itself. `Ok` takes evidence of each of its parts.
    pub fn of(report: &Report) -> Self {
        let has_passed = report.highstate.as_ref().map(Highstate::has_passed);
        match (report.minion_running, report.minion_connected, has_passed) {
            _ if report.halted => Self::Offline,
            _ if report.obstacle.is_some() => Self::MinionDown,
            (Some(true), Some(true), Some(true)) => Self::Ok,
            (Some(false), _, _) => Self::MinionDown,
            (_, Some(false), _) => Self::NotConnected,
            (_, _, Some(false)) => Self::HighstateFailed,
            (_, _, None) => Self::NotConfigured,
            _ => Self::Unknown,
        }
    }

    /// Whether somebody should do something about the VM.
    pub fn is_unwell(self) -> bool {
        !matches!(self, Self::Ok | Self::Offline | Self::Unknown)
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A `Vm` with its health.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ListedVm {
    #[serde(flatten)]
    pub vm: Vm,
    pub health: Health,
    /// Absent for a moment after a change that no report has brought.
    pub health_since: Option<Timestamp>,
    /// Why the VM is not `ok`, as words that follow its id.
    pub reason: Option<String>,
    /// What the caller can do about the VM's health.
    pub next_step: Option<String>,
    /// The guest's latest report.
    pub report: Option<Report>,
}

impl ListedVm {
    /// The `reason`, if a list should show it: the VM is unwell, or went offline after a failure.
    pub fn trouble(&self) -> Option<&str> {
        let highstate = self.report.as_ref().and_then(|it| it.highstate.as_ref());
        let has_failed = highstate.is_some_and(|last| !last.has_passed());
        (self.reason.as_deref()).filter(|_| self.health.is_unwell() || has_failed)
    }
}

/// The answer to `GET /v1/vms` and `GET /v1/group/vms`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct VmList {
    pub vms: Vec<ListedVm>,
    /// The caller's VMs that an operator has removed from machines that may still exist. Absent if
    /// there is none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<ListedVm>,
}

/// The answer to `GET /v1/vms/{id}/details`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct VmDetails {
    #[serde(flatten)]
    pub listed: ListedVm,
    /// Absent if the master cannot be asked.
    pub key: Option<KeyState>,
    /// The VM's events and its last 20 changes of health, the latest first.
    pub history: Vec<HistoryEntry>,
}

/// An event of the audit trail, worded for people.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HistoryEntry {
    pub at: Timestamp,
    /// The kind of event, as `devvm-server audit` names it, or `health`.
    pub action: String,
    pub what: String,
    pub by: String,
    pub address: Option<String>,
    pub detail: Option<String>,
}
