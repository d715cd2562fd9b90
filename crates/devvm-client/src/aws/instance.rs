//! What the EC2 instance or ECS task that we run on knows of itself.

use std::collections::BTreeMap;
use std::time::Duration;

use aws_config::imds::client::error::ImdsError;
use devvm_local::{Failure, Result};
use devvm_protocol::Region;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::Aws;
use super::environment::variable;
use super::transport::request;
use crate::http::root_cause;

pub type Tags = BTreeMap<String, String>;

/// For so long after a launch, tags may still be on their way.
const SETTLING: SignedDuration = SignedDuration::from_mins(5);
const METADATA_TIMEOUT: Duration = Duration::from_secs(3);
const TAGS: &str = "/latest/meta-data/tags/instance";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    instance_id: String,
    region: Region,
    pending_time: Option<Timestamp>,
}

impl Aws {
    /// This instance's tags. Soon after a launch, it waits until they are `enough` or time is up.
    pub async fn own_tags(&self, enough: impl Fn(&Tags) -> bool) -> Result<Tags> {
        let Document {
            instance_id,
            region,
            pending_time,
        } = self.document().await?;
        // Whatever AWS_REGION says, only its own region knows this instance.
        let _ = self.region.set((region, "the instance".to_owned()));
        let is_new = pending_time
            .is_none_or(|at| self.transport.clock.timestamp().duration_since(at) < SETTLING);
        let mut pauses = self.pauses();
        loop {
            let tags = match self.exposed_tags().await? {
                Some(tags) => tags,
                None => self.tags_of(&instance_id).await.map_err(|error| {
                    let other_way = "or allow tags in the instance's metadata, which needs neither";
                    let hint = error.next_step().unwrap_or_default().to_owned();
                    error.hint(format_args!("{hint}; {other_way} a route nor a role"))
                })?,
            };
            let why =
                format!("{instance_id} has just been launched, and its tags have yet to appear");
            if enough(&tags) || !is_new || !self.wait(&mut pauses, &why).await {
                return Ok(tags);
            }
        }
    }

    pub(super) async fn own_region(&self) -> Result<(Region, String)> {
        let Some(base) = variable("ECS_CONTAINER_METADATA_URI_V4") else {
            return Ok((self.document().await?.region, "the instance".to_owned()));
        };
        let ask = async {
            let request = request("GET", &format!("{base}/task"), [], &[], METADATA_TIMEOUT)?;
            let answer = self.transport.send(request, 1 << 20).await?;
            let task: serde_json::Value = serde_json::from_slice(&answer.body).unwrap_or_default();
            let region = task["TaskARN"]
                .as_str()
                .and_then(|arn| arn.split(':').nth(3)?.parse().ok());
            region.ok_or_else(|| "it has no TaskARN".to_owned())
        };
        let region = ask.await.map_err(|why| {
            Failure::new("cannot read the ECS task's metadata")
                .hint("set AWS_REGION")
                .cause(why)
        })?;
        Ok((region, "the ECS task".to_owned()))
    }

    pub(super) fn imds(&self) -> &aws_config::imds::Client {
        self.imds.get_or_init(|| {
            let builder = aws_config::imds::Client::builder().configure(&self.provider_config());
            builder.operation_timeout(METADATA_TIMEOUT * 2).build()
        })
    }

    /// `None` where the instance's settings keep its tags out of the metadata.
    async fn exposed_tags(&self) -> Result<Option<Tags>> {
        let Some(keys) = self.metadata(TAGS).await? else {
            return Ok(None);
        };
        let mut tags = Tags::new();
        for key in keys.lines() {
            let value = self.metadata(&format!("{TAGS}/{key}")).await?;
            tags.extend(value.map(|value| (key.to_owned(), value)));
        }
        Ok(Some(tags))
    }

    async fn document(&self) -> Result<Document> {
        let text = self
            .metadata("/latest/dynamic/instance-identity/document")
            .await?;
        serde_json::from_str(&text.unwrap_or_default()).map_err(|error| {
            Failure::new("the instance metadata is not EC2's")
                .hint("run this on EC2")
                .cause(error)
        })
    }

    async fn metadata(&self, path: &str) -> Result<Option<String>> {
        if variable("AWS_EC2_METADATA_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true")) {
            let what = "AWS_EC2_METADATA_DISABLED forbids asking the instance metadata";
            return Err(Failure::new(what).hint("unset it, if this is an EC2 instance"));
        }
        match self.imds().get(path).await {
            Ok(text) => Ok(Some(text.into())),
            Err(ImdsError::ErrorResponse(error)) if error.response().status().as_u16() == 404 => Ok(None),
            Err(error) => Err(Failure::new("cannot read the EC2 instance metadata").hint("run this on an EC2 instance that has it turned on; a container needs a hop limit of 2")
            .cause(root_cause(&error))),
        }
    }
}
