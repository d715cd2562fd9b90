//! EC2's two calls, with all their pages.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use devvm_local::Result;
use devvm_protocol::Discovery;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::api::Call;
use super::{Aws, Found, Tags};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    #[serde(rename = "reservationSet", alias = "tagSet")]
    set: Set<T>,
    next_token: Option<String>,
}

#[derive(Deserialize)]
struct Set<T> {
    #[serde(default = "Vec::new")]
    item: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reservation {
    instances_set: Set<Instance>,
}

/// An address that an instance lacks may be absent or empty.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Instance {
    instance_id: String,
    private_ip_address: Option<String>,
    ip_address: Option<String>,
    network_interface_set: Option<Set<Interface>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Interface {
    ipv6_addresses_set: Option<Set<V6>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct V6 {
    ipv6_address: Ipv6Addr,
}

impl Instance {
    fn addresses(&self, kind: Option<&str>) -> Vec<IpAddr> {
        let v4 = |text: &Option<String>| text.as_ref()?.parse::<Ipv4Addr>().ok().map(IpAddr::V4);
        match kind {
            Some("public_v4") => Vec::from_iter(v4(&self.ip_address)),
            Some("public_v6") => (self.network_interface_set.iter().flat_map(|set| &set.item))
                .flat_map(|interface| {
                    interface
                        .ipv6_addresses_set
                        .iter()
                        .flat_map(|set| &set.item)
                })
                .map(|address| address.ipv6_address.into())
                .collect(),
            _ => Vec::from_iter(v4(&self.private_ip_address)),
        }
    }
}

impl Aws {
    /// The addresses of each running instance that matches. Some may have none of the asked kind.
    pub(super) async fn instances(&self, wanted: &Discovery) -> Result<Vec<Vec<Found>>> {
        let mut filters: Vec<_> = wanted
            .tags()
            .map(|(key, value)| (format!("tag:{key}"), value))
            .collect();
        filters.push(("instance-state-name".to_owned(), "running"));
        let reservations: Vec<Reservation> = self.describe("DescribeInstances", &filters).await?;
        let found = |instance: Instance| {
            let addresses = instance.addresses(wanted.get("addr_type")).into_iter();
            addresses
                .map(|address| Found {
                    address,
                    id: instance.instance_id.clone(),
                })
                .collect()
        };
        Ok(reservations
            .into_iter()
            .flat_map(|r| r.instances_set.item)
            .map(found)
            .collect())
    }

    pub(super) async fn tags_of(&self, instance: &str) -> Result<Tags> {
        #[derive(Deserialize)]
        struct Tag {
            key: String,
            #[serde(default)]
            value: String,
        }
        let filter = [("resource-id".to_owned(), instance)];
        let tags: Vec<Tag> = self.describe("DescribeTags", &filter).await?;
        Ok(tags.into_iter().map(|tag| (tag.key, tag.value)).collect())
    }

    async fn describe<T: DeserializeOwned>(
        &self,
        action: &'static str,
        filters: &[(String, &str)],
    ) -> Result<Vec<T>> {
        // Without this, EC2 tries to put everything into one answer.
        let mut fields = vec![("MaxResults".to_owned(), "1000".to_owned())];
        for ((name, value), number) in filters.iter().zip(1..) {
            fields.push((format!("Filter.{number}.Name"), name.clone()));
            fields.push((format!("Filter.{number}.Value.1"), (*value).to_owned()));
        }
        let mut items = Vec::new();
        let first_page = fields.len();
        loop {
            let page: Page<T> = self
                .call(&Call::form("ec2", "2016-11-15", action, &fields))
                .await?;
            items.extend(page.set.item);
            let Some(next) = page.next_token.filter(|token| !token.is_empty()) else {
                return Ok(items);
            };
            fields.truncate(first_page);
            fields.push(("NextToken".to_owned(), next));
        }
    }
}
