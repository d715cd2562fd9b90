//! A crate's modules, and the file in which each path that they mention is defined.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proc_macro2::TokenStream;

use super::paths::{Paths, RustPath};

/// The text of each Rust file, by its path under src/.
pub type Files = BTreeMap<String, String>;

/// For each pair of an importing file and an imported one, a path that shows the import.
pub type Imports = BTreeMap<(String, String), String>;

/// Globs may lead to each other without end.
const MOST_REEXPORTS: usize = 8;

pub fn read_files(src: &Path) -> Files {
    let mut files = Files::new();
    let mut folders = vec![src.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|ending| ending == "rs") {
                let name = path.strip_prefix(src).unwrap().to_str().unwrap();
                files.insert(name.to_owned(), fs::read_to_string(&path).unwrap());
            }
        }
    }
    // Beside a library, main.rs is a crate of its own.
    if files.contains_key("lib.rs") {
        files.remove("main.rs");
    }
    files
}

pub fn imports(files: &Files) -> Imports {
    let mut modules = Modules::default();
    for (file, text) in files {
        let segments = file.trim_end_matches(".rs").split('/');
        let name = segments.filter(|segment| !["lib", "main", "mod"].contains(segment));
        modules.add(
            name.map(String::from).collect(),
            file,
            text.parse().unwrap(),
        );
    }
    let mut imports = Imports::new();
    for (name, module) in &modules.0 {
        for path in &module.paths.mentioned {
            if let Some(Target::Item(file)) = modules.resolve(name, path, true, 0)
                && file != module.file
            {
                let pair = (module.file.clone(), file);
                imports.entry(pair).or_insert_with(|| path.join("::"));
            }
        }
    }
    imports
}

#[derive(Default)]
struct Modules(BTreeMap<RustPath, Module>);

struct Module {
    file: String,
    paths: Paths,
}

enum Target {
    Module(RustPath),
    /// An item of this crate, in this file.
    Item(String),
    OtherCrate,
}

impl Modules {
    fn add(&mut self, name: RustPath, file: &str, tokens: TokenStream) {
        let paths = Paths::of(tokens);
        for (child, body) in paths.inline_modules.clone() {
            self.add([name.clone(), vec![child]].concat(), file, body);
        }
        let file = file.to_owned();
        self.0.insert(name, Module { file, paths });
    }

    /// What `path` means in the module `from`. A function and a module may have the same name, and
    /// `prefer_item` chooses between them for the path's last segment.
    fn resolve(
        &self,
        from: &RustPath,
        path: &[String],
        prefer_item: bool,
        depth: usize,
    ) -> Option<Target> {
        let mut module = from.clone();
        for (index, segment) in path.iter().enumerate() {
            let prefer_item = prefer_item && index + 1 == path.len();
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                name => match self.look_up(&module, name, prefer_item, depth) {
                    Some(Target::Module(inner)) => module = inner,
                    // A macro has defined the item.
                    None if index > 0 => return Some(Target::Item(self.0[&module].file.clone())),
                    other => return other,
                },
            }
        }
        Some(Target::Module(module))
    }

    fn look_up(
        &self,
        at: &RustPath,
        name: &str,
        prefer_item: bool,
        depth: usize,
    ) -> Option<Target> {
        if depth > MOST_REEXPORTS {
            return None;
        }
        let Module { file, paths } = &self.0[at];
        let child = [at.clone(), vec![name.to_owned()]].concat();
        let child = self.0.contains_key(&child).then_some(Target::Module(child));
        if child.is_some() && !prefer_item {
            return child;
        }
        let bound_as = |name: &str| {
            let bound = paths.bound.iter().filter(|(bound, _)| bound == name);
            bound.map(|(_, path)| path).collect::<Vec<_>>()
        };
        if let Some(path) = bound_as(name).first() {
            let target = self.resolve(at, path, prefer_item, depth + 1);
            return target.or(Some(Target::OtherCrate));
        }
        if paths.defined.iter().any(|defined| defined == name) {
            return Some(Target::Item(file.clone()));
        }
        child.or_else(|| {
            bound_as("*").into_iter().find_map(|glob| {
                let Target::Module(source) = self.resolve(at, glob, false, depth + 1)? else {
                    return None;
                };
                let is_private = self.0[&source].paths.private.iter().any(|it| it == name);
                if is_private && !at.starts_with(&source) {
                    return None;
                }
                self.look_up(&source, name, prefer_item, depth + 1)
            })
        })
    }
}
