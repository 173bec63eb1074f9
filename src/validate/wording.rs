//! Section 7.5: how values are written.

use super::finding::{Findings, Place, Quoted, field_is, found, rules};
use crate::spec::xml::Element;

rules! {
    WHITE_SPACE = "white-space", Error, "7.5", Desc, [],
        "No value starts or ends with white space.",
        "Trim each value before adding it to the desc: the receiver compares them as they are.";
    ENCODING = "text-encoding", Error, "7.5", Desc, [],
        "The header is UTF-8.",
        "Convert strings to UTF-8 before passing them to LSL (`TCHAR_TO_UTF8` in Unreal), or keep to ASCII.";
}

/// A field's value, trimmed, so that stray white space is reported here and by no other rule.
pub fn field<'e>(
    parent: &'e Element<'_>,
    name: &str,
    place: impl FnOnce() -> Place,
    findings: &mut Findings,
) -> Option<&'e str> {
    let value = parent.child_text(name)?;
    if value.trim() != value {
        findings.add(&WHITE_SPACE, || place().has(field_is(name, Some(value)), Quoted(value.trim())));
    }
    Some(value.trim())
}

pub fn check_encoding(xml: &[u8], findings: &mut Findings) {
    let mut offset = 0;
    for chunk in xml.utf8_chunks() {
        offset += chunk.valid().len();
        if let Some(byte) = chunk.invalid().first() {
            findings.add(&ENCODING, || {
                let before = &chunk.valid()[chunk.valid().rfind('<').unwrap_or(0)..];
                found(format!("byte {offset} of the header is 0x{byte:02X}, after {}", Quoted(before)), "UTF-8")
            });
        }
        offset += chunk.invalid().len();
    }
}
