//! The colour of each object's lines, and the legend that explains them.

use std::collections::BTreeMap;

use crate::model::Object;
use crate::plot::draw::{Key, Stroke};
use crate::render::{Color, Look};

const DISTINCT: [u32; 15] = [
    0x3577f0, 0xf7862b, 0x30a46c, 0xe5484d, 0x8e5be0, 0x22b8dd, 0xd6409f, 0x9c6b45, 0x8fb339, 0xe0b000, 0x64748b,
    0x0d7f74, 0xf297c0, 0x3b3fb8, 0xa32638,
];

/// A stroke for each object and the legend. A few objects get a colour each; a crowd keeps the
/// viewer's colours, and is explained by groups.
pub fn strokes(objects: &[(&Object, &Look)]) -> (Vec<Stroke>, Vec<Key>) {
    let is_few = objects.len() <= DISTINCT.len();
    let has_few_labels = objects.iter().filter(|(_, look)| look.has_label).count() <= DISTINCT.len();
    let stroke = |(index, (_, look)): (usize, &(&Object, &Look))| match (is_few, look.has_label) {
        (true, _) => Stroke::solid(if look.has_own_color { look.color } else { Color::hex(DISTINCT[index]) }, 1.6),
        (false, true) if has_few_labels => Stroke::solid(look.color, 1.8),
        (false, _) => Stroke { opacity: 0.55, ..Stroke::solid(look.color, 1.0) },
    };
    let strokes: Vec<Stroke> = objects.iter().enumerate().map(stroke).collect();
    let (mut keys, mut groups) = (Vec::new(), BTreeMap::<_, (Stroke, Vec<&Object>)>::new());
    for ((object, _), &stroke) in objects.iter().zip(&strokes) {
        if stroke.opacity == 1.0 {
            keys.push(Key { text: object.name.clone(), stroke });
        } else {
            groups.entry((&object.entity_type, stroke.color.0)).or_insert((stroke, Vec::new())).1.push(object);
        }
    }
    keys.extend(groups.into_values().map(|(stroke, members)| {
        let text = match members[..] {
            [only] => only.name.clone(),
            _ if members[0].entity_type.is_empty() => format!("{} objects", members.len()),
            _ => format!("{} × {}", members.len(), members[0].entity_type),
        };
        Key { text, stroke }
    }));
    (strokes, keys)
}
