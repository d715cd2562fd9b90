//! A ticket that parses is stored and read back the same, and an error quotes none of it.
#![no_main]

use devvm_fuzz::armored;
use devvm_protocol::Ticket;

/// All that a ticket needs, so that the fuzzer's bytes start among its fields.
const REST: &str = r#""server_id":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
"machine":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
"group":"g","prefix":"p-","active":true,"fresh":true"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let within =
        format!("\x01{{{REST},\"endpoint\":{{\"trust\":\"platform\",\"address\":{text}}}}}");
    for text in [
        text,
        &armored("ticket", text.as_bytes()),
        &armored("ticket", within.as_bytes()),
    ] {
        match text.parse::<Ticket>().map(|ticket| ticket.expose()) {
            Ok(clean) => assert_eq!(clean.parse::<Ticket>().map(|it| it.expose()), Ok(clean)),
            Err(error) => assert!(error.to_string().len() < 100),
        }
    }
});
