//! `posetape emit`.

use super::Outcome;
use crate::model::{Error, Result};

/// Not built yet.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Outcome> {
    Err(Error::new("emit is not built yet"))
}
