//! IAM identities: the one that STS reports, and those that an operator lists.

use std::str::FromStr;

use super::region::PARTITIONS;
use crate::Invalid;
use crate::text::{excerpt, unwrap_paste};

/// IAM lets only Identity Center make roles with such names.
const IDENTITY_CENTER: &str = "awsreservedsso_";

text_type! {
    /// Who signed a request, as STS says it: a user, a session of a role, a federated user or root.
    Arn
}

text_type! {
    /// A role or user of one account, without its path. An Identity Center role may end in `_*`.
    Principal
}

impl Arn {
    /// Whether this ARN always means the same person: an IAM user, or a session of Identity Center.
    /// The caller of any other role may choose its session's name.
    pub fn is_a_person(&self) -> bool {
        Parts::of(&self.0).is_some_and(|parts| match (parts.kind, parts.names.as_slice()) {
            ("assumed-role", [role, _]) => role.to_ascii_lowercase().starts_with(IDENTITY_CENTER),
            (kind, _) => kind == "user",
        })
    }

    /// What an operator would list to admit this caller. A federated user chooses its own name, and
    /// has none.
    pub fn principal(&self) -> Option<Principal> {
        let Parts {
            partition,
            account,
            kind,
            names,
            ..
        } = Parts::of(&self.0)?;
        Some(Principal(match (kind, names.as_slice()) {
            ("assumed-role", [role, _]) => format!("arn:{partition}:iam::{account}:role/{role}"),
            ("user", [.., user]) => format!("arn:{partition}:iam::{account}:user/{user}"),
            ("root", _) => self.0.clone(),
            _ => return None,
        }))
    }
}

impl FromStr for Arn {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match Parts::of(text).as_ref().map(Parts::shape) {
            Some(("sts", "assumed-role", 2) | ("sts", "federated-user", 1))
            | Some(("iam", "user", 1..) | ("iam", "root", 0))
                if !text.ends_with('*') =>
            {
                Ok(Self(text.to_owned()))
            }
            _ => Err(invalid!("{} is not the ARN of a caller", excerpt(text))),
        }
    }
}

impl Principal {
    /// Names ignore letter case, as in IAM.
    pub fn admits(&self, caller: &Arn) -> bool {
        let Some(seen) = caller.principal() else {
            return false;
        };
        let listed = self.0.to_ascii_lowercase();
        let seen = seen.0.to_ascii_lowercase();
        match listed.strip_suffix('*') {
            // The `*` stands only for Identity Center's random suffix. Otherwise `Dev_*` would also
            // admit the permission set `Dev_Admin`.
            Some(stem) => seen.strip_prefix(stem).is_some_and(|suffix| {
                suffix.len() == 16 && suffix.bytes().all(|b| b.is_ascii_hexdigit())
            }),
            None => listed == seen,
        }
    }
}

impl FromStr for Principal {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let mut text = unwrap_paste(text).to_owned();
        let head = text.find('/').unwrap_or(text.len());
        text[..head].make_ascii_lowercase();
        let refuse = |why: &str| invalid!("{} {why}", excerpt(&text));
        let like = "is not like arn:aws:iam::111122223333:role/NAME, or user/NAME";
        let parts = Parts::of(&text).ok_or_else(|| refuse(like))?;
        let Parts {
            partition,
            service,
            account,
            kind,
            names,
        } = &parts;
        let name = names
            .last()
            .map(|name| format!("/{name}"))
            .unwrap_or_default();
        let may_vary = *kind == "role"
            && name
                .to_ascii_lowercase()
                .starts_with(&format!("/{IDENTITY_CENTER}"))
            && name.ends_with("_*");
        match parts.shape() {
            _ if name.ends_with('*') && !may_vary => Err(refuse(
                "has a wildcard, which only AWSReservedSSO_PERMISSIONSET_* may have",
            )),
            ("sts", "assumed-role", 2) => Err(refuse(&format!(
                "is one session of a role; list the role, arn:{partition}:iam::{account}:role/{}",
                names[0]
            ))),
            ("iam", "role" | "user", 1..) | ("iam", "root", 0) => Ok(Self(format!(
                "arn:{partition}:{service}::{account}:{kind}{name}"
            ))),
            _ => Err(refuse(like)),
        }
    }
}

