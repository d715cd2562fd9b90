//! The two rules for imports, and the words for each breach of them.

use std::collections::{BTreeSet, VecDeque};

use super::modules::{self, Files, Imports};

/// `order` names the folders from left to right, with spaces between them.
pub fn faults(files: &Files, order: &str) -> Vec<String> {
    let order: Vec<_> = order.split_whitespace().collect();
    let imports = modules::imports(files);
    let listed: BTreeSet<_> = order.iter().copied().collect();
    let present: BTreeSet<_> = files.keys().map(|file| folder_of(file)).collect();

    let mut faults = Vec::new();
    for folder in present.difference(&listed) {
        faults.push(format!("{folder} is missing from the order of folders"));
    }
    for folder in listed.difference(&present) {
        faults.push(format!("{folder} is in the order, but does not exist"));
    }
    let place = |file| order.iter().position(|folder| *folder == folder_of(file));
    for ((from, to), path) in &imports {
        if matches!((place(from), place(to)), (Some(from), Some(to)) if from < to) {
            faults.push(format!("{from} imports {to} ({path}), to its right"));
        }
    }
    let circles = imports.keys().filter_map(|(a, b)| circle(&imports, a, b));
    for circle in circles.collect::<BTreeSet<_>>() {
        let mut text = format!("a circle: {}", circle[0]);
        for (from, to) in circle.iter().zip(circle.iter().cycle().skip(1)) {
            let path = &imports[&(from.clone(), to.clone())];
            text += &format!(" imports {to} ({path})");
        }
        faults.push(text);
    }
    faults
}

fn folder_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

/// The files of the shortest circle in which `from` imports `to`, starting with the first by name.
fn circle(imports: &Imports, from: &str, to: &str) -> Option<Vec<String>> {
    let mut seen = BTreeSet::from([to]);
    let mut routes = VecDeque::from([vec![to]]);
    while let Some(mut route) = routes.pop_front() {
        let last = *route.last().unwrap();
        if last == from {
            let first = (0..route.len()).min_by_key(|index| route[*index]).unwrap();
            route.rotate_left(first);
            return Some(route.into_iter().map(String::from).collect());
        }
        let onward = imports.range((last.to_owned(), String::new())..);
        for ((_, next), _) in onward.take_while(|((importer, _), _)| importer == last) {
            if seen.insert(next) {
                routes.push_back([route.as_slice(), &[next]].concat());
            }
        }
    }
    None
}

/// The faults of a small crate in good order, after `text` has been added to one of its files.
fn faults_after_adding(file: &str, text: &str) -> Vec<String> {
    let mut files = Files::from(
        [
            ("lib.rs", "mod high; mod low; pub use high::Top;"),
            ("high.rs", "use crate::low::{self, A}; pub struct Top;"),
            ("low/mod.rs", "mod a; mod b; pub use a::A; pub use b::*;"),
            ("low/a.rs", "pub struct A(super::B);"),
            ("low/b.rs", "pub struct B; mod tests { use super::*; }"),
        ]
        .map(|(file, text)| (file.to_owned(), text.to_owned())),
    );
    *files.entry(file.to_owned()).or_default() += text;
    faults(&files, "low high lib")
}

#[test]
fn a_reexport_is_no_import_until_its_own_file_uses_the_item() {
    assert_eq!(
        faults_after_adding("low/mod.rs", "pub use crate::Top;"),
        [""; 0]
    );
    let used = faults_after_adding("low/mod.rs", "pub use crate::Top; fn f(_: Top) {}");
    assert_eq!(used, ["low/mod.rs imports high.rs (Top), to its right"]);
}

#[test]
fn a_circle_is_found_however_its_path_is_written() {
    for (text, path) in [
        ("use super::A;", "super::A"),
        ("use crate::low::{a::A as Other};", "crate::low::a::A"),
        ("use crate::low; fn f(_: low::A) {}", "low::A"),
        ("use super::*; fn f(_: A) {}", "A"),
        ("fn f() { dbg!(super::a::A::new()); }", "super::a::A::new"),
        ("mod inner { use super::super::A; }", "super::super::A"),
        ("#[serde(with = \"super::A\")] struct C;", "super::A"),
    ] {
        let circle = "a circle: low/a.rs imports low/b.rs (super::B) imports low/a.rs";
        let faults = faults_after_adding("low/b.rs", text);
        assert_eq!(faults, [format!("{circle} ({path})")]);
    }
}

#[test]
fn an_import_from_the_right_and_a_longer_circle_are_found() {
    assert_eq!(
        faults_after_adding("low/b.rs", "use crate::Top;"),
        [
            "low/b.rs imports high.rs (crate::Top), to its right",
            "a circle: high.rs imports low/a.rs (crate::low::A) imports low/b.rs (super::B) \
             imports high.rs (crate::Top)",
        ]
    );
}

#[test]
fn every_folder_needs_a_place_in_the_order() {
    let faults = faults_after_adding("new.rs", "");
    assert_eq!(faults, ["new is missing from the order of folders"]);
}
