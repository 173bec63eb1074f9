//! Parsers for the numbers that options take, so that a wrong one is refused before any work.

use crate::model::limits;
use crate::model::limits::OPTION_NUMBER;

type Parsed = Result<f64, String>;

pub fn positive(text: &str) -> Parsed {
    number(text, "above 0", |value| value > 0.0)
}

pub fn non_negative(text: &str) -> Parsed {
    number(text, "of 0 or more", |value| value >= 0.0)
}

pub fn rate(text: &str) -> Parsed {
    let rate_hz = positive(text)?;
    limits::check_rate(rate_hz).map(|()| rate_hz).map_err(|error| error.to_string())
}

fn number(text: &str, range: &str, is_in_range: fn(f64) -> bool) -> Parsed {
    match text.trim().parse::<f64>() {
        Ok(value) if value > OPTION_NUMBER => Err(format!("the limit is {OPTION_NUMBER}")),
        Ok(value) if is_in_range(value) => Ok(value),
        _ => Err(format!("expected a number {range}, written like 1.5")),
    }
}
