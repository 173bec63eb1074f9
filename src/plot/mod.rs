//! Makes the figure of one recording, or of two with their difference.

mod difference;
pub(crate) mod draw;
mod palette;
mod panels;
mod trace;

use difference::differences;
use panels::Panels;
use trace::{Trace, Tracer};

use crate::model::text::counted;
use crate::model::{Error, Result, Source};
use crate::plot::draw::Figure;
use crate::render::Appearance;

/// A group of panels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Plotted {
    /// The paths, seen from above
    Paths,
    /// X, Y and Z over time
    Position,
    /// Speed over time
    Speed,
    /// The time from each sample to the next
    Intervals,
    /// The distance and the angle between two files' objects
    Difference,
}

/// Plots one or two named recordings; without `wanted`, every panel that applies. `tick` is called
/// for each sample of the first.
pub fn chart(
    files: &mut [(String, Box<dyn Source + Send>)],
    wanted: &[Plotted],
    appearance: &Appearance,
    tick: &dyn Fn(),
) -> Result<Figure> {
    let (mut names, mut tracers) = (Vec::new(), Vec::new());
    for (name, source) in files {
        tracers.push(Tracer::new(&mut **source).map_err(|error| error.at(&name))?);
        names.push(name.as_str());
    }
    let mut compared = Vec::new();
    match &mut tracers[..] {
        [first, second] => compared = differences(first, second, tick)?,
        _ if wanted.contains(&Plotted::Difference) => {
            return Err(Error::new("a difference needs two files").with_help("posetape plot A B -o IMAGE"));
        }
        tracers => {
            while tracers[0].advance()? {
                tick();
            }
        }
    }
    let traces: Vec<Trace> = tracers.into_iter().map(|tracer| tracer.trace).collect();
    if let Some((name, _)) = names.iter().zip(&traces).find(|(_, trace)| trace.frames == 0) {
        return Err(Error::new("there is no sample to plot").at(name));
    }
    let (panels, keys) = Panels::new(&names, &traces, &compared, appearance);
    let has = |plotted| wanted.is_empty() || wanted.contains(&plotted);
    let (mut left, mut right) = (Vec::new(), Vec::new());
    if has(Plotted::Position) {
        right.extend([0, 1, 2].map(|axis| (panels.position(axis), 1.0)));
    }
    right.extend(has(Plotted::Speed).then(|| (panels.speed(), 1.0)));
    left.extend(has(Plotted::Paths).then(|| (panels.paths(), 3.0)));
    let is_compared = has(Plotted::Difference) && !compared.is_empty();
    let below_paths = if left.is_empty() || right.is_empty() { &mut right } else { &mut left };
    below_paths.extend(is_compared.then(|| panels.differences().map(|panel| (panel, 1.0))).into_iter().flatten());
    let shorter = if right.len() > 1 && left.len() == 1 { &mut left } else { &mut right };
    shorter.extend(has(Plotted::Intervals).then(|| (panels.intervals(), 1.0)));
    Ok(Figure {
        title: names.join(" and "),
        subtitle: traces.iter().map(summary).collect::<Vec<_>>().join("\u{2002}|\u{2002}"),
        keys,
        columns: [left, right].into_iter().filter(|column| !column.is_empty()).collect(),
    })
}

fn summary(trace: &Trace) -> String {
    let Trace { header, frames, duration_s, .. } = trace;
    let rate = if header.rate_hz > 0.0 { format!("{} Hz", header.rate_hz as f32) } else { "irregular rate".into() };
    let order = if trace.is_retimed { " · in file order, as the timestamps do not always increase" } else { "" };
    format!(
        "{} · {} · {duration_s:.2} s · {rate}{order}",
        counted(header.objects.len(), "object"),
        counted(*frames, "frame")
    )
}
