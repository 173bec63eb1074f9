//! Section 9: what only a live stream shows. The caller reads the clock, so tests need none.

use super::finding::{Findings, Quoted, Short, found, rules};
use super::timing;
use crate::model::Header;
use crate::model::text::counted;

/// A live source gives an event many times a second, so a longer pause is this process's own.
const SUSPENDED_S: f64 = 0.5;
const FIRST_SAMPLE_S: f64 = 2.0;
/// How far from the LSL clock the freshest timestamp may be on arrival.
const CLOCK_TOLERANCE_S: f64 = 1.0;
/// The same for each later second alone, where a busy machine can add delay of its own.
const DRIFT_TOLERANCE_S: f64 = 2.0;
/// A shorter silence at the end may be only the network's.
const SILENCE_S: f64 = 1.0;

rules! {
    NO_SAMPLE = "no-first-sample", Error, "9", Live, [Script],
        "A receiver gets its first sample within 2 s of connecting.",
        "Push continuously once the outlet exists, even while nothing moves.";
    CLOCK = "timestamp-clock", Error, "9", Clock, [],
        "Timestamps are on the LSL clock: the freshest arrives within 1 s, and they do not fall 2 s behind.",
        "Let LSL stamp the samples, or pass `local_clock()`; not the engine's time, nor the time of day.";
    STRUCTURE = "structure-changed", Error, "9", Live, [SourceId],
        "A stream that comes back with other objects has another `source_id`.",
        "Derive `source_id` from the list of objects: receivers rejoin a known id without reading the desc again.";
}

/// When samples arrived, on our LSL clock. An age is that time less the sample's timestamp.
#[derive(Debug, Clone)]
pub struct Arrivals {
    connected_s: f64,
    first_s: Option<f64>,
    last_s: f64,
    now_s: f64,
    /// The outlet has closed, so the silence since its last sample is no stall.
    is_closed: bool,
    offset_s: Option<f64>,
    least_age_s: Option<f64>,
    /// The last event was no sample, so the next sample has not sat in our own queue.
    is_caught_up: bool,
    /// The start of the current second with the least age in it, and that of the second before.
    second: Option<(f64, f64)>,
    recent_age_s: Option<f64>,
}

impl Arrivals {
    pub fn new(now_s: f64) -> Self {
        let (first_s, offset_s, least_age_s, second, recent_age_s) = Default::default();
        Self {
            connected_s: now_s,
            first_s,
            last_s: now_s,
            now_s,
            is_closed: false,
            offset_s,
            least_age_s,
            is_caught_up: true,
            second,
            recent_age_s,
        }
    }

    /// Call it for each event. Time in which this process did not run is not the emitter's silence.
    pub fn advance(&mut self, now_s: f64) {
        let pause_s = now_s - std::mem::replace(&mut self.now_s, now_s);
        if pause_s > SUSPENDED_S {
            self.connected_s += pause_s;
            self.last_s += pause_s;
            self.first_s = self.first_s.map(|first_s| first_s + pause_s);
        }
    }

    /// How long the stream has been listened to.
    pub fn elapsed_s(&self) -> f64 {
        self.now_s - self.connected_s
    }

    /// Whether the first sample and the clock have had their time.
    pub fn is_judgeable(&self) -> bool {
        self.elapsed_s() > FIRST_SAMPLE_S || (self.first_s.is_some() && self.offset_s.is_some())
    }

