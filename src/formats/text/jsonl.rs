//! JSON Lines. Each line is flattened into titles and cells, and read as a table's row.

use std::collections::HashMap;
use std::io::Read;

use serde_json::{Map, Value};

use super::Collector;
use super::lines::{Line, Lines};
use super::report::Skip;
use super::table::{Columns, Rows};
use crate::coords::Axes;
use crate::model::{Error, Result, limits};

/// Bounds the memory of files whose keys keep changing.
const REMEMBERED_TITLES: usize = 100_000;
/// Nesting repeats a key in every title below it, so the longest is bounded too.
const TITLE_BYTES: usize = 256;

pub fn read(mut lines: Lines<impl Read>, collector: &mut Collector<'_>) -> Result<()> {
    let mut reader = Reader { rows: Rows::new(collector), known: HashMap::new(), known_titles: 0, axes: None };
    while let Some(line) = lines.next_line()? {
        let text = line.text.trim().trim_end_matches(',');
        match serde_json::from_str(text) {
            _ if text.is_empty() => {}
            _ if text.starts_with(['#', '/']) => collector.skip(Skip::NoPose, line),
            Ok(Value::Object(object)) => reader.read_line(object, line, collector)?,
            Ok(_) => collector.skip(Skip::NoPose, line),
            Err(error) if error.to_string().starts_with("recursion limit") => {
                return Err(too_deep().at(collector.place(line)));
            }
            Err(_) => collector.skip(Skip::NotJson, line),
        }
    }
    reader.rows.finish(collector)
}

fn too_deep() -> Error {
    Error::new(format!("the JSON nests deeper than the limit of {}", limits::NESTING))
}

struct Reader {
    rows: Rows,
    /// `None` for titles that hold no pose.
    known: HashMap<Vec<String>, Option<Columns>>,
    known_titles: usize,
    /// As the latest line declared them.
    axes: Option<Axes>,
}

#[derive(Clone, Default)]
struct Flat {
    titles: Vec<String>,
    cells: Vec<String>,
}

impl Reader {
    fn read_line(
        &mut self,
        mut object: Map<String, Value>,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        if object.contains_key("packet") && object.contains_key("kind") {
            collector.skip(Skip::Message, line);
            return Ok(());
        }
        let place = |error: Error| error.at(collector.place(line));
        let axes = declared_axes(&mut object).map_err(place)?;
        if axes != std::mem::replace(&mut self.axes, axes) {
            self.known.clear();
        }
        let objects = ["objects", "actors", "poses", "transforms"].iter().find_map(|key| object.shift_remove(*key));
        let mut shared = Flat::default();
        shared.add_object("", object, 0).map_err(place)?;
        let listed: Vec<_> = match objects {
            Some(Value::Array(items)) => items.into_iter().map(|item| (None, item)).collect(),
            Some(Value::Object(items)) => items.into_iter().map(|(name, item)| (Some(name), item)).collect(),
            _ => return self.read_row(shared, None, line, collector),
        };
        // Of the keys around a list, only the time is every object's.
        shared.keep_only_times(collector.options);
        for (name, item) in listed {
            let mut row = shared.clone();
            row.add("", item, 0)
                .and_then(|()| name.map_or(Ok(()), |name| row.add("name", name.into(), 0)))
                .map_err(|error| error.at(collector.place(line)))?;
            self.read_row(row, axes.map(|_| line.number), line, collector)?;
        }
        Ok(())
    }

    fn read_row(&mut self, row: Flat, step: Option<u64>, line: Line<'_>, collector: &mut Collector<'_>) -> Result<()> {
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

/// The `coordinates` and `unit` that our own lines carry.
fn declared_axes(object: &mut Map<String, Value>) -> Result<Option<Axes>> {
    let Some(frame) = object.get("coordinates").and_then(Value::as_str).map(str::parse).transpose()? else {
        return Ok(None);
    };
    let unit = object.get("unit").and_then(Value::as_str).map(str::parse).transpose()?;
    object.retain(|key, _| key != "coordinates" && key != "unit");
    Ok(Some(Axes::new(frame, unit)))
}

impl Flat {
    fn add_object(&mut self, title: &str, object: Map<String, Value>, depth: usize) -> Result<()> {
        if depth >= limits::NESTING {
            return Err(too_deep());
        }
        for (key, value) in object.into_iter().filter(|(key, _)| title.len() + key.len() < TITLE_BYTES) {
            let is_wrapper = value.is_object() && ["pose", "transform", "header"].contains(&&*key.to_lowercase());
            let title = match title {
                _ if is_wrapper => title.into(),
                "" => key,
                _ => format!("{title}.{key}"),
            };
            self.add(&title, value, depth + 1)?;
        }
        Ok(())
    }

    fn add(&mut self, title: &str, value: Value, depth: usize) -> Result<()> {
        let cell = match value {
            Value::Object(object) => return self.add_object(title, object, depth),
            Value::String(text) => text.trim().into(),
            Value::Null => String::new(),
            // JSON has no NaN, so writers put null in its place.
            Value::Array(_) => value.to_string().replace("null", "nan").replace('"', ""),
            _ => value.to_string(),
        };
        self.titles.push(title.into());
        self.cells.push(cell);
        Ok(())
    }

    fn keep_only_times(&mut self, options: &super::ReadOptions) {
        let pairs = std::mem::take(&mut self.titles).into_iter().zip(std::mem::take(&mut self.cells));
        (self.titles, self.cells) =
            pairs.filter(|(title, cell)| cell.len() < TITLE_BYTES && Columns::is_time(title, options)).take(8).unzip();
    }
}
