//! Headers that name an object too, as in a table with one row per frame.

use std::collections::{HashMap, HashSet};

use super::header::{Claim, Field, Group, Meaning, one_each, splits};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::import::log::words::{Role, role_in};
use crate::io::text::unguarded;
use crate::model::{COMPONENTS, Result, limits};

/// The most words after an object's name, as in `actor.world.rotation.euler.x`.
const MOST_WORDS: usize = 6;

/// The object that some headers name, if any, and their columns.
type Owned = (Option<String>, Vec<Claim>);

/// How a header says whose it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Naming {
    /// `Enemy_00_PosX`, a stream's label.
    Label,
    /// `Enemy_00_PosX_unreal_cm`, as written with `--to`.
    Exported(Axes),
    /// `head.position.x`.
    Other,
}

/// What a header says, with or without an object's name.
pub fn meaning(header: &str) -> Option<Meaning> {
    Meaning::read(header).or_else(|| split(header).map(|(_, meaning, _)| meaning))
}

/// The headers that name an object although they could be read without one: the labels of a stream's
/// object called `Actor` or `*`, and `R_x` beside `L_x`.
pub fn surely_named(names: &[String]) -> impl Fn(&str) -> bool {
    let objects: HashSet<String> =
        names.iter().filter_map(|name| name.strip_suffix("_ScaleZ").map(String::from)).collect();
    let has_left = names.iter().any(|name| name.eq_ignore_ascii_case("l_x") || name.eq_ignore_ascii_case("l.x"));
    move |name| {
        label(name).is_some_and(|(object, _)| objects.contains(object))
            || (has_left && starts_with_side(name.as_bytes()))
    }
}

/// Whether it is a header that we write.
pub fn is_label(header: &str) -> bool {
    label(exported(header).map_or(header, |(rest, _)| rest)).is_some()
}

/// The object in a header, and the rest of it.
pub fn split(header: &str) -> Option<(&str, Meaning, Naming)> {
    let header = unguarded(header);
    if let Some((object, component)) = label(header) {
        return Some((object, component, Naming::Label));
    } else if let Some((rest, axes)) = exported(header) {
        return label(rest).map(|(object, component)| (object, component, Naming::Exported(axes)));
    } else if header.len() > 256 {
        return None;
    }
    let splits = splits(header);
    let (shortest, _) = splits.iter().min_by_key(|(name, _)| name.len())?;
    let bytes = header.as_bytes();
    let is_boundary = |&at: &usize| {
        b"_. :/-".contains(&bytes[at]) || (bytes[at].is_ascii_uppercase() && header[..at].ends_with(char::is_lowercase))
    };
    let first = (1..shortest.len()).rev().filter(is_boundary).nth(MOST_WORDS).unwrap_or(1);
    (first..header.len()).filter(is_boundary).filter(|&at| !starts_with_side(&bytes[at..])).find_map(|at| {
        let object = Some(header[..at].trim()).filter(|object| !object.is_empty())?;
        let rest = splits.iter().find_map(|&(name, unit)| Meaning::named(name.get(at..)?, unit))?;
        (rest.field.group().is_some() && role_in(object).0 != Some(Role::Other)).then_some((
            object,
            rest,
            Naming::Other,
        ))
    })
}

/// In `Hand_R_x` the R is the right side, not a rotation as in `Hand_rx`.
fn starts_with_side(rest: &[u8]) -> bool {
    let mut letters = rest.iter().skip_while(|byte| !byte.is_ascii_alphanumeric());
    matches!(letters.next(), Some(b'R' | b'r')) && letters.next().is_some_and(|next| !next.is_ascii_alphanumeric())
}

fn label(header: &str) -> Option<(&str, Meaning)> {
    let (object, component) = header.rsplit_once('_')?;
    let is_component = COMPONENTS.iter().any(|known| known.eq_ignore_ascii_case(component));
    let object = object.trim();
    if is_component && !object.is_empty() { Some((object, Meaning::read(component)?)) } else { None }
}

fn exported(header: &str) -> Option<(&str, Axes)> {
    let (rest, unit) = header.rsplit_once('_')?;
    let (rest, frame) = rest.rsplit_once('_')?;
    let unit = LengthUnit::named(&unit.to_ascii_lowercase())?;
    Some((rest, Axes { frame: frame.parse::<Frame>().ok()?, unit }))
}

