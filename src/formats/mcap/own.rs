//! What our own files record besides their transforms, and how it is restored.

use mcap::records::Metadata;

use super::LIBRARY;
use crate::coords::Axes;
use crate::model::{Header, Object};

pub struct Description {
    pub name: String,
    pub source_id: String,
    pub axes: Axes,
    pub objects: Vec<Object>,
}

pub fn metadata(header: &Header, axes: Axes) -> Metadata {
    let fields = [
        ("name", header.name.clone()),
        ("source_id", header.source_id.clone()),
        ("coordinates", axes.frame.name().into()),
        ("unit", axes.unit.symbol.into()),
        ("objects", serde_json::json!(header.objects).to_string()),
    ];
    Metadata { name: LIBRARY.into(), metadata: fields.into_iter().map(|(key, value)| (key.into(), value)).collect() }
}

impl Description {
    /// `None` if a field is missing or wrong.
    pub fn read(record: &Metadata) -> Option<Self> {
        let field = |key: &str| record.metadata.get(key);
        Some(Self {
            name: field("name")?.clone(),
            source_id: field("source_id")?.clone(),
            axes: Axes { frame: field("coordinates")?.parse().ok()?, unit: field("unit")?.parse().ok()? },
            objects: serde_json::from_str(field("objects")?).ok()?,
        })
    }
}
