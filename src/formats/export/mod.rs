//! Writers for the tools of the field. Each is a `Sink` that buffers its own output.

mod csv;

pub(crate) use csv::CsvWriter;

use crate::coords::{Axes, Foreign};
use crate::model::{Header, Result, Values};
use crate::spec::Receiver;

const BUFFER_BYTES: usize = 256 << 10;

/// Turns samples into transforms along the axes of an export.
struct Expresser {
    receiver: Receiver,
    axes: Axes,
}

impl Expresser {
    fn new(header: &Header, axes: Axes) -> Result<Self> {
        let receiver = Receiver::new(header)
            .map_err(|error| error.with_help("such a stream converts to .ptape, XDF or CSV, in no other frame"))?;
        Ok(Self { receiver, axes })
    }

    /// The values as they are, right or wrong.
    fn exact(&mut self, values: Values<'_>) -> impl Iterator<Item = Foreign> {
        self.receiver.exact(values).iter().map(|transform| self.axes.express(transform))
    }
}

/// Appends the shortest text that reads back to the same bits.
fn push_number(text: &mut Vec<u8>, value: impl ryu::Float) {
    let mut buffer = ryu::Buffer::new();
    let digits = buffer.format(value);
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}
