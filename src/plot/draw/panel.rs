//! One pair of axes with its lines.

use super::axis::Range;
use super::map::{self, Footprint};
use super::series::Point;
use super::svg::{Area, Font, Stroke, Svg, Theme};

/// Room around the axes: left, top, right and bottom.
const MARGINS: [f64; 4] = [52.0, 28.0, 10.0, 30.0];

pub struct Line {
    pub points: Vec<Point>,
    pub stroke: Stroke,
}

#[derive(Default)]
pub struct Panel {
    pub title: String,
    /// Follows the title, in lighter type.
    pub unit: String,
    /// Stands at the right of the title.
    pub remark: String,
    pub lines: Vec<Line>,
    /// The vertical axis spans at least this, so that rounding noise does not look like motion.
    pub least_span: f64,
    pub starts_at_zero: bool,
    /// The end of the time axis. Without one, the panel is a map: both axes have one scale.
    pub duration_s: Option<f64>,
    pub footprints: Vec<Footprint>,
}

/// Turns values into places on the page.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    area: Area,
    ranges: [Range; 2],
}

impl Frame {
    pub fn place(&self, [x, y]: Point) -> Point {
        let Area { left, top, width, height } = self.area;
        [left + self.ranges[0].share(x) * width, top + (1.0 - self.ranges[1].share(y)) * height]
    }
}

impl Panel {
    pub(super) fn draw(&self, svg: &mut Svg, outer: Area, theme: &Theme) {
        let [left, top, right, bottom] = MARGINS;
        let (width, height) = ((outer.width - left - right).max(1.0), (outer.height - top - bottom).max(1.0));
        let area = Area { left: outer.left + left, top: outer.top + top, width, height };
        let frame = Frame { area, ranges: self.ranges(area) };
        svg.rectangle(area, 4.0, theme.panel);
        self.draw_heading(svg, area, theme);
        self.draw_grid(svg, frame, theme);
        map::draw_footprints(svg, &frame, &self.footprints);
        for line in &self.lines {
            svg.line(line.points.iter().map(|&point| frame.place(point)), line.stroke);
        }
        if self.duration_s.is_none() {
            map::draw_ends(svg, &frame, &self.lines, theme);
        }
    }

    fn ranges(&self, area: Area) -> [Range; 2] {
        let lines = self.lines.iter().map(|line| &line.points);
        let points = lines.chain(self.footprints.iter().map(|footprint| &footprint.outline)).flatten();
        let values =
            |axis: usize| points.clone().map(move |point| point[axis]).chain(self.starts_at_zero.then_some(0.0));
        let [x, y] = [0, 1].map(|axis| Range::around(values(axis), 0.07, self.least_span));
        if let Some(duration_s) = self.duration_s {
            return [Range { low: 0.0, high: if duration_s > 0.0 { duration_s.min(1e300) } else { 1.0 } }, y];
        }
        let per_pixel = (x.span() / area.width).max(y.span() / area.height);
        [x.widened(per_pixel * area.width), y.widened(per_pixel * area.height)]
    }

    fn draw_heading(&self, svg: &mut Svg, area: Area, theme: &Theme) {
        let (title, baseline) = (Font { is_bold: true, ..Font::new(13.5, theme.text, "start") }, area.top - 9.0);
        let (unit, remark) = (Font::new(12.0, theme.muted, "start"), Font::new(12.0, theme.muted, "end"));
        let unit_at = title.width(&self.title) + 8.0;
        svg.text([area.left, baseline], title, &self.title);
        svg.text([area.left + unit_at, baseline], unit, &self.unit);
        let room = area.width - unit_at - unit.width(&self.unit) - 12.0;
        if !self.remark.is_empty() && room > 40.0 {
            svg.text([area.left + area.width, baseline], remark, &remark.fit(&self.remark, room));
        }
    }

    fn draw_grid(&self, svg: &mut Svg, frame: Frame, theme: &Theme) {
        let (Frame { area, ranges: [x, y] }, grid) = (frame, Stroke::solid(theme.grid, 1.0));
        let x_step = x.step(area.width / 70.0);
        let y_step = if self.duration_s.is_some() { y.step(area.height / 20.0) } else { x_step };
        for (value, text) in x.ticks(x_step) {
            let [across, _] = frame.place([value, y.low]);
            svg.line([[across, area.top], [across, area.top + area.height]], grid);
            let text = if self.duration_s.is_some() { format!("{text} s") } else { text };
            svg.text([across, area.top + area.height + 16.0], Font::new(11.0, theme.muted, "middle"), &text);
        }
        for (value, text) in y.ticks(y_step) {
            let [_, down] = frame.place([x.low, value]);
            svg.line([[area.left, down], [area.left + area.width, down]], grid);
            svg.text([area.left - 7.0, down + 4.0], Font::new(11.0, theme.muted, "end"), &text);
        }
    }
}
