//! What a header decides: the columns of each object, the times, the frame and the unit.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion, Vector3};

use super::sheet::{Sheet, loose_number};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::import::pose::{Pose, Rotation};
use crate::import::{AngleUnit, Collector};
use crate::model::text::{excerpt, some_of};
use crate::model::{Error, Result};

/// How far a product of two columns of a rotation matrix may be from 0 or 1: three decimals pass.
const MATRIX_TOLERANCE: f64 = 0.01;

pub struct Plan {
    pub bodies: Vec<Body>,
    pub times: Times,
    pub axes: Axes,
    /// No row has a value beyond so many cells.
    pub width: usize,
    /// A row may end early, after any object.
    pub is_ragged: bool,
    pub zeros: Zeros,
    /// How many frames the header counts.
    pub frames: Option<u64>,
}

/// What a position of three zeros means.
#[derive(Clone, Copy, PartialEq)]
pub enum Zeros {
    Origin,
    /// Lost, unless it has a rotation.
    Lost,
    /// Lost, as the file states.
    Missing,
    /// The origin, though some programs write it for a lost marker.
    Doubtful,
}

#[derive(Clone, Copy)]
pub enum Times {
    /// A rounded time is put back on the grid of `rate_hz`.
    Stamps {
        column: usize,
        per_second: f64,
        rate_hz: Option<f64>,
    },
    /// Frame number `first` is at 0 s.
    Frames {
        column: usize,
        first: f64,
        rate_hz: f64,
    },
    Rows {
        rate_hz: f64,
    },
}

pub struct Body {
    pub name: String,
    pub position: Option<[Column; 3]>,
    pub orientation: Option<Orientation>,
}

/// A column, and what to multiply its values by.
#[derive(Clone, Copy)]
pub struct Column {
    pub index: usize,
    pub factor: f64,
}

pub enum Orientation {
    /// x, y, z, w.
    Quaternion([Column; 4]),
    /// The axis times the angle, in radians.
    Vector([Column; 3]),
    /// Radians about these axes in turn, each of which the turns before it have moved.
    Angles { axes: [usize; 3], columns: [Column; 3] },
    /// Degrees about X, Y and Z, as the frame's own tools mean them.
    FrameAngles([Column; 3]),
    /// Row by row.
    Matrix([Column; 9]),
}

pub fn columns<const N: usize>(indices: [usize; N], factor: f64) -> [Column; N] {
    indices.map(|index| Column { index, factor })
}

impl Body {
    /// A point whose X, Y and Z start at this column.
    pub fn marker(name: &str, first: usize) -> Self {
        Self { name: name.into(), position: Some(columns([first, first + 1, first + 2], 1.0)), orientation: None }
    }

    /// A part with an absent value is left out.
    pub fn read(&self, sheet: &Sheet<'_>) -> Result<Pose> {
        let mut pose = Pose::default();
        if let Some(columns) = &self.position {
            pose.position = values(columns, sheet)?;
        }
        if let Some(orientation) = &self.orientation {
            pose.rotation = orientation.read(sheet)?;
        }
        Ok(pose)
    }

    /// Its first column and its last.
    pub fn span(&self) -> (usize, usize) {
        let turn: &[Column] = match &self.orientation {
            Some(Orientation::Quaternion(columns)) => columns,
            Some(Orientation::Matrix(columns)) => columns,
            Some(Orientation::Vector(columns) | Orientation::FrameAngles(columns)) => columns,
            Some(Orientation::Angles { columns, .. }) => columns,
            None => &[],
        };
        let indices = self.position.iter().flatten().chain(turn).map(|column| column.index);
        (indices.clone().min().unwrap_or(0), indices.max().unwrap_or(0))
    }
}

impl Orientation {
    fn read(&self, sheet: &Sheet<'_>) -> Result<Option<Rotation>> {
        let turn = match self {
            Self::Quaternion(columns) => return Ok(values(columns, sheet)?.map(Rotation::Quaternion)),
            Self::FrameAngles(columns) => return Ok(values(columns, sheet)?.map(Rotation::Euler)),
            Self::Vector(columns) => {
                values(columns, sheet)?.map(|vector| UnitQuaternion::from_scaled_axis(Vector3::from(vector)))
            }
            Self::Angles { axes, columns } => values(columns, sheet)?
                .map(|[first, second, third]| turn(axes[0], first) * turn(axes[1], second) * turn(axes[2], third)),
            Self::Matrix(columns) => {
                // Zeros are how a lost body is written.
                let Some(rows) = values(columns, sheet)?.filter(|rows| *rows != [0.0; 9]) else { return Ok(None) };
                let column = columns[0].index + 1;
                let fault =
                    || sheet.error(format!("the matrix at column {column} scales or mirrors: it is no rotation"));
                Some(rotation_of(&rows).ok_or_else(fault)?)
            }
        };
        Ok(turn.map(|turn| Rotation::Quaternion(turn.coords.into())))
    }
}

