//! Moves a stream from a source into sinks.

use crate::model::{Event, Result, Sink, Source};

/// Copies every event to every sink, then finishes the sinks.
pub fn copy(source: &mut dyn Source, sinks: &mut [&mut dyn Sink]) -> Result<()> {
    copy_while(source, sinks, |_| true)
}

/// Like [`copy`], until `go_on` refuses an event. The sinks are finished even after a failure, so
/// that a recording keeps what came before it; the first error is the one returned.
pub(crate) fn copy_while(
    source: &mut dyn Source,
    sinks: &mut [&mut dyn Sink],
    mut go_on: impl FnMut(Event<'_>) -> bool,
) -> Result<()> {
    let mut copy_all = || {
        while let Some(event) = source.next_event()?.filter(|&event| go_on(event)) {
            sinks.iter_mut().try_for_each(|sink| sink.write(event))?;
        }
        Ok(())
    };
    let copied = copy_all();
    sinks.iter_mut().map(|sink| sink.finish()).fold(copied, Result::and)
}
