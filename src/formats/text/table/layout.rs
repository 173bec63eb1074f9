//! What a table's titles amount to: where each value is, and in which frame.

use std::borrow::Cow;
use std::cell::Cell;

use super::dialect::Dialect;
use super::object::{ObjectColumns, read_number};
use super::titles::{Field, Title, Unit, one_each};
use super::wide;
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::text::number::Numbers;
use crate::formats::text::pose::Fault;
use crate::formats::text::report::{Skip, excerpt};
use crate::formats::text::time::clock_s;
use crate::formats::text::{ReadOptions, TimeUnit};
use crate::model::limits::COLUMNS;
use crate::model::{Error, Result, limits};

#[derive(Debug)]
pub struct Layout {
    pub dialect: Dialect,
    pub objects: Vec<ObjectColumns>,
    pub time: Option<usize>,
    pub frame: Option<usize>,
    pub name: Option<usize>,
    entity_type: Option<usize>,
    /// Left to the first time's size if nothing else says it.
    time_unit: Cell<Option<TimeUnit>>,
    is_time_unit_assumed: Cell<bool>,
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
    pub fn new(titles: &[String], options: &ReadOptions) -> Result<Self> {
        if titles.len() > COLUMNS {
            return Err(Error::new(format!(
                "the table is above the limit of {COLUMNS} columns, or {} objects",
                limits::OBJECTS
            )));
        }
        let mapped = options.columns.apply(titles)?;
        let columns = titles.iter().zip(mapped).map(|(title, mapped)| mapped.or_else(|| Title::read(title)));
        let columns =
            one_each(columns.enumerate().filter_map(|(index, title)| Some((index, title?))).collect(), titles)?;
        let find = |field| columns.iter().find(|(_, title)| title.field == field);
        let column = |field| find(field).map(|&(index, _)| index);
        let (objects, style) = wide::objects(&columns, titles, column(Field::Name).is_some())?;
        let dialect = Dialect::of(titles, style, column(Field::Name).is_some());
        let time_unit = find(Field::Time).and_then(|&(index, title)| match title.unit {
            Some(Unit::Time(unit)) => Some(unit),
            _ => (dialect.has_seconds() && titles[index].eq_ignore_ascii_case("time")).then_some(TimeUnit::SECOND),
        });
        let mut layout = Self {
            dialect,
            objects: Vec::new(),
            time: column(Field::Time),
            frame: column(Field::Frame).filter(|_| column(Field::Time).is_none() || options.pattern.is_some()),
            name: column(Field::Name).filter(|_| objects.iter().all(|(name, _)| name.is_none())),
            entity_type: column(Field::EntityType),
            time_unit: Cell::new(options.time_unit.or(time_unit)),
            is_time_unit_assumed: Cell::new(false),
            warnings: Vec::new(),
        };
        for (name, columns) in objects {
            let (object, warning) = ObjectColumns::new(name, &columns, options.angle_unit)?;
            layout.objects.push(object);
            layout.warnings.extend(warning);
        }
        Ok(layout)
    }

    /// The columns that hold numbers.
    pub fn number_columns(&self) -> impl Iterator<Item = usize> {
        self.objects.iter().flat_map(ObjectColumns::columns).chain(self.time).chain(self.frame)
    }

    pub fn used_columns(&self) -> impl Iterator<Item = usize> {
        self.number_columns().chain(self.name).chain(self.entity_type)
    }

    pub fn is_time_unit_assumed(&self) -> bool {
        self.is_time_unit_assumed.get()
    }

    /// The frame that the user or the titles give.
    pub fn frame(&self, titles: &[String], options: &ReadOptions) -> Result<Frame> {
        let help = match (options.frame.or(self.dialect.frame()), self.dialect) {
            (Some(frame), Dialect::Exported(axes)) if frame != axes.frame => {
                return Err(Error::new(format!("the titles say that the table is in the frame {}", axes.frame.name()))
                    .with_help(format!("pass --from {}", axes.frame.name())));
            }
            (Some(frame), _) => return Ok(frame),
            (_, Dialect::Exported(axes)) => {
                return Err(Error::new("the table is not in the stream's frame")
                    .with_help(format!("pass --from {}, as its titles suggest", axes.frame.name())));
            }
            (_, Dialect::Tum | Dialect::Euroc) => "pass --from ros, the usual frame of TUM and EuRoC files",
            _ => "pass --from unreal (centimetres, Z up), --from unity, or --from ros, ned, gltf or blender",
        };
        let columns = self.objects.iter().flat_map(ObjectColumns::columns).take(3);
        let columns = columns.map(|column| excerpt(&titles[column])).collect::<Vec<_>>().join(", ");
        Err(Error::new(format!("the columns {columns} do not say which frame they are in")).with_help(help))
    }

    /// Adds the length unit that the user or the titles give.
    pub fn axes(&self, frame: Frame, unit: Option<LengthUnit>) -> Result<Axes> {
        let mut units = self.objects.iter().flat_map(|object| &object.length_units);
        let titled = match (units.next(), self.dialect) {
            (Some(first), _) if unit.is_none() && units.any(|unit| unit != first) => {
                return Err(
                    Error::new("the titles give positions in different units").with_help("save them in one unit")
                );
            }
            (Some(&Unit::Length(unit)), _) | (_, Dialect::Exported(Axes { unit, .. })) => Some(unit),
            _ => None,
        };
        Ok(Axes::new(frame, unit.or(titled)))
    }

    pub fn read_row<'a>(&self, cells: &'a [impl AsRef<str>], numbers: Numbers) -> Result<Row<'a>, Fault> {
        let cell = |column: usize| match cells.get(column).map(AsRef::as_ref) {
            None => Err(Fault::Skip(Skip::ShortRow)),
            Some("") => Err(Fault::Skip(Skip::EmptyCell)),
            Some(cell) => Ok(cell),
        };
        let finite = |value: f64| if value.abs() < 1e20 { Ok(value) } else { Err(Fault::Skip(Skip::NotFinite)) };
        let time = |column| match read_number(cell(column)?, numbers, false) {
            Ok(value) => Ok(finite(value)? / self.time_unit_of(value).per_second),
            Err(fault) => clock_s(cell(column)?).ok_or(fault),
        };
        let name = |column| {
            let name = cell(column)?;
            Ok(if name.contains(char::is_control) { name.replace(char::is_control, "_").into() } else { name.into() })
        };
        Ok(Row {
            time_s: self.time.map(time).transpose()?,
            frame: self.frame.map(|column| finite(read_number(cell(column)?, numbers, false)?)).transpose()?,
            name: self.name.map(name).transpose()?,
            entity_type: self.entity_type.and_then(|column| cell(column).ok()),
        })
    }

    /// A date since 1970 shows its unit by its size.
    fn time_unit_of(&self, time: f64) -> TimeUnit {
        self.time_unit.get().unwrap_or_else(|| {
            let is_date = |per_second: &f64| (9e8..4e9).contains(&(time / per_second));
            let dated = [1.0, 1e3, 1e6, 1e9].into_iter().find(is_date).map(|per_second| TimeUnit { per_second });
            let unit = dated.or(self.dialect.usual_time_unit());
            self.is_time_unit_assumed.set(unit.is_none());
            let unit = unit.unwrap_or(TimeUnit::SECOND);
            self.time_unit.set(Some(unit));
            unit
        })
    }
}
