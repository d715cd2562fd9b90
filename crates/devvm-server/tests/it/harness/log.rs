//! Gives each of the servers in this process a log file of its own.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Once;

use devvm_server::log::{self, Format};

thread_local! {
    static FILE: RefCell<Option<File>> = const { RefCell::new(None) };
}

pub fn open(path: &Path) -> File {
    File::options()
        .create(true)
        .append(true)
        .open(path)
        .unwrap()
}

/// From now on, what the server's code logs on this thread goes to `path`.
pub fn send_this_thread_to(path: &Path) {
    static START: Once = Once::new();
    START.call_once(|| log::start(Format::Text, || ThreadLog));
    FILE.set(Some(open(path)));
}

struct ThreadLog;

impl Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        FILE.with_borrow_mut(|file| {
            file.as_mut()
                .map_or(Ok(bytes.len()), |file| file.write(bytes))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
