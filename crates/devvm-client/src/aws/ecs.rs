//! ECS's three calls, with all their pages.

use devvm_local::Result;
use devvm_protocol::Discovery;
use serde::Deserialize;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::api::Call;
use super::{Aws, Found};

const TARGET: &str = "AmazonEC2ContainerServiceV20141113";
const TASKS_PER_CALL: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(rename = "taskArns", alias = "clusterArns")]
    arns: Vec<String>,
    next_token: Option<String>,
}

#[derive(Deserialize)]
struct Described {
    tasks: Vec<Task>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Task {
    task_arn: String,
    last_status: String,
    tags: Vec<Pair>,
    attachments: Vec<Attachment>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment {
    details: Vec<Pair>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pair {
    #[serde(alias = "name")]
    key: String,
    value: Option<String>,
}

impl Task {
    /// ECS also lists tasks that are still starting, in which no server runs yet.
    fn matches(&self, wanted: &Discovery) -> bool {
        let has = |(key, pattern)| {
            let fits = |tag: &Pair| {
                WildMatch::new(pattern).matches(tag.value.as_deref().unwrap_or_default())
            };
            self.tags.iter().any(|tag| tag.key == key && fits(tag))
        };
        self.last_status == "RUNNING" && wanted.tags().all(has)
    }

    fn addresses(&self) -> Vec<Found> {
        (self
            .attachments
            .iter()
            .flat_map(|attachment| &attachment.details))
        .filter(|detail| detail.key == "privateIPv4Address")
        .filter_map(|detail| detail.value.as_ref()?.parse().ok())
        .map(|address| Found {
            address,
            id: self.task_arn.clone(),
        })
        .collect()
    }
}

impl Aws {
    /// The addresses of each running task that matches. One outside `awsvpc` has none.
    pub(super) async fn tasks(&self, wanted: &Discovery) -> Result<Vec<Vec<Found>>> {
        let clusters = match wanted.get("ecs_cluster") {
            Some(cluster) => vec![cluster.to_owned()],
            None => self.list("ListClusters", json!({})).await?,
        };
        let mut found = Vec::new();
        for cluster in clusters {
            let mut filter = json!({ "cluster": cluster, "desiredStatus": "RUNNING" });
            if let Some(family) = wanted.get("ecs_family") {
                filter["family"] = family.into();
            }
            for some in self.list("ListTasks", filter).await?.chunks(TASKS_PER_CALL) {
                let body = json!({ "cluster": cluster, "tasks": some, "include": ["TAGS"] });
                let Described { tasks } = self
                    .call(&Call::json("ecs", TARGET, "DescribeTasks", &body))
                    .await?;
                found.extend(
                    tasks
                        .iter()
                        .filter(|task| task.matches(wanted))
                        .map(Task::addresses),
                );
            }
        }
        Ok(found)
    }

    async fn list(&self, action: &'static str, mut body: Value) -> Result<Vec<String>> {
        let mut arns = Vec::new();
        loop {
            let page: Page = self.call(&Call::json("ecs", TARGET, action, &body)).await?;
            arns.extend(page.arns);
            match page.next_token.filter(|token| !token.is_empty()) {
                Some(next) => body["nextToken"] = next.into(),
                None => return Ok(arns),
            }
        }
    }
}
