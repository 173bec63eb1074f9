//! The options of every command that runs a scenario.

use std::path::Path;

use super::parse;
use crate::formats::staged::refuse_input;
use crate::model::{Error, Result, limits};
use crate::scenario::{BUILT_IN, Scenario};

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
        self.apply(open(name.as_ref())?)
    }

    pub fn apply(&self, mut scenario: Scenario) -> Result<Scenario> {
        if !self.set.is_empty() {
            scenario
                .set(self.set.iter().map(|(path, value)| (&**path, &**value)))
                .map_err(|error| error.at("--set"))?;
        }
        for (option, field, value) in [("--duration", "duration_s", self.duration), ("--rate", "rate_hz", self.rate)] {
            if let Some(value) = value {
                scenario.set([(field, &*value.to_string())]).map_err(|error| error.at(option))?;
            }
        }
        if let Some(count) = self.objects {
            scenario.set_objects(count).map_err(|error| error.at("--objects"))?;
        }
        scenario.set_seed(self.seed.unwrap_or(scenario.seed()));
        Ok(scenario)
    }
}

/// Refuses an output that is the scenario's own file.
pub fn protect(scenario: &Path, output: &Path) -> Result<()> {
    if is_built_in(scenario) { Ok(()) } else { refuse_input(output, scenario, "scenario") }
}

fn is_built_in(name: &Path) -> bool {
    BUILT_IN.iter().any(|(own, _)| name.as_os_str() == *own)
}

fn open(path: &Path) -> Result<Scenario> {
    let name = path.to_string_lossy();
    if is_built_in(path) {
        Scenario::built_in(&name)
    } else if path.exists() || name.contains(['.', '/', '\\']) {
        Scenario::open(path)
    } else {
        Scenario::built_in(&name).map_err(|error| {
            let cause = Error::new(format!("{name:?} is neither a built-in scenario nor a file"));
            error.help().into_iter().fold(cause, Error::with_help)
        })
    }
}
