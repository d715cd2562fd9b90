//! What a server says of itself with every answer: where it can be reached, and under which CAs.
//!
//! Clients keep the announcement. That is how a server moves, or replaces its CA, without anyone
//! touching them.

use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Digest, ServerUrl};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Announcement {
    /// The answering server's own URLs come first.
    pub urls: Vec<ServerUrl>,
    /// The signing CA's pin comes first. There are two while the CA is being replaced.
    pub pins: Vec<Digest>,
}

impl Announcement {
    pub const URLS_HEADER: &str = "devvm-urls";
    /// A request has this header too, with the pins that its client trusts. It is empty if the
    /// client goes by no pin.
    pub const PINS_HEADER: &str = "devvm-pins";

    pub fn new(urls: Vec<ServerUrl>, pins: Vec<Digest>) -> Self {
        Self { urls, pins }
    }

    /// `None` unless both headers can be read whole, and neither is empty.
    pub fn from_headers(urls: &str, pins: &str) -> Option<Self> {
        Some(Self::new(parse_list(urls)?, parse_list(pins)?))
    }

    /// The value of either header.
    pub fn header_value(items: &[impl Display]) -> String {
        let texts: Vec<_> = items.iter().map(ToString::to_string).collect();
        texts.join(",")
    }

    pub fn is_empty(&self) -> bool {
        self.urls.is_empty() && self.pins.is_empty()
    }
}

fn parse_list<T: FromStr>(text: &str) -> Option<Vec<T>> {
    text.split(',').map(|item| item.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_announcement_is_taken_whole_or_not_at_all() {
        let pins = [Digest::of("old"), Digest::of("new")];
        let value = Announcement::header_value(&pins);
        let whole = Announcement::from_headers("https://a:1, https://b:2", &value).unwrap();
        assert_eq!((whole.urls.len(), whole.pins), (2, pins.to_vec()));

        assert_eq!(Announcement::from_headers("https://a:1", ""), None);
        assert_eq!(
            Announcement::from_headers("https://a:1", &value[..90]),
            None
        );
        assert_eq!(Announcement::from_headers("http://a:1", &value), None);
    }
}
