//! The columns of one object, and the pose in their cells.

use super::cell::{Style, rounds_once, vector};
use super::header::{Column, Field, Group, Meaning, Unit};
use super::split::Cell;
use crate::import::AngleUnit;
use crate::import::pose::{Convention, Fault, Places, Pose, Rotation};
use crate::import::report::Skip;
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
    pub angle_unit: Option<AngleUnit>,
    /// The columns whose empty cells stand for the default.
    blank: Vec<usize>,
    /// Of no value, unless each has a column of its own.
    places: Places,
}

impl ObjectColumns {
    /// From columns that each hold a different field. Also returns what a user should know.
    pub fn new(
        name: Option<String>,
        columns: &[Column],
        angle_unit: Option<AngleUnit>,
    ) -> Result<(Self, Option<String>)> {
        let column = |field| columns.iter().find(|(_, header)| header.field == field).map(|&(index, _)| index);
        let part = |group| {
            let components = std::array::from_fn(|axis| column(Field::Component(group, axis)));
            let vector = column(Field::Vector(group)).map(Part::Vector);
            if components == [None; 4] { vector } else { Some(Part::Components(components)) }
        };
        let of =
            |group| columns.iter().map(|(_, header)| header).filter(move |header| header.field.group() == Some(group));
        // Of several rotations: the one that the user names, else the most complete, else the first here.
        let groups = [Group::Quaternion, Group::Rotation, Group::PitchYawRoll];
        let rotation = groups
            .into_iter()
            .filter_map(|group| Some((part(group)?, group)))
            .min_by_key(|&(part, group)| (of(group).all(|header| header.doubt != Meaning::CERTAIN), part.shortfall()));
        let stated_angle_unit = rotation.and_then(|(_, group)| {
            of(group).find_map(|header| if let Some(Unit::Angle(unit)) = header.unit { Some(unit) } else { None })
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
                .with_help(format!("name it with --columns q{axis}=HEADER")));
        }
        let mut object = Self {
            name,
            position: part(Group::Position),
            rotation,
            scale: part(Group::Scale),
            length_units: of(Group::Position).filter_map(|header| header.unit).collect(),
            angle_unit: angle_unit.or(stated_angle_unit),
            blank: Vec::new(),
            places: Places::default(),
        };
        if object.parts().all(|(part, ..)| matches!(part, Part::Components([Some(_), Some(_), Some(_), _]))) {
            let indices = |part| match part {
                Part::Components(columns) => columns.map(|column| column.unwrap_or(0) as f64),
                Part::Vector(_) => [0.0; 4],
            };
            let three = |part: Option<Part>| part.map(indices).map(|[x, y, z, _]| [x, y, z]);
            let rotation = rotation.map(|(part, group)| rotation_of(group, indices(part)));
            object.places =
                Places::new(Pose { position: three(object.position), rotation, scale: three(object.scale) });
        }
        let missing =
            object.values().filter(|(_, column)| column.is_none()).map(|(name, _)| name).collect::<Vec<_>>().join(", ");
        let warning = (!missing.is_empty()).then(|| {
            format!("no column was found for {missing}{whose}, so the default is used; --columns can name one")
        });
        Ok((object, warning))
    }

