//! Titles that name an object too, as in a table with one row per frame.

use super::titles::{Field, Title};
use crate::coords::{Axes, Frame};
use crate::formats::export::is_formula;
use crate::formats::text::log::words::{Role, role_in};
use crate::model::COMPONENTS;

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
    let mut before = ' ';
    title.char_indices().find_map(|(at, letter)| {
        let is_seam = matches!(letter, '_' | '.' | ' ' | ':' | '/') || (letter.is_uppercase() && before.is_lowercase());
        before = letter;
        let object = Some(title[..at].trim()).filter(|object| is_seam && !object.is_empty())?;
        let rest =
            Title::read(&title[at..]).filter(|rest| matches!(rest.field, Field::Component(..) | Field::Vector(_)))?;
        (role_in(object).0 != Some(Role::Other)).then_some((object, rest, Style::Other))
    })
}

fn label(title: &str) -> Option<(&str, Title)> {
    let (object, component) = title.rsplit_once('_')?;
    let is_component = COMPONENTS.iter().any(|known| known.eq_ignore_ascii_case(component));
    Title::read(component).filter(|_| is_component && !object.trim().is_empty()).map(|title| (object.trim(), title))
}

fn exported(title: &str) -> Option<(&str, Axes)> {
    let (rest, unit) = title.rsplit_once('_')?;
    let (rest, frame) = rest.rsplit_once('_')?;
    Some((rest, Axes { frame: frame.parse::<Frame>().ok()?, unit: unit.parse().ok()? }))
}
