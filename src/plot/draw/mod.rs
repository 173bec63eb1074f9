//! Plots: a figure is drawn once as SVG, whose text becomes outlines, or which is rasterised.

mod axis;
mod figure;
mod image;
mod map;
mod panel;
mod series;
mod svg;

pub use figure::{Figure, Key};
pub use image::Format;
pub use map::Footprint;
pub use panel::{Line, Panel};
pub use series::{Path, Series};
pub use svg::{Stroke, Theme};
