//! Pictures without a display: what objects look like, and camera images. May import `model`.

mod appearance;
#[cfg(feature = "sim")]
pub(crate) mod camera;
mod color;
mod look;
pub(crate) mod placement;

pub(crate) use appearance::Appearance;
pub(crate) use color::Color;
pub(crate) use look::Look;
pub(crate) use placement::size_of;
