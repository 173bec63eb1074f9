//! Parsers for the numbers that options take, so that a wrong one is refused before any work.

use crate::model::limits;
use crate::model::limits::OPTION_NUMBER;

type Parsed = Result<f64, String>;

pub fn positive(text: &str) -> Parsed {
    number(text, false)
}

pub fn non_negative(text: &str) -> Parsed {
    number(text, true)
}

pub fn rate(text: &str) -> Parsed {
    let rate_hz = positive(text)?;
    limits::check_rate(rate_hz).map(|()| rate_hz).map_err(|error| error.to_string())
}

fn number(text: &str, may_be_zero: bool) -> Parsed {
    let value = text.trim().parse().unwrap_or(f64::NAN);
    let example = if value > OPTION_NUMBER { "" } else { ", written like 1.5" };
    limits::check_option(value, may_be_zero).map_err(|error| format!("{error}{example}"))
}
