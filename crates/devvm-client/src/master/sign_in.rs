//! A minion's first message to its master, over ZeroMQ. The message takes only the minion's public
//! key.

use std::time::Duration;

use devvm_local::{Failure, Result};
use devvm_protocol::Digest;
use serde::Deserialize;
use serde_json::json;
use zeromq::{ReqSocket, Socket, SocketRecv, SocketSend};

use crate::http::BlockingRuntime;

const LIMIT: Duration = Duration::from_secs(10);

/// What the master tells a minion whose key it accepts.
pub struct Session {
    /// The digest of the master's signature of its AES key, which changes only when that key does.
    pub aes_mark: Digest,
}

#[derive(Deserialize)]
struct Signed {
    #[serde(with = "serde_bytes")]
    load: Vec<u8>,
}

#[derive(Deserialize)]
struct Reply {
    /// `pub` if the reply holds a session for our key. A refusal has none.
    enc: Option<String>,
    #[serde(default, with = "serde_bytes")]
    sig: Vec<u8>,
}

/// `None` unless the master accepts the key. A key that is new to the master is pending now.
/// This blocks.
pub fn sign_in(host: &str, port: u16, id: &str, public_key: &str) -> Result<Option<Session>> {
    let host = if host.contains(':') {
        format!("[{host}]")
    } else {
        host.to_owned()
    };
    // The nonce only guards the session key in the reply, which is not read here.
    let load = json!({ "cmd": "_auth", "id": id, "pub": public_key.trim(), "nonce": Digest::of(id).short(),
        "enc_algo": "OAEP-SHA224", "sig_algo": "PKCS1v15-SHA224" });
    let request = json!({ "enc": "clear", "version": 3, "load": load });

    let exchange = async {
        let mut socket = ReqSocket::new();
        socket.connect(&format!("tcp://{host}:{port}")).await?;
        socket
            .send(rmp_serde::to_vec_named(&request)?.into())
            .await?;
        let reply: Vec<u8> = socket.recv().await?.try_into()?;
        let Signed { load } = rmp_serde::from_slice(&reply)?;
        Ok::<Reply, Box<dyn std::error::Error>>(rmp_serde::from_slice(&load)?)
    };
    let runtime = BlockingRuntime::new()?;
    let reply = runtime.block_on(async { tokio::time::timeout(LIMIT, exchange).await? });
    let Reply { enc, sig } = reply
        .map_err(|error| Failure::new("the master did not answer over ZeroMQ").cause(error))?;
    let aes_mark = Digest::of(sig);
    Ok((enc.as_deref() == Some("pub")).then_some(Session { aes_mark }))
}
