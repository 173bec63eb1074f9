//! A page of panels under a title and a legend.

use super::image::{self, Format};
use super::panel::Panel;
use super::svg::{Area, Font, Stroke, Svg, Theme};
use crate::model::Result;

/// The page is laid out in units of which it has at least this many, then scaled to its pixels.
const LEAST_UNITS: [f64; 2] = [1200.0, 750.0];
const MARGIN: f64 = 22.0;
const LEGEND_ROWS: usize = 2;

pub struct Figure {
    pub title: String,
    pub subtitle: String,
    pub keys: Vec<Key>,
    /// Side by side; each is a stack of panels with their relative heights.
    pub columns: Vec<Vec<(Panel, f64)>>,
}

/// An entry of the legend.
pub struct Key {
    pub text: String,
    pub stroke: Stroke,
}

impl Figure {
    /// The bytes of an image file of `size` pixels.
    pub fn render(&self, format: Format, size: [u32; 2], theme: &Theme) -> Result<Vec<u8>> {
        let pixels = size.map(f64::from);
        let scale = (pixels[0] / LEAST_UNITS[0]).min(pixels[1] / LEAST_UNITS[1]).max(0.75);
        let [width, height] = pixels.map(|length| length / scale);
        let mut svg = Svg::default();
        svg.rectangle(Area { left: 0.0, top: 0.0, width: width + 1.0, height: height + 1.0 }, 0.0, theme.page);
        let (title, subtitle) =
            (Font { is_bold: true, ..Font::new(21.0, theme.text, "start") }, Font::new(13.0, theme.muted, "start"));
        let room = width - 2.0 * MARGIN;
        svg.text([MARGIN, 38.0], title, &title.fit(&self.title, room));
        svg.text([MARGIN, 59.0], subtitle, &subtitle.fit(&self.subtitle, room));
        let top = self.draw_legend(&mut svg, 84.0, width, theme);
        let column_width = (width - MARGIN) / self.columns.len() as f64;
        for (index, column) in self.columns.iter().enumerate() {
            let per_weight = (height - top - 8.0) / column.iter().map(|(_, weight)| weight).sum::<f64>();
            let mut area = Area { left: 6.0 + index as f64 * column_width, top, width: column_width, height: 0.0 };
            for (panel, weight) in column {
                (area.top, area.height) = (area.top + area.height, weight * per_weight);
                panel.draw(&mut svg, area, theme);
            }
        }
        image::encode(&svg, [width, height], size, format)
    }

    /// Returns where it ends.
    fn draw_legend(&self, svg: &mut Svg, top: f64, width: f64, theme: &Theme) -> f64 {
        let font = Font::new(12.0, theme.text, "start");
        let (mut left, mut baseline, mut row) = (MARGIN, top, 1);
        for (index, key) in self.keys.iter().enumerate() {
            let text = font.fit(&key.text, 260.0);
            let needed = 26.0 + font.width(&text);
            if left + needed > width - MARGIN - if row == LEGEND_ROWS { 90.0 } else { 0.0 } {
                if row == LEGEND_ROWS {
                    svg.text([left, baseline], font, &format!("and {} more", self.keys.len() - index));
                    break;
                }
                (left, baseline, row) = (MARGIN, baseline + 19.0, row + 1);
            }
            let stroke = Stroke { width: 2.5, opacity: 1.0, ..key.stroke };
            svg.line([[left + 1.0, baseline - 4.0], [left + 19.0, baseline - 4.0]], stroke);
            svg.text([left + 26.0, baseline], font, &text);
            left += needed + 18.0;
        }
        if self.keys.is_empty() { top - 14.0 } else { baseline + 12.0 }
    }
}
