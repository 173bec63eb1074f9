//! What a table's headers amount to: where each value is, and in which frame.

use std::borrow::Cow;

use super::dialect::Dialect;
use super::header::{Field, Meaning, Unit, one_each};
use super::object::ObjectColumns;
use super::split::Cell;
use super::time_column::{TimeColumn, filled, finite, split_stamp};
use super::{names, wide};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::import::number::Numbers;
use crate::import::pose::Fault;
use crate::import::{ImportOptions, TimeUnit};
use crate::model::limits::COLUMNS;
use crate::model::text::{excerpt, some_of};
use crate::model::{Error, Result, limits};

#[derive(Debug)]
pub struct Layout {
    pub dialect: Dialect,
    pub objects: Vec<ObjectColumns>,
    pub time: Option<TimeColumn>,
    pub frame: Option<usize>,
    pub name: Option<usize>,
    pub parent: Option<usize>,
    entity_type: Option<usize>,
    pub warnings: Vec<String>,
}

/// What a row says besides its poses.
pub struct Row<'a> {
    pub time_s: Option<f64>,
    pub frame: Option<f64>,
    pub name: Option<Cow<'a, str>>,
    pub entity_type: Option<&'a str>,
}

impl Layout {
    /// `rows` are a sample.
    pub fn new(headers: &[String], rows: &[Vec<Cell<'_>>], options: &ImportOptions) -> Result<Self> {
        if headers.len() > COLUMNS {
            let cause = format!("the table is above the limit of {COLUMNS} columns, or {} objects", limits::OBJECTS);
            return Err(Error::new(cause));
        }
        let mut names = names::usual(headers, rows)?;
        let is_mapped = options.columns.apply(headers, &mut names)?;
        let (stamp, is_named) = (split_stamp(&names), wide::surely_named(&names));
        let plain = names.iter().enumerate().filter_map(|(index, name)| {
            let mut meaning = match stamp {
                Some((_, nanoseconds)) if index == nanoseconds => None,
                // A message's own stamp says when its pose held; any other time, when it was received.
                Some((seconds, _)) if index == seconds => Meaning::read("time")
                    .map(|time| Meaning { doubt: if name.starts_with("header.") { 1 } else { 4 }, ..time }),
                _ if is_named(name) && !is_mapped[index] => None,
                _ => Meaning::read(name).map(|meaning| Meaning { doubt: meaning.doubt + 1, ..meaning }),
            }?;
            meaning.doubt = if is_mapped[index] { Meaning::CERTAIN } else { meaning.doubt };
            Some((index, meaning))
        });
        let columns = one_each(plain.collect(), headers)?;
        let find = |field| columns.iter().find(|(_, meaning)| meaning.field == field);
        let column = |field| find(field).map(|&(index, _)| index);
        let (objects, style, ignored) = wide::objects(&columns, &names, &is_mapped, column(Field::Name).is_some())?;
        let dialect = Dialect::of(headers, style, column(Field::Name).is_some());
        let time = find(Field::Time).map(|&(index, meaning)| {
            let stated = match meaning.unit {
                Some(Unit::Time(unit)) => Some(unit),
                _ => (dialect.has_seconds() && headers[index].eq_ignore_ascii_case("time")).then_some(TimeUnit::SECOND),
            };
            let nanoseconds = stamp.filter(|&(seconds, _)| seconds == index).map(|(_, nanoseconds)| nanoseconds);
            TimeColumn::new(index, nanoseconds, options.time_unit.or(stated), dialect.usual_time_unit())
        });
        let mut layout = Self {
            dialect,
            objects: Vec::new(),
            frame: column(Field::Frame).filter(|_| time.is_none() || options.pattern.is_some()),
            time,
            name: column(Field::Name).filter(|_| objects.iter().all(|(name, _)| name.is_none())),
            parent: column(Field::Parent),
            entity_type: column(Field::EntityType),
            warnings: Vec::new(),
        };
        if !ignored.is_empty() && options.columns.is_empty() {
            let (names, first) = (some_of(&ignored), excerpt(&ignored[0]));
            layout.warnings.push(format!(
                "the columns of {names} are ignored; to read them as an object's, pass --columns {first}_x=HEADER,..."
            ));
        }
        for (name, columns) in objects {
            let (object, warning) = ObjectColumns::new(name, &columns, options.angle_unit)?;
            layout.objects.push(object);
            layout.warnings.extend(warning);
        }
        Ok(layout)
    }

    /// The columns that hold no part of a pose, each with its name in `--columns`.
    pub fn row_columns(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        let (time, nanoseconds) = self.time.as_ref().map_or((None, None), |time| (Some(time.index), time.nanoseconds));
        let time = (if nanoseconds.is_some() { "sec" } else { "time" }, time);
        let columns = [
            time,
            ("nanosec", nanoseconds),
            ("frame", self.frame),
            ("name", self.name),
            ("entity_type", self.entity_type),
        ];
        columns.into_iter().filter_map(|(part, column)| Some((part, column?)))
    }

    /// The columns that hold numbers.
    pub fn number_columns(&self) -> impl Iterator<Item = usize> {
        let time = self.time.iter().map(|time| time.index).chain(self.frame);
        time.chain(self.objects.iter().flat_map(ObjectColumns::columns).map(|(_, column)| column))
    }

    /// The frame that the user or the headers give.
    pub fn frame(&self, headers: &[String], options: &ImportOptions) -> Result<Frame> {
        let help = match (options.frame.or(self.dialect.frame()), self.dialect) {
            (Some(frame), Dialect::Exported(axes)) if frame != axes.frame => {
                return Err(Error::new(format!(
                    "the headers say that the table is in the frame {}",
                    axes.frame.name()
                ))
                .with_help(format!("pass --from {}", axes.frame.name())));
            }
            (Some(frame), _) => return Ok(frame),
            (_, Dialect::Exported(axes)) => {
                return Err(Error::new("the table is not in the stream's frame")
                    .with_help(format!("pass --from {}, as its headers suggest", axes.frame.name())));
            }
            (_, Dialect::Tum | Dialect::Euroc) => "pass --from ros, the usual frame of TUM and EuRoC files",
            _ => "pass --from unreal (centimetres, Z up), --from unity, or --from ros, ned, gltf or blender",
        };
        let columns = self.objects.iter().flat_map(ObjectColumns::columns).take(3);
        let columns = columns.map(|(_, column)| excerpt(&headers[column])).collect::<Vec<_>>().join(", ");
        Err(Error::new(format!("the columns {columns} do not say which frame they are in")).with_help(help))
    }

    /// Adds the length unit that the user or the headers give.
    pub fn axes(&self, frame: Frame, unit: Option<LengthUnit>) -> Result<Axes> {
        let mut units = self.objects.iter().flat_map(|object| &object.length_units);
        let stated = match (units.next(), self.dialect) {
            (Some(first), _) if unit.is_none() && units.any(|unit| unit != first) => {
                return Err(
                    Error::new("the headers give positions in different units").with_help("save them in one unit")
                );
            }
            (Some(&Unit::Length(unit)), _) | (_, Dialect::Exported(Axes { unit, .. })) => Some(unit),
            _ => None,
        };
        Ok(Axes::new(frame, unit.or(stated)))
    }

    pub fn read_row<'a>(&self, cells: &'a [Cell<'_>], numbers: Numbers) -> Result<Row<'a>, Fault> {
        let name = |column| {
            // ROS exports keep the quotes of a message's strings.
            let name: &str = filled(cells, column)?;
            let name = if self.parent.is_some() { name.trim_matches('"') } else { name };
            Ok(if name.contains(char::is_control) { name.replace(char::is_control, "_").into() } else { name.into() })
        };
        // A message that is about no frame leaves `child_frame_id` empty.
        let name = self
            .name
            .map(name)
            .filter(|name| self.parent.is_none() || name.as_ref().is_ok_and(|name: &Cow<'_, str>| !name.is_empty()));
        Ok(Row {
            time_s: self.time.as_ref().map(|time| time.read(cells, numbers)).transpose()?,
            frame: self.frame.map(|column| finite(filled(cells, column)?.value(numbers)?)).transpose()?,
            name: name.transpose()?,
            entity_type: self.entity_type.and_then(|column| filled(cells, column).ok().map(|cell| &**cell)),
        })
    }
}
