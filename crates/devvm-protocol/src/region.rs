//! AWS's regions, and the partitions that they belong to.

use std::str::FromStr;

use crate::Invalid;
use crate::text::{excerpt, unwrap_paste};

/// Each partition's name, its domain, and what its regions start with. The widest comes last.
pub(crate) const PARTITIONS: [(&str, &str, &[&str]); 8] = [
    ("aws-cn", "amazonaws.com.cn", &["cn"]),
    ("aws-us-gov", "amazonaws.com", &["us-gov"]),
    ("aws-iso", "c2s.ic.gov", &["us-iso"]),
    ("aws-iso-b", "sc2s.sgov.gov", &["us-isob"]),
    ("aws-iso-e", "cloud.adc-e.uk", &["eu-isoe"]),
    ("aws-iso-f", "csp.hci.ic.gov", &["us-isof"]),
    ("aws-eusc", "amazonaws.eu", &["eusc-de"]),
    (
        "aws",
        "amazonaws.com",
        &["us", "eu", "ap", "sa", "ca", "me", "af", "il", "mx"],
    ),
];

text_type! {
    /// The name of an AWS region. It becomes a part of a host name, so its form is strict.
    Region
}

impl Region {
    /// The domain of its partition. `None` for a region of a partition that is not listed here.
    pub(crate) fn known_domain(&self) -> Option<&'static str> {
        let area = self.0.rsplitn(3, '-').nth(2)?;
        PARTITIONS
            .iter()
            .find(|(_, _, areas)| areas.contains(&area))
            .map(|(_, domain, _)| *domain)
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
