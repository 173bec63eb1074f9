//! The joints of arms, legs and wheels, from their devices' readings.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use serde_json::Value as Json;

use super::messages::JointState;
use crate::model::Packet;

/// A scenario stores `wheel_radius` only if it is another.
const USUAL_WHEEL_RADIUS_M: f64 = 0.03;
const SIDES: [&str; 2] = ["left", "right"];

/// An arm's one joint has the arm's name, and a leg's joints those of their variables.
pub fn of_limb(reading: &Packet) -> JointState {
    let mut state = JointState::default();
    for (variable, _) in &reading.variables {
        let Some(position) = reading.real(variable) else { continue };
        let device = &reading.name;
        state.names.push(if variable == "position" { device.clone() } else { format!("{device}_{variable}") });
        state.positions.push(position);
    }
    state
}

/// A drive reads speeds, so its angles are their sum over time.
pub struct Wheels {
    radius_m: f64,
    /// From the centre to each omnidirectional wheel; `None` for a drive with two sides.
    ring_m: Option<f64>,
    count: usize,
    /// For each joint of `state`: its wheel, and the sign of its turning.
    joints: Vec<(usize, f64)>,
    state: JointState,
    last_s: Option<f64>,
}

impl Wheels {
    /// `None` if the scenario is not known.
    pub fn new(name: &str, spec: &Json) -> Option<Self> {
        let is_omni = spec["type"].as_str()? == "omni";
        let ring_m = if is_omni { Some(spec["radius"].as_f64()?) } else { None };
        let count = if is_omni { spec["wheels"].as_u64()?.min(8) as usize } else { 2 };
        let own_name =
            |wheel: usize| if is_omni { format!("{name}_{wheel}") } else { format!("{name}_{}", SIDES[wheel]) };
        let joints: BTreeMap<String, (usize, f64)> = serde_json::from_value(spec["joint_states"].clone())
            .unwrap_or_else(|_| (0..count).map(|wheel| (own_name(wheel), (wheel, 1.0))).collect());
        let (names, joints): (Vec<_>, Vec<_>) = joints.into_iter().filter(|(_, (wheel, _))| *wheel < count).unzip();
        let zeros = vec![0.0; names.len()];
        let state = JointState { names, positions: zeros.clone(), velocities: zeros };
        let radius_m = spec["wheel_radius"].as_f64().unwrap_or(USUAL_WHEEL_RADIUS_M);
        Some(Self { radius_m, ring_m, count, joints, state, last_s: None })
    }

    pub fn state(&mut self, reading: &Packet, time_s: f64) -> Option<&JointState> {
        let passed_s = time_s - self.last_s.replace(time_s).unwrap_or(time_s);
        for (joint, &(wheel, sign)) in self.joints.iter().enumerate() {
            let speed = match self.ring_m {
                Some(ring_m) => {
                    let (sine, cosine) = libm::sincos(TAU * (wheel as f64 + 0.5) / self.count as f64);
                    -reading.real("vx")? * sine + reading.real("vy")? * cosine + ring_m * reading.real("omega")?
                }
                None => reading.real(SIDES[wheel])?,
            };
            let rate = sign * speed / self.radius_m;
            let before = std::mem::replace(&mut self.state.velocities[joint], rate);
            self.state.positions[joint] += (before + rate) / 2.0 * passed_s;
        }
        Some(&self.state)
    }
}
