//! `posetape scenarios`.

use std::path::Path;

use super::{Outcome, console};
use crate::model::{Result, Source};
use crate::scenario::{BUILT_IN, Scenario, built_in_text, is_built_in};
use crate::simulation::stored;
use crate::tape::Reader;

/// List the built-in scenarios, or print one, or the one that a recording stores
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape scenarios                                   List them
  posetape scenarios eurobot > my-table.json           Start your own from one
  posetape scenarios match.ptape > that-match.json     What a recording was simulated from
  posetape scenarios --schema > scenario.schema.json   For completion in an editor")]
pub struct Args {
    /// The built-in scenario to print, or a .ptape
    name: Option<String>,
    /// Print the JSON Schema of scenario files
    #[arg(long, conflicts_with = "name")]
    schema: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    match args.name {
        Some(name) if name.contains(['.', '/', '\\']) || !is_built_in(name.as_ref()) && Path::new(&name).is_file() => {
            let file = Reader::open(&name)?;
            console::say_json(&stored::provenance(file.header()).map_err(|error| error.at(&name))?.scenario)?;
        }
        Some(name) => console::say_document(built_in_text(&name)?.as_bytes())?,
        None if args.schema => console::say_json(Scenario::schema())?,
        None => {
            let row = |name: &str| Ok([name.into(), Scenario::built_in(name)?.file().description.clone()]);
            console::say_table(&BUILT_IN.iter().map(|(name, _)| row(name)).collect::<Result<Vec<_>>>()?)?;
        }
    }
    Ok(Outcome::Done)
}
