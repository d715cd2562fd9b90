//! sqlx adds the CAs of the crate `webpki-roots` to whichever it is told to trust, and has no feature
//! that turns this off. So anyone with a public certificate could pose as a PostgreSQL whose
//! `sslrootcert` names a private CA. The workspace's `[patch]` gives sqlx this empty list instead.

pub const TLS_SERVER_ROOTS: &[rustls_pki_types::TrustAnchor<'static>] = &[];
