//! What a guest needs to install the master's own version of Salt.

use devvm_local::{Failure, input};
use devvm_protocol::Code;
use devvm_protocol::message::{SaltInstaller, version_numbers};

use super::reconciler::Reconciler;
use crate::blocking::blocking;
use crate::model::{Refusal, Result};

/// Salt's packages moved at the end of 2024. Only scripts from after that name this folder.
const REPOSITORY: &str = "saltproject-rpm";

impl Reconciler {
    pub async fn salt_installer(&self) -> Result<SaltInstaller> {
        let (_, minion_settings) = self.master_with_settings().await?;
        let version = minion_settings.and_then(|settings| settings.salt_version);
        let [major, minor] = version_numbers(&version.unwrap_or_default())[..] else {
            return Err(Refusal::new(
                Code::NoSaltInstaller,
                "this server has not learned the master's version of Salt",
                "ask the operator to run `devvm-server doctor`",
            ));
        };

        let salt = self.policy.settings().salt.clone();
        let backend = self.backend();
        let read = move || {
            let script = match &salt.bootstrap_script {
                Some(path) => input::read_file(path)?.replace("\r\n", "\n"),
                None => backend.bootstrap_script()?,
            };
            match script.contains(REPOSITORY) {
                true => Ok(script),
                false => Err(Failure::new(
                    "it does not know where Salt's packages are today",
                )),
            }
        };
        let script = blocking(read).await.map_err(|failure| {
            Refusal::new(
                Code::NoSaltInstaller,
                format!("this server cannot use Salt's bootstrap script: {failure}"),
                "ask the operator to name a current one as `bootstrap_script` in server.toml",
            )
        })?;
        Ok(SaltInstaller {
            version: format!("{major}.{minor}"),
            mirror: salt.mirror,
            script,
        })
    }
}
