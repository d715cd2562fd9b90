//! The credentials: 256 random bits each, masked in `Debug`, known to the server by digest only.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};

use crate::text::redact::{Armor, SERVICE_KEY};
use crate::{Digest, Invalid};

/// A developer's login to one group of one server.
pub type LoginToken = Token<kind::Login>;
/// Names one machine on a developer's host. Alone, it can only remove that machine's VM.
pub type MachineToken = Token<kind::Machine>;
/// The secret inside a [`Ticket`](crate::Ticket).
pub type Pass = Token<kind::Pass>;
/// Proves that a guest is the VM that registered an id.
pub type VmToken = Token<kind::Vm>;
/// A sign-in link to the fleet page, or the session that it was traded for.
pub type PageToken = Token<kind::Page>;

/// A plain credential of kind `K`. Serde writes it in the clear.
#[derive(Clone)]
pub struct Token<K>(SecretString, PhantomData<K>);

impl<K: Kind> Token<K> {
    pub fn generate() -> Self {
        Self::from_bytes(&rand::random())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self.expose())
    }

    fn from_bytes(bytes: &[u8; 32]) -> Self {
        Self(K::ARMOR.encode(bytes).into(), PhantomData)
    }
}

impl<K: Kind> FromStr for Token<K> {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let bytes = K::ARMOR
            .decode(text)?
            .try_into()
            .map_err(|_| K::ARMOR.too_new())?;
        Ok(Self::from_bytes(&bytes))
    }
}

impl<K> fmt::Debug for Token<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(***)")
    }
}

serde_as_text!([K: Kind] Token<K>, expose);

/// A group's shared key. One that a devvm server made also carries what is needed to trust that
/// server. Any other word is taken as a key of the webhook recipe, which a server can import.
#[derive(Clone, Debug)]
pub struct ServiceKey {
    text: SecretString,
    server: Option<Digest>,
    pinned: bool,
}

impl ServiceKey {
    /// The payload is this version, the `pinned` flag, the secret and the server's pin.
    const VERSION: u8 = 1;

    /// `pinned` is false where an operator's own certificate decides whom to trust.
    pub fn generate(server: Digest, pinned: bool) -> Self {
        let secret: [u8; 32] = rand::random();
        let payload = [&[Self::VERSION, pinned.into()][..], &secret, &server.0].concat();
        Self {
            text: SERVICE_KEY.encode(&payload).into(),
            server: Some(server),
            pinned,
        }
    }

    pub fn expose(&self) -> &str {
        self.text.expose_secret()
    }

    /// A key that is all hex digits has the same digest in either letter case. In any other key,
    /// case counts. The text itself is never changed, since the recipe's reactor compares it
    /// exactly.
    pub fn digest(&self) -> Digest {
        let text = self.expose();
        let is_hex = text.bytes().all(|b| b.is_ascii_hexdigit());
        if is_hex {
            Digest::of(text.to_ascii_lowercase())
        } else {
            Digest::of(text)
        }
    }

    /// The pin of the CA of the server that made this key, which also names that server.
    pub fn server(&self) -> Option<Digest> {
        self.server
    }

    /// The pin to hold the server to, unless it uses an operator's own certificate.
    pub fn pin(&self) -> Option<Digest> {
        self.server.filter(|_| self.pinned)
    }
}

impl FromStr for ServiceKey {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let word = crate::text::unwrap_paste(text);
        let is_ours = word.to_ascii_lowercase().contains("devvm_");
        if !is_ours && (8..=256).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_graphic())
        {
            return Ok(Self {
                text: word.into(),
                server: None,
                pinned: false,
            });
        }
        let payload = SERVICE_KEY.decode(text)?;
        match payload.split_last_chunk() {
            Some(([Self::VERSION, pinned, secret @ ..], server)) if secret.len() == 32 => {
                Ok(Self {
                    text: SERVICE_KEY.encode(&payload).into(),
                    server: Some(Digest(*server)),
                    pinned: *pinned != 0,
                })
            }
            _ => Err(SERVICE_KEY.too_new()),
        }
    }
}

serde_as_text!([] ServiceKey, expose);

/// One of the types in [`kind`].
pub trait Kind {
    #[doc(hidden)]
    const ARMOR: Armor;
}

/// The kinds of [`Token`], which keep one from being passed for another.
pub mod kind {
    use crate::text::redact::{Armor, LOGIN, MACHINE, PAGE, PASS, VM};

    macro_rules! kinds {
        ($($name:ident = $armor:ident),*) => {$(
            #[derive(Clone)]
            pub enum $name {}

            impl super::Kind for $name {
                const ARMOR: Armor = $armor;
            }
        )*};
    }
    kinds!(
        Login = LOGIN,
        Machine = MACHINE,
        Pass = PASS,
        Vm = VM,
        Page = PAGE
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_key_carries_its_servers_pin_however_it_was_pasted() {
        let pin = Digest::of("ca");
        let key = ServiceKey::generate(pin, true);
        let pasted: ServiceKey = format!(" {}\r\n", key.expose().to_uppercase())
            .parse()
            .unwrap();
        assert_eq!((pasted.digest(), pasted.pin()), (key.digest(), Some(pin)));

        let unpinned: ServiceKey = ServiceKey::generate(pin, false).expose().parse().unwrap();
        assert_eq!((unpinned.server(), unpinned.pin()), (Some(pin), None));
    }

    #[test]
    fn a_recipes_key_is_a_word_that_keeps_its_case_unless_it_is_hex() {
        for (text, clean) in [
            (" 0123ABCDEF\r\n", "0123abcdef"),
            ("\u{feff}Tr0ub4dor&3", "Tr0ub4dor&3"),
        ] {
            let key: ServiceKey = text.parse().unwrap();
            assert_eq!((key.digest(), key.server()), (Digest::of(clean), None));
            assert!(text.contains(key.expose()));
        }
        for text in ["short", "two words here", "KEY=devvm_key_abcdefgh"] {
            assert!(text.parse::<ServiceKey>().is_err(), "{text}");
        }
    }

    #[test]
    fn debug_output_holds_no_secret() {
        let key = ServiceKey::generate(Digest::of("ca"), true);
        let login = LoginToken::generate();
        assert!(!format!("{key:?} {login:?}").contains("devvm_"));
    }

    #[test]
    fn one_kind_of_token_is_not_another() {
        assert!(
            MachineToken::generate()
                .expose()
                .parse::<LoginToken>()
                .is_err()
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn a_key_that_parses_is_the_same_key_when_it_is_sent(text in "[ \"'\r\n]{0,2}[ -~é]{6,12}[ \"'\r\n]{0,2}") {
            if let Ok(key) = text.parse::<ServiceKey>() {
                assert_eq!(key.expose().parse::<ServiceKey>().unwrap().digest(), key.digest());
            }
        }
    }
}
