//! What every call over HTTP shares, whoever is called: TLS, proxies, and reading a response.

mod proxy;
mod response;
mod runtime;
mod third_party;
pub(crate) mod tls;

pub use proxy::Proxy;
pub(crate) use response::date_of;
pub use response::{read_body, retry_after, root_cause};
pub(crate) use runtime::BlockingRuntime;
pub use third_party::third_party_client;
