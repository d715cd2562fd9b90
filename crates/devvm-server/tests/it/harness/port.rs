//! A loopback port that stays one test's own, also while its server is stopped.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};

use socket2::{Domain, Socket, Type};

use super::wait_for;

pub struct Port {
    pub address: SocketAddr,
    /// Bound to port 0 and never listening. Linux then gives the port to nobody else who asks for
    /// any port, refuses connections to it, and still lets a server listen on it by its number.
    _reservation: Socket,
}

impl Port {
    pub fn reserve() -> Self {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.set_reuse_address(true).unwrap();
        socket
            .bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into())
            .unwrap();
        let address = socket.local_addr().unwrap().as_socket().unwrap();
        Self {
            address,
            _reservation: socket,
        }
    }

    pub fn number(&self) -> u16 {
        self.address.port()
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.address)
    }

    pub fn is_open(&self) -> bool {
        TcpStream::connect(self.address).is_ok()
    }

    /// A listener that nobody accepts from takes connections, and never answers.
    pub fn listen(&self) -> TcpListener {
        wait_for(|| TcpListener::bind(self.address).ok())
    }
}
