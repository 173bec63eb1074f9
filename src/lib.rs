//! Simulate, record, validate, convert and replay Lab Streaming Layer "Transforms" streams.
//!
//! Everything is a [`Source`] or a [`Sink`] of one stream: a [`Header`], then [`Event`]s.

// Much of the crate is there for the command line, which a library user may leave out.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod coords;
#[cfg(feature = "sim")]
pub mod devices;
mod formats;
#[cfg(all(feature = "sim", any(fuzzing, test)))]
#[doc(hidden)]
pub mod fuzz;
#[cfg(feature = "sim")]
pub mod link;
mod model;
#[cfg(feature = "lsl")]
mod net;
pub mod pipeline;
#[cfg(any(feature = "sim", feature = "view"))]
mod render;
#[cfg(feature = "sim")]
pub mod scenario;
#[cfg(feature = "sim")]
pub mod sim;
mod spec;
pub mod tape;
#[cfg(feature = "view")]
mod view;

pub use model::*;
pub use spec::Receiver;
