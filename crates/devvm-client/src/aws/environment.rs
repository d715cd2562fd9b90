//! AWS's environment variables.

/// `None` if the variable is not set, or blank.
pub fn variable(name: &str) -> Option<String> {
    let text = std::env::var(name).ok()?;
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
