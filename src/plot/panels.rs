//! What each panel holds.

use std::collections::BTreeMap;

use super::axes::{Axis, Map};
use super::difference::Difference;
use super::palette;
use super::trace::{Trace, Track};
use crate::model::Object;
use crate::plot::draw::{Footprint, Key, Line, Panel, Series, Stroke};
use crate::render::{Appearance, Color, Look};

const NEUTRAL: Color = Color::hex(0x7b8594);
const INTERVAL_COLORS: [Color; 2] = [Color::hex(0x64748b), Color::hex(0xf7862b)];

pub struct Panels<'a> {
    traces: &'a [Trace],
    differences: &'a [Difference],
    /// Of the first recording's objects.
    looks: Vec<Look>,
    /// The objects that get lines, by name.
    strokes: BTreeMap<&'a str, Stroke>,
}

impl<'a> Panels<'a> {
    pub fn new(
        names: &[&str],
        traces: &'a [Trace],
        differences: &'a [Difference],
        appearance: &Appearance,
    ) -> (Self, Vec<Key>) {
        let mut looks: Vec<Vec<Look>> =
            traces.iter().map(|trace| appearance.looks(&trace.header.objects, trace.header.scene.as_ref())).collect();
        let objects = traces.iter().zip(&looks).flat_map(|(trace, looks)| trace.header.objects.iter().zip(looks));
        let shown = objects.zip(traces.iter().flat_map(|trace| &trace.objects));
        let shown = shown.filter(|((_, look), _)| !look.pieces.is_empty());
        // What never moves would only rule lines across every panel, unless nothing moves.
        let has_motion = shown.clone().any(|(_, track)| track.has_moved);
        let mut seen = std::collections::BTreeSet::new();
        let lined: Vec<(&Object, &Look)> = shown
            .filter(|((object, _), track)| (track.has_moved || !has_motion) && seen.insert(&object.name))
            .map(|(named, _)| named)
            .collect();
        let (strokes, mut keys) = palette::strokes(&lined);
        let by_name: BTreeMap<&str, Stroke> = lined.iter().map(|(object, _)| &*object.name).zip(strokes).collect();
        let all_names = traces.iter().flat_map(|trace| &trace.header.objects).map(|object| &*object.name);
        let strokes = all_names.filter_map(|name| Some((name, *by_name.get(name)?))).collect();
        if names.len() > 1 {
            let file = |(name, index): (&&str, usize)| Key {
                text: (*name).into(),
                stroke: of_file(Stroke::solid(NEUTRAL, 1.0), index),
            };
            keys.splice(..0, names.iter().zip(0..).map(file));
        }
        (Self { traces, differences, looks: looks.swap_remove(0), strokes }, keys)
    }

    pub fn paths(&self, map: Map) -> Panel {
        let still = self.traces[0].objects.iter().zip(&self.looks).filter(|(track, _)| !track.has_moved);
        let footprints = still.flat_map(|(track, look)| Footprint::of(look, &track.first));
        let points = |track: &Track| track.path.points().into_iter().map(|point| map.place(point)).collect();
        Panel {
            duration_s: None,
            remark: format!("{} · ring: start, dot: end", map.legend()),
            footprints: footprints.map(|own| own.mapped(|point| map.place(point))).collect(),
            ..self.panel("Paths from above", "m", 0.1, self.lines(points))
        }
    }

    pub fn position(&self, axis: Axis) -> Panel {
        let signed = |[time_s, value]: [f64; 2]| [time_s, value * axis.sign];
        let points = |track: &Track| track.position[axis.stream].points().into_iter().map(signed).collect();
        self.panel(&axis.title(), "m", 0.01, self.lines(points))
    }

    pub fn speed(&self) -> Panel {
        let lines = self.lines(|track| track.speed.points());
        let remark = highest(&lines).map_or_else(String::new, |(_, [_, speed])| format!("at most {}", short(speed)));
        Panel { remark, starts_at_zero: true, ..self.panel("Speed", "m/s", 0.01, lines) }
    }

    pub fn intervals(&self) -> Panel {
        let line = |(trace, index): (&Trace, usize)| Line {
            points: trace.intervals_ms.points(),
            stroke: of_file(Stroke::solid(INTERVAL_COLORS[index], 1.4), index),
        };
        let lines: Vec<Line> = self.traces.iter().zip(0..).map(line).collect();
        let values = lines.iter().flat_map(|line| &line.points).map(|point| point[1]);
        let remark = match (values.clone().reduce(f64::min).map(short), values.reduce(f64::max).map(short)) {
            (Some(low), Some(high)) if low == high => format!("always {low}"),
            (Some(low), Some(high)) => format!("from {low} to {high}"),
            _ => String::new(),
        };
        Panel { remark, ..self.panel("Sample interval", "ms", 1.0, lines) }
    }

    pub fn differences(&self) -> [Panel; 2] {
        [
            self.difference("Distance apart", "m", |difference| &difference.distance_m),
            self.difference("Angle apart", "degrees", |difference| &difference.angle_deg),
        ]
    }

    fn difference(&self, title: &str, unit: &str, series: fn(&Difference) -> &Series) -> Panel {
        let name = |difference: &Difference| &*self.traces[0].header.objects[difference.index].name;
        let line = |difference: &Difference| Line {
            points: series(difference).points(),
            stroke: self.strokes.get(name(difference)).copied().unwrap_or(Stroke::solid(NEUTRAL, 1.0)),
        };
        let lines: Vec<Line> = self.differences.iter().map(line).collect();
        let (remark, least_span) = match highest(&lines) {
            Some((index, [time_s, value])) if value > 0.0 => {
                (format!("at most {}: {} at {time_s:.2} s", short(value), name(&self.differences[index])), 1e-12)
            }
            _ => ("none".into(), 1.0),
        };
        Panel { remark, starts_at_zero: true, ..self.panel(title, unit, least_span, lines) }
    }

    fn panel(&self, title: &str, unit: &str, least_span: f64, lines: Vec<Line>) -> Panel {
        let duration_s = self.traces.iter().map(|trace| trace.end_s).reduce(f64::max);
        Panel { title: title.into(), unit: unit.into(), lines, least_span, duration_s, ..Panel::default() }
    }

    /// The faint lines first, so that the others lie over them.
    fn lines(&self, points: impl Fn(&Track) -> Vec<[f64; 2]>) -> Vec<Line> {
        let mut lines = Vec::new();
        for (index, trace) in self.traces.iter().enumerate() {
            lines.extend(trace.header.objects.iter().zip(&trace.objects).filter_map(|(object, track)| {
                Some(Line { stroke: of_file(*self.strokes.get(&*object.name)?, index), points: points(track) })
            }));
        }
        lines.sort_by(|a, b| a.stroke.opacity.total_cmp(&b.stroke.opacity));
        lines
    }
}

fn of_file(stroke: Stroke, index: usize) -> Stroke {
    Stroke { is_dashed: index > 0, ..stroke }
}

/// The highest point, with the index of its line.
fn highest(lines: &[Line]) -> Option<(usize, [f64; 2])> {
    let points =
        lines.iter().enumerate().flat_map(|(index, line)| line.points.iter().map(move |&point| (index, point)));
    points.filter(|(_, point)| point[1].is_finite()).reduce(|a, b| if b.1[1] > a.1[1] { b } else { a })
}

/// Four significant digits.
fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
