//! JSON Lines: a record on each line, or a list of them under one time.

use std::io::Read;

use super::Records;
use super::flat::{Flat, check_nesting, each_member, text_of};
use crate::coords::Axes;
use crate::import::Collector;
use crate::import::lines::{Line, Lines};
use crate::import::pose::Fault;
use crate::import::report::Skip;
use crate::import::table::{Cell, Columns};
use crate::model::Result;

/// The keys that may list or map several objects.
const LISTS: [&str; 4] = ["objects", "actors", "poses", "transforms"];
/// Bound what is copied to each object of a list.
const SHARED_CELLS: usize = 8;
const SHARED_CELL_BYTES: usize = 256;

pub fn read(mut lines: Lines<impl Read>, collector: &mut Collector<'_>) -> Result<()> {
    let mut reader = Records::new("JSON Lines", collector);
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
    reader.finish(collector)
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
        check_nesting(text)?;
        let mut members = Self::default();
        let mut frame = None;
        let mut unit = None;
        let mut has_packet = false;
        let mut has_kind = false;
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
            members.flat.add_member("", &key, value)
        })?;
        if has_packet && has_kind {
            return Err(Fault::Skip(Skip::Message));
        } else if let Some(frame) = frame {
            members.axes = Some(Axes::new(frame, unit.map(|name| name.parse()).transpose().map_err(Fault::Fatal)?));
            members.flat.retain(|header, _| header != "coordinates" && header != "unit");
        }
        Ok(members)
    }
}

impl Records {
    fn read_line(&mut self, members: Members<'_>, line: Line<'_>, collector: &mut Collector<'_>) -> Result<(), Fault> {
        let Members { flat: mut shared, list, axes } = members;
        if axes != std::mem::replace(&mut self.axes, axes) {
            self.known.clear();
        }
        let Some(list) = list else {
            return self.add(&shared.headers, &shared.cells, None, line, collector).map_err(Fault::Fatal);
        };
        // Of the keys around a list, only the time is every object's.
        let mut room = 0..SHARED_CELLS;
        shared.retain(|header, cell| {
            cell.len() < SHARED_CELL_BYTES && Columns::is_time(header, collector.options) && room.next().is_some()
        });
        each_member(list, &mut |name, item| {
            let mut row = shared.clone();
            row.add(String::new(), item).map_err(|fault| fault.at(|| collector.place(line)))?;
            if let Some(name) = name {
                // Unlike a name inside, a key is sure to be one object's alone.
                row.retain(|header, _| !header.eq_ignore_ascii_case("name"));
                row.headers.push("name".into());
                row.cells.push(Cell::new(name));
            }
            self.add(&row.headers, &row.cells, axes.map(|_| line.number), line, collector).map_err(Fault::Fatal)
        })
    }
}
