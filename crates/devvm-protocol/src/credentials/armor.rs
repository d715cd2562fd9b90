//! The text form of every credential: `devvm_<kind>_`, then base32 of the bytes and a checksum.
//!
//! That form is one word to a shell and to a double click, it survives a change of letter case and
//! line wrapping, and the checksum tells a damaged copy from a wrong key without asking the server.

use data_encoding::BASE32_NOPAD;

use crate::text::redact::{ALL, Armor};
use crate::text::unwrap_paste;
use crate::{Digest, Invalid};

const CHECKSUM: usize = 4;

impl Armor {
    pub(crate) fn encode(&self, payload: &[u8]) -> String {
        let bytes = [payload, &Digest::of(payload).0[..CHECKSUM]].concat();
        format!(
            "{}{}",
            self.prefix,
            BASE32_NOPAD.encode(&bytes).to_ascii_lowercase()
        )
    }

    pub(crate) fn decode(&self, text: &str) -> Result<Vec<u8>, Invalid> {
        let Self { prefix, name } = self;
        let word = unwrap_paste(text)
            .split_whitespace()
            .collect::<String>()
            .to_ascii_lowercase();
        let Some(body) = word.strip_prefix(prefix) else {
            return Err(
                match ALL.iter().find(|other| word.starts_with(other.prefix)) {
                    Some(other) => invalid!("this is a {}, not a {name}", other.name),
                    None if word.is_empty() => invalid!("the {name} is empty"),
                    None => invalid!("this is not a {name}, which starts with {prefix}"),
                },
            );
        };
        let bytes = BASE32_NOPAD
            .decode(body.to_ascii_uppercase().as_bytes())
            .unwrap_or_default();
        match bytes.split_last_chunk::<CHECKSUM>() {
            Some((payload, sum)) if Digest::of(payload).0.starts_with(sum) => Ok(payload.to_vec()),
            _ => Err(invalid!(
                "the {name} is cut off or mistyped: its checksum does not match"
            )),
        }
    }

    pub(crate) fn too_new(&self) -> Invalid {
        invalid!("the {} was made by a newer devvm than this one", self.name)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::text::redact::{LOGIN, SERVICE_KEY, TICKET, redact};

    #[test]
    fn a_pasted_credential_is_the_clean_one() {
        let clean = SERVICE_KEY.encode(&[7; 40]);
        let wrapped = format!("{}\r\n  {}", &clean[..30], &clean[30..]);
        for text in [
            format!("\u{feff}{clean}\r\n"),
            format!("  \"{clean}\"\u{a0}"),
            clean.to_uppercase(),
            wrapped,
        ] {
            assert_eq!(SERVICE_KEY.decode(&text), Ok(vec![7; 40]), "{text:?}");
        }
    }

    #[test]
    fn a_credential_cut_off_anywhere_says_so() {
        let whole = TICKET.encode(&[7; 40]);
        for end in TICKET.prefix.len()..whole.len() {
            assert!(
                TICKET
                    .decode(&whole[..end])
                    .unwrap_err()
                    .0
                    .contains("cut off")
            );
        }
    }

    #[test]
    fn another_kind_of_credential_is_named() {
        let error = TICKET.decode(&SERVICE_KEY.encode(&[1; 32])).unwrap_err();
        assert_eq!(error.0, "this is a service key, not a ticket");
    }

    #[test]
    fn every_credential_in_a_message_is_masked() {
        let (key, login) = (SERVICE_KEY.encode(&[1; 32]), LOGIN.encode(&[2; 32]));
        let text = format!("é {key}, {} and '{login}'", key.to_uppercase());
        assert_eq!(
            redact(&text),
            "é devvm_key_***, DEVVM_KEY_*** and 'devvm_login_***'"
        );
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn masking_takes_any_text(text in "(devvm_key_|devvm_vm_|DEVVM_|[a-z]{0,9}|\\PC){0,12}") {
            prop_assert_eq!(redact(&redact(&text)), redact(&text));
        }
    }
}
