//! The markers of a session, and the trials between them.

use super::{Session, Stream, Stretch};
use crate::clock::Timestamps;
use crate::formats::Input;
use crate::formats::markers::MarkerReader;
use crate::model::text::some_of;
use crate::model::{Error, Event, Result, Source};
use crate::pipeline::Observer;

/// Makes the end of a trial hold its closing marker.
const CLOSING_S: f64 = 1e-6;

impl<S: Source> Session<S> {
    /// The time on the recorder's clock and the text of each marker, in order of time. They are those
    /// of every stream of strings or of type `Markers` in the file, even one that was not chosen.
    pub fn markers(&mut self) -> Result<Vec<(f64, String)>> {
        self.markers_as(Timestamps::Synchronized)
    }

    pub(crate) fn markers_as(&mut self, timestamps: Timestamps) -> Result<Vec<(f64, String)>> {
        let mut markers = Vec::new();
        let shown = self.timestamps();
        let chosen = self.streams.len();
        self.choose_markers()?;
        self.refuse_astray().inspect_err(|_| self.keep_first(chosen))?;
        for Stream { input, .. } in &mut self.streams {
            let Some(mut reader) = MarkerReader::new(input.header()) else { continue };
            input.rewind_as(timestamps)?;
            while let Some(event) = input.next_event()? {
                if let Event::Sample(sample) = event {
                    reader.add(sample, &mut markers);
                }
            }
            input.rewind_as(shown)?;
        }
        self.keep_first(chosen);
        markers.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(markers)
    }

    /// Adds the marker streams that were not chosen, after those that were.
    pub(crate) fn choose_markers(&mut self) -> Result<()> {
        for (number, source) in self.others.extract_if(.., |(_, source)| MarkerReader::new(source.header()).is_some()) {
            self.streams.push(Stream { number, input: Input::unchanged(number, source, Timestamps::Synchronized)? });
        }
        Ok(())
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
        let origin_s = self.origin_s();
        let mut stretches = Vec::new();
        let mut opened_s = None;
        let mut unpaired = |text: &str, time_s: f64, other: &str| {
            observer
                .warn(&format!("the marker {text:?} at {time_s:.3} s has no {other:?} of its own, and is left out"));
        };
        for (time_s, text) in markers {
            let time_s = time_s - origin_s;
            let text = text.trim();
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
            if text == opening
                && let Some(earlier_s) = opened_s.replace(time_s)
            {
                unpaired(opening, earlier_s, closing);
            }
        }
        if opening != closing
            && let Some(start_s) = opened_s
        {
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
                .at(&self.files.name)
                .with_help(help));
        }
        Ok(stretches)
    }
}
