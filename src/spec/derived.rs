//! The header of a stream that is made from another by choosing objects or a rate.
//!
//! The new samples are ten `float32` values for each object, so the lists of objects and channels
//! are written again. All else is kept, right or wrong: the numbers have not changed their meaning.

use std::collections::BTreeMap;

use super::desc::check_objects;
use super::xml::{self, Element, write_field};
use crate::model::{COMPONENTS, Header, Object, Result, limits, unit_of};

/// Fields in their usual order, each with its value, and whether that replaces the source's.
type Fields<'a> = [(&'a str, &'a str, bool)];

impl Header {
    /// The header for some of this stream's objects, whose entity types may be new, at `rate_hz`.
    pub(crate) fn derived(&self, rate_hz: f64, objects: Vec<Object>) -> Result<Self> {
        check_objects(&objects)?;
        if rate_hz != 0.0 {
            limits::check_rate(rate_hz)?;
        }
        let text = String::from_utf8_lossy(&self.xml);
        let info = xml::parse(&text)?;
        let mut lists = vec![
            ("object_count", objects.len().to_string()),
            ("objects", object_list(&text, &info, &objects)),
            ("channels", channel_list(&text, &info, &objects)),
        ];
        let mut desc = String::from("<desc>");
        for child in info.child("desc").iter().flat_map(|desc| &desc.children) {
            match lists.iter().position(|(name, _)| *name == child.name) {
                Some(index) => push_element(&mut desc, lists.remove(index)),
                None => desc += &text[child.span.clone()],
            }
        }
        for list in lists {
            push_element(&mut desc, list);
        }
        desc += "</desc>";

        let name = if self.name.trim().is_empty() { super::DEFAULT_NAME } else { self.name.trim() };
        let (stream_type, scene) = (self.stream_type.clone(), self.scene.clone());
        Self { stream_type, objects, scene, ..Self::pending(name, rate_hz) }.with_desc(&desc)
    }
}

fn push_element(xml: &mut String, (name, content): (&str, String)) {
    *xml += &format!("<{name}>{content}</{name}>");
}

fn object_list(text: &str, info: &Element<'_>, objects: &[Object]) -> String {
    let listed = info.desc_items("objects", "object").into_iter().rev();
    let by_name: BTreeMap<_, _> = listed.map(|object| (object.child_text("name"), object)).collect();
    let mut list = String::new();
    for (id, Object { name, entity_type }) in objects.iter().enumerate() {
        let fields = [("id", &*id.to_string(), true), ("name", name, true), ("entity_type", entity_type, true)];
        push_element(&mut list, ("object", merged(text, by_name.get(&Some(&**name)).copied(), &fields)));
    }
    list
}

fn channel_list(text: &str, info: &Element<'_>, objects: &[Object]) -> String {
    let mut described = BTreeMap::new();
    for channel in info.desc_items("channels", "channel") {
        let component = channel.child_text("type").unwrap_or_default().to_ascii_lowercase();
        described.insert((channel.child_text("object"), component), channel);
    }
    let mut list = String::new();
    for Object { name, entity_type } in objects {
        for (index, component) in COMPONENTS.into_iter().enumerate() {
            let fields = [
                ("label", &*format!("{name}_{component}"), false),
                ("unit", unit_of(index), false),
                ("type", component, false),
                ("object", name, true),
                ("entity_type", entity_type, true),
            ];
            let source = described.get(&(Some(&**name), component.to_ascii_lowercase())).copied();
            push_element(&mut list, ("channel", merged(text, source, &fields)));
        }
    }
    list
}

/// `fields`, then the source element's other children.
fn merged(text: &str, source: Option<&Element<'_>>, fields: &Fields<'_>) -> String {
    let mut content = String::new();
    for &(name, value, is_replacing) in fields {
        let kept = source.and_then(|source| source.child_text(name)).filter(|_| !is_replacing);
        write_field(&mut content, name, kept.unwrap_or(value));
    }
    for child in source.iter().flat_map(|source| &source.children) {
        if fields.iter().all(|(name, ..)| *name != child.name) {
            content += &text[child.span.clone()];
        }
    }
    content
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::read_header;

    fn pair() -> Header {
        Header::transforms("S", 60.0, vec![Object::new("A", "Civil"), Object::new("B", "Enemy")]).unwrap()
    }

    #[test]
    fn part_of_a_conforming_stream_has_the_header_of_a_new_one() {
        let objects = vec![Object::new("B", "Target")];
        assert_eq!(pair().derived(30.0, objects.clone()), Header::transforms("S", 30.0, objects));
    }

    #[test]
    fn wrong_and_extra_fields_are_kept() {
        let xml = String::from_utf8(pair().xml).unwrap().replace("meters", "centimeters");
        let xml = xml.replace("</desc>", "<subject>7</subject></desc>").replace("<name>B", "<mesh>m</mesh><name>B");
        let derived = read_header(xml.into()).unwrap().derived(60.0, vec![Object::new("B", "Enemy")]).unwrap();
        let xml = String::from_utf8(derived.xml).unwrap();
        assert_eq!(xml.matches(">centimeters<").count(), 4);
        assert!(
            xml.contains("<subject>7</subject>") && xml.contains("<mesh>m</mesh>") && !xml.contains(">A<"),
            "{xml}"
        );
    }
}
