//! `posetape convert`, and the reading options that other commands share.

mod cases;
mod changes;
mod doubts;
mod exports;
mod faults;
mod json_lines;
mod layouts;
mod missing;
mod plans;
mod ros;
mod sessions;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod tables;
