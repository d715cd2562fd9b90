//! Whatever passes as an id is no pattern or path, and whatever passes as a name reads back the
//! same.
#![no_main]

use devvm_protocol::{Address, GroupName, Host, Label, VmId};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for id in [text.parse(), VmId::from_pasted(text)]
        .into_iter()
        .flatten()
    {
        assert!(
            id.as_str()
                .bytes()
                .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        );
        assert!(id.as_str().len() <= 63);
        assert_eq!(id.prefix().as_str().parse(), Ok(id.prefix()));
    }
    if let Ok(group) = text.parse::<GroupName>() {
        assert_eq!(group.as_str().parse(), Ok(group));
    }
    if let Ok(label) = Label::from_tail(text) {
        assert_eq!(label.as_str().parse(), Ok(label));
    }
    if let Ok(address) = text.parse::<Address>() {
        for url in address.listed() {
            assert_eq!(url.host().as_str().parse::<Host>(), Ok(url.host()));
        }
        assert_eq!(address.expose().parse(), Ok(address));
    }
});
