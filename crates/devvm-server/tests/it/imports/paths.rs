//! The paths that Rust source declares and mentions.
//!
//! This reads tokens rather than a syntax tree, which has no paths for the arguments of macros.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// The segments of `a::b::c`.
pub type RustPath = Vec<String>;

const DEFINING_KEYWORDS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

/// What one module says, apart from the modules that are written inside it.
#[derive(Default)]
pub struct Paths {
    /// The names of the module's own items.
    pub defined: Vec<String>,
    /// What `use` brings into scope, by its name there. A glob's name is `*`.
    pub bound: Vec<(String, RustPath)>,
    /// The names that `use` keeps to the module and its children.
    pub private: Vec<String>,
    /// Every path in the module, except those of `pub use`.
    pub mentioned: Vec<RustPath>,
    /// Each `mod name { … }`.
    pub inline_modules: Vec<(String, TokenStream)>,
}

impl Paths {
    pub fn of(module: TokenStream) -> Self {
        let mut paths = Self::default();
        let tokens: Vec<_> = module.clone().into_iter().collect();
        for pair in tokens.windows(2) {
            if DEFINING_KEYWORDS.contains(&word(&pair[0]).as_str()) {
                paths.defined.push(word(&pair[1]));
            }
        }
        paths.read(module);
        paths
    }

    fn read(&mut self, stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let mut at = 0;
        while at < tokens.len() {
            let (before, rest) = tokens.split_at(at);
            at += match rest {
                [keyword, name, body, ..] if word(keyword) == "mod" => {
                    if let TokenTree::Group(body) = body {
                        self.inline_modules.push((word(name), body.stream()));
                    }
                    3
                }
                // `use<'a>` is a bound of `impl Trait`.
                [keyword, next, ..] if word(keyword) == "use" && !is(next, '<') => {
                    let end = rest.iter().position(|token| is(token, ';')).unwrap();
                    let is_reexport = before.iter().rev().take(2).any(|t| word(t) == "pub");
                    self.read_use(&rest[1..end], Vec::new(), is_reexport);
                    end
                }
                [TokenTree::Ident(_), ..] => self.read_path(before, rest),
                [TokenTree::Group(group), ..] => {
                    self.read(group.stream());
                    1
                }
                // As in `#[serde(with = "crate::x")]`.
                [TokenTree::Literal(literal), ..] => {
                    let text = literal.to_string();
                    if text.starts_with("\"crate::") || text.starts_with("\"super::") {
                        let segments = text.trim_matches('"').split("::");
                        self.mentioned.push(segments.map(str::to_owned).collect());
                    }
                    1
                }
                _ => 1,
            };
        }
    }

    /// Reads the path at the start of `tokens`, and returns how many tokens it has.
    fn read_path(&mut self, before: &[TokenTree], tokens: &[TokenTree]) -> usize {
        let mut path = vec![word(&tokens[0])];
        let mut rest = &tokens[1..];
        while let [first, second, name @ TokenTree::Ident(_), after @ ..] = rest
            && is_double_colon(first, second)
        {
            path.push(word(name));
            rest = after;
        }
        let is_member = before.last().is_some_and(|previous| {
            is(previous, '.') || ["fn", "let"].contains(&word(previous).as_str())
        });
        let is_label = matches!(rest, [a, b, ..] if is(a, ':') && !is_double_colon(a, b));
        if path.len() > 1 || !(is_member || is_label) {
            self.mentioned.push(path);
        }
        tokens.len() - rest.len()
    }

    fn read_use(&mut self, tree: &[TokenTree], mut path: RustPath, is_reexport: bool) {
        let mut alias = None;
        let mut tokens = tree.iter();
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    let inner: Vec<_> = group.stream().into_iter().collect();
                    for branch in inner.split(|t| is(t, ',')).filter(|b| !b.is_empty()) {
                        self.read_use(branch, path.clone(), is_reexport);
                    }
                    return;
                }
                _ if is(token, '*') => alias = Some("*".to_owned()),
                _ if word(token) == "as" => alias = tokens.next().map(word),
                _ if word(token) == "self" && !path.is_empty() => {}
                TokenTree::Ident(_) => path.push(word(token)),
                _ => {}
            }
        }
        let name = alias.unwrap_or_else(|| path.last().unwrap().clone());
        if !is_reexport {
            self.mentioned.push(path.clone());
            self.private.push(name.clone());
        }
        self.bound.push((name, path));
    }
}

/// The token's text if it is a name or a keyword, and otherwise nothing.
fn word(token: &TokenTree) -> String {
    match token {
        TokenTree::Ident(ident) => ident.to_string(),
        _ => String::new(),
    }
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn is_double_colon(first: &TokenTree, second: &TokenTree) -> bool {
    let is_joined = matches!(first, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
    is_joined && is(first, ':') && is(second, ':')
}
