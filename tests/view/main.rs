//! The camera, `plot`, and what `view` does before a browser comes. tests/web has the page's tests.

#![cfg(feature = "cli")]

mod camera;
mod plot;
mod serve;
#[cfg(unix)]
mod stop;
#[path = "../support/mod.rs"]
mod support;
