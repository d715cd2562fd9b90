//! A minion's first message to its master, which the agent can send before any minion runs.

use std::time::Duration;

use devvm_connect::master_ports;
use devvm_local::{Failure, Result};
use devvm_protocol::message::Master;
use devvm_protocol::{Digest, PublicKey, VmId};
use serde::Deserialize;
use serde_json::json;
use zeromq::{ReqSocket, Socket, SocketRecv, SocketSend};

use crate::identity::Enrolled;

const LIMIT: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Signed {
    #[serde(with = "serde_bytes")]
    load: Vec<u8>,
}

#[derive(Deserialize)]
struct Reply {
    /// `pub` if it holds a session for our key. A refusal has none.
    enc: Option<String>,
}

/// Salt makes an id's session key at its first sign-in. If the minion and `salt-call` both sign in
/// at that moment, two workers of Salt 3006 can each make a key. They then refuse some of the
/// minion's requests for up to a day.
pub fn be_first(enrolled: &Enrolled) {
    let identity = &enrolled.identity;
    // A master that does not answer is reported by the steps that follow.
    let _ = attempt(&enrolled.master, &identity.id, identity.key.public());
}

/// Whether the master accepts the key. If it has not seen it before, the key is pending now.
pub fn attempt(master: &Master, id: &VmId, key: &PublicKey) -> Result<bool> {
    let host = master_ports::reach(master)?.as_str();
    let host = if host.contains(':') {
        format!("[{host}]")
    } else {
        host.to_owned()
    };
    // The nonce only guards the session key in the reply, which is not read here.
    let load = json!({ "cmd": "_auth", "id": id, "pub": key.as_str().trim(), "nonce": Digest::of(id.as_str()).short(),
        "enc_algo": "OAEP-SHA224", "sig_algo": "PKCS1v15-SHA224" });
    let request = json!({ "enc": "clear", "version": 3, "load": load });

    let exchange = async {
        let mut socket = ReqSocket::new();
        socket
            .connect(&format!("tcp://{host}:{}", master.port))
            .await?;
        socket
            .send(rmp_serde::to_vec_named(&request)?.into())
            .await?;
        let reply: Vec<u8> = socket.recv().await?.try_into()?;
        let Signed { load } = rmp_serde::from_slice(&reply)?;
        Ok::<Reply, Box<dyn std::error::Error>>(rmp_serde::from_slice(&load)?)
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let reply = runtime.block_on(async { tokio::time::timeout(LIMIT, exchange).await? });
    match reply {
        Ok(Reply { enc }) => Ok(enc.as_deref() == Some("pub")),
        Err(error) => Err(Failure::new("the master did not answer over ZeroMQ").cause(error)),
    }
}
