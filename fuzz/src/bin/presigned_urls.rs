//! Whatever passes the server's check is one plain request to STS.
#![no_main]

use data_encoding::BASE64URL_NOPAD;
use devvm_protocol::AwsToken;
use jiff::Timestamp;

const QUERY: &str =
    "Action=GetCallerIdentity&X-Amz-Date=19700101T000000Z&X-Amz-SignedHeaders=x-k8s-aws-id";
const DOMAINS: [&str; 7] = [
    "amazonaws.com",
    "amazonaws.com.cn",
    "amazonaws.eu",
    "c2s.ic.gov",
    "sc2s.sgov.gov",
    "cloud.adc-e.uk",
    "csp.hci.ic.gov",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = text.parse::<AwsToken>();
    let urls = [
        text,
        &format!("{text}?{QUERY}"),
        &format!("https://sts.amazonaws.com/?{QUERY}{text}"),
    ];
    for url in urls {
        let token = format!("k8s-aws-v1.{}", BASE64URL_NOPAD.encode(url.as_bytes()));
        let Ok(token) = token.parse::<AwsToken>() else {
            continue;
        };
        let Ok(url) = token.check(Timestamp::UNIX_EPOCH, None) else {
            continue;
        };
        let (host, query) = url.as_str()["https://".len()..]
            .split_once("/?")
            .expect("it has no path");
        let domain = host
            .splitn(3, '.')
            .nth(2)
            .filter(|domain| DOMAINS.contains(domain));
        assert!(host == "sts.amazonaws.com" || (host.starts_with("sts") && domain.is_some()));
        assert!(!host.contains("s3-") && !query.contains(['#', ';']));
        assert_eq!(
            url.query_pairs()
                .filter(|(name, _)| name.eq_ignore_ascii_case("action"))
                .count(),
            1
        );
    }
});
