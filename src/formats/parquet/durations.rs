//! Finds the columns that hold durations. Parquet stores those as bare integers, and only the Arrow
//! schema that pandas, pyarrow and polars add to the footer gives their unit.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{MessageHeaderRef, MessageRef, TimeUnit, TypeRef};

use crate::model::limits;

/// By each such column's path, how many nanoseconds it counts in.
pub fn units_ns(arrow_schema: &str) -> Option<BTreeMap<String, i64>> {
    let bytes = STANDARD.decode(arrow_schema).ok()?;
    // An IPC message starts with its length, in all but early versions after a mark.
    let message = MessageRef::read_as_root(bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?).ok()?;
    let MessageHeaderRef::Schema(schema) = message.header().ok()?? else { return None };
    let mut units = BTreeMap::new();
    let mut lists = vec![(String::new(), schema.fields().ok()??)];
    // In a damaged schema, many structs may share one list of fields.
    let mut room = 0..limits::COLUMNS;
    while let Some((parent, fields)) = lists.pop() {
        for field in fields.iter().flatten() {
            room.next()?;
            let name = field.name().ok()?.unwrap_or_default();
            if parent.len() + name.len() > limits::NAME_BYTES {
                continue;
            }
            let path = format!("{parent}{name}");
            let duration = match field.type_() {
                Ok(Some(TypeRef::Duration(duration))) => duration,
                Ok(Some(TypeRef::Struct(_))) => {
                    lists.extend(field.children().ok()?.map(|children| (path + ".", children)));
                    continue;
                }
                _ => continue,
            };
            let unit_ns = match duration.unit().ok()? {
                TimeUnit::Second => 1_000_000_000,
                TimeUnit::Millisecond => 1_000_000,
                TimeUnit::Microsecond => 1000,
                TimeUnit::Nanosecond => 1,
            };
            units.insert(path, unit_ns);
        }
    }
    Some(units)
}
