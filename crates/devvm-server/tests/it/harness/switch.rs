//! One address that leads now to one server and now to another, as a database's does in a fail-over.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use super::{Port, wait_until};

pub struct Switch {
    pub port: Port,
    /// `None` once it is dropped.
    target: Arc<Mutex<Option<SocketAddr>>>,
    lines: Arc<Mutex<Vec<Arc<Line>>>>,
}

struct Line {
    client: TcpStream,
    server: TcpStream,
    is_silent: AtomicBool,
    has_ended: AtomicBool,
}

impl Switch {
    pub fn new(target: &Port) -> Self {
        let switch = Self {
            port: Port::reserve(),
            target: Arc::new(Some(target.address).into()),
            lines: Arc::default(),
        };
        let listener = switch.port.listen();
        let (target, lines) = (switch.target.clone(), switch.lines.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(target) = *target.lock().unwrap() else {
                    return;
                };
                if let Ok(server) = TcpStream::connect(target) {
                    lines.lock().unwrap().push(Line::open(client, server));
                }
            }
        });
        switch
    }

    /// For new connections. The open ones stay where they are.
    pub fn lead_to(&self, target: &Port) {
        *self.target.lock().unwrap() = Some(target.address);
    }

    pub fn cut_open_connections(&self) {
        self.lines
            .lock()
            .unwrap()
            .iter()
            .for_each(|line| line.cut());
    }

    /// They stay open and carry nothing, as when a firewall has forgotten them.
    pub fn silence_open_connections(&self) {
        for line in self.lines.lock().unwrap().iter() {
            let is_open = !line.has_ended.load(Ordering::SeqCst);
            line.is_silent.store(is_open, Ordering::SeqCst);
        }
    }

    /// The silenced connections that have not been closed.
    pub fn silent_connections(&self) -> usize {
        let is_left = |line: &&Arc<Line>| {
            line.is_silent.load(Ordering::SeqCst) && !line.has_ended.load(Ordering::SeqCst)
        };
        self.lines.lock().unwrap().iter().filter(is_left).count()
    }
}

impl Drop for Switch {
    fn drop(&mut self) {
        *self.target.lock().unwrap() = None;
        // Trying the port also wakes the thread, which then sees that it must stop.
        wait_until(|| !self.port.is_open());
        self.cut_open_connections();
    }
}

impl Line {
    fn open(client: TcpStream, server: TcpStream) -> Arc<Self> {
        let line = Arc::new(Self {
            client,
            server,
            is_silent: false.into(),
            has_ended: false.into(),
        });
        let (up, down) = (line.clone(), line.clone());
        thread::spawn(move || up.carry(&up.client, &up.server));
        thread::spawn(move || down.carry(&down.server, &down.client));
        line
    }

    fn carry(&self, mut from: &TcpStream, mut to: &TcpStream) {
        let _ = to.set_nodelay(true);
        let mut buffer = [0; 4096];
        loop {
            match from.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return self.cut(),
                Ok(_) if self.is_silent.load(Ordering::SeqCst) => {}
                Ok(length) => drop(to.write_all(&buffer[..length])),
            }
        }
    }

    fn cut(&self) {
        self.has_ended.store(true, Ordering::SeqCst);
        let _ = self.client.shutdown(Shutdown::Both);
        let _ = self.server.shutdown(Shutdown::Both);
    }
}
