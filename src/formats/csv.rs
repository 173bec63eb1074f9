//! CSV: one row per frame, `time` and then one column per channel.

use std::io::{BufWriter, Write};

use super::export::{BUFFER_BYTES, Channel, Expresser, for_each_channel, push_number};
use super::table::{Format, Writer};
use crate::coords::Axes;
use crate::coords::Frame;
use crate::model::{COMPONENTS, ChannelFormat, Event, Header, Result, Sink};
use crate::spec::xml;

pub static FORMAT: Format = Format {
    name: "CSV",
    words: &["csv"],
    reader: None,
    writer: Some(Writer {
        frame: Frame::Stream,
        has_other_axes: true,
        is_text: true,
        keeps_messages: false,
        survives_a_crash: false,
        several: None,
        create: |out, header, axes| Ok(Box::new(CsvWriter::new(out, header, axes)?)),
    }),
};

/// Writes any stream in the stream's frame, and a Transforms stream in any other.
pub struct CsvWriter<W: Write> {
    out: BufWriter<W>,
    format: ChannelFormat,
    /// `None` when the channels go out as they are.
    expresser: Option<Expresser>,
    row: Vec<u8>,
}

impl<W: Write> CsvWriter<W> {
    pub fn new(out: W, header: &Header, axes: Axes) -> Result<Self> {
        let (expresser, titles) = if axes == Axes::STREAM {
            (None, channel_titles(header))
        } else {
            // The suffix keeps the table from being taken for the stream's own.
            let suffix = format!("{}_{}", axes.frame.name(), axes.unit.symbol);
            let titles = header.objects.iter().flat_map(|o| COMPONENTS.map(|c| format!("{}_{c}_{suffix}", o.name)));
            (Some(Expresser::new(header, axes)?), titles.collect())
        };
        let mut row = b"time".to_vec();
        for title in titles {
            row.push(b',');
            push_text(&mut row, &title);
        }
        row.push(b'\n');
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        out.write_all(&row)?;
        Ok(Self { out, format: header.format, expresser, row })
    }
}

impl<W: Write> Sink for CsvWriter<W> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Event::Sample(sample) = event else { return Ok(()) };
        let row = &mut self.row;
        row.clear();
        push_number(row, sample.time_s);
        match &mut self.expresser {
            Some(expresser) => {
                let values = expresser.exact(sample.values).flat_map(|transform| transform.values());
                values.for_each(|value| push_cell(row, Channel::Single(value as f32)));
            }
            None => for_each_channel(self.format, sample.values, |value| push_cell(row, value)),
        }
        row.push(b'\n');
        Ok(self.out.write_all(row)?)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

/// Each channel's label; failing that, what else the header says of it.
fn channel_titles(header: &Header) -> Vec<String> {
    let text = String::from_utf8_lossy(&header.xml);
    let info = xml::parse(&text).unwrap_or_default();
    let channels = info.desc_items("channels", "channel");
    let title = |index: usize| {
        let field = |name| channels.get(index)?.child_text(name).map(str::trim).filter(|text| !text.is_empty());
        let fallback = header.objects.get(index / COMPONENTS.len());
        match (field("label"), field("object").zip(field("type")), fallback) {
            (Some(label), ..) => label.to_string(),
            (_, Some((object, component)), _) => format!("{object}_{component}"),
            (.., Some(object)) => format!("{}_{}", object.name, COMPONENTS[index % COMPONENTS.len()]),
            _ => format!("channel_{index}"),
        }
    };
    (0..header.channel_count).map(title).collect()
}

#[inline]
fn push_cell(row: &mut Vec<u8>, value: Channel<'_>) {
    row.push(b',');
    match value {
        Channel::Single(value) => push_number(row, value),
        Channel::Double(value) => push_number(row, value),
        Channel::Integer(value) => row.extend_from_slice(value.to_string().as_bytes()),
        Channel::Text(text) => push_text(row, &String::from_utf8_lossy(text)),
    }
}

/// Whether a spreadsheet would run this text. Leading apostrophes are looked through, so that a
/// reader can always take back the one that is added.
pub fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

fn push_text(row: &mut Vec<u8>, text: &str) {
    let guard = if is_formula(text) { "'" } else { "" };
    // Many spreadsheets also split at semicolons and tabs, and would run what follows one.
    if text.contains([',', ';', '\t', '"', '\n', '\r', '(']) {
        row.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        row.extend_from_slice(format!("{guard}{text}").as_bytes());
    }
}
