//! What a table's titles amount to: where each value is, and in which frame.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;

use super::object::{ObjectColumns, read_number};
use super::split::MOST_COLUMNS;
use super::titles::{Field, Title, Unit, normalised};
use super::wide::{self, Style};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::text::number::Numbers;
use crate::formats::text::pose::Fault;
use crate::formats::text::report::{Skip, excerpt};
use crate::formats::text::time::clock_s;
use crate::formats::text::{ReadOptions, TimeUnit};
use crate::model::{Error, Result, limits};

/// The tools whose titles can be told from any other's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    /// A stream's labels.
    Own,
    Exported(Axes),
    UnityExperiment,
    AirSim,
    Tum,
    Euroc,
    Other,
}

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

type Columns = Vec<(usize, Title)>;
/// Columns, and the object that their titles name.
type Owned = (Option<String>, Columns);

impl Layout {
    /// For the named groups of a pattern.
    pub fn of_groups(titles: &[String], options: &ReadOptions) -> Result<Self> {
        Self::new(titles, options).map_err(|error| error.at("--pattern"))
    }

    pub fn new(titles: &[String], options: &ReadOptions) -> Result<Self> {
        if titles.len() > MOST_COLUMNS {
            return Err(Error::new(format!(
                "the table is above the limit of {MOST_COLUMNS} columns, or {} objects",
                limits::OBJECTS
            )));
        }
        let mapped = options.columns.apply(titles)?;
        let columns = titles.iter().zip(&mapped).enumerate().filter_map(|(index, (title, mapped))| {
            // What the user says outranks any title.
            let own = || Title::read(title).map(|title| Title { doubt: title.doubt + 1, ..title });
            Some((index, mapped.map(|title| Title { doubt: 0, ..title }).or_else(own)?))
        });
        let columns = one_each(columns.collect(), titles)?;
        let find = |field| columns.iter().find(|(_, title)| title.field == field);
        let column = |field| find(field).map(|&(index, _)| index);
        let (objects, style) = objects_of(&columns, titles, column(Field::Name).is_some())?;
        let dialect = Dialect::of(titles, style, column(Field::Name).is_some());
        let time_unit = match (find(Field::Time).and_then(|(_, title)| title.unit), dialect) {
            (Some(Unit::Time(unit)), _) => Some(unit.per_second),

            (_, Dialect::Own | Dialect::Exported(_) | Dialect::UnityExperiment) => Some(1.0),
            _ => None,
        };
        let mut layout = Self {
            dialect,
            objects: Vec::new(),
            time: column(Field::Time),
            frame: column(Field::Frame).filter(|_| column(Field::Time).is_none() || options.pattern.is_some()),
            name: column(Field::Name).filter(|_| objects.iter().all(|(name, _)| name.is_none())),
            entity_type: column(Field::EntityType),
            time_unit: Cell::new(options.time_unit.or(time_unit.map(|per_second| TimeUnit { per_second }))),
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
        let help = match (options.frame, self.dialect) {
            (Some(frame), Dialect::Exported(axes)) if frame != axes.frame => {
                return Err(Error::new(format!("the titles say that the table is in the frame {}", axes.frame.name()))
                    .with_help(format!("pass --from {}", axes.frame.name())));
            }
            (Some(frame), _) => return Ok(frame),
            (_, Dialect::Own | Dialect::UnityExperiment) => return Ok(Frame::Stream),
            (_, Dialect::AirSim) => return Ok(Frame::Ned),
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

    /// Adds the length unit to the frame, and checks that the angles' unit is beyond doubt.
    pub fn axes(&self, frame: Frame, unit: Option<LengthUnit>) -> Result<Axes> {
        let is_in_doubt = |object: &ObjectColumns| object.has_angles() && object.angle_unit.is_none();
        if !matches!(frame, Frame::Stream | Frame::Unreal) && self.objects.iter().any(is_in_doubt) {
            return Err(Error::new(format!("angles in the frame {} may be degrees or radians", frame.name()))
                .with_help("pass --angle-unit deg or --angle-unit rad"));
        }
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
            let usual = match self.dialect {
                Dialect::AirSim => Some(1e3),
                Dialect::Euroc => Some(1e9),
                Dialect::Tum => Some(1.0),
                _ => None,
            };
            let per_second = [1.0, 1e3, 1e6, 1e9].into_iter().find(is_date).or(usual);
            self.is_time_unit_assumed.set(per_second.is_none());
            let unit = TimeUnit { per_second: per_second.unwrap_or(1.0) };
            self.time_unit.set(Some(unit));
            unit
        })
    }
}

/// Keeps the least doubtful column of each field, and fails on a tie.
fn one_each(mut columns: Columns, titles: &[String]) -> Result<Columns> {
    columns.sort_by_key(|(_, title)| title.doubt);
    let mut kept = Columns::new();
    for (index, title) in columns {
        match kept.iter().find(|(_, other)| other.field == title.field) {
            None => kept.push((index, title)),
            Some(&(first, other)) if other.doubt == title.doubt => {
                let (one, two) = (excerpt(&titles[first]), excerpt(&titles[index]));
                return Err(Error::new(format!(
                    "the columns {} ({one}) and {} ({two}) claim the same value",
                    first + 1,
                    index + 1
                ))
                .with_help(format!("choose one, as in --columns {}={}", normalised(&one), first + 1)));
            }
            Some(_) => {}
        }
    }
    Ok(kept)
}

/// Each object's name and columns, and the style of the titles that name them.
fn objects_of(columns: &Columns, titles: &[String], has_names: bool) -> Result<(Vec<Owned>, Style)> {
    let is_component = |title: &Title| matches!(title.field, Field::Component(..));
    let values = columns.iter().filter(|(_, title)| is_component(title) || matches!(title.field, Field::Vector(_)));
    let values: Columns = values.copied().collect();
    let mut split: Vec<_> =
        titles.iter().enumerate().filter_map(|(index, title)| Some((index, wide::split(title)?))).collect();
    split.retain(|(index, _)| !columns.iter().any(|(taken, _)| taken == index));
    let style =
        split.iter().map(|(_, (_, _, style))| *style).find(|&style| style != Style::Other).unwrap_or(Style::Other);
    // A stray `location` or `scale` column does not make a wide table a long one.
    if values.iter().any(|(_, title)| is_component(title) || style == Style::Other)
        && values.len() >= split.len().min(2)
    {
        return Ok((vec![(None, values)], Style::Other));
    }
    let (mut objects, mut ranks) = (Vec::<(&str, Columns)>::new(), HashMap::new());
    for (index, (name, title, _)) in split.into_iter().filter(|(_, (_, _, own))| *own == style) {
        let rank = *ranks.entry(name).or_insert(objects.len());
        if rank == objects.len() {
            limits::check_objects(rank + 1)?;
            objects.push((name, Columns::new()));
        }
        objects[rank].1.push((index, title));
    }
    // One column such as `trial_x` is no object.
    objects.retain(|(_, columns)| style != Style::Other || columns.len() > 1 || !is_component(&columns[0].1));
    let is_named_by_rows = has_names && objects.len() == 1 && style == Style::Other;
    let named = |(name, columns): (&str, _)| Ok(((!is_named_by_rows).then(|| name.into()), one_each(columns, titles)?));
    Ok((objects.into_iter().map(named).collect::<Result<_>>()?, style))
}

impl Dialect {
    fn of(titles: &[String], style: Style, has_names: bool) -> Self {
        let titles: Vec<String> = titles.iter().map(|title| title.to_lowercase()).collect();
        let has = |wanted: &str| titles.iter().any(|title| title.starts_with(wanted));
        let has_all = |wanted: &str| wanted.split(' ').all(|wanted| titles.iter().any(|title| title == wanted));
        match style {
            Style::Label => Self::Own,
            Style::Exported(axes) => Self::Exported(axes),
            _ if has_all("timestamp pos_x pos_y pos_z q_w q_x q_y q_z") && (has("vehiclename") || has("imagefile")) => {
                Self::AirSim
            }
            _ if has_all("time pos_x pos_y pos_z rot_x rot_y rot_z") && !has("rot_w") && !has_names => {
                Self::UnityExperiment
            }
            _ if has_all("timestamp tx ty tz qx qy qz qw") => Self::Tum,
            _ if has("p_rs_r_x") => Self::Euroc,
            _ => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Own | Self::Exported(_) => "posetape CSV",
            Self::UnityExperiment => "Unity Experiment Framework table",
            Self::AirSim => "AirSim recording",
            Self::Tum => "TUM trajectory",
            Self::Euroc => "EuRoC table",
            Self::Other => "table",
        }
    }
}
