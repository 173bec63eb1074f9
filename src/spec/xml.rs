//! XML as LSL uses it: elements and text, with nothing in attributes.

use std::borrow::Cow;
use std::ops::Range;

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
    pub span: Range<usize>,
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

    /// Likewise within the desc of an `<info>`.
    pub fn desc_items(&self, list: &str, item: &'static str) -> Vec<&Element<'a>> {
        self.child("desc").map(|desc| desc.items(list, item)).unwrap_or_default()
    }
}

/// Parses a document into its root element.
pub fn parse(xml: &str) -> Result<Element<'_>> {
    if xml.len() > limits::HEADER_BYTES {
        return Err(too_large());
    }
    let (mut reader, mark) = reader(xml);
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

/// Where the root's first child of this name lies. It builds no tree, and reads no further.
pub fn child_span(xml: &str, name: &str) -> Option<Range<usize>> {
    let (mut reader, mark) = reader(xml);
    let mut is_in_root = false;
    loop {
        let start = mark + reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            Event::Start(tag) if std::mem::replace(&mut is_in_root, true) => {
                reader.read_to_end(tag.name()).ok()?;
                if tag.name().0 == name {
                    return Some(start..mark + reader.buffer_position() as usize);
                }
            }
            Event::End(_) | Event::Eof => return None,
            _ => {}
        }
    }
}

pub fn too_large() -> Error {
    Error::new(format!("the header is above the limit of {} MiB", limits::HEADER_BYTES >> 20))
}

/// A reader, and the length of the byte order mark, which its positions do not count.
fn reader(xml: &str) -> (Reader<&[u8]>, usize) {
    let body = xml.strip_prefix('\u{feff}').unwrap_or(xml);
    let mut reader = Reader::from_str(body);
    reader.config_mut().expand_empty_elements = true;
    (reader, xml.len() - body.len())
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
    fn a_child_is_found_past_its_namesakes() {
        let span = |xml: &'static str| child_span(xml, "d").map(|span| &xml[span]);
        let own = "<d><d>x</d><!-- </d> --><d/></d >";
        assert_eq!(span("\u{feff}<r><a><d/></a><!-- <d> --><d><d>x</d><!-- </d> --><d/></d ><d/></r>"), Some(own));
        assert_eq!([span("<r><d /></r>"), span("<r><a/></r><d/>"), span("<r><d>")], [Some("<d />"), None, None]);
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
