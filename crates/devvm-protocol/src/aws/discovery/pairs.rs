//! The syntax of a discovery string, which is go-discover's: `key=value` pairs between spaces.
//!
//! Any word may be a secret in the wrong place, so an error quotes only what looks like a key.

use std::str::Chars;

use crate::Invalid;

enum Token {
    Word(String),
    Equals,
}

pub(super) fn parse(text: &str) -> Result<Vec<(String, String)>, Invalid> {
    let mut rest = text.chars();
    let mut pairs = Vec::<(String, String)>::new();
    loop {
        let position = pairs.last().map_or("at its start".to_owned(), |(key, _)| {
            format!("after the value of {}", mention(key))
        });
        let stray = || {
            invalid!(
                "the discovery string has something other than key=value {position}; put a value that \
                 holds a space or `=` in double quotes"
            )
        };
        let key = match token(&mut rest).map_err(|_| stray())? {
            None => return Ok(pairs),
            Some(Token::Word(key)) => key,
            Some(Token::Equals) => return Err(stray()),
        };
        if !matches!(token(&mut rest), Ok(Some(Token::Equals))) {
            return Err(stray());
        }
        match token(&mut rest) {
            Ok(Some(Token::Word(value))) => pairs.push((key, value)),
            Ok(_) => return Err(invalid!("{} has no value", mention(&key))),
            Err(why) => return Err(invalid!("the value of {} has {why}", mention(&key))),
        }
    }
}

/// A word as `parse` would read it back.
pub(super) fn quote(word: &str) -> String {
    let is_plain = |c: char| !c.is_whitespace() && !c.is_control() && !"=\"'\u{feff}".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let spell = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", word.chars().map(spell).collect::<String>())
}

/// A key as an error may name it.
pub(super) fn mention(key: &str) -> String {
    let is_name = key.len() <= 24
        && key
            .chars()
            .all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
    match key.split_once(':') {
        Some(("tag", _)) => "a `tag:` key".to_owned(),
        _ if is_name => format!("`{key}`"),
        _ => "a key".to_owned(),
    }
}

fn token(rest: &mut Chars) -> Result<Option<Token>, &'static str> {
    let text = rest.as_str().trim_start();
    *rest = text.chars();
    Ok(match rest.next() {
        None => None,
        Some('=') => Some(Token::Equals),
        Some('"') => Some(Token::Word(unquote(rest)?)),
        Some(_) => {
            let end = text
                .find(|c: char| c == '=' || c.is_whitespace())
                .unwrap_or(text.len());
            *rest = text[end..].chars();
            Some(Token::Word(text[..end].to_owned()))
        }
    })
}

/// The rest of a string literal of Go's, whose `\x` and octal escapes are bytes.
fn unquote(rest: &mut Chars) -> Result<String, &'static str> {
    const UNCLOSED: &str = "no closing quote";
    const ESCAPE: &str = "an escape that Go does not know; write a backslash as \\\\";
    let mut bytes = Vec::new();
    loop {
        let c = match rest.next().ok_or(UNCLOSED)? {
            '"' => return String::from_utf8(bytes).map_err(|_| "escapes that are not UTF-8"),
            '\n' => return Err(UNCLOSED),
            '\\' if rest.as_str().starts_with(|c: char| c.is_ascii_digit()) => {
                bytes.push(number(rest, 3, 8).ok_or(ESCAPE)?);
                continue;
            }
            '\\' => match rest.next().ok_or(UNCLOSED)? {
                'x' => {
                    bytes.push(number(rest, 2, 16).ok_or(ESCAPE)?);
                    continue;
                }
                'u' => number(rest, 4, 16).ok_or(ESCAPE)?,
                'U' => number(rest, 8, 16).ok_or(ESCAPE)?,
                letter => {
                    let at = "abfnrtv\\\"".find(letter).ok_or(ESCAPE)?;
                    char::from(b"\x07\x08\x0c\n\r\t\x0b\\\""[at])
                }
            },
            plain => plain,
        };
        bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
    }
}

fn number<T: TryFrom<u32>>(rest: &mut Chars, digits: usize, radix: u32) -> Option<T> {
    let value = (0..digits).try_fold(0, |sum, _| {
        Some(sum * radix + rest.next()?.to_digit(radix)?)
    })?;
    value.try_into().ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn quoting_is_go_discovers() {
        let text = r#" a = b  "c d"="e=\"\\\t\u00e9\xc3\xa9\101\U0001F600" f='g%20h' i=j\k l="" "#;
        let wanted = [
            ("a", "b"),
            ("c d", "e=\"\\\tééA😀"),
            ("f", "'g%20h'"),
            ("i", "j\\k"),
            ("l", ""),
        ];
        assert_eq!(
            parse(text).unwrap(),
            wanted.map(|(k, v)| (k.to_owned(), v.to_owned()))
        );
    }

    #[test]
    fn a_fault_is_placed_by_its_key() {
        for (text, why) in [
            ("a=b=c", "after the value of `a`"),
            ("a='b c'", "after the value of `a`"),
            ("a", "at its start"),
            ("a=", "`a` has no value"),
            ("a=\"b", "no closing quote"),
            (r#"a="\q""#, "escape"),
            (r#"a="\777""#, "escape"),
            (r#"a="\ud800""#, "escape"),
            (r#"a="\xff""#, "not UTF-8"),
        ] {
            let error = parse(text).unwrap_err().0;
            assert!(error.contains(why), "{text}: {error}");
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn any_words_survive_quoting(pairs in any::<Vec<(String, String)>>(), gap in "[ \t\r\n]{1,3}") {
            let words = pairs.iter().map(|(key, value)| format!("{}={}", quote(key), quote(value)));
            prop_assert_eq!(parse(&words.collect::<Vec<_>>().join(&gap)).unwrap(), pairs);
        }
    }
}
