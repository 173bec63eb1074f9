//! A header that someone saved to a file: a whole `<info>` or a bare `<desc>`.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::Validator;
use crate::io::text::{decode, encoding_of};
use crate::model::{Error, Result, limits};
use crate::spec::xml;

/// Whether a file that starts with `head` is XML.
pub fn is_xml(head: &[u8]) -> bool {
    decode(head).trim_start().starts_with('<')
}

/// Judges the header in a file's bytes.
pub fn judge(file: &[u8]) -> Result<Validator> {
    let bytes = as_sent(file);
    let text = String::from_utf8_lossy(&bytes);
    let root = xml::parse(&text)?;
    let desc = match root.name {
        "info" => root.child("desc"),
        "desc" => Some(&root),
        other => return Err(Error::new(format!("the XML starts with <{other:.80}>, not <info> or <desc>"))),
    };
    if xml::parse(&text[root.span.end..]).is_ok() {
        return Err(Error::new(format!("another element follows the first <{}>", root.name))
            .with_help("save one stream's header in each file"));
    }
    if let Some(desc) = desc {
        limits::check_objects(desc.items("objects", "object").len())?;
        // One object's worth of slack, so that a stray channel at the limit is still a finding.
        limits::check_objects(desc.items("channels", "channel").len() / 10)?;
    }
    Ok(Validator::of_xml(&bytes, &root))
}

/// Undoes an encoding that is the file's own: UTF-16, or one that its declaration names. Other
/// bytes that are not UTF-8 are taken to be the stream's, as `streams --xml` would have saved them.
fn as_sent(file: &[u8]) -> Cow<'_, [u8]> {
    let (detected, mark) = (encoding_of(&file[..file.len().min(4)], false), Encoding::for_bom(file));
    let encoding = match detected {
        _ if detected == UTF_16LE || detected == UTF_16BE => Some(detected),
        _ if std::str::from_utf8(file).is_ok() => None,
        _ => declared(file).filter(|declared| declared.is_single_byte()),
    };
    let body = &file[mark.map_or(0, |(_, length)| length)..];
    encoding
        .map_or(body.into(), |encoding| encoding.decode_without_bom_handling(body).0.into_owned().into_bytes().into())
}

fn declared(file: &[u8]) -> Option<&'static Encoding> {
    let declaration = file.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let value = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    Encoding::for_label(value.split(|byte| b"\"'".contains(byte)).nth(1)?)
}
