//! `posetape view`.

mod options;

pub use options::ViewOptions;

use super::Outcome;
use crate::model::{Error, Result};

/// Not built yet.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Outcome> {
    Err(Error::new("view is not built yet"))
}
