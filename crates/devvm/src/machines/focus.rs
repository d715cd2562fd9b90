//! Which machines `devvm doctor` is about. In a project that has machines, another machine's fault
//! is only a warning, so that it does not hide how this project is doing.

use devvm_client::doctor::{Broken, CheckResult, Doctor};
use devvm_protocol::Digest;

use crate::state::{MachineRecord, project};

/// The machines of the working folder's project, and the attached ones. With no such project, all.
pub struct Focus(Option<Vec<Digest>>);

impl Focus {
    pub fn of_working_folder(machines: &[MachineRecord]) -> Self {
        let here = project::folder(".".as_ref()).unwrap_or_default();
        let is_here = |it: &MachineRecord| it.has_in_project(&here);
        let own = (machines.iter()).filter(|it| is_here(it) || it.attached.is_some());
        let ids = own.map(MachineRecord::id).collect();
        Self(machines.iter().any(is_here).then_some(ids))
    }

    /// Turns a broken link of a machine out of focus into a warning, and then gives `None`.
    pub fn weigh<T>(
        &self,
        doctor: &mut Doctor,
        machine: Option<Digest>,
        result: CheckResult<T>,
    ) -> CheckResult<Option<T>> {
        let is_in_focus =
            (self.0.as_ref()).is_none_or(|ids| ids.iter().any(|id| Some(*id) == machine));
        match result {
            Err(Broken(link, failure)) if !is_in_focus => {
                let hint = failure.next_step().unwrap_or("run `devvm list`");
                let hint = format!("for that machine, which is not this project's: {hint}");
                doctor.warn(link, &failure.hint(hint));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}
