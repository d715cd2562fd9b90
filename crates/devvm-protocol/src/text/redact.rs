//! How each kind of credential starts, and masking credentials in text.

/// The text form of one kind of credential.
pub struct Armor {
    pub(crate) prefix: &'static str,
    pub(crate) name: &'static str,
}

pub(crate) const SERVICE_KEY: Armor = Armor {
    prefix: "devvm_key_",
    name: "service key",
};
pub(crate) const LOGIN: Armor = Armor {
    prefix: "devvm_login_",
    name: "login token",
};
pub(crate) const MACHINE: Armor = Armor {
    prefix: "devvm_machine_",
    name: "machine token",
};
pub(crate) const TICKET: Armor = Armor {
    prefix: "devvm_ticket_",
    name: "ticket",
};
pub(crate) const PASS: Armor = Armor {
    prefix: "devvm_pass_",
    name: "ticket's pass",
};
pub(crate) const PAGE: Armor = Armor {
    prefix: "devvm_page_",
    name: "page token",
};
pub(crate) const VM: Armor = Armor {
    prefix: "devvm_vm_",
    name: "VM token",
};
pub(crate) const ALL: [Armor; 7] = [SERVICE_KEY, LOGIN, MACHINE, TICKET, PASS, VM, PAGE];

/// Masks every credential in `text`, for messages that may quote what a user typed.
pub fn redact(text: &str) -> String {
    let mut text = text.to_owned();
    for Armor { prefix, .. } in ALL {
        let lower = text.to_ascii_lowercase();
        for (at, _) in lower.rmatch_indices(prefix) {
            let start = at + prefix.len();
            let length = text[start..]
                .bytes()
                .take_while(u8::is_ascii_alphanumeric)
                .count();
            if length >= 8 {
                text.replace_range(start..start + length, "***");
            }
        }
    }
    text
}
