//! Seeded faults, for testing a receiver against section 11.

use std::ops::Range;

use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

use crate::model::{COMPONENTS, Error, Event, Header, OwnedEvent, Result, Sample, Source, Values, delegate};
use crate::spec::{DEFAULT_RATE_HZ, xml};

/// Something that an emitter gets wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Fault {
    /// Each second, a quarter of a second of samples is not sent
    Dropout,
    /// Every sample is sent and stamped late, by up to 90% of a period
    Jitter,
    /// Each second, one object's quaternion is (0, 0, 0, 0) for a tenth of a second
    ZeroQuaternion,
    /// Each second, one object's quaternion is twice too long for a tenth of a second
    #[cfg_attr(feature = "cli", value(alias = "unnormalized-quaternion"))]
    UnnormalisedQuaternion,
    /// Each second, one value is NaN for a tenth of a second
    Nan,
    /// One channel is missing from the header and from every sample
    MissingComponent,
    /// No channel has an `object` field
    FallbackHeader,
    /// Every three seconds, the outlet closes and reopens half a second later
    Restart,
}

/// A source that gets things wrong on purpose. The same seed strikes the same frames.
pub struct Faulty<S> {
    source: S,
    faults: Vec<Fault>,
    injector: Injector,
    has_vanished: bool,
    /// The first sample after a restart, which waits for the gap before it.
    returning: OwnedEvent,
    is_returning: bool,
}

impl<S: Source> Faulty<S> {
    /// Faults in the values or the header need ten `float32` channels for each object.
    pub fn new(source: S, faults: &[Fault], seed: u64) -> Result<Self> {
        let header = source.header();
        let injector = Injector::new(header, if header.is_pending() { &[] } else { faults }, seed)?;
        let (has_vanished, returning, is_returning) = Default::default();
        Ok(Self { source, faults: faults.into(), injector, has_vanished, returning, is_returning })
    }
}

impl<S: Source> Source for Faulty<S> {
    delegate!(self => self.source; extent, take_warnings, is_complete, drain);

    fn header(&self) -> &Header {
        &self.injector.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if std::mem::take(&mut self.is_returning) {
            return Ok(Some(self.returning.get()));
        }
        let event = self.source.next_event()?;
        let Some(Event::Sample(sample)) = event.filter(|_| !self.faults.is_empty()) else { return Ok(event) };
        let (action, delay_s, values) = self.injector.strike(sample.values);
        let struck = Event::Sample(Sample { time_s: sample.time_s + delay_s, values });
        Ok(Some(match action {
            Action::Vanish if !self.has_vanished => {
                self.has_vanished = true;
                Event::Lost
            }
            Action::Vanish | Action::Skip => Event::Idle,
            Action::Send if self.has_vanished => {
                self.returning.set(struck);
                (self.has_vanished, self.is_returning) = (false, true);
                Event::Gap
            }
            Action::Send => struck,
        }))
    }

    fn next_stream(&mut self) -> Result<bool> {
        let has_next = self.source.next_stream()?;
        if has_next {
            self.injector = Injector::new(self.source.header(), &self.faults, self.injector.seed)?;
        }
        Ok(has_next)
    }
}

/// What to do with a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Action {
    Send,
    Skip,
    /// Skip it, and have no outlet either.
    Vanish,
}

struct Injector {
    header: Header,
    faults: Vec<Fault>,
    seed: u64,
    period_s: f64,
    /// The frames in a second, but enough for a slow stream to have good ones between its faults.
    second: u64,
    /// The channel that is left out.
    missing: Option<usize>,
    frame: u64,
    values: Vec<f32>,
}

impl Injector {
    fn new(header: &Header, faults: &[Fault], seed: u64) -> Result<Self> {
        let is_of_timing = |fault: &Fault| matches!(fault, Fault::Dropout | Fault::Jitter | Fault::Restart);
        if !header.has_whole_blocks() && !faults.iter().all(is_of_timing) {
            return Err(Error::new("this fault needs a float32 stream with ten channels per object")
                .with_help("dropout, jitter and restart work on any stream"));
        }
        let rate_hz = if header.rate_hz > 0.0 { header.rate_hz } else { DEFAULT_RATE_HZ };
        let mut injector = Self {
            header: header.clone(),
            faults: faults.to_vec(),
            seed,
            period_s: 1.0 / rate_hz,
            second: (rate_hz as u64).clamp(20, 1_000_000),
            missing: None,
            frame: 0,
            values: Vec::new(),
        };
        if faults.contains(&Fault::MissingComponent) {
            injector.missing =
                Some(injector.dice(Fault::MissingComponent, 0).next_u64() as usize % header.channel_count);
        }
        if injector.missing.is_some() || faults.contains(&Fault::FallbackHeader) {
            injector.break_header()?;
        }
        Ok(injector)
    }

