//! The `<uid>` that readers of XDF expect, for a header that no outlet ever gave one.
//!
//! It is a hash of the header, so a file's bytes depend on its stream alone, and a reader can tell
//! it from a real one and give back the header as it was.

use std::borrow::Cow;

use crate::spec::xml;

const END_TAG: &[u8] = b"</info>";
const FIELD_BYTES: usize = "<uid></uid>".len() + 36;

/// The header with a `<uid>` as its last field, unless it has one.
pub fn add(header: &[u8]) -> Cow<'_, [u8]> {
    let has_uid = xml::child_span(&String::from_utf8_lossy(header), "uid").is_some();
    match memchr::memmem::rfind(header, END_TAG) {
        Some(end) if !has_uid => [&header[..end], field(header).as_bytes(), &header[end..]].concat().into(),
        _ => header.into(),
    }
}

/// Undoes [`add`].
pub fn remove(header: Vec<u8>) -> Vec<u8> {
    let Some(end) = memchr::memmem::rfind(&header, END_TAG).filter(|&end| end >= FIELD_BYTES) else { return header };
    let without = [&header[..end - FIELD_BYTES], &header[end..]].concat();
    if header[end - FIELD_BYTES..end] == *field(&without).as_bytes() { without } else { header }
}

/// In the shape of a UUID, as liblsl's are.
fn field(header: &[u8]) -> String {
    let hash = blake3::hash(header).to_hex();
    format!("<uid>{}-{}-{}-{}-{}</uid>", &hash[..8], &hash[8..12], &hash[12..16], &hash[16..20], &hash[20..32])
}
