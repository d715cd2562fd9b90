//! The EC2 instance's own tags, which can say where the instance is to join.

use std::str::FromStr;
use std::time::Duration;

use devvm_client::aws::{self, Aws, Tags};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::{Address, Digest, GroupName, Invalid, closest};

const SERVER: &str = "devvm:server";

#[derive(clap::Args)]
pub struct TagOptions {
    /// How long to wait for tags that are throttled, or have yet to appear after a launch
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u64).range(5..=3600))]
    wait: u64,
}

/// Where to join.
pub struct JoinTarget {
    pub server: Address,
    pub group: Option<GroupName>,
    pub pin: Option<Digest>,
}

impl TagOptions {
    pub fn read(&self, enough: impl Fn(&Tags) -> bool) -> Result<Tags> {
        let retries = aws::Retries::noted(Duration::from_secs(self.wait));
        let tags = aws::block_on(async { Aws::new(None, retries).await?.own_tags(enough).await });
        tags.context("cannot read this instance's tags")
    }

    pub fn join_target(&self) -> Result<JoinTarget> {
        let tags = self.read(|tags| {
            tags.keys()
                .any(|key| key.trim().eq_ignore_ascii_case(SERVER))
        })?;
        let Some(server) = value(&tags, SERVER)? else {
            let failure = match tags.len() {
                0 => Failure::new("AWS answered, and this instance has no tags"),
                count => Failure::new(format_args!(
                    "none of this instance's {count} tags is {SERVER}"
                )),
            };
            let others = tags
                .keys()
                .map(String::as_str)
                .filter(|key| !["devvm:group", "devvm:pin"].contains(key));
            return Err(match closest(SERVER, others) {
                Some(close) => failure.hint(format_args!("if {close} is meant, rename it")),
                None => failure.hint(format_args!("tag it with {SERVER}, or give --server")),
            });
        };
        Ok(JoinTarget {
            server,
            group: value(&tags, "devvm:group")?,
            pin: value(&tags, "devvm:pin")?,
        })
    }
}

fn value<T: FromStr<Err = Invalid>>(tags: &Tags, name: &str) -> Result<Option<T>> {
    let mut fitting = tags
        .iter()
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    let Some((_, text)) = fitting.next() else {
        return Ok(None);
    };
    let read = match fitting.any(|(_, other)| other != text) {
        true => Err(Failure::new("it is there twice, in different letter cases")),
        false => text.parse().map(Some).map_err(Failure::new),
    };
    read.map_err(|why| {
        why.within(format_args!("cannot use the tag {name}"))
            .hint("mend that tag")
    })
}
