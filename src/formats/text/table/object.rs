//! The columns of one object, and the pose in their cells.

use super::titles::{Column, Field, Group, Title, Unit};
use crate::formats::text::AngleUnit;
use crate::formats::text::log::shapes::{self, Shape};
use crate::formats::text::number::{NumberFault, Numbers};
use crate::formats::text::pose::{Fault, Origin, Pose, Rotation};
use crate::formats::text::report::{Skip, excerpt};
use crate::model::{Error, Result};

/// The columns of one part of a pose.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Part {
    /// For x, y, z and w.
    Components([Option<usize>; 4]),
    Vector(usize),
}

impl Part {
    /// 0 for three columns or more. One cell comes next, since `orientation` may as well hold words.
    fn shortfall(self) -> usize {
        match self {
            Self::Components(columns) => 2 * 3usize.saturating_sub(columns.iter().flatten().count()),
            Self::Vector(_) => 1,
        }
    }
}

#[derive(Debug, Clone)]
pub struct ObjectColumns {
    /// `None` if each row says it, or nothing does.
    pub name: Option<String>,
    position: Option<Part>,
    rotation: Option<(Part, Group)>,
    scale: Option<Part>,
    pub length_units: Vec<Unit>,
    angle_unit: Option<AngleUnit>,
}

impl ObjectColumns {
    /// From columns that each hold a different field. Also returns what a user should know.
    pub fn new(
        name: Option<String>,
        columns: &[Column],
        angle_unit: Option<AngleUnit>,
    ) -> Result<(Self, Option<String>)> {
        let column = |field| columns.iter().find(|(_, title)| title.field == field).map(|&(index, _)| index);
        let part = |group| {
            let components = std::array::from_fn(|axis| column(Field::Component(group, axis)));
            let vector = column(Field::Vector(group)).map(Part::Vector);
            if components == [None; 4] { vector } else { Some(Part::Components(components)) }
        };
        let of = |group| columns.iter().map(|(_, title)| title).filter(move |title| title.field.group() == Some(group));
        // Of several rotations: the one that the user names, else the most complete, else the first here.
        let groups = [Group::Quaternion, Group::Rotation, Group::PitchYawRoll];
        let rotation = groups
            .into_iter()
            .filter_map(|group| Some((part(group)?, group)))
            .min_by_key(|&(part, group)| (of(group).all(|title| title.doubt != Title::CERTAIN), part.shortfall()));
        let titled_angle_unit = rotation.and_then(|(_, group)| {
            of(group).find_map(|title| if let Some(Unit::Angle(unit)) = title.unit { Some(unit) } else { None })
        });
        let rotation = match rotation {
            Some((part @ Part::Components([.., Some(_)]), _)) => Some((part, Group::Quaternion)),
            other => other,
        };
        let whose = name.as_ref().map_or(String::new(), |name| format!(" of {name:?}"));
        if let Some((Part::Components(components), Group::Quaternion)) = rotation
            && let Some(axis) = components.iter().position(Option::is_none).map(|axis| ["x", "y", "z", "w"][axis])
        {
            return Err(Error::new(format!("the quaternion{whose} has no column for its {axis}"))
                .with_help(format!("name it with --columns q{axis}=TITLE")));
        }
        let object = Self {
            name,
            position: part(Group::Position),
            rotation,
            scale: part(Group::Scale),
            length_units: of(Group::Position).filter_map(|title| title.unit).collect(),
            angle_unit: angle_unit.or(titled_angle_unit),
        };
        let missing = object.missing_columns().join(", ");
        let warning = (!missing.is_empty()).then(|| {
            format!("no column was found for {missing}{whose}, so the default is used; --columns can name one")
        });
        Ok((object, warning))
    }

