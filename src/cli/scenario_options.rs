//! The options of every command that runs a scenario.
