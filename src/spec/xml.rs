//! XML as LSL uses it: elements and text, with nothing in attributes.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, Event};

use crate::model::{Error, Result, limits};

/// An element, borrowing from the document where it can.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Element<'a> {
    pub name: &'a str,
    /// Exactly as written, white space included; empty once the element has children.
    pub text: Cow<'a, str>,
    pub children: Vec<Element<'a>>,
    /// Where the element, tags included, lies in the document.
    pub span: std::ops::Range<usize>,
}

impl<'a> Element<'a> {
    pub fn child(&self, name: &str) -> Option<&Element<'a>> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn child_text(&self, name: &str) -> Option<&str> {
        self.child(name).map(|child| &*child.text)
    }

    /// The `item` elements of the child `list`, as in `objects/object`.
    pub fn items(&self, list: &str, item: &'static str) -> Vec<&Element<'a>> {
        self.child(list).iter().flat_map(|list| &list.children).filter(|child| child.name == item).collect()
    }
}

/// Parses a document into its root element.
pub fn parse(xml: &str) -> Result<Element<'_>> {
    if xml.len() > limits::HEADER_BYTES {
        return Err(Error::new(format!("the header is above the limit of {} MiB", limits::HEADER_BYTES >> 20)));
    }
    // The reader skips a byte order mark without counting it.
    let mark = if xml.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut reader = Reader::from_str(&xml[mark..]);
    reader.config_mut().expand_empty_elements = true;
    let fail = |offset: usize, cause: &dyn std::fmt::Display| {
        let line = 1 + memchr::memchr_iter(b'\n', &xml.as_bytes()[..offset.min(xml.len())]).count();
        Error::new(format!("the XML is not well formed at line {line} (byte {offset}): {cause}"))
    };
    let mut open: Vec<Element> = Vec::new();
    let mut elements = 0;
    loop {
        let start = mark + reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| fail(mark + reader.error_position() as usize, &error))?;
        let text = match event {
            Event::Start(tag) => {
                elements += 1;
                if open.len() == limits::NESTING {
                    return Err(Error::new(format!("the XML nests deeper than the limit of {}", limits::NESTING)));
                } else if elements > limits::XML_ELEMENTS {
                    return Err(Error::new(format!("the XML is above the limit of {} elements", limits::XML_ELEMENTS)));
                }
                let name = xml.get(start + 1..start + 1 + tag.name().0.len()).unwrap_or_default();
                open.push(Element { name, span: start..start, ..Element::default() });
                continue;
            }
            Event::End(_) => {
                let mut done = open.pop().ok_or_else(|| fail(start, &"a closing tag comes first"))?;
                done.span.end = mark + reader.buffer_position() as usize;
                done.children.shrink_to_fit();
                let Some(parent) = open.last_mut() else { return Ok(done) };
                parent.text = Cow::Borrowed("");
                parent.children.push(done);
                continue;
            }
            Event::Text(text) => text.xml10_content(),
            Event::CData(text) => text.xml10_content(),
            Event::GeneralRef(reference) => resolve(&reference).ok_or_else(|| {
                fail(start, &format!("&{}; is no XML entity (write &amp; for an ampersand)", &*reference))
            })?,
            Event::Eof => {
                let cause =
                    open.last().map_or("it has no element".into(), |last| format!("<{}> is never closed", last.name));
                return Err(fail(start, &cause));
            }
            _ => continue,
        };
        match open.last_mut() {
            Some(element) if element.children.is_empty() && element.text.is_empty() => element.text = text,
            Some(element) if element.children.is_empty() => element.text.to_mut().push_str(&text),
            _ => {}
        }
    }
}

fn resolve(reference: &BytesRef<'_>) -> Option<Cow<'static, str>> {
    match reference.resolve_char_ref().ok()? {
        Some(character) => Some(character.to_string().into()),
        None => resolve_xml_entity(reference).map(Cow::Borrowed),
    }
}

/// Appends `<name>text</name>`, with `text` staying text.
pub fn write_field(xml: &mut String, name: &str, text: &str) {
    xml.extend(["<", name, ">", &quick_xml::escape::partial_escape(text), "</", name, ">"]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_cdata_and_references_are_plain_text() {
        let root =
            parse("\u{feff}<?xml version='1.0'?><a>\n <b> x<!-- no -->&#65;&lt;<![CDATA[&]]></b><c/></a>").unwrap();
        assert_eq!((root.name, &*root.text), ("a", ""));
        assert_eq!(root.child_text("b"), Some(" xA<&"));
        assert_eq!(root.child_text("c"), Some(""));
    }

    #[test]
    fn a_written_field_reads_back() {
        let mut xml = String::new();
        write_field(&mut xml, "name", "</name>&'\"");
        assert_eq!(parse(&xml).unwrap().text, "</name>&'\"");
    }

    #[test]
    fn errors_name_the_line_or_the_limit() {
        assert!(parse("<a>\n<b></c></a>").unwrap_err().message().contains("line 2"));
        assert!(parse("<a><b>").unwrap_err().message().contains("<b> is never closed"));
        assert!(parse(&"<a>".repeat(65)).unwrap_err().message().contains("limit of 64"));
    }
}
