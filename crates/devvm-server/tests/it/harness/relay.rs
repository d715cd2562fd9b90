//! Things on loopback that stand between a client and the server, or in the server's place.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use rustls::{ServerConnection, StreamOwned};

use super::certificate::Certificate;
use super::wait::LIMIT;
use super::{Port, wait_until};

/// Serves one connection after the other, until it is dropped.
pub struct Relay<'a> {
    port: &'a Port,
    heard: Arc<Mutex<Vec<String>>>,
    must_stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl<'a> Relay<'a> {
    /// Speaks TLS with this certificate, and hears any request that it is trusted with.
    pub fn impostor(port: &'a Port, certificate: &Certificate) -> Self {
        let config = Arc::new(certificate.server_config());
        Self::start(port, move |client, hear| {
            let session = ServerConnection::new(config.clone()).unwrap();
            hear(read_some(&mut StreamOwned::new(session, client))?);
            Ok(())
        })
    }

    /// Gives this body to every request, without TLS.
    pub fn answering(port: &'a Port, body: &str) -> Self {
        let response = response("200 OK", body);
        Self::start(port, move |client, _| respond(client, &response))
    }

    /// Speaks TLS with this certificate, and gives every request the same `head` and `body`.
    pub fn answering_over_tls(
        port: &'a Port,
        certificate: &Certificate,
        head: &str,
        body: &str,
    ) -> Self {
        let config = Arc::new(certificate.server_config());
        let response = response(head, body);
        Self::start(port, move |client, _| {
            let session = ServerConnection::new(config.clone()).unwrap();
            respond(StreamOwned::new(session, client), &response)
        })
    }

    /// An HTTP proxy that hears what it is asked for, and connects everything to `target`.
    pub fn proxy(port: &'a Port, target: SocketAddr) -> Self {
        Self::start(port, move |mut client, hear| {
            let request = read_some(&mut client)?;
            hear(request.split(' ').nth(1).unwrap().to_owned());
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            splice(&client, target)
        })
    }

    /// The same for SOCKS 5, where the client asks by name.
    pub fn socks_proxy(port: &'a Port, target: SocketAddr) -> Self {
        Self::start(port, move |mut client, hear| {
            read_some(&mut client)?;
            client.write_all(&[5, 0])?;
            hear(read_some(&mut client)?);
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
            splice(&client, target)
        })
    }

    pub fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }

    fn start(
        port: &'a Port,
        serve: impl Fn(TcpStream, &dyn Fn(String)) -> io::Result<()> + Send + 'static,
    ) -> Self {
        let listener = port.listen();
        let mut relay = Self {
            port,
            heard: Arc::default(),
            must_stop: Arc::default(),
            thread: None,
        };
        let heard = relay.heard.clone();
        let must_stop = relay.must_stop.clone();
        relay.thread = Some(thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if must_stop.load(Ordering::SeqCst) {
                    return;
                }
                client.set_read_timeout(Some(LIMIT)).unwrap();
                // A client that hangs up is no fault of the relay's.
                let _ = serve(client, &|text| heard.lock().unwrap().push(text));
            }
        }));
        relay
    }
}

impl Drop for Relay<'_> {
    fn drop(&mut self) {
        self.must_stop.store(true, Ordering::SeqCst);
        // Trying the port also wakes the thread, which then sees that it must stop.
        wait_until(|| !self.port.is_open());
        self.thread.take().unwrap().join().unwrap();
    }
}

/// `head` is the status, and any headers after it.
fn response(head: &str, body: &str) -> String {
    let length = body.len();
    format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}")
}

fn respond(mut client: impl Read + Write, response: &str) -> io::Result<()> {
    read_some(&mut client)?;
    client.write_all(response.as_bytes())?;
    // Closing with a part of the request unread would reset the connection.
    io::copy(&mut client, &mut io::sink()).map(drop)
}

fn splice(client: &TcpStream, target: SocketAddr) -> io::Result<()> {
    let server = TcpStream::connect(target)?;
    thread::scope(|scope| {
        scope.spawn(|| io::copy(&mut &server, &mut { client }));
        let _ = io::copy(&mut { client }, &mut &server);
        server.shutdown(Shutdown::Both)
    })
}

fn read_some(from: &mut impl Read) -> io::Result<String> {
    let mut buffer = [0; 4096];
    match from.read(&mut buffer) {
        Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
        Ok(length) => Ok(String::from_utf8_lossy(&buffer[..length]).into_owned()),
        // By the SIGCHLD of a program that another test ran.
        Err(error) if error.kind() == io::ErrorKind::Interrupted => read_some(from),
        Err(error) => Err(error),
    }
}
