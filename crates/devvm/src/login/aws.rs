//! Logging in with an IAM identity.

use devvm_client::Client;
use devvm_client::iam::AwsProver;
use devvm_protocol::message::{AwsProof, LoginGrant};

use super::attempt::{self, LoginAttempt};
use super::call_error::CallError;

pub fn log_in(to: &LoginAttempt, prover: &AwsProver) -> Result<(Client, LoginGrant), CallError> {
    let client = to.client(to.project.endpoint(to.server)?)?;
    let grant = prover.present(&client, to.group, |client, proof| {
        client.aws_log_in(&AwsProof {
            computer: to.computer(),
            ..proof.clone()
        })
    });
    let grant = grant.map_err(CallError::Unavailable)?;
    let grant = grant.map_err(|error| attempt::failed(error, |error| prover.explain(error)))?;
    Ok((client, grant))
}
