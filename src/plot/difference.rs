//! How far each object of one recording is from its namesake in another, at the same time.

use std::collections::BTreeMap;

use super::trace::{Tracer, distance, slices_for};
use crate::coords::interpolate;
use crate::inspect::diff;
use crate::model::{Error, Result};
use crate::plot::draw::Series;

/// Timestamps this close are the same instant, as for `diff`.
const SAME_TIME_S: f64 = 1e-6;

pub struct Difference {
    /// The object's rank in the first recording.
    pub rank: usize,
    other_rank: usize,
    pub distance_m: Series,
    pub angle_deg: Series,
}

/// Reads both recordings to their ends. The second is interpolated at the times of the first.
pub fn differences(first: &mut Tracer<'_>, second: &mut Tracer<'_>, tick: &dyn Fn()) -> Result<Vec<Difference>> {
    let names = second.trace.header.objects.iter().map(|object| &*object.name);
    let ranks: BTreeMap<&str, usize> = names.zip(0..).collect();
    let objects = &first.trace.header.objects;
    let series = Series::new(slices_for(objects.len()));
    let paired = objects.iter().enumerate().filter_map(|(rank, object)| Some([rank, *ranks.get(&*object.name)?]));
    let mut differences: Vec<_> = paired
        .map(|[rank, other_rank]| Difference {
            rank,
            other_rank,
            distance_m: series.clone(),
            angle_deg: series.clone(),
        })
        .collect();
    if differences.is_empty() {
        return Err(Error::new("the two files have no object name in common, so there is nothing to compare")
            .with_help("plot each by itself"));
    }
    while first.advance()? {
        tick();
        let (time_s, ours) = &first.samples[1];
        let is_behind = |second: &Tracer<'_>| second.trace.frames == 0 || second.samples[1].0 < time_s - SAME_TIME_S;
        while is_behind(second) && second.advance()? {}
        if is_behind(second) {
            continue;
        }
        let [(before_s, before), (after_s, after)] = &second.samples;
        for Difference { rank: own, other_rank: other, distance_m, angle_deg } in &mut differences {
            let theirs = match before.get(*other) {
                Some(before) if after_s - time_s > SAME_TIME_S => {
                    interpolate(before, &after[*other], (time_s - before_s) / (after_s - before_s))
                }
                _ => after[*other],
            };
            distance_m.push(*time_s, distance(&ours[*own], &theirs));
            angle_deg.push(*time_s, diff::angle_deg(ours[*own].rotation, theirs.rotation));
        }
    }
    while second.advance()? {}
    Ok(differences)
}
