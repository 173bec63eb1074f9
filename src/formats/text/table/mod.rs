//! Tables of poses, long (a row per object) or wide (a row per frame), as people save them.

mod column_map;
mod detect;
mod dialect;
mod layout;
mod object;
mod rows;
mod split;
mod titles;
mod wide;

use std::io::Read;
use std::path::Path;

pub(crate) use column_map::ColumnMap;
pub(super) use detect::Shape;
use detect::{is_blank, is_comment};
use dialect::Dialect;
pub(super) use layout::Layout;
pub(super) use rows::{Columns, Rows};
use split::split;

use super::lines::{Line, Lines};
use super::number::Numbers;
use super::report::{Skip, excerpt};
use super::{Collector, ReadOptions};
use crate::model::file::has_extension;
use crate::model::{Error, Result, limits};

/// How many lines a quoted cell may span before its quote is taken for a stray one.
const CELL_LINES: u64 = 50;

pub fn is_known_title(title: &str) -> bool {
    titles::Title::read(title).is_some()
}

/// Whether the user surely means a table.
pub fn is_expected(file: &str, options: &ReadOptions) -> bool {
    let is_table = ["csv", "tsv", "tum"].iter().any(|extension| has_extension(Path::new(file), extension));
    is_table || !options.columns.is_empty()
}

pub fn no_titles(first_line: &str, options: &ReadOptions) -> Error {
    let wanted = if options.columns.is_empty() { "a position or a rotation" } else { "the columns in --columns" };
    Error::new(format!("no title row names {wanted}; the first line is {:?}", excerpt(first_line)))
        .with_help("name the columns by title (--columns x=East,y=North,z=Up) or in order (--columns time,x,y,z)")
}

pub fn read(mut lines: Lines<impl Read>, shape: Shape, collector: &mut Collector<'_>) -> Result<()> {
    let Shape { separator, ref titles, title_line, skipped_lines } = shape;
    let place = format!("{}:{title_line}", collector.file);
    let mut columns = Columns::new(titles, None, None, collector).map_err(|error| error.at(place))?;
    columns.numbers = match collector.options.decimal {
        Some(mark) => Numbers::with(mark),
        None => learn_numbers(&lines.head()?[skipped_lines as usize..], separator, &columns.layout),
    };
    let is_own = matches!(columns.layout.dialect, Dialect::Own | Dialect::Exported(_));
    let mut rows = Rows::new(collector);
    // A row whose quoted cell goes on past the end of a line.
    let mut unfinished: Option<(u64, String)> = None;
    while let Some(mut line) = lines.next_line()? {
        let joined;
        if let Some((number, start)) = unfinished.take() {
            joined = start + " " + line.text;
            if line.number - number > CELL_LINES || joined.len() > limits::TEXT_LINE_BYTES {
                unfinished = Some((number, joined));
                break;
            }
            line = Line { number, text: &joined };
        } else if line.number <= skipped_lines || is_blank(line.text) {
            continue;
        } else if is_comment(line.text) {
            collector.skip(Skip::NoPose, line);
            continue;
        }
        let Some(cells) = split(line.text, separator) else {
            unfinished = Some((line.number, line.text.into()));
            continue;
        };
        if shape.is_repeated_in(&cells).map_err(|error| error.at(collector.place(line)))? {
            collector.skip(Skip::NoPose, line);
        } else if cells.iter().skip(titles.len()).any(|cell| !cell.is_empty()) {
            return Err(too_many_cells(cells.len(), titles.len(), separator).at(collector.place(line)));
        } else {
            rows.add(&columns, &cells, is_own.then_some(line.number), line, collector)?;
        }
    }
    if let Some((number, _)) = unfinished {
        return Err(Error::new("a quote is opened and never closed").at(format!("{}:{number}", collector.file)));
    }
    rows.finish(collector)
}

fn learn_numbers(lines: &[String], separator: u8, layout: &Layout) -> Numbers {
    let rows = lines.iter().filter(|line| !is_comment(line)).filter_map(|line| split(line, separator));
    let cells =
        rows.flat_map(|row| layout.number_columns().take(100).filter_map(move |column| row.get(column).cloned()));
    Numbers::learn(cells, separator == b';')
}

fn too_many_cells(cells: usize, titles: usize, separator: u8) -> Error {
    let help = match separator {
        b',' => "decimal commas need quotes, or another separator such as a semicolon",
        _ => "put quotes around any cell that holds the separator",
    };
    Error::new(format!("the row has {cells} cells, but there are {titles} columns")).with_help(help)
}
