//! Ids and names. Their alphabets are what keeps patterns and paths away from Salt.

use std::str::FromStr;

use crate::Invalid;
use crate::text::{excerpt, unwrap_paste};

const HEX_DIGITS: usize = 16;
const HOST_NAME_LIMIT: usize = 63;

text_type! {
    /// A minion id: a group's prefix and 16 lowercase hex digits, which is also a host name.
    VmId
}

impl VmId {
    /// What each of a new id's 16 places may hold. Digits and letters take turns, so that the id
    /// spells no word: a top file's `'*db*'` would match one in 18 ids of any hex digits.
    pub fn shape() -> impl Iterator<Item = &'static [u8]> {
        let turns: [&[u8]; 2] = [b"0123456789", b"abcdef"];
        turns.into_iter().cycle().take(HEX_DIGITS)
    }

    pub fn generate(prefix: &Prefix) -> Self {
        let pick = |choices: &[u8]| char::from(choices[rand::random_range(..choices.len())]);
        Self(prefix.to_string() + &Self::shape().map(pick).collect::<String>())
    }

    /// Whether `generate` could have given this id. Older ids, and the webhook recipe's, have any
    /// hex digits.
    pub fn has_shape(&self) -> bool {
        let digits = self.0.bytes().skip(self.0.len() - HEX_DIGITS);
        Self::shape()
            .zip(digits)
            .all(|(choices, digit)| choices.contains(&digit))
    }

    /// Parses an id that a person typed or pasted. `from_str` is the strict form, for the wire.
    pub fn from_pasted(text: &str) -> Result<Self, Invalid> {
        unwrap_paste(text).to_ascii_lowercase().parse()
    }

    pub fn prefix(&self) -> Prefix {
        Prefix(self.0[..self.0.len() - HEX_DIGITS].to_owned())
    }
}

impl FromStr for VmId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        check_host_label("VM id", text, HOST_NAME_LIMIT)?;
        let digits = text.bytes().rev().take_while(u8::is_ascii_hexdigit).count();
        if digits < HEX_DIGITS || text.len() == HEX_DIGITS {
            return Err(invalid!(
                "the VM id {} is not a prefix followed by 16 lowercase hex digits",
                excerpt(text)
            ));
        }
        Ok(Self(text.to_owned()))
    }
}

text_type! {
    /// What the ids of one group start with, such as `linux-dev-vm-`.
    Prefix
}

impl Prefix {
    /// Whether a `top.sls` glob on one of the two prefixes would match ids of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }
}

impl FromStr for Prefix {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        check_host_label("prefix", text, HOST_NAME_LIMIT - HEX_DIGITS)?;
        Ok(Self(text.to_owned()))
    }
}

text_type! {
    /// The name of a group. People type these, so letter case and surrounding spaces do not count.
    GroupName
}

impl GroupName {
    pub fn join<'a>(groups: impl IntoIterator<Item = &'a Self>, separator: &str) -> String {
        Vec::from_iter(groups.into_iter().map(Self::as_str)).join(separator)
    }

    /// Such as "group dev" or "groups dev, qa".
    pub fn in_words<'a>(groups: impl IntoIterator<Item = &'a Self>) -> String {
        let groups = Vec::from_iter(groups);
        let noun = if groups.len() == 1 { "group" } else { "groups" };
        format!("{noun} {}", Self::join(groups, ", "))
    }
}

impl FromStr for GroupName {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let name = unwrap_paste(text).to_ascii_lowercase();
        check_host_label("group name", &name, HOST_NAME_LIMIT)?;
        Ok(Self(name))
    }
}

text_type! {
    /// A processor architecture, as Linux's `uname -m` spells it.
    Arch
}

impl FromStr for Arch {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let fits = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_';
        if !(1..=32).contains(&text.len()) || !text.bytes().all(fits) {
            return Err(invalid!(
                "{} is not an architecture such as x86_64",
                excerpt(text)
            ));
        }
        Ok(Self(text.to_owned()))
    }
}

text_type! {
    /// Free text from a user: an owner's name, a project or a machine's name.
    Label
}

impl Label {
    pub const LIMIT: usize = 256;

    /// Like `from_str`, but keeps the end of a text that is too long, as suits a path.
    pub fn from_tail(text: &str) -> Result<Self, Invalid> {
        if text.len() <= Self::LIMIT {
            return text.parse();
        }
        let start = text.ceil_char_boundary(text.len() - Self::LIMIT + '…'.len_utf8());
        format!("…{}", &text[start..]).parse()
    }
}

