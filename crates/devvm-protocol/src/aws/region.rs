//! AWS's regions, and the partitions that they belong to.

use std::str::FromStr;

use crate::Invalid;
use crate::text::{excerpt, unwrap_paste};

pub struct Partition {
    pub name: &'static str,
    pub domain: &'static str,
    /// The domain of its endpoints that have IPv6 too.
    pub dual_stack_domain: &'static str,
    /// What its regions start with.
    areas: &'static [&'static str],
}

pub const COMMERCIAL: Partition = partition(
    "aws",
    ["amazonaws.com", "api.aws"],
    &["us", "eu", "ap", "sa", "ca", "me", "af", "il", "mx"],
);

pub(crate) const PARTITIONS: [Partition; 8] = [
    COMMERCIAL,
    partition(
        "aws-cn",
        ["amazonaws.com.cn", "api.amazonwebservices.com.cn"],
        &["cn"],
    ),
    partition("aws-us-gov", ["amazonaws.com", "api.aws"], &["us-gov"]),
    partition("aws-iso", ["c2s.ic.gov", "api.aws.ic.gov"], &["us-iso"]),
    partition(
        "aws-iso-b",
        ["sc2s.sgov.gov", "api.aws.scloud"],
        &["us-isob"],
    ),
    partition(
        "aws-iso-e",
        ["cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"],
        &["eu-isoe"],
    ),
    partition(
        "aws-iso-f",
        ["csp.hci.ic.gov", "api.aws.hci.ic.gov"],
        &["us-isof"],
    ),
    partition(
        "aws-eusc",
        ["amazonaws.eu", "api.amazonwebservices.eu"],
        &["eusc-de"],
    ),
];

const fn partition(
    name: &'static str,
    [domain, dual_stack_domain]: [&'static str; 2],
    areas: &'static [&'static str],
) -> Partition {
    Partition {
        name,
        domain,
        dual_stack_domain,
        areas,
    }
}

text_type! {
    /// The name of an AWS region. It becomes a part of a host name, so its form is strict.
    Region
}

impl Region {
    /// `None` for a region of a partition that is not listed here.
    pub fn partition(&self) -> Option<&'static Partition> {
        let area = self.0.rsplitn(3, '-').nth(2)?;
        PARTITIONS
            .iter()
            .find(|partition| partition.areas.contains(&area))
    }
}

impl FromStr for Region {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let name = unwrap_paste(text).to_ascii_lowercase();
        let parts: Vec<_> = name.split('-').collect();
        let all = |part: &str, fits: fn(&u8) -> bool| {
            (1..=16).contains(&part.len()) && part.as_bytes().iter().all(fits)
        };
        match parts.split_last() {
            Some((number, words @ ([_, _] | [_, _, _])))
                if all(number, u8::is_ascii_digit)
                    && words.iter().all(|word| all(word, u8::is_ascii_lowercase)) =>
            {
                Ok(Self(name))
            }
            _ => Err(invalid!(
                "{} is not an AWS region such as us-east-1",
                excerpt(text)
            )),
        }
    }
}
