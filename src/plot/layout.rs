//! Which panel goes where.

use super::Plotted;
use super::axes::{Axis, Map};
use super::difference::Difference;
use super::draw::Figure;
use super::panels::Panels;
use super::trace::Trace;
use crate::coords::Frame;
use crate::model::text::counted;
use crate::render::Appearance;

/// Without `wanted`, every panel that applies.
pub fn figure(
    names: &[&str],
    traces: &[Trace],
    compared: &[Difference],
    wanted: &[Plotted],
    appearance: &Appearance,
    frame: Frame,
) -> Figure {
    let (panels, keys) = Panels::new(names, traces, compared, appearance);
    let has = |plotted| wanted.is_empty() || wanted.contains(&plotted);
    let (mut left, mut right) = (Vec::new(), Vec::new());
    if has(Plotted::Position) {
        right.extend([0, 1, 2].map(|axis| (panels.position(Axis::new(frame, axis)), 1.0)));
    }
    right.extend(has(Plotted::Speed).then(|| (panels.speed(), 1.0)));
    left.extend(has(Plotted::Paths).then(|| (panels.paths(Map::new(frame)), 3.0)));
    let is_compared = has(Plotted::Difference) && !compared.is_empty();
    let below_paths = if left.is_empty() || right.is_empty() { &mut right } else { &mut left };
    below_paths.extend(is_compared.then(|| panels.differences().map(|panel| (panel, 1.0))).into_iter().flatten());
    let shorter = if right.len() > 1 && left.len() == 1 { &mut left } else { &mut right };
    shorter.extend(has(Plotted::Intervals).then(|| (panels.intervals(), 1.0)));
    Figure {
        title: names.join(" and "),
        subtitle: traces.iter().map(summary).collect::<Vec<_>>().join("\u{2002}|\u{2002}"),
        keys,
        columns: [left, right].into_iter().filter(|column| !column.is_empty()).collect(),
    }
}

fn summary(trace: &Trace) -> String {
    let Trace { header, frames, .. } = trace;
    let duration_s = trace.end_s - trace.start_s;
    let rate = if header.rate_hz > 0.0 { format!("{} Hz", header.rate_hz as f32) } else { "irregular rate".into() };
    let order = if trace.is_retimed { " · in file order, as the timestamps do not always increase" } else { "" };
    format!(
        "{} · {} · {duration_s:.2} s · {rate}{order}",
        counted(header.objects.len(), "object"),
        counted(*frames, "frame")
    )
}
