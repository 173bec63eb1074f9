//! Streams held in memory as flat arrays, which the Python package hands to NumPy. A recording is a
//! list of them, with the chosen stream first and the others on its clock.
//! May import `model`, `coords`, `spec`, `pipeline`, `tape`, `formats`, `validate`, `session`, `scenario`
//! and `simulation`.

mod about;
mod gather;
mod load;
mod memory;
mod recording;
mod stream;

pub use about::About;
pub(crate) use gather::Gatherer;
pub use load::Loader;
pub(crate) use recording::with_markers;
pub use recording::{marker_stream, markers, save, simulate};
pub use stream::{Buffer, Stream};
