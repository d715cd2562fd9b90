//! A key that parses is the same key when it is sent, and masking leaves none of one of ours.
#![no_main]

use devvm_fuzz::armored;
use devvm_protocol::{ServiceKey, redact};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let typed = String::from_utf8_lossy(bytes);
    for key in [&*typed, &armored("key", bytes)]
        .into_iter()
        .flat_map(str::parse::<ServiceKey>)
    {
        let sent: ServiceKey = key.expose().parse().expect("it parsed before");
        assert_eq!((sent.digest(), sent.pin()), (key.digest(), key.pin()));
        if key.server().is_some() {
            assert!(!redact(&format!("{typed}{}", key.expose())).contains(&key.expose()[20..]));
        }
    }
    assert_eq!(redact(&redact(&typed)), redact(&typed));
});
