//! Finds the columns that hold durations. Parquet stores those as bare integers, and only the Arrow
//! schema that pandas, pyarrow and polars add to the footer gives their unit.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{MessageHeaderRef, MessageRef, TimeUnit, TypeRef};

/// By each such column's name, how many nanoseconds it counts in.
pub fn units_ns(arrow_schema: &str) -> Option<BTreeMap<String, i64>> {
    let bytes = STANDARD.decode(arrow_schema).ok()?;
    // An IPC message starts with its length, in all but early versions after a mark.
    let message = MessageRef::read_as_root(bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?).ok()?;
    let MessageHeaderRef::Schema(schema) = message.header().ok()?? else { return None };
    let mut units = BTreeMap::new();
    for field in schema.fields().ok()??.iter().flatten() {
        let Ok(Some(TypeRef::Duration(duration))) = field.type_() else { continue };
        let unit_ns = match duration.unit().ok()? {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1000,
            TimeUnit::Nanosecond => 1,
        };
        units.insert(field.name().ok()??.into(), unit_ns);
    }
    Some(units)
}