    /// Each part, with what `--columns` calls it and its components.
    fn parts(&self) -> impl Iterator<Item = (Part, &'static str, &'static [&'static str])> + use<> {
        let angles: &[&str] = match self.rotation {
            Some((_, Group::Quaternion)) => &["qx", "qy", "qz", "qw"],
            Some((_, Group::PitchYawRoll)) => &["pitch", "yaw", "roll"],
            _ => &["rot_x", "rot_y", "rot_z"],
        };
        let parts = [
            (self.position, "position", &["x", "y", "z"][..]),
            (self.rotation.map(|(part, _)| part), "rotation", angles),
            (self.scale, "scale", &["sx", "sy", "sz"]),
        ];
        parts.into_iter().filter_map(|(part, whole, components)| Some((part?, whole, components)))
    }

    /// Each value's name in `--columns`, and its column if it has one.
    fn values(&self) -> impl Iterator<Item = (&'static str, Option<usize>)> + use<> {
        self.parts().flat_map(|(part, whole, names)| match part {
            Part::Components(columns) => names.iter().copied().zip(columns).collect(),
            Part::Vector(column) => vec![(whole, Some(column))],
        })
    }

    pub fn columns(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        self.values().filter_map(|(name, column)| Some((name, column?)))
    }

    pub fn has_only_scale(&self) -> bool {
        self.position.is_none() && self.rotation.is_none()
    }

    /// Finds the columns that are empty in every row of the sample, beside others of their part
    /// that are not. Without this, each row would be broken, and the object lost.
    pub fn allow_blank(&mut self, rows: &[Vec<Cell<'_>>]) -> &[usize] {
        let is_blank = |column: &usize| rows.iter().all(|row| row.get(*column).is_none_or(|cell| cell.is_empty()));
        for (part, ..) in self.parts() {
            if let Part::Components(columns) = part
                && !columns.iter().flatten().all(is_blank)
            {
                self.blank.extend(columns.into_iter().flatten().filter(is_blank));
            }
        }
        &self.blank
    }

    /// The quick way for cells that all hold plain numbers. Otherwise it leaves no pose, for [`Self::read`].
    #[inline]
    pub fn read_plain(&self, cells: &[Cell<'_>], convention: Convention, pose: &mut Pose) {
        self.places.fill(pose, |column| cells.get(column).map_or(f64::NAN, |cell| cell.number));
        if !pose.all(rounds_once) || pose.settle_angles(self.angle_unit, convention.axes.frame).is_err() {
            *pose = Pose::default();
        }
    }

    /// A part whose cells are all empty is left out.
    pub fn read(&self, cells: &[Cell<'_>], style: Style, convention: Convention) -> Result<Pose, Fault> {
        let row = Values { cells, style, is_single: convention.is_stream, blank: &self.blank };
        let rotation = match self.rotation {
            None => None,
            Some((Part::Vector(column), _)) => {
                row.vector(column)?.and_then(|cell| cell.rotation.or(cell.position.map(Rotation::Euler)))
            }
            Some((Part::Components(columns), group)) => {
                row.components(&columns, 0.0)?.map(|values| rotation_of(group, values))
            }
        };
        let factor = match self.scale {
            Some(Part::Vector(column)) => row.cell(column)?.value(style.cells).ok(),
            _ => None,
        };
        let scale = if let Some(factor) = factor { Some([factor; 3]) } else { row.three(self.scale, 1.0)? };
        let mut pose = Pose { position: row.three(self.position, 0.0)?, rotation, scale };
        pose.settle_angles(self.angle_unit, convention.axes.frame).map(|()| pose)
    }
}

fn rotation_of(group: Group, [x, y, z, w]: [f64; 4]) -> Rotation {
    match group {
        Group::Quaternion => Rotation::Quaternion([x, y, z, w]),
        Group::PitchYawRoll => Rotation::PitchYawRoll([x, y, z]),
        _ => Rotation::Euler([x, y, z]),
    }
}

/// A row's cells, and how to read them.
struct Values<'a> {
    cells: &'a [Cell<'a>],
    style: Style,
    is_single: bool,
    blank: &'a [usize],
}

impl Values<'_> {
    fn cell(&self, column: usize) -> Result<&Cell<'_>, Fault> {
        self.cells.get(column).ok_or(Fault::Skip(Skip::ShortRow))
    }

    fn components(&self, columns: &[Option<usize>; 4], default: f64) -> Result<Option<[f64; 4]>, Fault> {
        let (mut values, mut is_filled, mut is_broken, mut is_lacking) = ([default; 4], false, false, false);
        for (value, column) in values.iter_mut().zip(columns) {
            let Some(column) = *column else { continue };
            let cell = self.cell(column)?;
            if cell.is_empty() {
                (is_broken, is_lacking) = (is_broken || !self.blank.contains(&column), true);
            } else {
                *value = if self.is_single { cell.single(self.style.cells)? } else { cell.value(self.style.cells)? };
                is_filled = true;
            }
        }
        match is_filled {
            true if is_broken => Err(Fault::Skip(Skip::EmptyCell)),
            // No default completes a quaternion.
            true => Ok((!is_lacking || columns[3].is_none()).then_some(values)),
            false => Ok(None),
        }
    }

    fn vector(&self, column: usize) -> Result<Option<Pose>, Fault> {
        let cell = self.cell(column)?;
        if cell.is_empty() { Ok(None) } else { vector(cell, self.style.vectors).map(Some) }
    }

    fn three(&self, part: Option<Part>, default: f64) -> Result<Option<[f64; 3]>, Fault> {
        match part {
            None => Ok(None),
            Some(Part::Components(columns)) => Ok(self.components(&columns, default)?.map(|[x, y, z, _]| [x, y, z])),
            Some(Part::Vector(column)) => {
                self.vector(column)?.map(|cell| cell.position.ok_or(Fault::Skip(Skip::NotANumber))).transpose()
            }
        }
    }
}
