//! Compares two streams, frame by frame.

use crate::coords::{Frame, angle_deg};
use crate::model::text::counted;
use crate::model::{COMPONENTS, ChannelFormat, Event, Header, Result, Sample, Sink, Source, Transform, Values};
use crate::pipeline::{self, Observer};
use crate::spec::Receiver;

/// How far apart two streams may be. By default values must have the same bits, but q equals -q.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Tolerances {
    /// For each component of a position or a scale, and each channel of a stream without objects.
    pub value: Option<f64>,
    /// For the angle between two rotations.
    pub angle_deg: Option<f64>,
    /// For times counted from each first frame: 1 µs by default, and infinite to ignore them.
    pub time_s: f64,
}

impl Default for Tolerances {
    fn default() -> Self {
        Self { value: None, angle_deg: None, time_s: 1e-6 }
    }
}

/// What differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "named for what they are")]
pub enum Quantity {
    Time,
    Position,
    Rotation,
    Scale,
    /// A channel of a stream without objects.
    Value,
}

/// Two values that are not the same.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Difference {
    /// What they measure.
    pub quantity: Quantity,
    /// Counted from 0.
    pub frame: u64,
    /// The object and component, the channel, or `time`.
    pub place: String,
    /// In metres, degrees or seconds; infinite where it cannot be measured, as against a NaN.
    pub size: f64,
    /// Each stream's value, as text.
    pub values: [String; 2],
}

/// How two streams differ.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// How their objects or channels differ, in which case no sample is compared.
    pub mismatch: Option<String>,
    /// The first entity type that differs. A text file's are only inferred, so it is no finding here.
    pub retyped: Option<String>,
    /// The length of each.
    pub frames: [u64; 2],
    /// The first difference beyond its tolerance.
    pub first: Option<Difference>,
    /// The number of frames that have one.
    pub frames_beyond: u64,
    /// Of each quantity that differs at all.
    pub largest: Vec<Difference>,
}

impl Comparison {
    /// Each way in which they differ beyond the tolerances, in words; none if they are the same.
    pub fn findings(&self) -> Vec<String> {
        let [a_frames, b_frames] = self.frames;
        let mut findings = Vec::from_iter(self.mismatch.iter().map(|mismatch| format!("in {mismatch}")));
        if let Some(Difference { frame, place, values: [a, b], .. }) = &self.first {
            findings.push(format!("first at frame {frame}, {place}: {a} against {b}"));
            findings.push(format!("in {} of {}", self.frames_beyond, counted(a_frames.min(b_frames), "frame")));
        }
        if a_frames != b_frames {
            findings.push(format!("in length: {} against {b_frames}", counted(a_frames, "frame")));
        }
        findings
    }
}

/// Why the samples of two streams cannot be compared, if they cannot.
fn mismatch(a: &Header, b: &Header) -> Option<String> {
    let renamed = a.objects.iter().zip(&b.objects).enumerate().find(|(_, (a, b))| a.name != b.name);
    if a.objects.len() != b.objects.len() {
        Some(format!("the number of objects: {} against {}", a.objects.len(), b.objects.len()))
    } else if let Some((index, (a, b))) = renamed {
        Some(format!("the name of object {index}: {:?} against {:?}", a.name, b.name))
    } else if (a.channel_count, a.format) != (b.channel_count, b.format) {
        let channels = |header: &Header| format!("{} {}", header.channel_count, header.format.name());
        Some(format!("the channels: {} against {}", channels(a), channels(b)))
    } else {
        None
    }
}

fn retyped(a: &Header, b: &Header) -> Option<String> {
    let (a, b) = a.objects.iter().zip(&b.objects).find(|(a, b)| a.entity_type != b.entity_type)?;
    Some(format!("the entity type of {}: {:?} against {:?}", a.name, a.entity_type, b.entity_type))
}

/// Reads two streams to their ends, and compares them frame by frame.
pub fn diff(
    a: &mut dyn Source,
    b: &mut dyn Source,
    tolerances: Tolerances,
    observer: &mut dyn Observer,
) -> Result<Comparison> {
    diff_in(Frame::Stream, a, b, tolerances, observer)
}

/// The same, with components and values along another frame's axes.
pub fn diff_in(
    frame: Frame,
    a: &mut dyn Source,
    b: &mut dyn Source,
    tolerances: Tolerances,
    observer: &mut dyn Observer,
) -> Result<Comparison> {
    let header = a.header().clone();
    let (mismatch, retyped) = (mismatch(&header, b.header()), retyped(&header, b.header()));
    let comparison = Comparison { mismatch, retyped, ..Comparison::default() };
    if comparison.mismatch.is_some() {
        for warning in a.take_warnings().into_iter().chain(b.take_warnings()) {
            observer.warn(&warning);
        }
        return Ok(comparison);
    }
    // Transforms would hide a stray channel, or the low bits of a double.
    let receivers =
        Receiver::new(&header).ok().zip(Receiver::new(b.header()).ok()).filter(|_| header.has_whole_blocks());
    let comparer = Comparer { frame, tolerances, comparison, is_beyond: false };
    let mut against = Against { other: b, header, receivers, first_times: None, comparer };
    pipeline::run(a, &mut [&mut against], observer)?;
    Ok(against.comparer.comparison)
}

/// The sink of one stream, which reads the other in step with it.
struct Against<'a> {
    other: &'a mut dyn Source,
    header: Header,
    receivers: Option<(Receiver, Receiver)>,
    first_times: Option<(f64, f64)>,
    comparer: Comparer,
}

