//! The sinks of a data set: poses go straight to their table, and markers wait for the poses' first time.

use std::io::{BufWriter, Write};
use std::sync::{Arc, Mutex};

use crate::coords::Axes;
use crate::formats::export::{BUFFER_BYTES, Converter, push_number};
use crate::formats::markers::MarkerReader;
use crate::model::{Error, Event, Extent, Header, Result, Sink, lock};

/// Writes a `*_motion.tsv`: the latency, then each object's position and quaternion.
pub struct Motion {
    out: BufWriter<Box<dyn Write + Send>>,
    converter: Converter,
    /// The data set needs it for the sidecars.
    extent: Arc<Mutex<Extent>>,
    row: Vec<u8>,
    warnings: Vec<String>,
}

impl Motion {
    pub fn new(out: Box<dyn Write + Send>, header: &Header, axes: Axes, extent: Arc<Mutex<Extent>>) -> Result<Self> {
        let (out, converter) = (BufWriter::with_capacity(BUFFER_BYTES, out), Converter::new(header, axes)?);
        Ok(Self { out, converter, extent, row: Vec::new(), warnings: Vec::new() })
    }
}

/// BIDS allows a latency no exponent. Nanoseconds are all that the difference of two timestamps holds.
pub fn seconds(value_s: f64) -> String {
    let text = format!("{value_s:.9}");
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" { "0".into() } else { text.into() }
}

impl Sink for Motion {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Event::Sample(sample) = event else { return Ok(()) };
        if !sample.time_s.is_finite() {
            self.converter.mistimed += 1;
            return Ok(());
        }
        let mut extent = lock(&self.extent);
        if extent.frames > 0 && sample.time_s < extent.last_s {
            let (last_s, time_s) = (extent.last_s, sample.time_s);
            return Err(Error::new(format!("the time goes back from {last_s} s to {time_s} s, and a latency cannot"))
                .with_help("pass --rate HZ, which puts the samples on one clock"));
        }
        extent.include(sample.time_s);
        self.row.clear();
        self.row.extend(seconds(sample.time_s - extent.first_s).bytes());
        for transform in self.converter.exact(sample.values) {
            for value in transform.position.into_iter().chain(transform.rotation).map(|value| value as f32) {
                self.row.push(b'\t');
                if value.is_finite() { push_number(&mut self.row, value) } else { self.row.extend(b"n/a") }
            }
        }
        self.row.push(b'\n');
        Ok(self.out.write_all(&self.row)?)
    }

    fn finish(&mut self) -> Result<()> {
        self.warnings = self.converter.losses(super::NAME, "finite");
        Ok(self.out.flush()?)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}

/// Each marker's time and text.
pub type Markers = Arc<Mutex<Vec<(f64, String)>>>;

/// Gathers the markers of a stream.
pub struct Events {
    pub reader: MarkerReader,
    pub markers: Markers,
}

impl Sink for Events {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        if let Event::Sample(sample) = event {
            self.reader.add(sample, &mut lock(&self.markers));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
