//! Writes the header of a conforming stream (sections 4 and 7).

use std::collections::BTreeSet;

use super::info::desc_of;
use super::info::write_info;
use super::xml::{too_large, write_field};
use crate::model::{COMPONENTS, Error, Header, Object, Result, limits, unit_of};

pub const STREAM_TYPE: &str = "Transforms";
pub const DEFAULT_NAME: &str = "TransformSim";
pub const DEFAULT_RATE_HZ: f64 = 60.0;

/// The fields of the desc that have one right value (section 7.2).
pub const GLOBAL_FIELDS: [(&str, &str); 3] =
    [("coordinate_system", "unity_left_handed_y_up"), ("quaternion_order", "xyzw"), ("position_unit", "meters")];

impl Header {
    /// The header of a conforming stream of these objects; a rate of 0 declares it irregular.
    /// Its `source_id` is derived from the name, the rate and the objects.
    pub fn transforms(name: &str, rate_hz: f64, objects: Vec<Object>) -> Result<Self> {
        check_objects(&objects)?;
        check_text("the stream name", name)?;
        if rate_hz != 0.0 {
            limits::check_rate(rate_hz)?;
        }
        let desc = desc(&objects);
        Self { stream_type: STREAM_TYPE.into(), objects, ..Self::pending(name, rate_hz) }.with_desc(&desc)
    }

    /// A copy that has a `source_id`: its own, or else a derived one.
    pub(crate) fn with_source_id(&self) -> Self {
        let mut header = self.clone();
        if header.source_id.trim().is_empty() {
            header.source_id = derive_source_id(&header, &[]);
            header.update_xml();
        }
        header
    }

    /// Completes a header of ten `float32` channels for each object.
    pub(super) fn with_desc(mut self, desc: &str) -> Result<Self> {
        self.channel_count = self.objects.len() * COMPONENTS.len();
        self.source_id = source_id(&self, desc.as_bytes(), &[]);
        self.xml = write_info(&self, desc.as_bytes());
        self.as_read = self.hashes();
        if self.xml.len() > limits::HEADER_BYTES {
            return Err(too_large());
        }
        Ok(self)
    }
}

/// A `source_id` that is the same for the same structure and `content`, so that receivers pick a
/// restarted source up again, and differs otherwise, so that they never misread a new one.
pub fn derive_source_id(header: &Header, content: &[u8]) -> String {
    source_id(header, desc_of(header).unwrap_or_default(), content)
}

fn source_id(header: &Header, desc: &[u8], content: &[u8]) -> String {
    let shape = format!("{} {} {}", header.format.name(), header.channel_count, header.rate_hz);
    let mut hasher = blake3::Hasher::new();
    for part in [header.name.as_bytes(), header.stream_type.as_bytes(), shape.as_bytes(), desc, content] {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    format!("posetape-{}", &hasher.finalize().to_hex()[..16])
}

pub(super) fn check_objects(objects: &[Object]) -> Result<()> {
    if objects.is_empty() {
        return Err(Error::new("a stream needs at least one object"));
    }
    limits::check_objects(objects.len())?;
    let mut seen = BTreeSet::new();
    for Object { name, entity_type } in objects {
        check_text("the object name", name)?;
        if !entity_type.is_empty() {
            check_text("the entity type", entity_type)?;
        }
        if !seen.insert(name) {
            return Err(Error::new(format!("two objects are named {name:?}")));
        }
    }
    Ok(())
}

/// XML cannot carry most control characters at all, and section 7.5 forbids surrounding space.
pub fn check_text(what: &str, text: &str) -> Result<()> {
    let fault = if text.is_empty() {
        "is empty"
    } else if text.trim() != text {
        "starts or ends with white space"
    } else if text.contains(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}') {
        "holds a control character"
    } else {
        return Ok(());
    };
    Err(Error::new(format!("{what} {text:?} {fault}")))
}

pub(super) fn desc(objects: &[Object]) -> String {
    let mut xml = String::from("<desc>");
    for (field, value) in GLOBAL_FIELDS {
        write_field(&mut xml, field, value);
    }
    write_field(&mut xml, "object_count", &objects.len().to_string());
    xml.push_str("<objects>");
    for (id, object) in objects.iter().enumerate() {
        xml.push_str("<object>");
        write_field(&mut xml, "id", &id.to_string());
        write_field(&mut xml, "name", &object.name);
        write_field(&mut xml, "entity_type", &object.entity_type);
        xml.push_str("</object>");
    }
    xml.push_str("</objects><channels>");
    for object in objects {
        for (index, component) in COMPONENTS.iter().enumerate() {
            xml.push_str("<channel>");
            write_field(&mut xml, "label", &format!("{}_{component}", object.name));
            write_field(&mut xml, "unit", unit_of(index));
            write_field(&mut xml, "type", component);
            write_field(&mut xml, "object", &object.name);
            write_field(&mut xml, "entity_type", &object.entity_type);
            xml.push_str("</channel>");
        }
    }
    xml + "</channels></desc>"
}
