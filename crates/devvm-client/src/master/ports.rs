//! Whether the Salt master's ports are open from here.

use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use devvm_local::{Failure, Result};
use devvm_protocol::Host;
use devvm_protocol::message::Master;

const CONNECT_LIMIT: Duration = Duration::from_secs(5);

/// The first master with both ports open. Salt itself would blame the key, or hang.
pub fn reach(master: &Master) -> Result<&Host> {
    let mut failure = Failure::new("cannot reach the Salt master from here").hint(format_args!(
        "check that salt-master runs, that TCP ports {} and {} are open, and `masters` in server.toml",
        master.publish_port, master.port
    ));
    for host in &master.addresses {
        let mut closed = [master.port, master.publish_port]
            .into_iter()
            .filter_map(|port| {
                connect(host, port)
                    .err()
                    .map(|error| format!("port {port} of {host}: {error}"))
            });
        match closed.next() {
            None => return Ok(host),
            Some(cause) => failure = failure.cause(cause),
        }
    }
    Err(failure)
}

fn connect(host: &Host, port: u16) -> std::io::Result<()> {
    let mut outcome = Err(std::io::ErrorKind::AddrNotAvailable.into());
    for address in (host.as_str(), port).to_socket_addrs()? {
        outcome =
            outcome.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_LIMIT).map(drop));
    }
    outcome
}
