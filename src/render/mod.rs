//! Pictures without a display: what objects look like, camera images and plots. May import `model`.

mod appearance;
#[cfg(feature = "sim")]
pub(crate) mod camera;
mod color;
mod look;
mod placement;
#[cfg(feature = "view")]
pub(crate) mod plot;

pub(crate) use appearance::Appearance;
pub(crate) use color::Color;
pub(crate) use look::Look;
pub(crate) use placement::size_of;
