//! Colours as people spell them, and the colour of each entity type.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::ENTITY_TYPES;
use crate::model::text::nearest;

/// Red, green and blue, in sRGB.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 3]);

/// Camera images, and so digests, depend on these values and on those of the entity types.
const NAMED: [(&str, u32); 16] = [
    ("red", 0xe5484d),
    ("orange", 0xf7862b),
    ("yellow", 0xf5c21b),
    ("green", 0x30a46c),
    ("teal", 0x12a594),
    ("cyan", 0x22b8dd),
    ("blue", 0x3577f0),
    ("purple", 0x8e5be0),
    ("magenta", 0xd6409f),
    ("pink", 0xf297c0),
    ("brown", 0x9c6b45),
    ("beige", 0xdccdb0),
    ("white", 0xf4f5f7),
    ("gray", 0x9aa3b0),
    ("grey", 0x9aa3b0),
    ("black", 0x23262d),
];

/// In the order of [`ENTITY_TYPES`].
const OF_TYPES: [u32; 5] = [0xe5484d, 0xf5a623, 0x30a46c, 0x3577f0, 0x9aa3b0];
const OF_OTHER_TYPES: [u32; 6] = [0x8e5be0, 0x12a594, 0xd6409f, 0x22b8dd, 0x9c6b45, 0x8fb339];

impl Color {
    /// From `0xrrggbb`.
    pub const fn hex(value: u32) -> Self {
        let [_, red, green, blue] = value.to_be_bytes();
        Self([red, green, blue])
    }

    /// Reads `#rrggbb`, `#rgb` or a name, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let Some(digits) = text.strip_prefix('#') else {
            return NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, value)| Self::hex(value));
        };
        let digits: Vec<u8> = digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
        match digits.len() {
            3 => Some(Self(std::array::from_fn(|i| digits[i] * 17))),
            6 => Some(Self(std::array::from_fn(|i| digits[2 * i] * 16 + digits[2 * i + 1]))),
            _ => None,
        }
    }

    /// A type outside the reference list gets a colour from its spelling, the same in every stream.
    pub fn of_entity_type(entity_type: &str) -> Self {
        let entity_type = if entity_type.is_empty() { "Neutral" } else { entity_type };
        Self::hex(match ENTITY_TYPES.iter().position(|&known| known == entity_type) {
            Some(index) => OF_TYPES[index],
            None => OF_OTHER_TYPES[crc32fast::hash(entity_type.as_bytes()) as usize % OF_OTHER_TYPES.len()],
        })
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let names = NAMED.map(|(name, _)| name);
        Self::parse(&text).ok_or_else(|| match nearest(&text, names) {
            Some(name) => format!("{text:?} is not a colour: did you mean {name:?}?"),
            None => format!("{text:?} is not a colour: write #rrggbb or one of {}", names.join(", ")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_read_in_each_spelling() {
        assert_eq!(Color::parse("#FF8000"), Some(Color([255, 128, 0])));
        assert_eq!(Color::parse(" #f80 "), Some(Color([255, 136, 0])));
        assert_eq!(Color::parse("Grey"), Color::parse("gray"));
        for wrong in ["", "#", "#12345", "#+1+2+3", "#ééé", "ff8000"] {
            assert_eq!(Color::parse(wrong), None, "{wrong}");
        }
    }
}
