//! The line that a refusal suggests admits that caller, and not its twin in another account.
#![no_main]

use devvm_protocol::{Arn, Principal};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for start in [
        "",
        "arn:aws:iam::111122223333:",
        "arn:aws:sts::111122223333:",
    ] {
        let text = format!("{start}{text}");
        if let Ok(listed) = text.parse::<Principal>() {
            assert_eq!(listed.as_str().parse(), Ok(listed));
        }
        let Ok(caller) = text.parse::<Arn>() else {
            continue;
        };
        let Some(line) = caller.principal() else {
            continue;
        };
        let listed: Principal = line.as_str().parse().expect("the suggested line is valid");
        assert!(listed.admits(&caller));
        if !start.is_empty() {
            let twin = text
                .replacen("111122223333", "999922223333", 1)
                .parse()
                .expect("it is as sound");
            assert!(!listed.admits(&twin));
        }
    }
});
