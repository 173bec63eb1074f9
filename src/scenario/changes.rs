//! A scenario as a user asks for one: by its name or its file, with a few values changed.

use std::path::Path;

use super::{BUILT_IN, Scenario};
use crate::model::{Error, Result};

/// The scenario options of the commands. Errors name their flags.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs, reason = "named as the flags are")]
pub struct Changes {
    pub seed: Option<u64>,
    pub duration_s: Option<f64>,
    pub rate_hz: Option<f64>,
    pub objects: Option<u32>,
    /// Paths and values, as `--set` takes them.
    pub settings: Vec<(String, String)>,
}

impl Changes {
    /// The built-in scenario with this name, or else the file, with these changes.
    pub fn open(&self, name: &Path) -> Result<Scenario> {
        self.apply(open(name)?)
    }

    /// The scenario with these changes.
    pub fn apply(&self, mut scenario: Scenario) -> Result<Scenario> {
        if !self.settings.is_empty() {
            let settings = self.settings.iter().map(|(path, value)| (&**path, &**value));
            scenario.set(settings).map_err(|error| error.at("--set"))?;
        }
        let numbers = [("--duration", "duration_s", self.duration_s), ("--rate", "rate_hz", self.rate_hz)];
        for (option, field, value) in numbers {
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

pub fn is_built_in(name: &Path) -> bool {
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
