//! Finds the columns that hold durations. Parquet stores those as bare integers, and only the Arrow
//! schema that pandas, pyarrow and polars add to the footer gives their unit.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Its place in the union `Type` of Arrow's Schema.fbs.
const DURATION: u8 = 18;

/// By each such column's name, how many nanoseconds it counts in.
pub fn units_ns(arrow_schema: &str) -> Option<BTreeMap<String, i64>> {
    let bytes = STANDARD.decode(arrow_schema).ok()?;
    // An IPC message starts with its length, in all but early versions after a mark.
    let buffer = FlatBuffer(bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?);
    let schema = buffer.child(buffer.follow(0)?, 2)?;
    let fields = buffer.child(schema, 1)?;
    let mut units = BTreeMap::new();
    for index in 0..buffer.length(fields)? {
        let field = buffer.follow(fields + 4 + 4 * index)?;
        if buffer.field(field, 2).and_then(|at| buffer.read(at)) != Some([DURATION]) {
            continue;
        }
        let name = buffer.child(field, 0)?;
        let name = buffer.0.get(name + 4..)?.get(..buffer.length(name)?)?;
        // Milliseconds are the default, which is not stored.
        let [unit] = buffer.field(buffer.child(field, 3)?, 0).map_or(Some([1]), |at| buffer.read(at))?;
        let unit_ns = *[1_000_000_000, 1_000_000, 1000, 1].get(usize::from(unit))?;
        units.insert(str::from_utf8(name).ok()?.into(), unit_ns);
    }
    Some(units)
}

/// Tables, vectors and strings go by their offsets in it.
struct FlatBuffer<'a>(&'a [u8]);

impl FlatBuffer<'_> {
    fn read<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.0.get(at..)?.first_chunk().copied()
    }

    fn length(&self, at: usize) -> Option<usize> {
        self.read(at).map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.length(at)?)
    }

    /// Where a table has this field, unless it is left out.
    fn field(&self, table: usize, index: usize) -> Option<usize> {
        let vtable = table.checked_add_signed(-(i32::from_le_bytes(self.read(table)?) as isize))?;
        let entry = |index: usize| self.read(vtable + 2 * index).map(|bytes| usize::from(u16::from_le_bytes(bytes)));
        let offset = if 2 * (index + 2) < entry(0)? { entry(index + 2)? } else { 0 };
        (offset != 0).then_some(table + offset)
    }

    fn child(&self, table: usize, index: usize) -> Option<usize> {
        self.follow(self.field(table, index)?)
    }
}
