//! What the master's top files give to a group's VMs, and to which other minions they give too much.

mod matching;

use std::path::Path;

use devvm_local::{Failure, Result};
use devvm_protocol::VmId;
use serde::Serialize;

use self::matching::{Match, Matches};
use super::top::{Entry, Top, Tops};
use crate::settings::{Group, Settings};

const PILLAR: &str = "pillar";
const MOST_NAMED: usize = 5;

#[derive(Default, Serialize)]
pub struct Reach {
    /// What every VM of the group gets.
    pub states: Vec<Finding>,
    pub pillar: Vec<Finding>,
    /// What is harmless or the group's own, and a VM gets by its choice of environment or grains.
    pub by_environment: Vec<Finding>,
    pub warnings: Vec<Finding>,
    pub not_analysed: Vec<Finding>,
}

#[derive(Default, Serialize)]
pub struct Finding {
    /// `states` or `pillar`.
    top: Option<&'static str>,
    env: Option<String>,
    target: Option<String>,
    names: Vec<String>,
    pub why: Option<String>,
    /// The VMs whose older ids fit a target that is not the group's.
    vms: Vec<VmId>,
}

impl Finding {
    /// The entry that it is about, if it is about one.
    pub fn entry(&self) -> Option<String> {
        let (top, env, target) = (self.top?, self.env.as_ref()?, self.target.as_ref()?);
        Some(format!("{top} {env} '{target}': {}", self.names.join(", ")))
    }
}

impl Reach {
    /// `vms` are those that the group has. This blocks.
    pub fn of(group: &Group, vms: &[VmId], config_dir: &Path) -> Result<Self> {
        let tops = Tops::read(config_dir, Some(&VmId::generate(&group.prefix)))?;
        let older: Vec<_> = vms.iter().filter(|id| !id.has_shape()).collect();
        let mut report = Self::default();
        report.states = report.sort("states", tops.states, group, &older);
        report.pillar = report.sort(PILLAR, tops.pillar, group, &older);
        for source in tops.unread {
            report.leave_out(format!("{source} may give more"));
        }
        Ok(report)
    }

    pub fn leave_out(&mut self, why: String) {
        self.not_analysed.push(Finding {
            why: Some(why),
            ..Finding::default()
        });
    }

    /// Any minion may read all states, so only a warning about pillar is a leak.
    pub fn leaks(&self) -> usize {
        let is_leak = |finding: &&Finding| finding.top == Some(PILLAR);
        self.warnings.iter().filter(is_leak).count()
    }

    /// Returns the entries that every VM gets, and files the others that matter.
    fn sort(
        &mut self,
        name: &'static str,
        top: Top,
        group: &Group,
        older: &[&VmId],
    ) -> Vec<Finding> {
        let about_file = |why| Finding {
            top: Some(name),
            why: Some(why),
            ..Finding::default()
        };
        for path in top.templates {
            if top.steered.contains(&path) {
                self.warnings.push(about_file(format!(
                    "{path} is a template that may read grains or pillar, which a guest chooses"
                )));
            }
            let how = match name {
                PILLAR => "was rendered for one id without grains",
                _ => "was read without running it",
            };
            (self.not_analysed).push(about_file(format!("{path} is a template, and {how}")));
        }
        let mut given = Vec::new();
        for entry in top.entries {
            let target = Match::new(&entry.condition);
            let matches = target.judge(group);
            let is_own = target.is_only_for(&group.prefix);
            let mut vms = Vec::new();
            if !is_own {
                vms = fitting_by_their_ids(&target, &matches, older);
            }
            let choice = entry.choice.as_ref();
            let also = choice.map_or(String::new(), |choice| format!(", with the {choice}"));
            let (list, why) = match (matches, choice) {
                (Matches::Never, _) if vms.is_empty() => continue,
                (Matches::Never, _) => {
                    let why = format!("no new id fits this{also}");
                    (&mut self.warnings, Some(why))
                }
                (Matches::Unknown(why), _) => (&mut self.not_analysed, Some(why)),
                (Matches::Always, None) => (&mut given, None),
                (Matches::Always, Some(choice)) if is_own || name != PILLAR => {
                    (&mut self.by_environment, Some(format!("with the {choice}")))
                }
                (Matches::Always, Some(choice)) => {
                    let why = format!("a guest can win this by choosing the {choice}");
                    (&mut self.warnings, Some(why))
                }
                (Matches::Winnable(how), _) if is_own => {
                    (&mut self.by_environment, Some(how + &also))
                }
                (Matches::Winnable(how), _) => {
                    let why = format!("a guest can win this {how}{also}");
                    (&mut self.warnings, Some(why))
                }
            };
            list.push(Finding {
                top: Some(name),
                env: Some(entry.env),
                target: Some(entry.target),
                names: entry.names,
                why: why.map(|why| why + &in_words(&vms)),
                vms,
            });
        }
        given
    }
}

/// The VMs that get more by their ids than every VM of the group does.
fn fitting_by_their_ids(target: &Match, matches: &Matches, vms: &[&VmId]) -> Vec<VmId> {
    let fits = |id: &&VmId| match matches {
        Matches::Never => target.admits(id).possibly,
        Matches::Winnable(_) => target.admits(id).surely,
        Matches::Always | Matches::Unknown(_) => false,
    };
    vms.iter().copied().filter(fits).cloned().collect()
}

fn in_words(vms: &[VmId]) -> String {
    let named: Vec<_> = vms.iter().take(MOST_NAMED).map(VmId::as_str).collect();
    let named = named.join(", ");
    match vms.len() {
        0 => String::new(),
        1..=MOST_NAMED => format!("; the older ids of these VMs fit it: {named}"),
        all => format!("; the older ids of {all} VMs fit it, such as {named}"),
    }
}

/// Salt merges a branch's own part of its top file into every minion's highstate. This warns of each
/// such entry that dev VMs fit, and others can too. It blocks.
pub fn branches_that_reach_others(settings: &Settings) -> Result<Vec<Failure>> {
    let mut entries = Tops::read(settings.salt.config_dir(), None)?.states.entries;
    entries.retain(|entry| {
        let is_merged = entry.choice.is_none() && entry.file_env.as_deref() != Some("base");
        let (target, mut groups) = (Match::new(&entry.condition), settings.groups.values());
        is_merged
            && !groups.clone().any(|it| target.is_only_for(&it.prefix))
            && groups.any(|it| matches!(target.judge(it), Matches::Always | Matches::Winnable(_)))
    });
    let warning = |entry: Entry| {
        Failure::new(format_args!(
            "the top file of saltenv {} gives {} to every minion that fits '{}', also to those that \
             have not chosen that saltenv",
            entry.file_env.unwrap_or_default(),
            entry.names.join(", "),
            entry.target
        ))
        .hint("in a developer's branch, the target must be the id of their own VM")
    };
    Ok(entries.into_iter().map(warning).collect())
}
