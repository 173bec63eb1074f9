//! Many scored runs of a scenario.