/// A table's objects, the naming of the headers that name them, and any objects that are ignored.
/// `plain` are the columns whose headers name no object.
pub fn objects(
    plain: &[Claim],
    headers: &[String],
    is_mapped: &[bool],
    has_names: bool,
) -> Result<(Vec<Owned>, Naming, Vec<String>)> {
    let is_component = |meaning: &Meaning| matches!(meaning.field, Field::Component(..));
    let mut values: Vec<Claim> = plain.iter().filter(|(_, meaning)| meaning.field.group().is_some()).copied().collect();
    let others = headers.iter().enumerate().filter(|(index, _)| !plain.iter().any(|(taken, _)| taken == index));
    let mut named: Vec<_> = others.filter_map(|(index, header)| Some((index, split(header)?))).collect();
    // Once the user names objects, no header speaks for the frame or for a nameless object.
    let is_users = named.iter().any(|(index, _)| is_mapped[*index]);
    if is_users {
        for (index, (_, meaning, naming)) in &mut named {
            *naming = Naming::Other;
            if is_mapped[*index] {
                meaning.doubt = Meaning::CERTAIN;
            }
        }
        values.retain(|(index, _)| is_mapped[*index]);
    }
    // A bare `linear.x` may be any vector, and is not missed.
    let is_of_pose = |meaning: &Meaning| match meaning.field {
        Field::X => meaning.doubt == 1,
        field => field == Field::Component(Group::Quaternion, 0),
    };
    let mut ignored: Vec<String> = named
        .iter()
        .filter(|(_, (_, meaning, _))| is_of_pose(meaning))
        .map(|(_, (name, ..))| name.to_string())
        .collect();
    ignored.dedup();
    let mut namings = named.iter().map(|(_, (_, _, naming))| *naming);
    let mut naming = namings.find(|&naming| naming != Naming::Other).unwrap_or(Naming::Other);
    if naming == Naming::Label
        && has_foreign_rotation(named.iter().map(|(_, (_, header, naming))| (header.field, *naming)))
    {
        naming = Naming::Other;
    } else {
        named.retain(|(_, (_, _, own))| *own == naming);
    }
    // Positions are never dropped for a bare rotation. It is their object's if they have only one.
    if !is_users
        && !values.is_empty()
        && values.iter().all(|(_, meaning)| meaning.field.group() != Some(Group::Position))
    {
        let is_position = |name: &str, meaning: &Meaning| {
            meaning.field == Field::X && (is_of_pose(meaning) || name.eq_ignore_ascii_case("pose"))
        };
        let mut owners = named.iter().filter(|(_, (name, meaning, _))| is_position(name, meaning));
        match (owners.next(), owners.next()) {
            (Some(&(_, (owner, _, own))), None) if naming == Naming::Other => {
                named
                    .retain(|(_, (name, meaning, _))| *name == owner || meaning.field.group() != Some(Group::Position));
                named.extend(values.drain(..).map(|(index, meaning)| (index, (owner, meaning, own))));
            }
            (Some(_), Some(_)) => values.clear(),
            _ => {}
        }
    }
    // A stray `location` or `scale` column does not make a wide table a long one.
    if !is_users
        && values.iter().any(|(_, meaning)| is_component(meaning) || naming == Naming::Other)
        && values.len() >= named.len().min(2)
    {
        return Ok((vec![(None, values)], Naming::Other, ignored));
    }
    let mut objects = Vec::<(&str, Vec<Claim>)>::new();
    let mut object_indices = HashMap::new();
    for (index, (name, header, _)) in named {
        let object_index = *object_indices.entry(name).or_insert(objects.len());
        if object_index == objects.len() {
            limits::check_objects(object_index + 1)?;
            objects.push((name, Vec::new()));
        }
        objects[object_index].1.push((index, header));
    }
    // One column such as `trial_x` is no object.
    objects.retain(|(_, columns)| {
        naming != Naming::Other || columns.len() > 1 || !is_component(&columns[0].1) || is_users
    });
    ignored.retain(|name| !object_indices.contains_key(name.as_str()));
    let is_named_by_rows = has_names && objects.len() == 1 && naming == Naming::Other;
    let owned =
        |(name, columns): (&str, _)| Ok(((!is_named_by_rows).then(|| name.into()), one_each(columns, headers)?));
    let nameless = (is_users && !values.is_empty()).then_some(Ok((None, values)));
    Ok((nameless.into_iter().chain(objects.into_iter().map(owned)).collect::<Result<_>>()?, naming, ignored))
}

/// Whether rotations are given otherwise than as a stream's. Then `Head_PosX` only looks like a
/// stream's label, and says nothing of the frame.
fn has_foreign_rotation(mut fields: impl Iterator<Item = (Field, Naming)> + Clone) -> bool {
    fields.clone().any(|(field, _)| !matches!(field.group(), Some(Group::Position | Group::Scale)))
        && !fields.any(|field| field == (Field::Component(Group::Rotation, 3), Naming::Label))
}
