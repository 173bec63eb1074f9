//! Compares two streams, frame by frame.

use nalgebra::Vector4;

use crate::model::{COMPONENTS, ChannelFormat, Event, Header, Result, Sample, Source, Transform, Values};
use crate::spec::Receiver;

/// How far apart two streams may be. `None` asks for the same bits.
#[derive(Debug, Clone, Copy)]
pub struct Tolerances {
    /// For each component of a position or a scale, and each channel of a stream without objects.
    pub value: Option<f64>,
    pub angle_deg: Option<f64>,
    /// For times counted from each first frame; infinite to ignore them.
    pub time_s: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Time,
    Position,
    Rotation,
    Scale,
    /// A channel of a stream without objects.
    Value,
}

#[derive(Debug, Clone)]
pub struct Difference {
    pub quantity: Quantity,
    pub frame: u64,
    /// The object and component, the channel, or `time`.
    pub place: String,
    /// In metres, degrees or seconds; infinite where it cannot be measured, as against a NaN.
    pub size: f64,
    pub values: [String; 2],
}

#[derive(Debug, Default)]
pub struct Comparison {
    pub frames: [u64; 2],
    /// The first difference beyond its tolerance, and the number of frames that have one.
    pub first: Option<Difference>,
    pub frames_beyond: u64,
    /// Of each quantity that differs at all.
    pub largest: Vec<Difference>,
}

/// Why the samples of two streams cannot be compared, if they cannot.
pub fn mismatch(a: &Header, b: &Header) -> Option<String> {
    let renamed = a.objects.iter().zip(&b.objects).enumerate().find(|(_, (a, b))| a.name != b.name);
    if a.objects.len() != b.objects.len() {
        Some(format!("the number of objects: {} against {}", a.objects.len(), b.objects.len()))
    } else if let Some((rank, (a, b))) = renamed {
        Some(format!("the name of object {rank}: {:?} against {:?}", a.name, b.name))
    } else if (a.channel_count, a.format) != (b.channel_count, b.format) {
        let channels = |header: &Header| format!("{} {}", header.channel_count, header.format.name());
        Some(format!("the channels: {} against {}", channels(a), channels(b)))
    } else {
        None
    }
}

/// Reads both streams to their ends. They must have no [`mismatch`].
pub fn compare(
    a: &mut dyn Source,
    b: &mut dyn Source,
    tolerances: Tolerances,
    mut on_frame: impl FnMut(),
) -> Result<Comparison> {
    let header = a.header().clone();
    // Transforms would hide a stray channel, or the low bits of a double.
    let mut receivers =
        Receiver::new(&header).ok().zip(Receiver::new(b.header()).ok()).filter(|_| header.has_whole_blocks());
    let mut comparer = Comparer { tolerances, comparison: Comparison::default(), is_beyond: false };
    let mut first_times = None;
    while let Some(event) = a.next_event()? {
        let Event::Sample(left) = event else { continue };
        with_next_sample(b, |right| {
            let (a_first_s, b_first_s) = *first_times.get_or_insert((left.time_s, right.time_s));
            comparer.times(left.time_s - a_first_s, right.time_s - b_first_s);
            match &mut receivers {
                Some((a, b)) => {
                    let pairs = a.exact(left.values).iter().zip(b.exact(right.values));
                    pairs.zip(&header.objects).for_each(|((a, b), object)| comparer.transforms(&object.name, a, b));
                }
                None => comparer.channels(header.format, left.values, right.values),
            }
            comparer.comparison.frames[1] += 1;
        })?;
        comparer.comparison.frames[0] += 1;
        comparer.comparison.frames_beyond += u64::from(std::mem::take(&mut comparer.is_beyond));
        on_frame();
    }
    while with_next_sample(b, |_| comparer.comparison.frames[1] += 1)? {}
    Ok(comparer.comparison)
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
        let (a_values, b_values) = (a.channels(), b.channels());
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
                (format!("{object} {}", COMPONENTS[component]), [x, y].map(|value| format!("{value:?}")))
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

fn split(format: ChannelFormat, values: Values<'_>) -> Vec<&[u8]> {
    format.width().map_or_else(|| values.strings().collect(), |width| values.bytes().chunks_exact(width).collect())
}

/// The angle between two rotations, from their chord, since an arc cosine is blind to small ones.
pub fn angle_deg(a: [f32; 4], b: [f32; 4]) -> f64 {
    let [a, b] = [a, b].map(|rotation| Vector4::from(rotation.map(f64::from)).normalize());
    let chord = (a - b).norm().min((a + b).norm());
    (4.0 * libm::asin(chord / 2.0)).to_degrees()
}
