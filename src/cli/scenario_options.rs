//! The options of every command that runs a scenario.

use std::path::Path;

use super::parse;
use crate::io::staged::refuse_input;
use crate::model::{Result, limits};
use crate::scenario::{Changes, Scenario, is_built_in};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ScenarioOptions {
    /// The seed of everything random
    #[arg(long, value_name = "N", value_parser = seed, allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// How long to run, in seconds
    #[arg(long, value_name = "S", value_parser = parse::positive)]
    pub duration: Option<f64>,
    /// Samples per second; it never changes the motion [default: the scenario's, usually 60]
    #[arg(short, long, value_name = "HZ", value_parser = parse::rate)]
    pub rate: Option<f64>,
    /// How many objects the scenario's first group has
    #[arg(short = 'n', long, value_name = "N", value_parser = object_count)]
    pub objects: Option<u32>,
    /// Change any value of the scenario, as in gravity=1.62 or objects.Cube.mass=2; may be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = change)]
    pub set: Vec<(String, String)>,
}

pub fn object_count(text: &str) -> Result<u32, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=limits::OBJECTS).contains(&(*count as usize)));
    count.ok_or_else(|| format!("expected a whole number from 1 to the limit of {}", limits::OBJECTS))
}

/// Other emitters take signed seeds, so a negative one wraps around.
fn seed(text: &str) -> Result<u64, &'static str> {
    text.parse().or_else(|_| text.parse().map(i64::cast_unsigned)).map_err(|_| "expected a whole number of 64 bits")
}

fn change(text: &str) -> Result<(String, String), &'static str> {
    let (path, value) = text.split_once('=').ok_or("expected PATH=VALUE, as in gravity=1.62")?;
    Ok((path.trim().into(), value.trim().into()))
}

impl ScenarioOptions {
    /// The built-in scenario with this name, or else the file, with these options applied.
    pub fn load(&self, name: impl AsRef<Path>) -> Result<Scenario> {
        self.changes().open(name.as_ref())
    }

    pub fn apply(&self, scenario: Scenario) -> Result<Scenario> {
        self.changes().apply(scenario)
    }

    fn changes(&self) -> Changes {
        let &Self { seed, duration: duration_s, rate: rate_hz, objects, ref set } = self;
        Changes { seed, duration_s, rate_hz, objects, settings: set.clone() }
    }
}

/// Refuses an output that is the scenario's own file.
pub fn protect(scenario: &Path, output: &Path) -> Result<()> {
    if is_built_in(scenario) { Ok(()) } else { refuse_input(output, scenario, "scenario") }
}
