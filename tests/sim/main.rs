//! The simulator: its physics, behaviours, devices, scenario files, commands and goldens.

#[path = "../support/mod.rs"]
mod support;

mod actuators;
mod behaviours;
mod built_in;
mod carried;
mod commands;
mod events;
mod files;
mod firmware;
mod flaws;
mod goldens;
mod includes;
mod library;
mod locomotion;
mod mechanisms;
mod meshes;
mod physics;
mod played;
mod resting;
mod rolling;
mod scenes;
mod scoring;
mod sensors;
mod urdf;
mod vary;
