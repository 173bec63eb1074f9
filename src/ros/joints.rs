//! The joints of arms, legs and wheels, from their devices' readings.

use std::f64::consts::TAU;

use serde_json::Value as Json;

use super::messages::JointState;
use crate::model::Packet;

/// A scenario stores `wheel_radius` only if it is another.
const USUAL_WHEEL_RADIUS_M: f64 = 0.03;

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
    state: JointState,
    last_s: Option<f64>,
}

impl Wheels {
    /// `None` if the scenario is not known.
    pub fn new(name: &str, spec: &Json) -> Option<Self> {
        let is_omni = spec["type"].as_str()? == "omni";
        let ring_m = if is_omni { Some(spec["radius"].as_f64()?) } else { None };
        let names: Vec<_> = if is_omni {
            (0..spec["wheels"].as_u64()?.min(8)).map(|wheel| format!("{name}_{wheel}")).collect()
        } else {
            vec![format!("{name}_left"), format!("{name}_right")]
        };
        let zeros = vec![0.0; names.len()];
        let state = JointState { names, positions: zeros.clone(), velocities: zeros };
        let radius_m = spec["wheel_radius"].as_f64().unwrap_or(USUAL_WHEEL_RADIUS_M);
        Some(Self { radius_m, ring_m, state, last_s: None })
    }

    pub fn state(&mut self, reading: &Packet, time_s: f64) -> Option<&JointState> {
        let passed_s = time_s - self.last_s.replace(time_s).unwrap_or(time_s);
        let count = self.state.names.len();
        for wheel in 0..count {
            let speed = match self.ring_m {
                Some(ring_m) => {
                    let (sine, cosine) = libm::sincos(TAU * (wheel as f64 + 0.5) / count as f64);
                    -reading.real("vx")? * sine + reading.real("vy")? * cosine + ring_m * reading.real("omega")?
                }
                None => reading.real(["left", "right"][wheel])?,
            };
            let rate = speed / self.radius_m;
            let before = std::mem::replace(&mut self.state.velocities[wheel], rate);
            self.state.positions[wheel] += (before + rate) / 2.0 * passed_s;
        }
        Some(&self.state)
    }
}
