//! Puts a run, a live stream or a file on the viewer's page, or files on a plot.

mod chart;
mod file;
mod findings;
mod live;
mod moment;
mod playhead;
mod retime;
#[cfg(feature = "lsl")]
mod stream;

pub(crate) use chart::{Plotted, chart};
pub(crate) use file::show_file;
pub(crate) use live::{Feed, Live};
#[cfg(feature = "lsl")]
pub(crate) use stream::show_stream;
