//! Puts a run, a live stream or a file on the viewer's page.

mod live;
mod moment;

pub(crate) use live::{Feed, Live};
