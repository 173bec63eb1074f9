//! Which streams hold markers, and the text of each.

use crate::model::{ChannelFormat, Header, Values};

pub fn has_markers(header: &Header) -> bool {
    header.format == ChannelFormat::String || header.stream_type.trim().eq_ignore_ascii_case("markers")
}

/// One for each channel.
pub fn marker_texts(format: ChannelFormat, values: Values<'_>) -> Vec<String> {
    let Some(width) = format.width() else {
        return values.strings().map(|text| String::from_utf8_lossy(text).into()).collect();
    };
    let numbers = values.bytes().chunks_exact(width).filter_map(|bytes| format.number(bytes));
    numbers.map(|number| number.to_string()).collect()
}