fn values<const N: usize>(columns: &[Column; N], sheet: &Sheet<'_>) -> Result<Option<[f64; N]>> {
    let mut values = [0.0; N];
    for (value, column) in values.iter_mut().zip(columns) {
        let Some(number) = sheet.number(column.index)? else { return Ok(None) };
        *value = number * column.factor;
    }
    Ok(Some(values))
}

pub fn turn(axis: usize, radians: f64) -> UnitQuaternion<f64> {
    UnitQuaternion::from_axis_angle(&Vector3::ith_axis(axis), radians)
}

/// `None` if the matrix, given row by row, is no rotation.
pub fn rotation_of(rows: &[f64; 9]) -> Option<UnitQuaternion<f64>> {
    let matrix = Matrix3::from_row_slice(rows);
    let misfit = matrix.transpose() * matrix - Matrix3::identity();
    let is_rotation = misfit.iter().all(|value| value.abs() < MATRIX_TOLERANCE) && matrix.determinant() > 0.0;
    let turn = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(matrix));
    is_rotation.then(|| UnitQuaternion::new_normalize(turn.into_inner()))
}

/// The axes of an order such as `ZXY`.
pub fn rotation_order(order: &str) -> Option<[usize; 3]> {
    let order = order.to_ascii_uppercase();
    let axes: Vec<usize> = order.chars().map(|letter| "XYZ".find(letter)).collect::<Option<_>>()?;
    axes.try_into().ok().filter(|axes: &[usize; 3]| (0..3).all(|axis| axes.contains(&axis)))
}

/// `--from`, or else the frame that this maker's files usually have.
pub fn frame_or(usual: Frame, collector: &mut Collector<'_>) -> Frame {
    if let Some(frame) = collector.options.frame {
        return frame;
    }
    let up = if usual == Frame::Gltf { "Y" } else { "Z" };
    collector
        .report
        .note_assumed(format!("the frame {} ({up} up), which is usual in this format", usual.name()), "--from");
    usual
}

/// `--unit`, or else the unit of a format that states none.
pub fn unit_or(usual: LengthUnit, collector: &mut Collector<'_>) -> LengthUnit {
    if let Some(unit) = collector.options.unit {
        return unit;
    }
    collector.report.note_assumed(format!("lengths in {}", usual.symbol), "--unit");
    usual
}

/// `--unit`, or else the unit that the file states.
pub fn stated_unit(stated: &str, collector: &Collector<'_>) -> Result<LengthUnit> {
    collector.options.unit.or(LengthUnit::named(&stated.to_lowercase())).ok_or_else(|| {
        let cause = match stated {
            "" => "the file states no length unit".into(),
            _ => format!("{:?} is not a known length unit", excerpt(stated)),
        };
        Error::new(cause).with_help("pass --unit m, cm, mm, km, in or ft")
    })
}

/// The radians in one unit of a column: `--angle-unit`, or else the unit that the file states.
pub fn stated_radians(stated: &str, column: usize, collector: &Collector<'_>) -> Result<f64> {
    match collector.options.angle_unit.or(AngleUnit::named(&stated.to_lowercase())) {
        Some(AngleUnit::Radian) => Ok(1.0),
        Some(AngleUnit::Degree) => Ok(1f64.to_radians()),
        None => Err(Error::new(format!("the angle in column {} states no known unit", column + 1))
            .with_help("pass --angle-unit rad or --angle-unit deg")),
    }
}

pub fn rate_in(cell: &str) -> Option<f64> {
    loose_number(cell).filter(|&rate_hz| rate_hz > 0.0)
}

/// The rate that the file states, or else `--rate`.
pub fn stated_rate(rate_hz: Option<f64>, collector: &mut Collector<'_>) -> Result<f64> {
    collector.is_untimed |= rate_hz.is_none();
    let missing = || Error::new("the file gives neither times nor a rate").with_help("pass its rate with --rate HZ");
    rate_hz.or(collector.options.rate_hz).ok_or_else(missing)
}

pub fn note_format(name: &'static str, axes: Axes, collector: &mut Collector<'_>) {
    let options = collector.options;
    collector.report.note_format(name, axes);
    if options.separator.is_some() {
        collector.report.warn(format!("--separator does not apply to {name}, whose layout is known"));
    }
}

/// Lists what the file holds and the stream does not.
pub fn note_ignored(names: &[String], collector: &mut Collector<'_>) {
    if !names.is_empty() {
        collector.report.note_detail("ignored", some_of(names));
    }
}
