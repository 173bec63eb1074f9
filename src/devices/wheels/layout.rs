//! Where a drive's wheels touch the floor. Everything is seen from above, in the drive's own frame.

use std::f64::consts::TAU;

use crate::sim::math::{Vec2, Vec3};

/// Forward speed, leftward speed and turn rate; or the same as distances.
pub type Twist = Vec3;

#[derive(Clone, Copy)]
pub enum Layout {
    Differential { width: f64 },
    Tracks { width: f64, length: f64 },
    Omni { radius: f64, wheels: u32 },
}

/// A place on the floor that a wheel or a track drives along one direction.
#[derive(Clone, Copy)]
pub struct Patch {
    pub wheel: usize,
    pub place: Vec2,
    pub along: Vec2,
}

impl Patch {
    /// How the robot's twist moves the patch along its direction.
    pub fn row(&self) -> Twist {
        self.along.extend(self.place.perp_dot(self.along))
    }
}

impl Layout {
    /// The first patch of each wheel has that wheel's index.
    pub fn patches(self) -> Vec<Patch> {
        let patch = |wheel, [x, y]: [f64; 2], along| Patch { wheel, place: Vec2::new(x as f32, y as f32), along };
        let axle = |x: f64, width: f64| [patch(0, [x, width / 2.0], Vec2::X), patch(1, [x, -width / 2.0], Vec2::X)];
        match self {
            Self::Differential { width } => axle(0.0, width).into(),
            Self::Tracks { width, length } => {
                [0.25, -0.25].into_iter().flat_map(|share| axle(share * length, width)).collect()
            }
            Self::Omni { radius, wheels } => (0..wheels)
                .map(|wheel| {
                    let (sine, cosine) = libm::sincos(TAU * (f64::from(wheel) + 0.5) / f64::from(wheels));
                    patch(wheel as usize, [radius * cosine, radius * sine], Vec2::new(-sine as f32, cosine as f32))
                })
                .collect(),
        }
    }

    pub fn is_omni(self) -> bool {
        matches!(self, Self::Omni { .. })
    }

    /// The variables of a speed command, and of a reading.
    pub fn speed_names(self) -> &'static [&'static str] {
        if self.is_omni() { &["vx", "vy", "omega"] } else { &["left", "right"] }
    }

    /// The variable of each wheel's duty cycle.
    pub fn pwm_names(self) -> &'static [&'static str] {
        match self {
            Self::Omni { wheels, .. } => {
                &["pwm0", "pwm1", "pwm2", "pwm3", "pwm4", "pwm5", "pwm6", "pwm7"][..wheels as usize]
            }
            _ => &["left_pwm", "right_pwm"],
        }
    }
}
