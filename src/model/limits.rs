//! Every stated limit. Past one, a command refuses quickly and names it.

use super::{Error, Result};

pub const OBJECTS: usize = 10_000;
pub const CHANNELS: usize = OBJECTS * 10;
pub const HEADER_BYTES: usize = 64 << 20;
/// How deep XML or JSON may nest.
pub const NESTING: usize = 64;
/// Three times what a header of the most objects needs; it bounds the parsed tree.
pub const XML_ELEMENTS: usize = 2_000_000;
pub const TEXT_LINE_BYTES: usize = 16 << 20;
pub const LINK_LINE_BYTES: usize = 64 << 10;
pub const RATE_HZ: f64 = 10_000.0;
/// Link or viewer connections at once.
pub const CONNECTIONS: usize = 64;
/// One record of a recording, as stored.
pub const RECORD_BYTES: usize = 128 << 20;
/// The samples of one chunk of a recording, once decompressed.
pub const CHUNK_BYTES: usize = 32 << 20;
pub const APPEARANCE_BYTES: usize = 1 << 20;

pub fn check_appearance(bytes: usize) -> Result<()> {
    if bytes > APPEARANCE_BYTES {
        return Err(Error::new(format!("an appearance file is limited to {} MiB", APPEARANCE_BYTES >> 20)));
    }
    Ok(())
}

pub fn check_objects(count: usize) -> Result<()> {
    if count > OBJECTS {
        return Err(Error::new(format!("{count} objects are above the limit of {OBJECTS}")));
    }
    Ok(())
}

/// Checks a rate at which we are asked to produce samples.
pub fn check_rate(rate_hz: f64) -> Result<()> {
    if rate_hz > 0.0 && rate_hz <= RATE_HZ {
        return Ok(());
    }
    Err(Error::new(format!(
        "a rate of {rate_hz} Hz is out of range: it must be above 0 and within the limit of {RATE_HZ} Hz"
    )))
}
