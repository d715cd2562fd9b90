//! Reading promised.txt, and holding the programs to one of its sections.

use std::collections::BTreeSet;

const LIST: &str = include_str!("promised.txt");

pub type Words = BTreeSet<String>;

/// Fails with all that the programs lack. `offered` gets an entry's subject and promised words. It
/// returns the words that the real program has, or `None` if the subject itself is gone.
#[track_caller]
pub fn check(section: &str, offered: impl Fn(&str, &Words) -> Option<Words>) {
    let mut gone = Vec::new();
    for (subject, words) in entries(section) {
        let promised = words.iter().flat_map(|word| expand(word)).collect();
        let Some(offered) = offered(subject, &promised) else {
            gone.push(subject.to_owned());
            continue;
        };
        let lacking = promised.difference(&offered);
        gone.extend(lacking.map(|word| format!("{subject}: {word}")));
    }
    let gone = gone.join("\n");
    assert!(
        gone.is_empty(),
        "promised.txt has these, which are gone:\n{gone}\n"
    );
}

fn entries(section: &str) -> Vec<(&'static str, Vec<&'static str>)> {
    let heading = format!("[{section}]");
    let lines = LIST.lines().skip_while(|line| *line != heading).skip(1);
    let mut entries: Vec<(_, Vec<_>)> = Vec::new();
    for line in lines.take_while(|line| !line.starts_with('[')) {
        if line.starts_with(' ') {
            let (_, words) = entries.last_mut().unwrap();
            words.extend(line.split_whitespace());
        } else if !line.is_empty() && !line.starts_with('#') {
            let (subject, words) = line.split_once(':').expect(line);
            entries.push((subject, words.split_whitespace().collect()));
        }
    }
    assert!(!entries.is_empty(), "promised.txt lacks {heading}");
    entries
}

/// Replaces `<name>` by the shared words of that name.
fn expand(word: &str) -> Vec<String> {
    let Some((before, name)) = word.strip_suffix('>').and_then(|rest| rest.split_once('<')) else {
        return vec![word.to_owned()];
    };
    let shared = entries("shared").into_iter().find(|entry| entry.0 == name);
    let (_, words) = shared.expect(word);
    let words = words.into_iter().flat_map(expand);
    words.map(|word| format!("{before}{word}")).collect()
}

/// How the list names a field within another, or at the top if `outer` is empty.
pub fn within(outer: &str, field: &str) -> String {
    format!("{outer}.{field}")
        .trim_start_matches('.')
        .to_owned()
}