    pub fn idle(&mut self) {
        self.is_caught_up = true;
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn offset(&mut self, offset_s: f64) {
        self.offset_s = Some(offset_s);
    }

    pub fn sample(&mut self, time_s: f64) {
        let (now_s, is_fresh) = (self.now_s, std::mem::take(&mut self.is_caught_up));
        self.first_s.get_or_insert(now_s);
        (self.last_s, self.is_closed) = (now_s, false);
        if !time_s.is_finite() {
            return;
        }
        let age_s = now_s - time_s;
        self.least_age_s = Some(self.least_age_s.map_or(age_s, |least_s| least_s.min(age_s)));
        self.second = match self.second {
            Some((start_s, least_s)) if now_s - start_s < 1.0 => Some((start_s, least_s.min(age_s))),
            // The age of one that waited is partly our doing.
            second if !is_fresh => second,
            ended => {
                self.recent_age_s = ended.map(|(_, least_s)| least_s);
                Some((now_s, age_s))
            }
        };
    }

    /// The source may come back with another clock, so the old one is judged now.
    pub fn restart(&mut self, findings: &mut Findings) {
        self.check_clock(findings);
        *self = Self { connected_s: self.connected_s, first_s: self.first_s, ..Self::new(self.now_s) };
    }

    /// Returns whether the clock could be judged.
    pub fn check_clock(&self, findings: &mut Findings) -> bool {
        let Some(least_age_s) = self.least_age_s else { return false };
        let lag = |age_s: f64| age_s - self.offset_s.unwrap_or(0.0);
        let drifted = self.recent_age_s.map(lag).filter(|&lag_s| lag_s > DRIFT_TOLERANCE_S);
        let Some(lag_s) = Some(lag(least_age_s)).filter(|lag_s| lag_s.abs() > CLOCK_TOLERANCE_S).or(drifted) else {
            return true;
        };
        // Without an offset, the difference may be all between the two machines.
        if self.offset_s.is_some() {
            let side = if lag_s > 0.0 { "behind" } else { "ahead of" };
            let fault = format!("the timestamps are {:.1} s {side} the emitter's LSL clock", lag_s.abs());
            findings.add(&CLOCK, || found(fault, "its time at each measurement"));
        }
        self.offset_s.is_some()
    }

    /// `gap_s` is the longest interval that is no gap, if the stream has a rate.
    pub fn check_flow(&self, gap_s: Option<f64>, findings: &mut Findings) {
        let waited_s = self.first_s.unwrap_or(self.now_s) - self.connected_s;
        if waited_s > FIRST_SAMPLE_S {
            let fault = if self.first_s.is_some() { "the first sample came after" } else { "no sample came in" };
            findings.add(&NO_SAMPLE, || {
                found(format!("{fault} {waited_s:.1} s"), format!("one within {FIRST_SAMPLE_S} s"))
            });
        }
        let silence_s = if self.is_closed { 0.0 } else { self.now_s - self.last_s };
        if let Some(gap_s) = gap_s.filter(|gap_s| self.first_s.is_some() && silence_s > gap_s.max(SILENCE_S)) {
            let fault = format!("the outlet is open and has sent nothing for the last {silence_s:.1} s");
            findings.add(&timing::GAP, || found(fault, format!("a sample within {} s", Short(gap_s))));
        }
    }
}

/// Judges a stream that closed and came back with another header.
pub fn check_successor(before: &Header, after: &Header, findings: &mut Findings) {
    if before.source_id.is_empty() || before.source_id != after.source_id {
        return;
    }
    let shape = |header: &Header| {
        format!(
            "{} in {} {} channels",
            counted(header.objects.len(), "object"),
            header.channel_count,
            header.format.name()
        )
    };
    let change = match before.objects.iter().zip(&after.objects).find(|(before, after)| before != after) {
        _ if shape(before) != shape(after) => format!("{} in place of {}", shape(after), shape(before)),
        Some((before, after)) => {
            let [before, after] = [before, after].map(|o| format!("{} ({})", Quoted(&o.name), Quoted(&o.entity_type)));
            format!("{after} in place of {before}")
        }
        None if before.rate_hz != after.rate_hz => {
            return findings
                .add(&timing::RESTART, || found("the stream came back at another rate", "one unbroken stream"));
        }
        None => "another desc".into(),
    };
    let fault = format!("the stream came back under the source_id {} with {change}", Quoted(&after.source_id));
    findings.add(&STRUCTURE, || found(fault, "a new source_id"));
}
