//! What a robot and its program say to each other.

use bincode::{Decode, Encode};

/// A name and named, typed variables.
#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub struct Packet {
    /// A device's name, or any other for a debug packet.
    pub name: String,
    /// In the order written.
    pub variables: Vec<(String, Value)>,
}

/// A variable's value. The order of the variants is part of the file format and of the digest.
#[derive(Debug, Clone, PartialEq, Encode, Decode)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the five types of the link")]
pub enum Value {
    Integer(i64),
    Real(f64),
    Bool(bool),
    Text(String),
    Bytes(Vec<u8>),
}

impl Packet {
    /// A packet without variables.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), variables: Vec::new() }
    }

    /// Adds a variable.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// The variable with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.variables.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// The variable with this name, if it is a real or an integer.
    pub fn real(&self, name: &str) -> Option<f64> {
        match *self.get(name)? {
            Value::Real(real) => Some(real),
            Value::Integer(integer) => Some(integer as f64),
            _ => None,
        }
    }

    /// The variable with this name, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.get(name)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}

macro_rules! value_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(i64 => Integer, f64 => Real, bool => Bool, String => Text, &str => Text, Vec<u8> => Bytes);
