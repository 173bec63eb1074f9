//! Exports of motion-capture programs, and other text with a layout of its own.
//! docs/motion-capture.md describes them.
//!
//! Each reader but BVH's turns its header into a [`plan::Plan`], by which [`rows`] then reads every frame.

pub mod bvh;
pub mod matrices;
pub mod motive;
pub mod plan;
pub mod qualisys;
pub mod rows;
pub mod sheet;
pub mod trc;
pub mod vicon;
