//! `--columns`: what the user says that a table's columns are.

use std::str::FromStr;

use super::titles::{Title, normalised};
use crate::model::{Error, Result, text};

/// Usual titles for some columns, in place of their own.
#[derive(Debug, Clone, Default)]
pub struct ColumnMap {
    /// A usual title, and the column that it stands for: its title, or its number from 1.
    pairs: Vec<(String, String)>,
}

impl FromStr for ColumnMap {
    type Err = Error;

    /// `x=East,y=North`, or `time,x,y,-,z` for every column in order.
    fn from_str(text: &str) -> Result<Self> {
        let mut pairs = Vec::new();
        for (item, number) in text.split(',').map(str::trim).zip(1..) {
            let (usual, column) = match item.split_once('=').map(|(left, right)| (left.trim(), right.trim())) {
                None if matches!(item, "" | "-" | "_") => continue,
                None => (item, format!("{number}")),
                Some((column, usual)) if Title::read(column).is_none() && Title::read(usual).is_some() => {
                    (usual, column.into())
                }
                Some((usual, column)) => (usual, column.into()),
            };
            if Title::read(usual).is_none() {
                return Err(Error::new(format!("{usual:?} is no part of a pose")).with_help(
                    "write PART=COLUMN with time, frame, name, entity_type, x, y, z, qx, qy, qz, qw, pitch, yaw, roll, \
                     rot_x, rot_y, rot_z, sx, sy, sz, or position, rotation and scale for whole vectors",
                ));
            }
            pairs.push((usual.into(), column));
        }
        Ok(Self { pairs })
    }
}

impl ColumnMap {
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// Whether it can describe a table that has no titles.
    pub fn is_by_number(&self) -> bool {
        !self.is_empty() && self.pairs.iter().all(|(_, column)| column.parse::<usize>().is_ok())
    }

    /// Whether it names this title.
    pub fn mentions(&self, title: &str) -> bool {
        self.pairs.iter().any(|(_, column)| column.eq_ignore_ascii_case(title))
    }

    /// For each column, what the user says that it is.
    pub fn apply(&self, titles: &[String]) -> Result<Vec<Option<Title>>> {
        let mut mapped = vec![None; titles.len()];
        for (usual, column) in &self.pairs {
            let by_title = titles.iter().position(|title| title == column);
            let by_title = by_title.or_else(|| titles.iter().position(|title| normalised(title) == normalised(column)));
            let by_number = || column.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < titles.len());
            let index = by_title.or_else(by_number).ok_or_else(|| {
                let error = Error::new(format!("--columns names the column {column:?}, which the table lacks"));
                match text::nearest(column, titles.iter().map(String::as_str).filter(|title| title.len() <= 64)) {
                    Some(nearest) => error.with_help(format!("did you mean {nearest:?}?")),
                    None => error.with_help(format!("give a title, or a number from 1 to {}", titles.len())),
                }
            })?;
            // A unit in the table's own title, as in `East [mm]`, still counts.
            let own_unit = titles[index].rfind(['[', '(', '_']).map(|at| format!("{usual} {}", &titles[index][at..]));
            let unit = own_unit.and_then(|title| Title::read(&title)?.unit);
            mapped[index] =
                Title::read(usual).map(|title| Title { unit: title.unit.or(unit), doubt: Title::CERTAIN, ..title });
        }
        Ok(mapped)
    }
}
