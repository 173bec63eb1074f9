//! Reads any other Parquet file as the same table in CSV would be read.

use std::io::{self, Read};

use super::batches::Batches;
use super::cells::{Cursor, title};
use super::file::ParquetFile;
use super::{durations, own};
use crate::formats::format::Parts;
use crate::import::ImportOptions;
use crate::import::lines::{HEAD_LINES, Line, SAMPLE_BYTES};
use crate::import::table::{Cell, Columns, Rows};
use crate::import::{self, Collector, Report};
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
        let import::NamedReader { name, bytes } = part?;
        collector.begin_file(&name);
        let file = seekable(bytes).map_err(Error::from).and_then(ParquetFile::new);
        let outcome =
            read_one(file.map_err(|error| error.at(&name))?, &mut collector).and_then(|()| collector.end_table());
        outcome.map_err(|error| collector.refusal(error))?;
    }
    let (source, mut report) = collector.finish()?;
    report.formats = vec!["Parquet table"];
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

    let mut sample: Vec<Vec<Cell<'_>>> = Vec::new();
    let mut numbers = Vec::new();
    let mut bytes = 0;
    while sample.len() < HEAD_LINES - 1
        && (bytes < SAMPLE_BYTES || sample.len() < 2)
        && let Some((number, cells)) = table.next()?
    {
        if !cells.iter().all(Cell::is_empty) {
            bytes += cells.iter().map(Cell::bytes).sum::<usize>();
            numbers.push(number);
            sample.push(cells.into_iter().map(Cell::into_owned).collect());
        }
    }
    let place = if was_ours { format!("{name}: {CHANGED}") } else { name.clone() };
    let columns = Columns::of_table(&headers, &sample, None, collector).map_err(|error| error.at(place))?;
    if was_ours {
        collector.report.warn(format!("{name}: {CHANGED}, so it is read as a table"));
    }

    let mut rows = Rows::of_table(&columns, collector);
    let line = |number| Line { number, text: "a row of typed values" };
    for (number, cells) in numbers.into_iter().zip(&sample) {
        rows.add_of_table(&columns, cells, line(number), collector)?;
    }
    while let Some((number, cells)) = table.next()? {
        if !cells.iter().all(Cell::is_empty) {
            rows.add_of_table(&columns, &cells, line(number), collector)?;
        }
    }
    rows.finish(collector)
}

struct Table<'a> {
    batches: Batches,
    cursors: Vec<Cursor>,
    rows_left: usize,
    rows_read: u64,
    name: &'a str,
}

impl<'a> Table<'a> {
    fn new(file: ParquetFile, name: &'a str) -> Self {
        let units = file.value_of("ARROW:schema").and_then(durations::units_ns).unwrap_or_default();
        let cursors =
            file.columns().iter().map(|own| Cursor::new(own, units.get(&own.path().string()).copied())).collect();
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
        Self { batches, cursors, rows_left: 0, rows_read: 0, name }
    }

    /// The next row, and its number from 1.
    fn next(&mut self) -> Result<Option<(u64, Vec<Cell<'_>>)>> {
        // With no column to read, nothing would check the footer's count of rows.
        if self.rows_left == 0 && self.batches.columns.iter().any(|column| column.is_wanted) {
            self.rows_left = self.batches.advance(BATCH_ROWS).map_err(|error| error.at(self.name))?;
            self.cursors.iter_mut().for_each(Cursor::rewind);
        }
        let Some(rows_left) = self.rows_left.checked_sub(1) else { return Ok(None) };
        self.rows_left = rows_left;
        self.rows_read += 1;
        let cells = self.cursors.iter_mut().zip(&self.batches.columns).map(|(cursor, column)| cursor.next_cell(column));
        Ok(Some((self.rows_read, cells.collect())))
    }
}
