//! The few SVG elements that plots are made of, and their colours.

use std::fmt::Write;

use super::series::Point;
use crate::render::Color;

#[derive(Debug, Clone, Copy)]
pub struct Theme {
    pub page: Color,
    pub panel: Color,
    pub grid: Color,
    pub text: Color,
    pub muted: Color,
}

impl Theme {
    pub const LIGHT: Self = Self::of([0xffffff, 0xf7f8fa, 0xe1e5eb, 0x171b22, 0x4d5665]);
    pub const DARK: Self = Self::of([0x101319, 0x181c24, 0x2b313c, 0xeef1f5, 0xa9b2c0]);

    const fn of([page, panel, grid, text, muted]: [u32; 5]) -> Self {
        let hex = Color::hex;
        Self { page: hex(page), panel: hex(panel), grid: hex(grid), text: hex(text), muted: hex(muted) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stroke {
    pub color: Color,
    pub width: f64,
    pub opacity: f64,
    pub is_dashed: bool,
}

impl Stroke {
    pub fn solid(color: Color, width: f64) -> Self {
        Self { color, width, opacity: 1.0, is_dashed: false }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub color: Color,
    /// `start`, `middle` or `end`.
    pub anchor: &'static str,
    pub is_bold: bool,
}

impl Font {
    pub fn new(size: f64, color: Color, anchor: &'static str) -> Self {
        Self { size, color, anchor, is_bold: false }
    }

    /// About how wide a text is: layout happens before shaping.
    pub fn width(&self, text: &str) -> f64 {
        let share = |c: char| match c {
            'i' | 'j' | 'l' | 't' | 'f' | 'r' | ' ' | '.' | ',' | ':' | 'I' => 0.32,
            'm' | 'w' | 'M' | 'W' => 0.85,
            'A'..='Z' => 0.64,
            _ => 0.56,
        };
        text.chars().map(share).sum::<f64>() * self.size
    }

    /// Cuts a text down to a width.
    pub fn fit(&self, text: &str, width: f64) -> String {
        if self.width(text) <= width {
            return text.into();
        }
        let mut used = self.size;
        let fits = |c: &char| {
            used += self.width(c.encode_utf8(&mut [0; 4]));
            used <= width
        };
        text.chars().take_while(fits).chain(['…']).collect()
    }
}

/// The body of a document. Writing to a string cannot fail.
#[derive(Default)]
pub struct Svg {
    pub body: String,
    /// Every text drawn, for readers that cannot see the outlines.
    pub words: Vec<String>,
}

impl Svg {
    pub fn rectangle(&mut self, Area { left, top, width, height }: Area, radius: f64, color: Color) {
        let _ = write!(
            self.body,
            r#"<rect x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}" fill="{color}"/>"#
        );
    }

    pub fn dot(&mut self, [x, y]: Point, radius: f64, fill: Color, ring: Color) {
        let _ = write!(
            self.body,
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{fill}" stroke="{ring}" stroke-width="1.4"/>"#
        );
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, stroke: Stroke) {
        let Stroke { color, width, opacity, is_dashed } = stroke;
        let dashes = if is_dashed { r#" stroke-dasharray="5 4""# } else { r#" stroke-linecap="round""# };
        let _ = write!(
            self.body,
            r#"<path d="{}" fill="none" stroke="{color}" stroke-width="{width}" stroke-opacity="{opacity}" stroke-linejoin="round"{dashes}/>"#,
            outline(points)
        );
    }

    pub fn polygon(&mut self, points: impl IntoIterator<Item = Point>, color: Color, opacity: f64) {
        let _ = write!(
            self.body,
            r#"<path d="{}Z" fill="{color}" fill-opacity="{opacity}" stroke="{color}" stroke-opacity="0.7" stroke-linejoin="round"/>"#,
            outline(points)
        );
    }

    pub fn text(&mut self, [x, y]: Point, font: Font, text: &str) {
        let Font { size, color, anchor, is_bold } = font;
        // The embedded font has one light weight, which an outline thickens.
        let weight = size * if is_bold { 0.045 } else { 0.015 };
        let _ = write!(
            self.body,
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{color}" stroke="{color}" stroke-width="{weight:.2}" text-anchor="{anchor}">{}</text>"#,
            escaped(text)
        );
        self.words.push(text.into());
    }
}

fn outline(points: impl IntoIterator<Item = Point>) -> String {
    let (mut data, mut is_down) = (String::new(), false);
    for [x, y] in points {
        let was_down = std::mem::replace(&mut is_down, x.is_finite() && y.is_finite());
        // `h0` gives a lone point a length, so that its round cap shows.
        let _ = match (was_down, is_down) {
            (_, false) => Ok(()),
            (false, true) => write!(data, "M{x:.1} {y:.1}h0"),
            (true, true) => write!(data, "L{x:.1} {y:.1}"),
        };
    }
    data
}

/// Text as XML, without the characters that XML has no way to hold.
pub fn escaped(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_forbidden, "\u{fffd}")).into_owned()
}
