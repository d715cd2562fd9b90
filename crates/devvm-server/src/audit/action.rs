//! What an event of the audit trail can be about.

use devvm_protocol::message::VmState;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    AddKey,
    RetireKey,
    RevokeKey,
    LogIn,
    LogOut,
    RevokeLogin,
    RemovePerson,
    AllowPerson,
    RenamePerson,
    /// Someone with a personal key turned out to be a person who signs in.
    MergePerson,
    Suspend,
    /// A suspension has ended.
    Resume,
    OpenPage,
    Enrol,
    Import,
    Rejoin,
    Restore,
    TakeOver,
    Lapse,
    Remove,
    /// The key of a removed or revoked VM was put back on the master by hand.
    KeyReturned,
    KeysLost,
    ForgetMaster,
    /// The group's keys and logins were revoked.
    RemoveGroup,
    RestoreBackup,
    PrepareCa,
    SwitchCa,
    FinishCa,
    /// The last of the steps before `FinishCa` was taken back.
    UndoCa,
}

/// Each with its name, and its words in a history. Names are stored and appear in JSON, so they never
/// change.
const NAMES: [(Action, &str, &str); 29] = [
    (Action::AddKey, "add_key", "service key added"),
    (Action::RetireKey, "retire_key", "service key retired"),
    (Action::RevokeKey, "revoke_key", "service key revoked"),
    (Action::LogIn, "log_in", "logged in"),
    (Action::LogOut, "log_out", "logged out"),
    (Action::RevokeLogin, "revoke_login", "login revoked"),
    (Action::RemovePerson, "remove_person", "person removed"),
    (Action::AllowPerson, "allow_person", "person allowed back"),
    (Action::RenamePerson, "rename_person", "person renamed"),
    (
        Action::MergePerson,
        "merge_person",
        "personal keys joined to a sign-in",
    ),
    (Action::Suspend, "suspend", "suspended"),
    (Action::Resume, "resume", "no longer suspended"),
    (Action::OpenPage, "open_page", "opened the fleet page"),
    (Action::Enrol, "enrol", "joined"),
    (Action::Import, "import", "imported"),
    (Action::Rejoin, "rejoin", "joined again"),
    (Action::Restore, "restore", "restored"),
    (Action::TakeOver, "take_over", "taken over"),
    (Action::Lapse, "lapse", "lapsed"),
    (Action::Remove, "remove", "removed"),
    (Action::KeyReturned, "key_returned", "key put back by hand"),
    (Action::KeysLost, "keys_lost", "the master lost keys"),
    (Action::ForgetMaster, "forget_master", "master forgotten"),
    (Action::RemoveGroup, "remove_group", "group removed"),
    (Action::RestoreBackup, "restore_backup", "backup restored"),
    (Action::PrepareCa, "prepare_ca", "next CA prepared"),
    (Action::SwitchCa, "switch_ca", "switched to the next CA"),
    (Action::FinishCa, "finish_ca", "old CA forgotten"),
    (Action::UndoCa, "undo_ca", "CA's last step taken back"),
];

/// The words for a stored name, or that name if a newer server wrote it.
pub(crate) fn action_in_words(name: &str) -> &str {
    let found = NAMES.iter().find(|(_, known, _)| *known == name);
    found.map_or(name, |(.., words)| words)
}

impl Action {
    pub fn name(self) -> &'static str {
        let found = NAMES.iter().find(|(action, ..)| *action == self);
        found.expect("each has a name").1
    }

    /// What the action adds to the number of active VMs.
    pub fn shift(self, state_before: VmState) -> i64 {
        let was_active = state_before == VmState::Active;
        match self {
            Self::Enrol | Self::Import => 1,
            Self::Rejoin | Self::Restore if !was_active => 1,
            Self::Lapse | Self::Remove if was_active => -1,
            _ => 0,
        }
    }
}
