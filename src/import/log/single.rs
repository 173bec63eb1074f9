//! `--pose`: one pose, as an engine printed it or as bare numbers.

use super::forms::Forms;
use super::keyed_numbers;
use super::prefix::Prefixed;
use crate::coords::{Axes, Frame};
use crate::import::ImportOptions;
use crate::import::number::{Numbers, Setting};
use crate::import::pose::{Convention, Fault, Pose, Rotation};
use crate::import::report::Skip;
use crate::model::{Error, Result, Transform};

const HELP: &str = r#"write "X=100 Y=0 Z=0 P=0 Y=90 R=0", "pos (1, 2, 3) rot (0, 90, 0)" or "x y z qx qy qz qw""#;

/// Angles are degrees unless the options say otherwise: the user sees the result at once.
pub fn read_pose(text: &str, options: &ImportOptions) -> Result<Transform> {
    let (mut pose, is_unreal) = bare(text).map_or_else(|| printed(text, options), |pose| Ok((pose, false)))?;
    let frame = options.frame.or(is_unreal.then_some(Frame::Unreal));
    let frame =
        frame.ok_or_else(|| Error::new("the pose does not say which frame it is in").with_help("pass --from"))?;
    let convention = Convention { axes: Axes::new(frame, options.unit), is_stream: false };
    pose.settle_angles(options.angle_unit);
    match pose.stream_values(convention, options) {
        Ok((update, _)) => Ok(update.transform),
        Err(Fault::Skip(reason)) => Err(Error::new(format!("the pose has {}", reason.reason()))),
        Err(Fault::Fatal(error)) => Err(error),
    }
}

/// 3, 7 or 10 numbers, in the order of a stream's channels.
fn bare(text: &str) -> Option<Pose> {
    let items = text.split([' ', ',', '\t']).filter(|item| !item.is_empty());
    let values: Vec<f64> = items.map(|item| item.parse().ok()).collect::<Option<_>>()?;
    let three = |start: usize| values.get(start..)?.first_chunk().copied();
    let rotation = values.get(3..)?.first_chunk().copied().map(Rotation::Quaternion);
    matches!(values.len(), 3 | 7 | 10).then_some(Pose { position: three(0), rotation, scale: three(7) })
}

/// With whether only Unreal prints it so.
fn printed(text: &str, options: &ImportOptions) -> Result<(Pose, bool)> {
    let numbers = Numbers::sniff(keyed_numbers(text), Setting::Log, options.decimal);
    let mut pose = Pose::default();
    match Forms::new(false, numbers).read(Prefixed::split(text.trim()).message, false, &mut pose) {
        Ok((message, ..)) => Ok((pose, message.is_unreal)),
        Err(Fault::Skip(Skip::Unclear)) => {
            Err(Error::new("the text has values whose meaning is unclear").with_help(HELP))
        }
        Err(Fault::Skip(reason)) => Err(Error::new(format!("the text has {}", reason.reason())).with_help(HELP)),
        Err(Fault::Fatal(error)) => Err(error),
    }
}
