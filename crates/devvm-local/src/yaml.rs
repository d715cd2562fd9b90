//! Writing values for Salt's YAML, so that text stays text.

use serde_json::Value;

/// A value for a file of settings. JSON is YAML that cannot be taken for anything else. But YAML
/// refuses some characters that JSON leaves bare, and takes others for line breaks.
pub fn value(value: &Value) -> String {
    escape(&value.to_string(), |c| matches!(c, ' '..='~'))
}

/// A string for a file that Salt renders as Jinja, with all of Salt in scope, before it reads the
/// YAML. All but plain characters become escapes, which only YAML understands.
pub fn string_for_template(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_ ./@-".contains(c);
    format!("\"{}\"", escape(text, is_plain))
}

fn escape(text: &str, is_plain: impl Fn(char) -> bool) -> String {
    let spell = |c: char| match is_plain(c) {
        true => c.to_string(),
        false => format!("\\U{:08x}", u32::from(c)),
    };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_yaml_nor_jinja_sees_what_it_would_act_on() {
        let list = serde_json::json!(["no", "a\u{2028}\"b"]);
        assert_eq!(value(&list), r#"["no","a\U00002028\"b"]"#);
        assert_eq!(string_for_template("a{\""), r#""a\U0000007b\U00000022""#);
    }
}
