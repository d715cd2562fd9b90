//! Parsing text into checked values: one error, and one way through serde.

/// Why some text is not the value that it was meant to be. It never holds a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub(crate) String);

macro_rules! invalid {
    ($($format:tt)*) => { $crate::Invalid(format!($($format)*)) };
}

/// Makes serde go through `FromStr`, and through `to_string` or the method named.
macro_rules! serde_as_text {
    ([$($generics:tt)*] $type:ty, $method:ident) => {
        impl<$($generics)*> serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.$method())
            }
        }

        impl<'de, $($generics)*> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
    ($type:ty) => {
        serde_as_text!([] $type, to_string);
    };
}

/// Declares a checked string. The caller supplies `FromStr`.
macro_rules! text_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        serde_as_text!($name);
    };
}

/// Drops what copying and pasting puts around a word: spaces, a byte-order mark, quotes.
pub(crate) fn unwrap_paste(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\"'`“”‘’".contains(c))
}

/// The start of a rejected text, quoted and escaped for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let text = crate::redact(text);
    // It may be a discovery string in the wrong place, with secrets.
    let head = text.split_inclusive('=').next().unwrap_or_default();
    let start: String = head.chars().take(80).collect();
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("{start:?}{more}")
}

/// The candidate that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), &name.to_lowercase());
    let scored = candidates.into_iter().map(|name| (likeness(name), name));
    scored
        .filter(|(score, _)| *score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
}

/// The same cases at every run, unless PROPTEST_RNG_SEED asks for others.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let mut config = Config {
        cases: 500,
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}
