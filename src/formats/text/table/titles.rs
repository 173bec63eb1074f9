//! What a column's title says: which value it holds, and in what unit.

use std::str::FromStr;

use crate::coords::LengthUnit;
use crate::formats::text::{AngleUnit, TimeUnit};
use crate::model::{Error, Result, text};

const LONGEST_UNIT: usize = "milliseconds".len();

/// Values that belong together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Position,
    Quaternion,
    /// Euler angles, or a quaternion if there is a W.
    Rotation,
    PitchYawRoll,
    Scale,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Time,
    Frame,
    Name,
    EntityType,
    /// One value, by its index in x, y, z, w.
    Component(Group, usize),
    /// A whole vector in one cell.
    Vector(Group),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Length(LengthUnit),
    Time(TimeUnit),
    Angle(AngleUnit),
}

impl Unit {
    /// From `mm`, `[mm]` or `(mm)`.
    pub fn read(text: &str) -> Option<Self> {
        let text = text.trim_matches(['[', ']', '(', ')', ' ']);
        if text.len() > LONGEST_UNIT {
            return None;
        }
        let length = text.parse().map(Self::Length);
        length.or_else(|_| text.parse().map(Self::Time)).or_else(|_| text.parse().map(Self::Angle)).ok()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Title {
    pub field: Field,
    pub unit: Option<Unit>,
    /// Where two titles claim one field, the lower doubt wins.
    pub doubt: u8,
}

/// Without case, spaces or punctuation.
pub fn normalised(title: &str) -> String {
    title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Title {
    pub fn read(title: &str) -> Option<Self> {
        if title.len() > 64 {
            return None;
        } else if let Some((field, doubt)) = field_of(&normalised(title)) {
            let is_seconds = field == Field::Time && normalised(title).starts_with("sec");
            return Some(Self { field, unit: is_seconds.then_some(Unit::Time(TimeUnit { per_second: 1.0 })), doubt });
        }
        title.char_indices().skip(1).filter(|(at, _)| title.len() - at <= LONGEST_UNIT + 2).find_map(|(at, _)| {
            let (name, unit) = title.split_at(at);

            let name = normalised(name);
            // As in `time in seconds`.
            let (field, doubt) = field_of(&name).or_else(|| field_of(name.strip_suffix("in")?))?;
            let unit = Unit::read(unit.trim_start_matches(['_', '-', '/', '.', ' ']))?;
            let fits = match (field, unit) {
                (Field::Time, Unit::Time(_)) => true,
                (Field::Component(group, _) | Field::Vector(group), Unit::Length(_)) => group == Group::Position,
                (Field::Component(group, _) | Field::Vector(group), Unit::Angle(_)) => {
                    matches!(group, Group::Rotation | Group::PitchYawRoll)
                }
                _ => false,
            };
            fits.then_some(Self { field, unit: Some(unit), doubt })
        })
    }
}

fn field_of(title: &str) -> Option<(Field, u8)> {
    let angle = |index| Field::Component(Group::PitchYawRoll, index);
    Some(match title {
        "time" => (Field::Time, 0),
        "timestamp" | "t" => (Field::Time, 1),
        "seconds" | "secs" | "sec" | "ts" | "stamp" | "elapsed" | "elapsedtime" | "gametime" | "worldtime"
        | "simtime" | "datetime" | "temps" | "zeit" => (Field::Time, 2),
        "frame" | "framenumber" | "frameindex" | "framecount" => (Field::Frame, 0),
        "name" | "actor" | "object" | "actorname" | "objectname" | "vehiclename" => (Field::Name, 0),
        "gameobject" | "entity" | "entityname" | "body" | "nom" | "objet" | "childframeid" => (Field::Name, 1),
        "objectid" | "actorid" | "entityid" => (Field::Name, 2),
        "entitytype" => (Field::EntityType, 0),
        "pitch" => (angle(0), 0),
        "yaw" => (angle(1), 0),
        "theta" => (angle(1), 1),
        "roll" => (angle(2), 0),
        _ => return vector_field(title),
    })
}

fn vector_field(title: &str) -> Option<(Field, u8)> {
    if let Some(rest) =
        ["world", "global", "actor", "local", "relative"].iter().find_map(|word| title.strip_prefix(word))
    {
        return vector_field(rest).map(|(field, doubt)| (field, doubt + 2));
    } else if let Some(group) = group_of(title).filter(|_| title.len() > 2) {
        return Some((Field::Vector(group), 0));
    }
    for (index, angle) in ["pitch", "yaw", "roll"].into_iter().enumerate() {
        if title.strip_suffix(angle).and_then(group_of) == Some(Group::Rotation) {
            return Some((Field::Component(Group::PitchYawRoll, index), 0));
        }
    }
    ['x', 'y', 'z', 'w'].into_iter().enumerate().find_map(|(index, axis)| {
        let stem = title.strip_suffix(axis).filter(|stem| group_of(stem).is_some());
        let stem = stem.or_else(|| title.strip_prefix(axis).filter(|stem| stem.len() > 2))?;
        let group = group_of(stem).filter(|group| index < 3 || matches!(group, Group::Quaternion | Group::Rotation))?;
        Some((Field::Component(group, index), u8::from(stem.len() < 2)))
    })
}

fn group_of(stem: &str) -> Option<Group> {
    Some(match stem {
        // EuRoC writes `p_RS_R_x` and `q_RS_w`.
        "" | "p" | "t" | "pos" | "position" | "loc" | "location" | "trans" | "translation" | "prsr" => Group::Position,
        "q" | "quat" | "quaternion" | "qrs" | "rotq" | "rotationquaternion" => Group::Quaternion,
        "r" | "rot" | "rotation" | "rotator" | "ori" | "orientation" | "euler" | "eulerangles" | "rotationeuler" => {
            Group::Rotation
        }
        "s" | "scl" | "scale" | "scale3d" | "lossyscale" => Group::Scale,
        _ => return None,
    })
}

/// `--columns`: titles of the user's own for some columns.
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
            let with_unit = own_unit.and_then(|title| Title::read(&title)).filter(|title| title.unit.is_some());
            mapped[index] =
                Title::read(usual).map(|title| Title { unit: title.unit.or(with_unit.and_then(|t| t.unit)), ..title });
        }
        Ok(mapped)
    }
}
