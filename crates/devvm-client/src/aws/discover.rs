//! From a discovery string to addresses.

use std::net::IpAddr;

use aws_credential_types::Credentials;
use devvm_local::{Failure, Result};
use devvm_protocol::Discovery;
use devvm_protocol::aws::parse_endpoint;
use futures_util::future::BoxFuture;
use serde::Serialize;

use super::session::Given;
use super::{Aws, Retries};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Found {
    pub address: IpAddr,
    /// The instance's id, or the task's ARN.
    pub id: String,
}

/// At least one address, in a steady order. Finding none is an error that says where it looked.
pub async fn discover(wanted: &Discovery, retries: Retries) -> Result<Vec<Found>> {
    // This future is large. Unboxed, it would enlarge every future that calls it.
    let search: BoxFuture<_> = Box::pin(search(wanted, retries));
    search.await
}

async fn search(wanted: &Discovery, retries: Retries) -> Result<Vec<Found>> {
    let keys = wanted
        .get("access_key_id")
        .zip(wanted.get("secret_access_key"));
    let session = wanted.get("session_token").map(str::to_owned);
    let given = Given {
        region: wanted.get("region").and_then(|region| region.parse().ok()),
        credentials: keys.map(|(id, secret)| Credentials::new(id, secret, session, None, "devvm")),
        endpoint: wanted.get("endpoint").and_then(parse_endpoint),
    };
    let aws = Aws {
        given,
        ..Aws::new(wanted.get("profile"), retries).await?
    };
    let (kind, matches) = match wanted.get("service") {
        Some("ecs") => ("ECS task", aws.tasks(wanted).await?),
        _ => ("EC2 instance", aws.instances(wanted).await?),
    };
    let mut found = matches.concat();
    found.sort();
    found.dedup();
    if !found.is_empty() {
        return Ok(found);
    }

    let address = wanted.get("addr_type").unwrap_or("private_v4");
    let mut hint =
        "check the region, the account and the tags, whose letter case counts".to_owned();
    if wanted.get("service") == Some("ecs") && wanted.tags().next().is_some() {
        hint +=
            "; only a task's own tags count, and it gets its service's only with `propagateTags`";
    }
    let error = match matches.len() {
        0 => Failure::new(format_args!("no running {kind} matches")).hint(hint),
        count => Failure::new(format_args!(
            "no running {kind} that matches has a {address} address, out of {count}"
        ))
        .hint("choose another `addr_type`; a task needs the awsvpc network mode"),
    };
    let (region, source) = aws.region().await?;
    let identity = aws.identity().await;
    let scope =
        ["ecs_cluster", "ecs_family"].map(|key| Some(format!("{key}={}", wanted.get(key)?)));
    let tags = wanted
        .tags()
        .map(|(key, value)| format!("tag:{key}={value}"));
    let filter: Vec<_> = tags.chain(scope.into_iter().flatten()).collect();
    Err(error
        .cause(format_args!("the region is {region}, from {source}"))
        .cause(format_args!("the identity is {identity}"))
        .cause(format_args!("the filter is {}", filter.join(" "))))
}
