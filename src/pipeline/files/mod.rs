//! Files of any format as sources and sinks, and the changes that may be made on the way.

mod open;
mod output;
mod resample;
mod select;

pub(crate) use open::{Opened, open};
pub(crate) use output::{Format, Trim};
