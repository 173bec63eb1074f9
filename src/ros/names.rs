//! Names that ROS allows for topics and frames, each used once.

use std::collections::BTreeSet;

use crate::model::Header;

pub struct Names(BTreeSet<String>);

impl Names {
    /// In a bag each object is a frame too.
    pub fn new(header: &Header) -> Self {
        Self(header.objects.iter().map(|object| object.name.clone()).collect())
    }

    /// `prefix`, then `name` in letters, digits and single underscores, with a number if it is taken.
    pub fn unique(&mut self, prefix: &str, name: &str) -> String {
        let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let letter = if words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) { "" } else { "n" };
        let stem = format!("{prefix}{letter}{}", words.join("_"));
        let mut name = stem.clone();
        let mut number = 1;
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    /// The start of a robot's names. It may be an object's name, since something always follows it.
    pub fn namespace(&mut self, robot: &str) -> String {
        format!("{}/", &self.unique("~", robot)[1..])
    }
}