    fn break_header(&mut self) -> Result<()> {
        let text = String::from_utf8_lossy(&self.header.xml).into_owned();
        let info = xml::parse(&text)?;
        let channels = info.desc_items("channels", "channel");
        let cuts = channels.iter().enumerate().filter_map(|(index, channel)| match channel.child("object") {
            _ if self.missing == Some(index) => Some(&channel.span),
            Some(object) if self.faults.contains(&Fault::FallbackHeader) => Some(&object.span),
            _ => None,
        });
        let (mut kept, mut from) = (String::new(), 0);
        for &Range { start, end } in cuts {
            kept.push_str(&text[from..start]);
            from = end;
        }
        self.header.xml = (kept + &text[from..]).into_bytes();
        self.header.channel_count -= usize::from(self.missing.is_some());
        self.header.update_xml();
        Ok(())
    }

    /// Each fault has dice of its own for each occasion, so adding one fault moves no other.
    fn dice(&self, fault: Fault, occasion: u64) -> Pcg64 {
        let key = blake3::hash(bytemuck::cast_slice(&[self.seed, fault as u64, occasion]));
        rand_pcg::rand_core::SeedableRng::from_seed(*key.as_bytes())
    }

    /// If this frame is among the `length` in each second that the fault strikes: a number drawn for that second.
    fn window(&self, fault: Fault, length: u64) -> Option<usize> {
        let mut dice = self.dice(fault, self.frame / self.second);
        // Never the first or last frame of a second, so two windows never run together.
        let start = 1 + dice.next_u64() % (self.second - length - 1);
        (start..start + length).contains(&(self.frame % self.second)).then(|| dice.next_u32() as usize)
    }

    /// What to do with the next sample, how much later to do it, and the values to send.
    fn strike<'a>(&'a mut self, values: Values<'a>) -> (Action, f64, Values<'a>) {
        let has = |fault| self.faults.contains(&fault);
        let action = if has(Fault::Restart) && self.frame % (3 * self.second) >= 5 * self.second / 2 {
            Action::Vanish
        } else if has(Fault::Dropout) && self.window(Fault::Dropout, self.second / 4).is_some() {
            Action::Skip
        } else {
            Action::Send
        };
        let lateness = if has(Fault::Jitter) { self.dice(Fault::Jitter, self.frame).next_u32() } else { 0 };
        let delay_s = 0.9 * self.period_s * f64::from(lateness) / f64::from(u32::MAX);
        let is_spoiled = match values {
            Values::Float32(floats) if !self.faults.is_empty() => {
                self.spoil(floats);
                true
            }
            _ => false,
        };
        self.frame += 1;
        (action, delay_s, if is_spoiled { Values::Float32(&self.values) } else { values })
    }

    fn spoil(&mut self, floats: &[f32]) {
        floats.clone_into(&mut self.values);
        for &fault in &self.faults {
            let Some(drawn) = self.window(fault, self.second / 10) else { continue };
            let rotation = drawn % self.header.objects.len().max(1) * COMPONENTS.len() + 3;
            match fault {
                Fault::ZeroQuaternion => self.values[rotation..][..4].fill(0.0),
                Fault::UnnormalisedQuaternion => {
                    self.values[rotation..][..4].iter_mut().for_each(|value| *value *= 2.0)
                }
                Fault::Nan => self.values[drawn % floats.len()] = f32::NAN,
                _ => {}
            }
        }
        if let Some(channel) = self.missing {
            self.values.remove(channel);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Object, Transform};

    /// The frames of ten seconds that a fault changes.
    fn struck(faults: &[Fault], seed: u64, is_struck: fn(Action, &[u8]) -> bool) -> Vec<u32> {
        let header = Header::transforms("s", 60.0, vec![Object::new("A", "Civil")]).unwrap();
        let mut injector = Injector::new(&header, faults, seed).unwrap();
        let at_rest = Transform::IDENTITY.channels();
        let mut strikes = |_: &u32| {
            let (action, _, values) = injector.strike(Values::Float32(&at_rest));
            is_struck(action, values.bytes())
        };
        (0..600).filter(&mut strikes).collect()
    }

    #[test]
    fn a_fault_follows_its_seed_and_no_other_fault() {
        let skipped = |faults: &[Fault], seed| struck(faults, seed, |action, _| action == Action::Skip);
        assert_eq!(skipped(&[Fault::Dropout], 1).len(), 150);
        assert_eq!(skipped(&[Fault::Dropout], 1), skipped(&[Fault::Nan, Fault::Dropout, Fault::Jitter], 1));
        assert_ne!(skipped(&[Fault::Dropout], 1), skipped(&[Fault::Dropout], 2));
    }

    #[test]
    fn a_fault_in_the_values_strikes_a_tenth_of_the_frames() {
        for fault in [Fault::ZeroQuaternion, Fault::UnnormalisedQuaternion, Fault::Nan] {
            let differs = |_, bytes: &[u8]| bytes != Values::Float32(&Transform::IDENTITY.channels()).bytes();
            assert_eq!(struck(&[fault], 3, differs).len(), 60, "{fault:?}");
        }
    }
}
