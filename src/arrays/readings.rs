//! A recording's sensor readings, as one table for each device.

use std::collections::BTreeMap;

use super::About;
use crate::model::{Event, MessageKind, Value};

/// One device's readings, in order.
#[derive(Default)]
pub struct Readings<'a> {
    /// Such as `lidar`; empty if the recording does not say.
    pub kind: &'a str,
    pub times_s: Vec<f64>,
    /// Each variable, with its value in each reading that has it.
    pub columns: Vec<(&'a str, Vec<Option<&'a Value>>)>,
}

impl About {
    /// By the robot's name and the device's.
    pub fn readings(&self) -> BTreeMap<(&str, &str), Readings<'_>> {
        let mut all: BTreeMap<_, Readings<'_>> = BTreeMap::new();
        for (_, event) in self.others.iter() {
            let Event::Message(message) = event.get() else { continue };
            if message.kind != MessageKind::Reading {
                continue;
            }
            let Readings { times_s, columns, .. } = all.entry((&*message.robot, &*message.packet.name)).or_default();
            times_s.push(message.time_s);
            for (name, _) in &message.packet.variables {
                if columns.iter().all(|(known, _)| known != name) {
                    columns.push((name, vec![None; times_s.len() - 1]));
                }
            }
            columns.iter_mut().for_each(|(name, values)| values.push(message.packet.get(name)));
        }
        for mount in self.header.scene.iter().flat_map(|scene| &scene.mounts) {
            if let Some(readings) = all.get_mut(&(&*mount.robot, &*mount.name)) {
                readings.kind = &mount.kind;
            }
        }
        all
    }
}
