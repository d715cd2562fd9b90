//! A length of time, as people write one.

use std::fmt;
use std::str::FromStr;

use jiff::{SignedDuration, Span, SpanRelativeTo};

use super::parse::Invalid;

/// A length of time such as `90s`, `5m` or `30d`.
#[derive(Debug, Clone, Copy)]
pub struct Period(pub SignedDuration);

impl Period {
    pub fn seconds(self) -> u64 {
        self.0.as_secs().unsigned_abs()
    }
}

impl FromStr for Period {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if let Some(number) = text.trim().strip_suffix('M')
            && number.trim().parse::<f64>().is_ok()
        {
            let number = number.trim();
            return Err(invalid!(
                "{text:?} could mean minutes or months; write {number}m for minutes, or give days, \
                 such as 180d"
            ));
        }
        let century = SignedDuration::from_hours(24 * 36_525);
        let span = text.trim().to_lowercase().parse::<Span>();
        match span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours())) {
            Ok(length) if length.is_positive() && length <= century => Ok(Self(length)),
            _ => Err(invalid!(
                "{text:?} is not a length of time between zero and a century, such as 90s, 5m, 12h \
                 or 30d"
            )),
        }
    }
}

serde_as_text!(Period);

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.as_secs() {
            seconds if seconds > 0 && seconds % 86_400 == 0 => write!(f, "{}d", seconds / 86_400),
            _ => write!(f, "{:#}", self.0),
        }
    }
}
