//! The simulator: its physics, behaviours, devices, scenario files, commands and goldens.

#[path = "../support/mod.rs"]
mod support;

mod actuators;
mod behaviours;
mod built_in;
mod commands;
mod files;
mod goldens;
mod library;
mod locomotion;
mod physics;
mod played;
mod scenes;
mod sensors;
