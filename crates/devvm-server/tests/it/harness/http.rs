//! An HTTP client that is not ours, and sends whatever it is told to.

use std::sync::atomic::{AtomicU32, Ordering};

use std::net::Ipv4Addr;

use socket2::{Domain, Socket, Type};

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;

use devvm_protocol::PINNED_ALPN;
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use serde_json::Value;

use super::certificate::client_trusting;
use super::wait::LIMIT;

pub type Connection = StreamOwned<ClientConnection, TcpStream>;

/// One request, on a connection of its own.
pub struct Request {
    address: SocketAddr,
    source: Ipv4Addr,
    tls: Arc<ClientConfig>,
    head: String,
    body: Vec<u8>,
}

impl Request {
    pub fn new(address: SocketAddr, ca_file: &Path, method: &str, path: &str) -> Self {
        let mut tls = client_trusting(&[ca_file]);
        tls.alpn_protocols = vec![b"http/1.1".to_vec(), PINNED_ALPN.to_vec()];
        let head = format!("{method} {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n");
        Self {
            address,
            source: Ipv4Addr::LOCALHOST,
            tls: tls.into(),
            head,
            body: Vec::new(),
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.head += &format!("{name}: {value}\r\n");
        self
    }

    /// Sends it from a loopback address that no other request has had.
    pub fn with_new_source(self) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(Ipv4Addr::new(127, 1, 0, 1).to_bits());
        let source = NEXT.fetch_add(1, Ordering::Relaxed).into();
        Self { source, ..self }
    }

    pub fn bearer(self, credential: &str) -> Self {
        self.header("Authorization", &format!("Bearer {credential}"))
    }

    pub fn json(self, body: &Value) -> Self {
        self.header("Content-Type", "application/json")
            .body(body.to_string())
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        self.header("Content-Length", &body.len().to_string())
            .unframed_body(body)
    }

    /// A body for which the caller gives the headers.
    pub fn unframed_body(self, body: impl Into<Vec<u8>>) -> Self {
        Self {
            body: body.into(),
            ..self
        }
    }

    pub fn send(self) -> Answer {
        Answer::read(self.start())
    }

    /// Sends what there is, and leaves the rest to the caller.
    pub fn start(self) -> Connection {
        let mut connection = self.connect();
        connection
            .write_all(&[self.head.as_bytes(), b"\r\n", &self.body].concat())
            .unwrap();
        connection
    }

    pub fn connect(&self) -> Connection {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket
            .bind(&SocketAddr::from((self.source, 0)).into())
            .unwrap();
        socket.connect(&self.address.into()).unwrap();
        let socket = TcpStream::from(socket);
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(LIMIT)).unwrap();
        let session = ClientConnection::new(self.tls.clone(), self.address.ip().into()).unwrap();
        StreamOwned::new(session, socket)
    }
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    /// By their names in lowercase.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Answer {
    pub fn read(mut connection: impl Read) -> Self {
        let mut bytes = Vec::new();
        // A server that refuses a body unread may end with a reset, after its whole answer.
        let ending = connection.read_to_end(&mut bytes);
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(head_length) = response.parse(&bytes).unwrap() else {
            panic!("no whole answer came: {ending:?}");
        };
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
        let named = |header: &httparse::Header| (header.name.to_lowercase(), text(header.value));
        Self {
            status: response.code.unwrap(),
            headers: response.headers.iter().map(named).collect(),
            body: text(&bytes[head_length..]),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 200, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// A text field of the JSON body.
    #[track_caller]
    pub fn field(&self, name: &str) -> String {
        let body = self.json();
        body[name]
            .as_str()
            .unwrap_or_else(|| panic!("no {name} in {body}"))
            .to_owned()
    }

    /// It is a problem document with this code, these words in its cause, and a next step.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str, words: &[&str]) {
        assert_eq!(
            (self.status, self.field("code").as_str()),
            (status, code),
            "{}",
            self.body
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(self.field("request_id"), self.headers["x-request-id"]);
        assert!(!self.field("hint").is_empty());
        for word in words {
            assert!(
                self.field("detail").contains(word),
                "no {word:?} in {}",
                self.body
            );
        }
    }
}
