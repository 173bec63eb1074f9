//! JSON Lines. Each line is flattened into titles and cells, and read as a table's row.

mod flat;

use std::collections::HashMap;
use std::io::Read;

use flat::{Flat, each_member, text_of};

use super::Collector;
use super::lines::{Line, Lines};
use super::pose::Fault;
use super::report::Skip;
use super::table::{Columns, Rows};
use crate::coords::Axes;
use crate::model::Result;

/// Bounds the memory of files whose keys keep changing.
const REMEMBERED_TITLES: usize = 100_000;
/// The keys that may list or map several objects.
const LISTS: [&str; 4] = ["objects", "actors", "poses", "transforms"];
/// Bound what is copied to each object of a list.
const SHARED_CELLS: usize = 8;
const SHARED_CELL_BYTES: usize = 256;

pub fn read(mut lines: Lines<impl Read>, collector: &mut Collector<'_>) -> Result<()> {
    let mut reader = Reader { rows: Rows::new(collector), known: HashMap::new(), known_titles: 0, axes: None };
    while let Some(line) = lines.next_line()? {
        let text = line.text.trim().trim_end_matches(',');
        let outcome = match text.as_bytes() {
            [] => Ok(()),
            [b'#' | b'/', ..] => Err(Fault::Skip(Skip::NoPose)),
            _ => Members::read(text)
                .map_err(|fault| fault.at(|| collector.place(line)))
                .and_then(|members| reader.read_line(members, line, collector)),
        };
        match outcome {
            Ok(()) => {}
            Err(Fault::Skip(reason)) => collector.skip(reason, line),
            Err(Fault::Fatal(error)) => return Err(error),
        }
    }
    reader.rows.finish(collector)
}

/// What a line holds.
#[derive(Default)]
struct Members<'a> {
    flat: Flat<'a>,
    /// The value of one of [`LISTS`].
    list: Option<&'a str>,
    /// The `coordinates` and `unit` that our own lines carry.
    axes: Option<Axes>,
}

impl<'a> Members<'a> {
    fn read(text: &'a str) -> Result<Self, Fault> {
        let mut members = Self::default();
        let (mut frame, mut unit, mut has_packet, mut has_kind) = (None, None, false, false);
        each_member(text, &mut |key, value| {
            let key = key.ok_or(Fault::Skip(Skip::NoPose))?;
            match &*key {
                "coordinates" => frame = text_of(value).and_then(|name| name.parse().ok()),
                "unit" => unit = text_of(value),
                "packet" => has_packet = true,
                "kind" => has_kind = true,
                key if LISTS.contains(&key) && value.starts_with(['[', '{']) && members.list.is_none() => {
                    members.list = Some(value);
                    return Ok(());
                }
                _ => {}
            }
            members.flat.add_member("", &key, value, 0)
        })?;
        if has_packet && has_kind {
            return Err(Fault::Skip(Skip::Message));
        } else if let Some(frame) = frame {
            members.axes = Some(Axes::new(frame, unit.map(|name| name.parse()).transpose().map_err(Fault::Fatal)?));
            members.flat.retain(|title, _| title != "coordinates" && title != "unit");
        }
        Ok(members)
    }
}

struct Reader {
    rows: Rows,
    /// `None` for titles that hold no pose.
    known: HashMap<Vec<String>, Option<Columns>>,
    known_titles: usize,
    /// As the latest line declared them.
    axes: Option<Axes>,
}

impl Reader {
    fn read_line(&mut self, members: Members<'_>, line: Line<'_>, collector: &mut Collector<'_>) -> Result<(), Fault> {
        let Members { flat: mut shared, list, axes } = members;
        if axes != std::mem::replace(&mut self.axes, axes) {
            self.known.clear();
        }
        let Some(list) = list else { return self.read_row(shared, None, line, collector).map_err(Fault::Fatal) };
        // Of the keys around a list, only the time is every object's.
        let mut room = 0..SHARED_CELLS;
        shared.retain(|title, cell| {
            cell.len() < SHARED_CELL_BYTES && Columns::is_time(title, collector.options) && room.next().is_some()
        });
        each_member(list, &mut |name, item| {
            let mut row = shared.clone();
            row.add(String::new(), item, 1).map_err(|fault| fault.at(|| collector.place(line)))?;
            if let Some(name) = name {
                // Unlike a name inside, a key is sure to be one object's alone.
                row.retain(|title, _| !title.eq_ignore_ascii_case("name"));
                row.titles.push("name".into());
                row.cells.push(name);
            }
            self.read_row(row, axes.map(|_| line.number), line, collector).map_err(Fault::Fatal)
        })
    }

    fn read_row(
        &mut self,
        row: Flat<'_>,
        step: Option<u64>,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        if !self.known.contains_key(&row.titles) {
            self.known_titles += row.titles.len() + 1;
            if self.known_titles > REMEMBERED_TITLES {
                (self.known, self.known_titles) = (HashMap::new(), 0);
            }
            let columns = Columns::has_pose(&row.titles, collector.options)
                .then(|| Columns::new(&row.titles, self.axes, Some("JSON Lines"), collector))
                .transpose()
                .map_err(|error| error.at(collector.place(line)))?;
            self.known.insert(row.titles.clone(), columns);
        }
        let Some(columns) = &self.known[&row.titles] else {
            collector.skip(Skip::NoPose, line);
            return Ok(());
        };
        self.rows.add(columns, &row.cells, step, line, collector)
    }
}
