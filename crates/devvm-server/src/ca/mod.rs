//! The server's own CA, by whose pin clients know the server, and the certificates that it presents.

mod authorities;
mod authority;
mod certificates;
mod rotation;
mod sealing;

pub use self::authorities::{Authorities, LiveAuthorities};
pub use self::authority::Ca;
pub use self::certificates::{Certificates, check_operators, for_browsers, load_operators};
pub use self::rotation::{CaRotation, ClientKind, Stage};
pub use self::sealing::{Sealer, derive_secret};
