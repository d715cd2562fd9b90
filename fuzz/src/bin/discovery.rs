//! A discovery string that parses is stored and read back the same.
#![no_main]

use devvm_protocol::Discovery;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for text in [
        text,
        &format!("provider=aws {text}"),
        &format!("provider=aws tag:a=b {text}"),
    ] {
        if let Ok(discovery) = text.parse::<Discovery>() {
            assert_eq!(discovery.expose().parse(), Ok(discovery));
        }
    }
});
