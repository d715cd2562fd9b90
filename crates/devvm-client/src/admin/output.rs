//! Printing what the server has answered, as text or as JSON.

use devvm_local::{Listing, Result, terminal};
use devvm_protocol::admin::Page;
use serde::Serialize;

/// Rows that are printed together line up, so a short page waits for the next.
const ROWS_TOGETHER: usize = 1000;

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

pub(super) fn print_pages<T: Serialize, const N: usize>(
    header: [&str; N],
    cells: fn(&T) -> [String; N],
    json: bool,
    fetch: impl Fn(Option<&str>) -> Result<Page<T>>,
) -> Result<()> {
    let mut listing = Listing::new(header, json);
    let (mut rows, mut after) = (Vec::new(), None);
    loop {
        let page = fetch(after.as_deref())?;
        rows.extend(page.items);
        after = page.next;
        if after.is_none() {
            listing.add(&rows, cells)?;
            return listing.end();
        }
        if rows.len() >= ROWS_TOGETHER {
            listing.add(&std::mem::take(&mut rows), cells)?;
        }
    }
}

/// For a command whose only result, unless it is JSON, is its notes.
pub(super) fn print_outcome(outcome: &impl Serialize, notes: &[String], json: bool) -> Result<()> {
    notes.iter().for_each(terminal::note);
    match json {
        true => terminal::json(outcome),
        false => Ok(()),
    }
}