impl Sink for Against<'_> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Event::Sample(left) = event else { return Ok(()) };
        let comparer = &mut self.comparer;
        with_next_sample(self.other, |right| {
            let (a_first_s, b_first_s) = *self.first_times.get_or_insert((left.time_s, right.time_s));
            comparer.times(left.time_s - a_first_s, right.time_s - b_first_s);
            match &mut self.receivers {
                Some((a, b)) => {
                    let pairs = a.exact(left.values).iter().zip(b.exact(right.values));
                    for ((a, b), object) in pairs.zip(&self.header.objects) {
                        comparer.transforms(&object.name, a, b);
                    }
                }
                None => comparer.channels(self.header.format, left.values, right.values),
            }
            comparer.comparison.frames[1] += 1;
        })?;
        comparer.comparison.frames[0] += 1;
        comparer.comparison.frames_beyond += u64::from(std::mem::take(&mut comparer.is_beyond));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        while with_next_sample(self.other, |_| self.comparer.comparison.frames[1] += 1)? {}
        Ok(())
    }

    fn abort(&mut self) -> Result<()> {
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.other.take_warnings()
    }
}

fn with_next_sample(source: &mut dyn Source, take: impl FnOnce(Sample<'_>)) -> Result<bool> {
    while let Some(event) = source.next_event()? {
        if let Event::Sample(sample) = event {
            take(sample);
            return Ok(true);
        }
    }
    Ok(false)
}

struct Comparer {
    frame: Frame,
    tolerances: Tolerances,
    comparison: Comparison,
    /// Something in this frame is beyond its tolerance.
    is_beyond: bool,
}

impl Comparer {
    /// Takes note of two values whose bits differ. `describe` gives their place and their text.
    fn note(&mut self, quantity: Quantity, size: f64, describe: impl Fn() -> (String, [String; 2])) {
        let size = if size.is_nan() { f64::INFINITY } else { size };
        let tolerance = match quantity {
            Quantity::Time => Some(self.tolerances.time_s),
            Quantity::Rotation => self.tolerances.angle_deg,
            _ => self.tolerances.value,
        };
        let Comparison { frames: [frame, _], first, largest, .. } = &mut self.comparison;
        let difference = || {
            let (place, values) = describe();
            Difference { quantity, frame: *frame, place, size, values }
        };
        if tolerance.is_none_or(|tolerance| size > tolerance) {
            self.is_beyond = true;
            first.get_or_insert_with(difference);
        }
        match largest.iter_mut().find(|largest| largest.quantity == quantity) {
            Some(largest) if size > largest.size => *largest = difference(),
            Some(_) => {}
            None => largest.push(difference()),
        }
    }

    fn times(&mut self, a: f64, b: f64) {
        if a != b && !(a.is_nan() && b.is_nan()) && self.tolerances.time_s.is_finite() {
            self.note(Quantity::Time, (a - b).abs(), || ("time".into(), [a, b].map(|time_s| format!("{time_s} s"))));
        }
    }

    fn transforms(&mut self, object: &str, a: &Transform, b: &Transform) {
        let is_opposite = a.rotation == b.rotation.map(|value| -value) && a.rotation != [0.0; 4];
        let (a_values, b_values) = (channels_in(self.frame, a), channels_in(self.frame, b));
        let mut is_rotation_done = is_opposite;
        for (component, (x, y)) in a_values.into_iter().zip(b_values).enumerate() {
            let (quantity, size) = match component {
                _ if x.to_bits() == y.to_bits() => continue,
                0..3 => (Quantity::Position, (f64::from(x) - f64::from(y)).abs()),
                3..7 if std::mem::replace(&mut is_rotation_done, true) => continue,
                3..7 => (Quantity::Rotation, angle_deg(a.rotation, b.rotation)),
                _ => (Quantity::Scale, (f64::from(x) - f64::from(y)).abs()),
            };
            self.note(quantity, size, || {
                // A reversed axis turns 0 into -0, which matters only if that is the whole difference.
                let shown = |value: f32| format!("{:?}", if x == y { value } else { value + 0.0 });
                (format!("{object} {}", COMPONENTS[component]), [x, y].map(shown))
            });
        }
    }

    fn channels(&mut self, format: ChannelFormat, a: Values<'_>, b: Values<'_>) {
        let (a, b) = (split(format, a), split(format, b));
        for (channel, (a, b)) in a.into_iter().zip(b).enumerate().filter(|(_, (a, b))| a != b) {
            let values = [a, b].map(|bytes| {
                format.number(bytes).map_or_else(|| format!("{:?}", String::from_utf8_lossy(bytes)), |n| n.to_string())
            });
            let size = format.number(a).zip(format.number(b)).map_or(f64::INFINITY, |(a, b)| (a - b).abs());
            self.note(Quantity::Value, size, || (format!("channel {channel}"), values.clone()));
        }
    }
}

fn channels_in(frame: Frame, transform: &Transform) -> [f32; 10] {
    if frame == Frame::Stream {
        return transform.channels();
    }
    let narrow = |value: f64| value as f32;
    let position = frame.vector_from_stream(transform.position.map(f64::from)).map(narrow);
    let rotation = frame.rotation_from_stream(transform.rotation.map(f64::from)).map(narrow);
    let scale = frame.size_from_stream(transform.scale.map(f64::from)).map(narrow);
    Transform { position, rotation, scale }.channels()
}

fn split(format: ChannelFormat, values: Values<'_>) -> Vec<&[u8]> {
    format.width().map_or_else(|| values.strings().collect(), |width| values.bytes().chunks_exact(width).collect())
}
