//! Ids, keys and credentials for requests. They are made as docs/reference.md says, without our code.

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};
use data_encoding::{BASE32_NOPAD, HEXLOWER};
use regex_lite::Regex;
use serde_json::{Value, json};

/// A service key as the webhook recipe has them.
pub const RECIPE_KEY: &str = "5f0c9a7d3e1b48c6a2d4f8e0b7c31965";
pub const POSTGRES_PASSWORD: &str = "a-password-for-tests";
/// No resolver knows it, and `Program` keeps the look-up from leaving the machine.
pub const UNKNOWN_HOST: &str = "nonesuch.invalid";

pub fn new_id() -> String {
    id_with_prefix("linux-dev-vm-")
}

pub fn id_with_prefix(prefix: &str) -> String {
    let pair = |_| {
        let (digit, letter) = (rand::random_range(0..10), rand::random_range(10..16));
        format!("{digit}{letter:x}")
    };
    prefix.to_owned() + &(0..8).map(pair).collect::<String>()
}

/// A credential of this kind that no server knows.
pub fn token(kind: &str) -> String {
    credential(kind, &rand::random::<[u8; 32]>())
}

pub fn credential(kind: &str, payload: &[u8]) -> String {
    let checked = [payload, &digest(&SHA256, payload).as_ref()[..4]].concat();
    format!(
        "devvm_{kind}_{}",
        BASE32_NOPAD.encode(&checked).to_lowercase()
    )
}

pub fn payload(credential: &str) -> Vec<u8> {
    let (_, body) = credential.rsplit_once('_').unwrap();
    let checked = BASE32_NOPAD.decode(body.to_uppercase().as_bytes()).unwrap();
    checked[..checked.len() - 4].to_vec()
}

pub fn credentials_in(text: &str) -> Vec<String> {
    let pattern = Regex::new("devvm_[a-z]+_[a-z2-7]{20,}").unwrap();
    pattern
        .find_iter(text)
        .map(|found| found.as_str().to_owned())
        .collect()
}

/// The id under which `key list` shows a service key.
pub fn key_id(key: &str) -> String {
    HEXLOWER.encode(&digest(&SHA256, key.as_bytes()).as_ref()[..6])
}

/// The body of `POST /v1/vms`, for a new VM.
pub fn enrolment() -> Value {
    json!({ "id": new_id(), "public_key": public_key(), "vm_token": token("vm") })
}

/// The body of `POST /v1/vm/report`, from a VM whose minion runs and in which these states failed.
pub fn report(failed_ids: &[&str]) -> Value {
    let outcome = if failed_ids.is_empty() {
        "passed"
    } else {
        "failed"
    };
    json!({
        "agent_version": "0.2.0",
        "salt_version": "3007.1",
        "system": "Debian GNU/Linux 12",
        "minion_running": true,
        "minion_connected": true,
        "highstate": {
            "at": "2026-01-02T03:04:05Z", "outcome": outcome, "saltenv": "base",
            "passed": 9, "changed": 2, "failed": failed_ids.len(), "failed_ids": failed_ids,
        },
    })
}

/// `body`, with one field set.
pub fn with(mut body: Value, field: &str, text: &str) -> Value {
    body[field] = text.into();
    body
}

pub fn public_key() -> String {
    rsa_public_key(2048)
}

pub fn another_public_key() -> String {
    rsa_public_key(2056)
}

/// A well-formed RSA key in the form that Salt compares. Nobody has its private half.
pub fn rsa_public_key(bits: usize) -> String {
    const RSA_ALGORITHM: &[u8] = b"\x30\x0d\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01\x05\x00";
    let bit_string = der(0x03, &[&[0], &pkcs1(bits)[..]].concat());
    pem_text(
        "PUBLIC KEY",
        der(0x30, &[RSA_ALGORITHM, &bit_string].concat()),
    )
}

/// The same key in its other wrapping.
pub fn rsa_public_key_as_pkcs1(bits: usize) -> String {
    pem_text("RSA PUBLIC KEY", pkcs1(bits))
}

/// The modulus has only its highest and its lowest bit set.
fn pkcs1(bits: usize) -> Vec<u8> {
    let mut modulus = vec![0; bits / 8 + 1];
    let last = modulus.len() - 1;
    modulus[last - (bits - 1) / 8] = 1 << ((bits - 1) % 8);
    modulus[last] |= 1;
    der(0x30, &[der(0x02, &modulus), der(0x02, &[1, 0, 1])].concat())
}

fn der(tag: u8, contents: &[u8]) -> Vec<u8> {
    let length = match u16::try_from(contents.len()).unwrap().to_be_bytes() {
        [0, low @ ..128] => vec![low],
        [0, low] => vec![0x81, low],
        [high, low] => vec![0x82, high, low],
    };
    [&[tag], &length[..], contents].concat()
}

fn pem_text(label: &str, der: Vec<u8>) -> String {
    pem::encode(&pem::Pem::new(label, der)).replace("\r\n", "\n")
}

pub fn sorted<T: Into<String>>(texts: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut texts: Vec<String> = texts.into_iter().map(Into::into).collect();
    texts.sort();
    texts
}

/// One text field of each row.
pub fn column<'a>(rows: &'a [Value], field: &str) -> Vec<&'a str> {
    rows.iter()
        .map(|row| row[field].as_str().unwrap())
        .collect()
}

pub fn by_id(rows: Vec<Value>) -> BTreeMap<String, Value> {
    rows.into_iter()
        .map(|row| (row["id"].as_str().unwrap().to_owned(), row))
        .collect()
}
