//! The markers of a session, and the trials between them.

use super::{Session, Stretch};
use crate::formats::markers::{has_markers, marker_texts};
use crate::model::text::some_of;
use crate::model::{Error, Event, Result, Source};
use crate::pipeline::Observer;

/// Makes the end of a trial hold its closing marker.
const CLOSING_S: f64 = 1e-6;

impl Session {
    /// Each value of each stream of strings or of type `Markers`, as text, with its time on the
    /// recorder's clock, in order of time.
    pub fn markers(&mut self) -> Result<Vec<(f64, String)>> {
        self.read_clocks()?;
        let mut markers = Vec::new();
        for stream in self.streams.iter_mut().filter(|stream| has_markers(stream.input.header())) {
            let (format, fit) = (stream.input.header().format, &stream.clock.fit);
            stream.input.seek(f64::NEG_INFINITY)?;
            while let Some(event) = stream.input.next_event()? {
                let Event::Sample(sample) = event else { continue };
                let time_s = fit.synchronize(sample.time_s, 0);
                markers.extend(marker_texts(format, sample.values).into_iter().map(|text| (time_s, text)));
            }
            stream.input.seek(f64::NEG_INFINITY)?;
        }
        markers.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(markers)
    }

    /// The stretch from each marker `opening` to the next `closing`, both included, and `pad_s` more
    /// on each side. The `markers` may be another session's, from the same file.
    pub fn between(
        &mut self,
        markers: &[(f64, String)],
        [opening, closing]: [&str; 2],
        pad_s: f64,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Stretch>> {
        let first_s = self.first_s()?;
        let (mut stretches, mut opened_s) = (Vec::new(), None);
        let mut unpaired = |text: &str, time_s: f64, other: &str| {
            observer
                .warn(&format!("the marker {text:?} at {time_s:.3} s has no {other:?} of its own, and is left out"));
        };
        for (time_s, text) in markers {
            let (time_s, text) = (time_s - first_s, text.trim());
            if text == closing {
                match opened_s.take() {
                    Some(start_s) => {
                        stretches
                            .push(Stretch { start_s: Some(start_s - pad_s), end_s: Some(time_s + pad_s + CLOSING_S) });
                    }
                    None if opening != closing => unpaired(closing, time_s, opening),
                    None => {}
                }
            }
            if let Some(earlier_s) = (text == opening).then(|| opened_s.replace(time_s)).flatten() {
                unpaired(opening, earlier_s, closing);
            }
        }
        if let Some(start_s) = opened_s.filter(|_| opening != closing) {
            unpaired(opening, start_s, closing);
        }
        if stretches.is_empty() {
            let texts: std::collections::BTreeSet<_> = markers.iter().map(|(_, text)| format!("{text:?}")).collect();
            let help = if texts.is_empty() {
                "it has no markers".into()
            } else {
                format!("its markers are {}", some_of(texts))
            };
            return Err(Error::new(format!("no marker {opening:?} is followed by {closing:?}"))
                .at(&self.name)
                .with_help(help));
        }
        Ok(stretches)
    }
}
