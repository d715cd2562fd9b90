//! What the fuzz targets share.

use aws_lc_rs::digest::{SHA256, digest};
use data_encoding::BASE32_NOPAD;

/// A credential's text with a right checksum, which a fuzzer would never find by itself.
pub fn armored(kind: &str, payload: &[u8]) -> String {
    let bytes = [payload, &digest(&SHA256, payload).as_ref()[..4]].concat();
    format!("devvm_{kind}_{}", BASE32_NOPAD.encode(&bytes))
}