    fn missing_columns(&self) -> Vec<&'static str> {
        let angles = match self.rotation {
            Some((_, Group::PitchYawRoll)) => ["pitch", "yaw", "roll"],
            _ => ["rot_x", "rot_y", "rot_z"],
        };
        let parts = [
            (self.position, ["x", "y", "z"]),
            (self.rotation.map(|(part, _)| part), angles),
            (self.scale, ["sx", "sy", "sz"]),
        ];
        let missing = parts.into_iter().flat_map(|(part, names)| {
            let components = if let Some(Part::Components(components)) = part { components } else { [Some(0); 4] };
            names.into_iter().zip(components).filter(|(_, column)| column.is_none()).map(|(name, _)| name)
        });
        missing.collect()
    }

    pub fn has_only_scale(&self) -> bool {
        self.position.is_none() && self.rotation.is_none()
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let parts = [self.position, self.rotation.map(|(part, _)| part), self.scale];
        parts
            .into_iter()
            .flatten()
            .flat_map(|part| match part {
                Part::Components(components) => components,
                Part::Vector(column) => [Some(column), None, None, None],
            })
            .flatten()
    }

    /// A part whose cells are all empty is left out.
    pub fn read(&self, cells: &[impl AsRef<str>], numbers: Numbers, origin: Origin) -> Result<Pose, Fault> {
        let cell = |column: usize| cells.get(column).map(AsRef::as_ref).ok_or(Fault::Skip(Skip::ShortRow));
        let number = |cell| read_number(cell, numbers, origin.is_stream);
        let shape = |part: Option<Part>, group: Group| -> Result<Option<Shape>, Fault> {
            let (mut values, mut filled, mut empty) = ([if group == Group::Scale { 1.0 } else { 0.0 }; 4], 0, 0);
            match part {
                None => return Ok(None),
                Some(Part::Vector(column)) => {
                    return match cell(column)? {
                        "" => Ok(None),
                        text if group == Group::Scale && vector(text).is_none() => {
                            Ok(Some(Shape::Triple([number(text)?; 3])))
                        }
                        text => vector(text).map(Some).ok_or(Fault::Skip(Skip::NotANumber)),
                    };
                }
                Some(Part::Components(columns)) => {
                    for (value, column) in values.iter_mut().zip(columns) {
                        match column.map(cell).transpose()? {
                            None => {}
                            Some("") => empty += 1,
                            Some(text) => (*value, filled) = (number(text)?, filled + 1),
                        }
                    }
                }
            }
            let [x, y, z, _] = values;
            match group {
                _ if filled == 0 => Ok(None),
                _ if empty > 0 => Err(Fault::Skip(Skip::EmptyCell)),
                Group::Quaternion => Ok(Some(Shape::Quadruple(values))),
                Group::PitchYawRoll => Ok(Some(Shape::Rotator([x, y, z]))),
                _ => Ok(Some(Shape::Triple([x, y, z]))),
            }
        };
        let three = |shape| match shape {
            None => Ok(None),
            Some(Shape::Vector(values) | Shape::Triple(values)) => Ok(Some(values)),
            Some(_) => Err(Fault::Skip(Skip::NotANumber)),
        };
        let (rotation_part, rotation_group) =
            self.rotation.map_or((None, Group::Rotation), |(part, group)| (Some(part), group));
        let rotation = match shape(rotation_part, rotation_group)? {
            Some(Shape::Quaternion(values) | Shape::Quadruple(values)) => Some(Rotation::Quaternion(values)),
            Some(Shape::Rotator(angles)) => Some(Rotation::PitchYawRoll(angles)),
            other => three(other)?.map(Rotation::Euler),
        };
        let position = three(shape(self.position, Group::Position)?)?;
        let mut pose = Pose { position, rotation, scale: three(shape(self.scale, Group::Scale)?)? };
        pose.settle_angles(self.angle_unit, origin.axes.frame).map(|()| pose)
    }
}

/// `is_single` is for a stream's own values.
pub fn read_number(cell: &str, numbers: Numbers, is_single: bool) -> Result<f64, Fault> {
    (if is_single { numbers.parse_single(cell) } else { numbers.parse(cell) }).map_err(|fault| match fault {
        NumberFault::NotANumber => Fault::Skip(Skip::NotANumber),
        NumberFault::Ambiguous => Fault::Fatal(
            Error::new(format!("the mark in {} may be the decimal one or stand for thousands", excerpt(cell)))
                .with_help("pass --decimal comma or --decimal point"),
        ),
    })
}

/// A cell such as `(1, 2, 3)`, `[1, 2, 3]` or `X=1 Y=2 Z=3`.
pub fn vector(cell: &str) -> Option<Shape> {
    let listed = shapes::listed(cell.trim_matches(['(', ')', '[', ']']));
    listed.or_else(|| shapes::find(cell, 0).map(|(shape, _)| shape))
}
