//! `posetape scenarios`.

use super::{Outcome, console};
use crate::model::Result;
use crate::scenario::{BUILT_IN, Scenario, built_in_text};

/// List the built-in scenarios, or print one as a starting point
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape scenarios                                   List them
  posetape scenarios eurobot > my-table.json           Start your own from one
  posetape scenarios --schema > scenario.schema.json   For completion in an editor")]
pub struct Args {
    /// The scenario to print
    name: Option<String>,
    /// Print the JSON Schema of scenario files
    #[arg(long, conflicts_with = "name")]
    schema: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    match args.name {
        Some(name) => console::say_document(built_in_text(&name)?.as_bytes())?,
        None if args.schema => console::say_json(Scenario::schema())?,
        None => {
            let row = |name: &str| Ok([name.into(), Scenario::built_in(name)?.file().description.clone()]);
            console::say_table(&BUILT_IN.iter().map(|(name, _)| row(name)).collect::<Result<Vec<_>>>()?)?;
        }
    }
    Ok(Outcome::Done)
}
