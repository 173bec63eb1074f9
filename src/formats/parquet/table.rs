//! Reads any other Parquet file as the same table in CSV would be read.

use std::io::{self, Read};
use std::ops::Range;

use super::batches::Batches;
use super::cells::{Cells, title};
use super::file::ParquetFile;
use super::{TABLE_FORMAT, durations, own};
use crate::formats::table::Parts;
use crate::import::ImportOptions;
use crate::import::lines::{HEAD_LINES, Line, SAMPLE_BYTES};
use crate::import::{self, Cell, Collector, Columns, Report, Rows, Setting};
use crate::io::shared::SharedInput;
use crate::model::text::some_of;
use crate::model::{Error, Result, Source, limits};

const BATCH_ROWS: usize = 256;
const CHANGED: &str = "its rows or columns are no longer those of its stored header";

pub fn read(parts: Parts<'_, '_>, _: &str, options: &ImportOptions) -> Result<(Box<dyn Source + Send>, Report)> {
    let mut parts = parts.peekable();
    let first = parts.next();
    let mut collector = Collector::new(options, parts.peek().is_some());
    for part in first.into_iter().chain(parts) {
        let import::Input { name, bytes } = part?;
        collector.begin_file(&name);
        let file = seekable(bytes).map_err(Error::from).and_then(ParquetFile::new);
        read_one(file.map_err(|error| error.at(&name))?, &mut collector)?;
        collector.end_table()?;
    }
    let (source, mut report) = collector.finish()?;
    report.formats = vec![TABLE_FORMAT.name];
    Ok((Box::new(source), report))
}

/// The footer comes last, and is read first.
fn seekable(mut bytes: impl Read) -> io::Result<SharedInput> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut bytes, &mut copy)?;
    Ok(SharedInput::new(copy))
}

fn read_one(file: ParquetFile, collector: &mut Collector<'_>) -> Result<()> {
    let name = collector.file.clone();
    let was_ours = file.value_of(own::KEY).is_some();
    let headers: Vec<String> = file.columns().iter().map(|column| title(column)).collect();
    let mut table = Table::new(file, &name);
    let unread = headers.iter().zip(&table.batches.columns).filter(|(_, column)| !column.is_wanted);
    let unread = some_of(unread.map(|(header, _)| header));
    if !unread.is_empty() {
        collector.report.note_detail("unread", format!("{unread}, whose values are too large or too deeply nested"));
    }

    let (mut sample, mut bytes) = (Vec::new(), 0);
    let mut row = Row::default();
    while sample.len() < HEAD_LINES - 1 && (bytes < SAMPLE_BYTES || sample.len() < 2) && table.next(&mut row)? {
        bytes += row.text.len();
        sample.push(row.clone());
    }
    let sampled: Vec<_> = sample.iter().map(Row::cells).collect();
    let place = if was_ours { format!("{name}: {CHANGED}") } else { name.clone() };
    let columns = Columns::of_table(&headers, &sampled, Setting::Table, collector).map_err(|error| error.at(place))?;
    if was_ours {
        collector.report.warn(format!("{name}: {CHANGED}, so it is read as a table"));
    }

    let mut rows = Rows::of_table(&columns, collector);
    let mut add = |row: &Row, collector: &mut Collector<'_>| {
        let line = Line { number: row.number, text: &row.text };
        rows.add_of_table(&columns, &row.cells(), line, collector)
    };
    for row in &sample {
        add(row, collector)?;
    }
    while table.next(&mut row)? {
        add(&row, collector)?;
    }
    rows.finish(collector)
}

/// The cells of a row, between commas for a message to show.
#[derive(Clone, Default)]
struct Row {
    /// Counted from 1.
    number: u64,
    text: String,
    spans: Vec<Range<usize>>,
}

impl Row {
    fn cells(&self) -> Vec<Cell<'_>> {
        self.spans.iter().map(|span| Cell::parsed(&self.text[span.clone()])).collect()
    }
}

struct Table<'a> {
    batches: Batches,
    cells: Vec<Cells>,
    rows_left: usize,
    name: &'a str,
}

impl<'a> Table<'a> {
    fn new(file: ParquetFile, name: &'a str) -> Self {
        let units = file.value_of("ARROW:schema").and_then(durations::units_ns).unwrap_or_default();
        let cells =
            file.columns().iter().map(|own| Cells::new(own, units.get(&own.path().string()).copied())).collect();
        let mut batches = Batches::new(file);
        let groups = batches.file.metadata.row_groups();
        for (index, column) in batches.columns.iter_mut().enumerate() {
            // Pictures and point clouds beside the poses would only fill the memory.
            let is_bulky = groups.iter().any(|group| {
                let chunk = group.column(index);
                let room = group.num_rows().max(BATCH_ROWS as i64).saturating_mul(limits::PARQUET_CELL_BYTES as i64);
                chunk.uncompressed_size().max(chunk.num_values()) > room
            });
            column.is_wanted = !is_bulky && batches.file.columns()[index].max_rep_level() <= 1;
        }
        Self { batches, cells, rows_left: 0, name }
    }

    /// Goes on to the next row that is not empty. Returns whether there is one.
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        // With no column to read, nothing would check the footer's count of rows.
        while self.batches.columns.iter().any(|column| column.is_wanted) {
            if self.rows_left == 0 {
                self.rows_left = self.batches.advance(BATCH_ROWS).map_err(|error| error.at(self.name))?;
                self.cells.iter_mut().for_each(Cells::rewind);
            }
            let Some(rows_left) = self.rows_left.checked_sub(1) else { break };
            self.rows_left = rows_left;
            row.number += 1;
            row.text.clear();
            row.spans.clear();
            for (cells, column) in self.cells.iter_mut().zip(&self.batches.columns) {
                let start = row.text.len();
                cells.push_next(column, &mut row.text);
                row.spans.push(start..row.text.len());
                row.text.push(',');
            }
            row.text.pop();
            if row.spans.iter().any(|span| !span.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
