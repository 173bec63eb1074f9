//! Usual names for the columns whose headers mean something only beside the others.

use super::cell::{Cell, quaternion_error};
use super::header::{Field, Group};
use super::wide;
use crate::model::text::some_of;
use crate::model::{Error, Result};

/// Four numbers this close to unit length are a quaternion.
const UNIT_ERROR: f64 = 0.02;
const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// One name for each header. `rows` are a sample.
pub fn usual(headers: &[String], rows: &[Vec<Cell<'_>>]) -> Result<Vec<String>> {
    let mut names = headers.to_vec();
    join_leaves(&mut names);
    shorten_paths(&mut names)?;
    find_quaternions(&mut names, rows);
    Ok(names)
}

/// Takes the second of two neighbours that are both headed as a rotation's z for its w, and returns that doubt.
pub fn mend_second_z(names: &mut [String], is_mapped: &[bool]) -> Option<Error> {
    let mut pairs = Vec::new();
    for index in (1..names.len()).filter(|&index| !is_mapped[index]) {
        let Some(stem) = names[index].strip_suffix(['z', 'Z']).filter(|_| names[index] == names[index - 1]) else {
            continue;
        };
        let field = wide::meaning(&names[index]).map(|meaning| meaning.field);
        let w = format!("{stem}w");
        if matches!(field, Some(Field::Component(Group::Quaternion | Group::Rotation, 2)))
            && !names.iter().any(|name| name.eq_ignore_ascii_case(&w))
        {
            pairs.push((std::mem::replace(&mut names[index], w.clone()), format!("{w}={}", index + 1)));
        }
    }
    let (headers, pairs): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    (!pairs.is_empty()).then(|| {
        Error::new(format!("two columns claim the same value under each of the headers {}", some_of(headers)))
            .with_help("if the second holds the quaternion's w, name it by its number with --columns")
            .with_remedy("columns", pairs.join(","))
    })
}

/// Some ROS exports keep only a field's last word, after an empty column for its parent: `position,x,y,z`.
fn join_leaves(names: &mut [String]) {
    const PARENTS: [&str; 7] = ["position", "translation", "orientation", "rotation", "linear", "angular", "stamp"];
    let is_leaf = |name: &&mut String| {
        AXES.contains(&name.as_str()) || ["secs", "nsecs", "sec", "nanosec"].contains(&name.as_str())
    };
    if names.iter().filter(|name| *name == "x").count() < 2
        && names.first().is_none_or(|name| name != "rosbagTimestamp")
    {
        return;
    }
    for index in 0..names.len() {
        if names[index] == "frame_id" {
            names[index].insert_str(0, "header.");
        } else if PARENTS.contains(&names[index].as_str()) && names.get_mut(index + 1).as_ref().is_some_and(is_leaf) {
            let parent = std::mem::take(&mut names[index]);
            let parent = if parent == "stamp" { "header.stamp" } else { &parent };
            names[index + 1..].iter_mut().take_while(is_leaf).for_each(|name| *name = format!("{parent}.{name}"));
        }
    }
}

/// `.pose.pose.position.x` is a position, and `field.child_frame_id` a name.
fn shorten_paths(names: &mut [String]) -> Result<()> {
    if names.iter().any(|name| name.starts_with("field.transforms1.")) {
        return Err(Error::new("each row lists several transforms, and a column may hold any object's")
            .with_help("save the topic without -p, or convert the bag to MCAP"));
    }
    for name in names.iter_mut().filter(|name| !wide::is_label(name)) {
        let mut rest = name.as_str();
        while let Some(inner) =
            [".", "field.", "transforms0.", "pose.", "transform."].iter().find_map(|word| rest.strip_prefix(word))
        {
            rest = inner;
        }
        // Without a dot before it, a pose's path names its object, as in any wide table.
        if name.starts_with('.') || wide::meaning(rest).is_none_or(|meaning| meaning.field.group().is_none()) {
            *name = if rest == "%time" { "time ns" } else { rest }.into();
        }
    }
    Ok(())
}

/// `x,y,z,w` or `hip_w,hip_x,hip_y,hip_z` are a quaternion if their values are.
fn find_quaternions(names: &mut [String], rows: &[Vec<Cell<'_>>]) {
    for index in 0..names.len() {
        let Some(stem) = names[index].strip_suffix(['w', 'W']).map(String::from) else { continue };
        let x = format!("{stem}X");
        let field = wide::meaning(&x).map(|meaning| meaning.field);
        let is_run = |first: usize, axes: [&str; 4]| {
            let is_named = |(name, axis): (&String, &str)| {
                name.strip_prefix(&stem).is_some_and(|own| own.eq_ignore_ascii_case(axis))
            };
            names.get(first..first + 4).is_some_and(|run| run.iter().zip(axes).all(is_named))
        };
        let runs = [(index.saturating_sub(3), AXES), (index, ["w", "x", "y", "z"])].into_iter();
        // A point may be written with a w of 1.
        let is_point = |first: usize| {
            let number = |row: &[Cell<'_>], column: usize| row.get(column).map_or(0.0, |cell| cell.number);
            let is_turned = |row: &Vec<Cell<'_>>| {
                (first..first + 4).any(|column| column != index && number(row, column).abs() > 0.01)
            };
            rows.iter().all(|row| number(row, index) == 1.0) && rows.iter().any(is_turned)
        };
        let runs = runs.filter(|&(first, axes)| field == Some(Field::X) && is_run(first, axes) && !is_point(first));
        let errors = runs.filter_map(|(first, axes)| Some((quaternion_error(rows, first)?, first, axes)));
        let best = errors.filter(|(error, ..)| *error < UNIT_ERROR).min_by(|one, two| one.0.total_cmp(&two.0));
        if let Some((_, first, axes)) = best {
            let stem = stem.trim_end_matches(|c: char| !c.is_alphanumeric());
            names[first..].iter_mut().zip(axes).for_each(|(name, axis)| *name = format!("{stem}.q{axis}"));
        }
    }
}
