//! Titles that name an object too, as in a table with one row per frame.

use std::collections::HashMap;

use super::titles::{Column, Field, Group, Title, one_each, readings};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::csv::is_formula;
use crate::formats::text::log::words::{Role, role_in};
use crate::model::{COMPONENTS, Result, limits};

/// The most words after an object's name, as in `actor.world.rotation.euler.x`.
const MOST_WORDS: usize = 6;

/// The object that some titles name, if any, and their columns.
type Owned = (Option<String>, Vec<Column>);

/// How a title says whose it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    /// `Enemy_00_PosX`, a stream's label.
    Label,
    /// `Enemy_00_PosX_unreal_cm`, as written with `--to`.
    Exported(Axes),
    /// `head.position.x`.
    Other,
}

/// The object in a title, and the rest of it.
pub fn split(title: &str) -> Option<(&str, Title, Style)> {
    let title = title.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(title);
    if let Some((object, component)) = label(title) {
        return Some((object, component, Style::Label));
    } else if let Some((rest, axes)) = exported(title) {
        return label(rest).map(|(object, component)| (object, component, Style::Exported(axes)));
    } else if title.len() > 256 {
        return None;
    }
    let readings = readings(title);
    let (shortest, _) = readings.iter().min_by_key(|(name, _)| name.len())?;
    let bytes = title.as_bytes();
    let is_seam = |&at: &usize| {
        b"_. :/".contains(&bytes[at]) || (bytes[at].is_ascii_uppercase() && title[..at].ends_with(char::is_lowercase))
    };
    let first = (1..shortest.len()).rev().filter(is_seam).nth(MOST_WORDS).unwrap_or(1);
    (first..title.len()).filter(is_seam).filter(|&at| !starts_with_side(&bytes[at..])).find_map(|at| {
        let object = Some(title[..at].trim()).filter(|object| !object.is_empty())?;
        let rest = readings.iter().find_map(|&(name, unit)| Title::named(name.get(at..)?, unit))?;
        (rest.field.group().is_some() && role_in(object).0 != Some(Role::Other)).then_some((object, rest, Style::Other))
    })
}

/// In `Hand_R_x` the R is the right side, not a rotation as in `Hand_rx`.
fn starts_with_side(rest: &[u8]) -> bool {
    let mut letters = rest.iter().skip_while(|byte| !byte.is_ascii_alphanumeric());
    matches!(letters.next(), Some(b'R' | b'r')) && letters.next().is_some_and(|next| !next.is_ascii_alphanumeric())
}

fn label(title: &str) -> Option<(&str, Title)> {
    let (object, component) = title.rsplit_once('_')?;
    let is_component = COMPONENTS.iter().any(|known| known.eq_ignore_ascii_case(component));
    Title::read(component).filter(|_| is_component && !object.trim().is_empty()).map(|title| (object.trim(), title))
}

fn exported(title: &str) -> Option<(&str, Axes)> {
    let (rest, unit) = title.rsplit_once('_')?;
    let (rest, frame) = rest.rsplit_once('_')?;
    let unit = LengthUnit::named(&unit.to_ascii_lowercase())?;
    Some((rest, Axes { frame: frame.parse::<Frame>().ok()?, unit }))
}

/// A table's objects, and the style of the titles that name them. `plain` are the columns whose
/// titles name no object.
pub fn objects(plain: &[Column], titles: &[String], has_names: bool) -> Result<(Vec<Owned>, Style)> {
    let is_component = |title: &Title| matches!(title.field, Field::Component(..));
    let values: Vec<Column> = plain.iter().filter(|(_, title)| title.field.group().is_some()).copied().collect();
    let others = titles.iter().enumerate().filter(|(index, _)| !plain.iter().any(|(taken, _)| taken == index));
    let mut named: Vec<_> = others.filter_map(|(index, title)| Some((index, split(title)?))).collect();
    let mut styles = named.iter().map(|(_, (_, _, style))| *style);
    let mut style = styles.find(|&style| style != Style::Other).unwrap_or(Style::Other);
    if style == Style::Label && has_foreign_rotation(named.iter().map(|(_, (_, title, style))| (title.field, *style))) {
        style = Style::Other;
    } else {
        named.retain(|(_, (_, _, own))| *own == style);
    }
    // A stray `location` or `scale` column does not make a wide table a long one.
    if values.iter().any(|(_, title)| is_component(title) || style == Style::Other)
        && values.len() >= named.len().min(2)
    {
        return Ok((vec![(None, values)], Style::Other));
    }
    let (mut objects, mut ranks) = (Vec::<(&str, Vec<Column>)>::new(), HashMap::new());
    for (index, (name, title, _)) in named {
        let rank = *ranks.entry(name).or_insert(objects.len());
        if rank == objects.len() {
            limits::check_objects(rank + 1)?;
            objects.push((name, Vec::new()));
        }
        objects[rank].1.push((index, title));
    }
    // One column such as `trial_x` is no object.
    objects.retain(|(_, columns)| style != Style::Other || columns.len() > 1 || !is_component(&columns[0].1));
    let is_named_by_rows = has_names && objects.len() == 1 && style == Style::Other;
    let owned = |(name, columns): (&str, _)| Ok(((!is_named_by_rows).then(|| name.into()), one_each(columns, titles)?));
    Ok((objects.into_iter().map(owned).collect::<Result<_>>()?, style))
}

/// Whether rotations are given otherwise than as a stream's. Then `Head_PosX` only looks like a
/// stream's label, and says nothing of the frame.
fn has_foreign_rotation(mut fields: impl Iterator<Item = (Field, Style)> + Clone) -> bool {
    fields.clone().any(|(field, _)| !matches!(field.group(), Some(Group::Position | Group::Scale)))
        && !fields.any(|field| field == (Field::Component(Group::Rotation, 3), Style::Label))
}
