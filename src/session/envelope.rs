//! Several streams as one, whose samples are envelopes around theirs. The adaptors for one stream
//! then trim, loop and pace them all together, and a gap is a time when all are silent.

use crate::model::{ChannelFormat, Event, Extent, Header, Result, Sample, Sink, Source, Values};
use crate::pipeline::heads::Heads;

/// An envelope is its stream's index, one of these, and the values.
const FLOATS: u8 = 0;
const BYTES: u8 = 1;
const LOST: u8 = 2;
const LABEL_BYTES: usize = 5;

/// Whether this is the envelope of a sample of the first stream.
pub fn is_of_first(event: Event<'_>) -> bool {
    matches!(event, Event::Sample(Sample { values: Values::Bytes([0, 0, 0, 0, FLOATS | BYTES, ..]), .. }))
}

/// The streams' samples in order of time. Only the first stream's messages go along.
pub struct Joined<S> {
    heads: Heads<S>,
    header: Header,
    last_s: f64,
    envelope: Vec<u8>,
    taken: Option<usize>,
}

impl<S: Source> Joined<S> {
    pub fn new(sources: Vec<S>) -> Self {
        let header = Header { format: ChannelFormat::String, channel_count: 1, ..Header::pending("session", 0.0) };
        let heads = Heads::new(sources);
        Self { last_s: heads.extent().first_s, heads, header, envelope: Vec::new(), taken: None }
    }
}

impl<S: Source> Source for Joined<S> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if let Some(index) = self.taken.take() {
            self.heads.take(index);
        }
        let Some((index, event)) = self.heads.earliest()? else { return Ok(None) };
        self.taken = Some(index);
        let (kind, values) = match event {
            Event::Sample(Sample { values: values @ Values::Float32(_), .. }) => (FLOATS, values.bytes()),
            Event::Sample(sample) => (BYTES, sample.values.bytes()),
            Event::Lost => (LOST, &[][..]),
            Event::Message(_) if index == 0 => return Ok(Some(event)),
            _ => return Ok(Some(Event::Idle)),
        };
        self.envelope.clear();
        self.envelope.extend((index as u32).to_le_bytes());
        self.envelope.push(kind);
        self.envelope.extend(values);
        // One stream's step back is not a jump of the whole session: that sample goes out at once.
        self.last_s = event.time_s().map_or(self.last_s, |time_s| time_s.max(self.last_s));
        Ok(Some(Event::Sample(Sample { time_s: self.last_s, values: Values::Bytes(&self.envelope) })))
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.heads.extent())
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        (self.taken, self.last_s) = (None, self.heads.extent().first_s);
        self.heads.seek(time_s)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.heads.take_warnings()
    }

    fn is_complete(&self) -> bool {
        self.heads.are_complete()
    }

    fn is_ordered(&self) -> bool {
        self.heads.are_ordered()
    }
}

/// The sink of a [`Replay`](super::Replay): it hands each stream's samples to that stream's sink.
pub struct Split<S> {
    /// In the order of the replay's headers.
    pub sinks: Vec<S>,
    floats: Vec<f32>,
}

impl<S: Sink + Send> Split<S> {
    /// Takes a sink for each stream.
    pub fn new(sinks: Vec<S>) -> Self {
        Self { sinks, floats: Vec::new() }
    }
}

impl<S: Sink + Send> Sink for Split<S> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Event::Sample(Sample { time_s, values }) = event else {
            let receivers = if matches!(event, Event::Message(_)) { 1 } else { self.sinks.len() };
            return self.sinks.iter_mut().take(receivers).try_for_each(|sink| sink.write(event));
        };
        let Some((&[index @ .., kind], bytes)) = values.bytes().split_first_chunk::<LABEL_BYTES>() else {
            return Ok(());
        };
        let Some(sink) = self.sinks.get_mut(u32::from_le_bytes(index) as usize) else { return Ok(()) };
        match kind {
            FLOATS => {
                self.floats.clear();
                self.floats.extend(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
                sink.write(Event::sample(time_s, &self.floats))
            }
            BYTES => sink.write(Event::Sample(Sample { time_s, values: Values::Bytes(bytes) })),
            _ => sink.write(Event::Lost),
        }
    }

    /// Side by side, since an outlet lingers.
    fn finish(&mut self) -> Result<()> {
        std::thread::scope(|scope| {
            let threads: Vec<_> = self.sinks.iter_mut().map(|sink| scope.spawn(|| sink.finish())).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.sinks.iter_mut().flat_map(Sink::take_warnings).collect()
    }

    fn is_ready(&self) -> bool {
        self.sinks.iter().all(Sink::is_ready)
    }
}
