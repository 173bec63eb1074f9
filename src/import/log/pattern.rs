//! `--pattern`: a regular expression whose named groups are read like a table's columns.

use std::str::FromStr;

use regex::{CaptureLocations, Regex};

use crate::import::table::is_known_header;
use crate::model::{Error, Result};

/// A regular expression with named groups.
#[derive(Debug, Clone)]
pub struct Pattern {
    regex: Regex,
    /// The named groups, and their numbers.
    pub headers: Vec<String>,
    groups: Vec<usize>,
    locations: CaptureLocations,
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let regex = Regex::new(text).map_err(Error::new)?;
        let named = regex.capture_names().enumerate().filter_map(|(group, name)| Some((name?.to_string(), group)));
        let (headers, groups): (Vec<_>, Vec<_>) = named.unzip();
        let help = "name groups as in (?<name>\\w+): name, time, frame, x, y, z, pitch, yaw, roll, qx, qy, qz, qw, \
                    sx, sy, sz, or position, rotation and scale for whole vectors";
        match headers.iter().find(|header| !is_known_header(header)) {
            Some(header) => Err(Error::new(format!("the group {header:?} is no part of a pose")).with_help(help)),
            None if headers.is_empty() => Err(Error::new("the pattern has no named group").with_help(help)),
            None => Ok(Self { locations: regex.capture_locations(), regex, headers, groups }),
        }
    }
}

impl Pattern {
    /// The text of each named group. The expression may describe the message or the whole line.
    pub fn cells<'a>(&mut self, message: &'a str, line: &'a str) -> Option<Vec<&'a str>> {
        let text =
            [message, line].into_iter().find(|text| self.regex.captures_read(&mut self.locations, text).is_some())?;
        let cell = |&group: &usize| self.locations.get(group).map_or("", |(start, end)| text[start..end].trim());
        Some(self.groups.iter().map(cell).collect())
    }
}
