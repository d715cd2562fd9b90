//! Calls to services that are not devvm's, such as AWS or an identity provider.

use devvm_protocol::Trust;

use super::{Proxy, tls};

/// A client with devvm's rules for trust and proxies.
pub fn third_party_client(trust: &Trust) -> Result<reqwest::ClientBuilder, String> {
    let (tls, _) = tls::configure(trust, &[])?;
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .no_proxy();
    let Some(proxy) = Proxy::from_environment() else {
        return Ok(builder);
    };
    let url = proxy.url()?;
    Ok(builder.proxy(reqwest::Proxy::custom(move |target| {
        let is_used = target.scheme() == "https" && proxy.is_used_for(target.host_str()?);
        is_used.then(|| url.clone())
    })))
}
