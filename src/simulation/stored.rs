//! The scenario that a recording stores.

use crate::model::{Error, Header, Provenance, Result};
use crate::scenario::Scenario;

/// How a recording was simulated; an error if it was not.
pub fn provenance(header: &Header) -> Result<&Provenance> {
    header.provenance.as_ref().ok_or_else(|| {
        Error::new("it holds no scenario").with_help("only a .ptape as `simulate` or `trials` wrote it has one")
    })
}

/// The scenario that a recording stores, if this build can run it.
pub(super) fn scenario_of(provenance: &Provenance) -> Result<Scenario> {
    let cannot = |cause: String| Error::new(format!("this build cannot simulate it again: {cause}"));
    if !provenance.custom.is_empty() {
        let error = cannot(format!("a program added {}", provenance.custom.join(", ")));
        return Err(error.with_help("run that program again, and compare the two files with `posetape diff`"));
    }
    let mut scenario =
        Scenario::from_json(&provenance.scenario, "its scenario").map_err(|error| cannot(error.message().into()))?;
    scenario.set_seed(provenance.seed);
    Ok(scenario)
}