struct Parts<'a> {
    partition: &'a str,
    service: &'a str,
    account: &'a str,
    kind: &'a str,
    /// The path and the name, or the role and the session.
    names: Vec<&'a str>,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let fields: Vec<_> = text.splitn(6, ':').collect();
        let ["arn", partition, service, "", account, resource] = fields[..] else {
            return None;
        };
        let mut names = resource.split('/');
        let parts = Self {
            partition,
            service,
            account,
            kind: names.next()?,
            names: names.collect(),
        };
        let is_name = |name: &&str| {
            let fits = |b: u8| b.is_ascii_alphanumeric() || b"+=,.@_-".contains(&b);
            let stem = name
                .strip_suffix('*')
                .filter(|_| text.find('*') == Some(text.len() - 1));
            !name.is_empty() && stem.unwrap_or(name).bytes().all(fits)
        };
        // A path may hold any visible character.
        let path = if service == "iam" {
            parts.names.len().saturating_sub(1)
        } else {
            0
        };
        let is_sound = text.len() <= 2048
            && text.bytes().all(|b| b.is_ascii_graphic())
            && PARTITIONS.iter().any(|known| known.name == partition)
            && account.len() == 12
            && account.bytes().all(|b| b.is_ascii_digit())
            && parts.names[path..].iter().all(is_name);
        is_sound.then_some(parts)
    }

    fn shape(&self) -> (&str, &str, usize) {
        (self.service, self.kind, self.names.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn admits(listed: &str, caller: &str) -> bool {
        let listed: Principal = format!("arn:aws:iam::111122223333:{listed}")
            .parse()
            .unwrap();
        listed.admits(&caller.replace("ACCOUNT", "111122223333").parse().unwrap())
    }

    #[test]
    fn a_role_matches_its_sessions_whatever_its_path_and_case() {
        assert!(admits(
            "role/team/a/Dev",
            "arn:aws:sts::ACCOUNT:assumed-role/dev/me@example.com"
        ));
        assert!(admits("user/ci", "arn:aws:iam::ACCOUNT:user/robots/CI"));
    }

    #[test]
    fn nothing_else_does() {
        for (listed, caller) in [
            ("role/dev", "arn:aws:sts::999922223333:assumed-role/dev/s"),
            ("role/dev", "arn:aws-cn:sts::ACCOUNT:assumed-role/dev/s"),
            ("role/dev", "arn:aws:sts::ACCOUNT:assumed-role/dev2/s"),
            ("role/dev", "arn:aws:sts::ACCOUNT:assumed-role/other/dev"),
            ("role/dev", "arn:aws:iam::ACCOUNT:user/dev"),
            ("user/dev", "arn:aws:iam::ACCOUNT:user/dev/other"),
            ("user/dev", "arn:aws:sts::ACCOUNT:federated-user/dev"),
            ("root", "arn:aws:iam::ACCOUNT:user/root"),
        ] {
            assert!(!admits(listed, caller), "{listed} {caller}");
        }
    }

    #[test]
    fn an_identity_center_role_may_leave_its_suffix_open() {
        let listed = "role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_Dev_*";
        let of = |set| {
            format!("arn:aws:sts::ACCOUNT:assumed-role/AWSReservedSSO_{set}_0123456789abcdef/me")
        };
        assert!(admits(listed, &of("Dev")));
        assert!(!admits(listed, &of("Dev_Admin")));
    }

    #[test]
    fn a_list_that_would_say_less_than_it_grants_is_refused() {
        for (text, why) in [
            ("arn:aws:iam::111122223333:role/*", "wildcard"),
            ("arn:aws:iam::*:role/dev", "is not like"),
            (
                "arn:aws:sts::111122223333:assumed-role/dev/me",
                "111122223333:role/dev",
            ),
            ("arn:aws:sts::111122223333:federated-user/me", "is not like"),
            ("arn:aws:iam::111122223333:group/devs", "is not like"),
        ] {
            assert!(
                text.parse::<Principal>().unwrap_err().0.contains(why),
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn the_line_that_a_refusal_suggests_admits_the_caller(
            text in "arn:aws(-cn)?:(iam|sts)::[0-9]{12}:(root|user|assumed-role|federated-user)(/[a-zA-Z*:=@]{0,3}){0,3}"
        ) {
            if let Ok(caller) = text.parse::<Arn>() && let Some(line) = caller.principal() {
                prop_assert!(line.as_str().parse::<Principal>().unwrap().admits(&caller));
            }
        }
    }
}