impl FromStr for Label {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        if text.is_empty() {
            return Err(invalid!("a name cannot be empty"));
        }
        if text.len() > Self::LIMIT {
            let length = text.len();
            let limit = Self::LIMIT;
            return Err(invalid!(
                "the name has {length} bytes, and the limit is {limit}"
            ));
        }
        if let Some(control) = text.chars().find(|c| c.is_control()) {
            return Err(invalid!("the name holds the control character {control:?}"));
        }
        Ok(Self(text.to_owned()))
    }
}

fn check_host_label(what: &str, text: &str, limit: usize) -> Result<(), Invalid> {
    let fits = |c: &char| c.is_ascii_lowercase() || c.is_ascii_digit() || *c == '-';
    let fault = if let Some(stray) = text.chars().find(|c| !fits(c)) {
        format!("holds {stray:?}, and may hold only a-z, 0-9 and '-'")
    } else if text.is_empty() || text.starts_with('-') {
        "must start with a letter or a digit".to_owned()
    } else if text.len() > limit {
        format!("has {} characters, and the limit is {limit}", text.len())
    } else {
        return Ok(());
    };
    Err(invalid!("the {what} {} {fault}", excerpt(text)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ID: &str = "linux-dev-vm-0123456789abcdef";

    #[test]
    fn an_id_that_salt_would_take_as_a_pattern_or_path_is_refused_by_its_character() {
        for stray in ['*', '?', '[', ',', '/', '\n', ' ', '.', 'A', '\0', 'é'] {
            for text in [format!("{stray}{ID}"), format!("{ID}{stray}")] {
                let error = text.parse::<VmId>().unwrap_err().to_string();
                assert!(error.contains(&format!("holds {stray:?}")), "{error}");
            }
        }
    }

    #[test]
    fn an_id_needs_a_prefix_and_sixteen_digits_and_fits_a_host_name() {
        let long = format!("{}0123456789abcdef", "x".repeat(48));
        for text in [
            "",
            "prod-db",
            "0123456789abcdef",
            "vm-0123456789abcde",
            &long,
        ] {
            assert!(text.parse::<VmId>().is_err(), "{text}");
        }
        assert!(long[1..].parse::<VmId>().is_ok());
    }

    #[test]
    fn a_seventeenth_digit_belongs_to_another_prefix() {
        let id: VmId = "linux-dev-vm-a0123456789abcdef".parse().unwrap();
        assert_eq!(id.prefix().as_str(), "linux-dev-vm-a");
    }

    #[test]
    fn a_pasted_id_is_the_clean_id() {
        let pasted = format!("\u{feff} {}\r\n", ID.to_uppercase());
        assert_eq!(VmId::from_pasted(&pasted).unwrap().as_str(), ID);
    }

    #[test]
    fn a_label_has_a_limit_and_no_control_characters() {
        assert!("x".repeat(256).parse::<Label>().is_ok());
        assert!(
            "x".repeat(257)
                .parse::<Label>()
                .unwrap_err()
                .0
                .contains("limit is 256")
        );
        assert!(
            "a\x1b[2Jb"
                .parse::<Label>()
                .unwrap_err()
                .0
                .contains("\\u{1b}")
        );
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn a_drawn_id_parses_and_keeps_its_prefix(text in "[a-z0-9][a-z0-9-]{0,46}") {
            let prefix: Prefix = text.parse().unwrap();
            let id: VmId = VmId::generate(&prefix).as_str().parse().unwrap();
            prop_assert_eq!(id.prefix(), prefix);
            prop_assert!(id.has_shape());
        }

        #[test]
        fn an_id_with_two_digits_or_two_letters_in_a_row_lacks_the_shape(
            digits in "([0-9][a-f]){8}",
            pair in "[0-9]{2}|[a-f]{2}",
            place in 0..15usize,
        ) {
            let id = |digits: &str| format!("vm-{digits}").parse::<VmId>().unwrap();
            prop_assert!(id(&digits).has_shape());
            let mut spelt = digits.clone();
            spelt.replace_range(place..place + 2, &pair);
            prop_assert!(!id(&spelt).has_shape());
        }

        #[test]
        fn a_long_path_keeps_its_end(path in "/[a-zé€/]{1,400}") {
            let label = Label::from_tail(&path).unwrap();
            prop_assert!(path.ends_with(label.as_str().trim_start_matches('…')));
        }
    }
}
