//! A fleet's causes, as `devvm-server vm causes` and `devvm causes` print them.

use devvm_protocol::causes::{CauseList, ListedCause};

use crate::terminal::{self, age, count};

pub const HEADER: [&str; 4] = ["CAUSE", "VMS", "SINCE", "OWNERS"];

pub fn cells(listed: &ListedCause) -> [String; 4] {
    [
        listed.cause.clone(),
        listed.vms.to_string(),
        age(listed.since),
        listed.whose(),
    ]
}

pub fn note_those_left_out(list: &CauseList) {
    if list.more > 0 {
        let more = count(list.more as usize, "rarer cause");
        terminal::note(format_args!("This leaves out {more}."));
    }
}
