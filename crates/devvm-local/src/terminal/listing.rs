//! A list of any length, printed a page at a time as a table or as JSON.

use comfy_table::{ColumnConstraint, Table, Width, presets};
use serde::Serialize;

use super::output::{pretty_json, print, print_part};
use crate::Result;
use crate::message::sanitize;

const GAP: u16 = 2;

pub struct Listing<'a, const N: usize> {
    header: [&'a str; N],
    as_json: bool,
    has_begun: bool,
    /// Of the widest cells so far. A later page may widen a column, and never narrows one.
    widths: [u16; N],
}

/// Prints a list that is short enough to have whole.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    Listing::new(header, false).add_rows(rows)
}

impl<'a, const N: usize> Listing<'a, N> {
    pub fn new(header: [&'a str; N], as_json: bool) -> Self {
        Self {
            header,
            as_json,
            has_begun: false,
            widths: [0; N],
        }
    }

    /// Prints a page. `cells` makes the table's row for an item.
    pub fn add<T: Serialize>(
        &mut self,
        page: &[T],
        cells: impl Fn(&T) -> [String; N],
    ) -> Result<()> {
        match page {
            [] => Ok(()),
            _ if self.as_json => self.add_json(page),
            _ => self.add_rows(page.iter().map(cells)),
        }
    }

    pub fn end(mut self) -> Result<()> {
        match (self.as_json, self.has_begun) {
            (true, true) => print("\n]"),
            (true, false) => print("[]"),
            (false, true) => Ok(()),
            (false, false) => self.add_rows([]),
        }
    }

    fn add_rows(&mut self, rows: impl IntoIterator<Item = [String; N]>) -> Result<()> {
        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        if !self.has_begun {
            table.set_header(self.header);
        }
        table.add_rows(rows.into_iter().map(|row| row.map(sanitize)));
        let needed = table.column_max_content_widths();
        for (number, column) in table.column_iter_mut().enumerate() {
            let width = &mut self.widths[number];
            *width = needed[number].max(*width);
            column.set_padding((0, GAP));
            column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(
                width.saturating_add(GAP),
            )));
        }
        self.has_begun = true;
        print(table.trim_fmt())
    }

    fn add_json(&mut self, page: &[impl Serialize]) -> Result<()> {
        let array = pretty_json(&page)?;
        let items = &array["[".len()..array.len() - "\n]".len()];
        let before = if self.has_begun { ',' } else { '[' };
        self.has_begun = true;
        print_part(format_args!("{before}{items}"))
    }
}
