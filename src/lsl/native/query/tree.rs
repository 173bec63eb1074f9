//! A header as XPath sees it, and a walk through it that counts its steps.

use std::cell::Cell;
use std::cmp::Ordering;
use std::iter;
use std::ops::Range;

use xpath_eval::{ExpandedName, Node, NodeKind};

use crate::spec::xml::{self, Element};

/// Reading this much text counts as one step.
const STEP_BYTES: usize = 8;

/// The root, the elements and their texts, in document order.
#[derive(Default)]
pub struct Tree {
    entries: Vec<Entry>,
    names: String,
    /// End to end, so that the text within any element is one slice.
    texts: String,
}

/// Positions are 32 bits wide, which the limit on a header allows, since there may be millions.
#[derive(Default)]
struct Entry {
    parent: u32,
    /// The first entry that is not within this one.
    end: u32,
    /// Empty for the root and for text.
    name: Range<u32>,
    text: Range<u32>,
}

impl Tree {
    pub fn parse(xml: &str) -> Option<Self> {
        let mut tree = Self::default();
        tree.add(0, &Element { children: vec![xml::parse(xml).ok()?], ..Element::default() });
        Some(tree)
    }

    fn add(&mut self, parent: u32, element: &Element<'_>) {
        let index = self.entries.len();
        let name_start = self.names.len() as u32;
        let text_start = self.texts.len() as u32;
        self.names += element.name;
        self.entries.push(Entry { parent, name: name_start..self.names.len() as u32, ..Entry::default() });
        if !element.text.is_empty() {
            self.texts += &element.text;
            let text = text_start..self.texts.len() as u32;
            self.entries.push(Entry { parent: index as u32, end: index as u32 + 2, name: 0..0, text });
        }
        for child in &element.children {
            self.add(index as u32, child);
        }
        self.entries[index].end = self.entries.len() as u32;
        self.entries[index].text = text_start..self.texts.len() as u32;
    }
}

/// The evaluator cannot be stopped, so once the steps are spent every node seems alone and empty, which soon ends it.
pub struct Walk<'a> {
    tree: &'a Tree,
    steps_left: Cell<usize>,
    has_reached_end: Cell<bool>,
}

impl<'a> Walk<'a> {
    pub fn new(tree: &'a Tree, steps: usize) -> Self {
        Self { tree, steps_left: Cell::new(steps), has_reached_end: Cell::new(false) }
    }

    /// The outermost element.
    pub fn top(&self) -> Place<'_> {
        Place { walk: self, index: 1 }
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    /// Whether it has looked into the last element, which in a short header is the desc.
    pub fn has_reached_end(&self) -> bool {
        self.has_reached_end.get()
    }

    fn take(&self, steps: usize) -> bool {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        !self.is_spent()
    }

    fn note_if_end(&self, end: u32) {
        if end as usize == self.tree.entries.len() {
            self.has_reached_end.set(true);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    walk: &'a Walk<'a>,
    index: u32,
}

impl<'a> Place<'a> {
    fn entry(self) -> &'a Entry {
        &self.walk.tree.entries[self.index as usize]
    }

    fn name(self) -> &'a str {
        slice(&self.walk.tree.names, &self.entry().name)
    }

    fn text(self) -> &'a str {
        self.walk.note_if_end(self.entry().end);
        let text = slice(&self.walk.tree.texts, &self.entry().text);
        if self.walk.take(1 + text.len() / STEP_BYTES) { text } else { "" }
    }

    fn step_to(self, index: u32) -> Option<Self> {
        self.walk.take(1).then_some(Self { index, ..self })
    }
}

fn slice<'a>(all: &'a str, range: &Range<u32>) -> &'a str {
    &all[range.start as usize..range.end as usize]
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Place<'_> {}

impl<'a> Node<'a> for Place<'a> {
    fn kind(self) -> NodeKind {
        match self.index {
            0 => NodeKind::Root,
            _ if self.entry().name.is_empty() => NodeKind::Text,
            _ => NodeKind::Element,
        }
    }

    fn parent(self) -> Option<Self> {
        if self.index == 0 { None } else { self.step_to(self.entry().parent) }
    }

    fn children(self) -> impl Iterator<Item = Self> + 'a {
        self.walk.note_if_end(self.index + 1);
        let child_at = move |index| if index < self.entry().end { self.step_to(index) } else { None };
        iter::successors(child_at(self.index + 1), move |child| child_at(child.entry().end))
    }

    /// LSL's interface can set none.
    fn attributes(self) -> impl Iterator<Item = Self> + 'a {
        iter::empty()
    }

    fn namespaces(self) -> impl Iterator<Item = Self> + 'a {
        iter::empty()
    }

    fn expanded_name(self) -> Option<ExpandedName> {
        let name = self.name();
        let is_given = !name.is_empty() && self.walk.take(name.len() / STEP_BYTES);
        is_given.then(|| ExpandedName { namespace_uri: None, local_name: name.into() })
    }

    fn has_expanded_name(self, namespace_uri: Option<&str>, local_name: &str) -> bool {
        namespace_uri.is_none() && self.name() == local_name
    }

    fn string_value(self) -> String {
        self.text().into()
    }

    fn with_string_value<R>(self, read: impl FnOnce(&str) -> R) -> R {
        read(self.text())
    }

    fn document_order(self, other: Self) -> Ordering {
        self.index.cmp(&other.index)
    }
}
