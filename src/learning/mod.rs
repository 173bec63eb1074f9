//! A robot driven from the same process, with vectors for its commands and readings, and many such
//! worlds stepped together. An episode gives the digest that the same commands give over the link.
//! May import `model`, `pipeline`, `formats`, `render`, `scenario`, `link`, `simulation` and `arrays`.

mod batch;
mod episode;
mod picture;
mod task;
mod variables;

pub use batch::{Batch, Outcome};
pub use episode::Episode;
pub use picture::{PICTURE_HEIGHT, PICTURE_WIDTH};
pub use task::Task;
