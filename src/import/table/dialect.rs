//! The tools whose tables can be told by their headers, and what that says of frame and time.

use super::wide::Naming;
use crate::coords::{Axes, Frame};
use crate::import::TimeUnit;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    /// A stream's labels.
    Own,
    Exported(Axes),
    UnityExperiment,
    AirSim,
    Tum,
    Euroc,
    #[default]
    Other,
}

impl Dialect {
    pub fn of(headers: &[String], naming: Naming, has_names: bool) -> Self {
        let headers: Vec<String> = headers.iter().map(|header| header.to_lowercase()).collect();
        let has = |wanted: &str| headers.iter().any(|header| header.starts_with(wanted));
        let has_all = |wanted: &str| wanted.split(' ').all(|wanted| headers.iter().any(|header| header == wanted));
        match naming {
            Naming::Label => Self::Own,
            Naming::Exported(axes) => Self::Exported(axes),
            _ if has_all("timestamp pos_x pos_y pos_z q_w q_x q_y q_z") && (has("vehiclename") || has("imagefile")) => {
                Self::AirSim
            }
            _ if has_all("time pos_x pos_y pos_z rot_x rot_y rot_z") && !has("rot_w") && !has_names => {
                Self::UnityExperiment
            }
            _ if has_all("timestamp tx ty tz qx qy qz qw") => Self::Tum,
            _ if has("p_rs_r_x") => Self::Euroc,
            _ => Self::Other,
        }
    }

    /// The frame that needs no `--from`.
    pub fn frame(self) -> Option<Frame> {
        match self {
            Self::Own | Self::UnityExperiment => Some(Frame::Stream),
            Self::AirSim => Some(Frame::Ned),
            _ => None,
        }
    }

    /// Whether a column called `time` is in seconds, however large its values.
    pub fn has_seconds(self) -> bool {
        matches!(self, Self::Own | Self::Exported(_) | Self::UnityExperiment)
    }

    /// The unit of times that are no dates.
    pub fn usual_time_unit(self) -> Option<TimeUnit> {
        let per_second = match self {
            Self::Tum => 1.0,
            Self::AirSim => 1e3,
            Self::Euroc => 1e9,
            _ => return None,
        };
        Some(TimeUnit { per_second })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Own | Self::Exported(_) => "posetape CSV",
            Self::UnityExperiment => "Unity Experiment Framework table",
            Self::AirSim => "AirSim recording",
            Self::Tum => "TUM trajectory",
            Self::Euroc => "EuRoC table",
            Self::Other => "table",
        }
    }
}
