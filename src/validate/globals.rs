//! Section 7.2: the desc's global fields.

use super::finding::{Findings, Place, Quoted, field_is, found, rules};
use super::wording::field;
use crate::spec::GLOBAL_FIELDS;
use crate::spec::xml::Element;

rules! {
    DESC_EMPTY = "desc-empty", Error, "7.2", Desc, [Desc, Globals, Objects, Channels],
        "The header has a desc, and it is not empty.",
        "Fill the desc before creating the outlet: what is added afterwards is never sent.";
    FRAME = "coordinate-system", Error, "7.2", Desc, [Globals],
        "`coordinate_system` is `unity_left_handed_y_up`.",
        "Convert the poses to X right, Y up and Z forward, then declare `unity_left_handed_y_up`.";
    ORDER = "quaternion-order", Error, "7.2", Desc, [Globals],
        "`quaternion_order` is `xyzw`.",
        "Send W last, then declare `xyzw`.";
    UNIT = "position-unit", Error, "7.2", Desc, [Globals],
        "`position_unit` is `meters`.",
        "Send positions in metres, then declare `meters`.";
    OBJECT_COUNT = "object-count", Error, "7.2", Desc, [Globals],
        "`object_count` is the number of `<object>` elements, as a plain integer.",
        "Write the length of the object list, with no sign, decimals or leading zeros.";
}

pub fn report_empty(findings: &mut Findings) {
    findings.add(&DESC_EMPTY, || {
        found(
            "the desc is absent or empty, which puts the receiver in its fallback mode",
            "the global fields, <objects> and <channels>",
        )
    });
}

/// `objects` is 0 if the desc does not tell.
pub fn check(desc: &Element<'_>, objects: usize, findings: &mut Findings) {
    for (rule, (name, expected)) in [&FRAME, &ORDER, &UNIT].into_iter().zip(GLOBAL_FIELDS) {
        let value = field(desc, name, Place::default, findings);
        if value != Some(expected) {
            findings.add(rule, || found(field_is(name, value), Quoted(expected)));
        }
    }
    let value = field(desc, "object_count", Place::default, findings);
    let count = value.and_then(|text| text.parse::<usize>().ok().filter(|count| count.to_string() == text));
    let objects = Some(objects).filter(|&objects| objects > 0);
    if count.is_none() || (objects.is_some() && count != objects) {
        let expected = objects.map(|count| format!("\"{count}\", ")).unwrap_or_default() + "the number of objects";
        findings.add(&OBJECT_COUNT, || found(field_is("object_count", value), expected));
    }
}
