//! `posetape verify`.

use super::Outcome;
use crate::model::{Error, Result};

/// Not built yet.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Outcome> {
    Err(Error::new("verify is not built yet"))
}
