//! BVH: a skeleton, then a line of channel values for each frame. Each joint gets its world pose.

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use super::stated;
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::format::TextExport;
use crate::import::names::Names;
use crate::import::pose::{Convention, Pose};
use crate::import::table::{Separator, Sheet, Text, measured, turn};
use crate::import::tracks::Moment;
use crate::import::{Collector, Skip};
use crate::model::file::has_extension;
use crate::model::text::excerpt;
use crate::model::{Error, Result, limits};

pub static FORMAT: TextExport = TextExport::new("BVH", matches, read);

const CHANNELS: [&str; 6] = ["Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation"];

struct Joint {
    name: String,
    /// It comes earlier in the list.
    parent: Option<usize>,
    offset: Vector3<f64>,
    /// Each is a column, and an index into [`CHANNELS`].
    channels: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Skeleton {
    joints: Vec<Joint>,
    channel_count: usize,
}

fn matches(path: &str, head: &[String]) -> bool {
    if has_extension(path.as_ref(), "bvh") {
        return true;
    }
    let mut words = head.iter().filter(|line| !line.starts_with('#')).flat_map(|line| line.split_whitespace());
    ["HIERARCHY", "ROOT"].iter().all(|keyword| words.next().is_some_and(|word| word.eq_ignore_ascii_case(keyword)))
}

fn read(lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let mut sheet = Sheet::new(lines, Separator::SPACE, collector);
    let skeleton = Skeleton::read(&mut sheet)?;
    let stated_frames = number_after("Frames", &mut sheet)?;
    let frame_s = number_after("Frame Time", &mut sheet)?;
    let rate_hz = stated::rate_hz(rate_of(frame_s), collector);
    let frame = stated::frame_or(Frame::Gltf, collector);
    let axes = Axes { frame, unit: stated::unit_or(LengthUnit::CENTIMETRE, collector) };
    collector.report.note_format(FORMAT.name, axes);
    let mut names = Names::default();
    let mut object_indices = Vec::new();
    for joint in &skeleton.joints {
        let name = names.unique(&joint.name, collector)?;
        object_indices.push(collector.index_of(&name, None, sheet.line())?);
    }

    let numbers = sheet.numbers(collector)?;
    let channels = skeleton.channel_count;
    let mut values = Vec::new();
    let mut world = Vec::new();
    let mut adds_offsets = None;
    let mut frames = 0;
    sheet.read_until(|cells, line, _| {
        let here = |error: Error| error.at(collector.place(line));
        let moment = Moment { time_s: frames as f64 / rate_hz, step: frames };
        frames += 1;
        if cells.len() > channels {
            let cause = format!("the frame has {} values, and the skeleton {channels} channels", cells.len());
            return Err(here(Error::new(cause)));
        } else if cells.len() < channels {
            collector.skip(Skip::ShortRow, line);
            return Ok(false);
        }
        values.clear();
        for column in 0..channels {
            values.push(measured(cells, column, numbers).map_err(here)?.unwrap_or(f64::NAN));
        }
        // A first frame of zeros is the rest pose, whichever way the others are written.
        if adds_offsets.is_none() && values.iter().any(|&value| value != 0.0) {
            adds_offsets = Some(skeleton.adds_offsets(&values, collector));
        }
        let adds_offsets = adds_offsets.unwrap_or(true);
        world.clear();
        for (joint, object_index) in skeleton.joints.iter().zip(&object_indices) {
            let local = joint.local_pose(&values, adds_offsets);
            let pose: Isometry3<f64> = joint.parent.map_or(local, |parent| world[parent] * local);
            world.push(pose);
            let Some(object_index) = *object_index else { continue };
            if collector.is_merge && collector.goes_back(object_index, moment.time_s) {
                return Err(collector.overlap(&joint.name, line));
            }
            let pose = Pose::rigid(pose.translation.vector.into(), pose.rotation.coords.into());
            collector.put(object_index, moment, &pose, &Convention { axes, is_stream: false }, line)?;
        }
        Ok(false)
    })?;
    if world.is_empty() {
        return Err(sheet.error(format!("no frame has the skeleton's {channels} values on one line")));
    } else if stated_frames > frames as f64 {
        let file = &collector.file;
        collector.report.warn(format!("{file}: the header counts {stated_frames} frames, and the file holds {frames}"));
    }
    Ok(())
}

/// The number of a line such as `Frames: 120`.
fn number_after(key: &str, sheet: &mut Sheet<'_>) -> Result<f64> {
    sheet.expect(&format!("\"{key}:\""))?;
    let line = sheet.row.0.join(" ");
    let value = line.split_once(':').filter(|(written, _)| written.trim().eq_ignore_ascii_case(key));
    value
        .and_then(|(_, value)| stated::number(value))
        .ok_or_else(|| sheet.error(format!("expected \"{key}:\" and a number")))
}

/// `0.008333` stands for 120 Hz. The margin is less than that between 29.97 and 30 Hz.
fn rate_of(frame_s: f64) -> Option<f64> {
    let rate_hz = Some(1.0 / frame_s).filter(|rate_hz| rate_hz.is_finite() && *rate_hz > 0.0)?;
    Some(if (rate_hz.round() / rate_hz - 1.0).abs() < 5e-4 { rate_hz.round() } else { rate_hz })
}

impl Skeleton {
    /// Reads up to and with the line `MOTION`.
    fn read(sheet: &mut Sheet<'_>) -> Result<Self> {
        let mut skeleton = Self::default();
        // The joints whose braces are open; `None` is an end site.
        let mut open: Vec<Option<usize>> = Vec::new();
        loop {
            sheet.expect("\"MOTION\"")?;
            let mut words = sheet.row.0.iter().map(String::as_str).peekable();
            while let Some(word) = words.next() {
                match (word.to_uppercase().as_str(), open.last().copied()) {
                    ("HIERARCHY" | "{", _) => {}
                    (keyword @ ("ROOT" | "JOINT" | "END"), parent) if (keyword == "ROOT") == parent.is_none() => {
                        let name: Vec<&str> = std::iter::from_fn(|| words.next_if(|word| *word != "{")).collect();
                        if parent == Some(None) {
                            return Err(sheet.error("an end site is never closed"));
                        }
                        open.push((keyword != "END").then_some(skeleton.joints.len()));
                        if keyword != "END" {
                            let name = name.join(" ").trim_end_matches('{').into();
                            let parent = parent.flatten();
                            skeleton.joints.push(Joint {
                                name,
                                parent,
                                offset: Vector3::zeros(),
                                channels: Vec::new(),
                            });
                            limits::check_objects(skeleton.joints.len()).map_err(|error| error.at(sheet.place()))?;
                        }
                    }
                    ("OFFSET", Some(joint)) => {
                        let [Some(x), Some(y), Some(z)] = [(); 3].map(|()| words.next().and_then(stated::number))
                        else {
                            return Err(sheet.error("an OFFSET is three numbers"));
                        };
                        if let Some(joint) = joint {
                            skeleton.joints[joint].offset = Vector3::new(x, y, z);
                        }
                    }
                    ("CHANNELS", Some(Some(joint))) => skeleton.add_channels(joint, &mut words, sheet)?,
                    ("}", Some(_)) => drop(open.pop()),
                    ("MOTION", None) => return Ok(skeleton),
                    _ => return Err(sheet.error(format!("{:?} is out of place in the hierarchy", excerpt(word)))),
                }
            }
        }
    }

    fn add_channels<'a>(
        &mut self,
        joint: usize,
        words: &mut impl Iterator<Item = &'a str>,
        sheet: &Sheet<'_>,
    ) -> Result<()> {
        let channels = &mut self.joints[joint].channels;
        let count = words.next().and_then(|count| count.parse::<usize>().ok());
        let count = count.filter(|&count| count <= CHANNELS.len() && channels.is_empty());
        for _ in 0..count.ok_or_else(|| sheet.error("a joint has one list of 0 to 6 CHANNELS"))? {
            let word = words.next().unwrap_or_default();
            let Some(kind) = CHANNELS.iter().position(|name| name.eq_ignore_ascii_case(word)) else {
                return Err(sheet.error(format!("the channel {:?} is none of {}", excerpt(word), CHANNELS.join(", "))));
            };
            channels.push((self.channel_count, kind));
            self.channel_count += 1;
        }
        Ok(())
    }

    /// Most programs write a position in place of the joint's offset, and some what is added to it.
    /// The first frame that moves tells which: a bone keeps its length, and a root about its height.
    fn adds_offsets(&self, values: &[f64], collector: &mut Collector<'_>) -> bool {
        let mut from_offset = 0.0;
        let mut from_zero = 0.0;
        let mut matters = false;
        for joint in &self.joints {
            for &(column, axis) in joint.channels.iter().filter(|&&(_, kind)| kind < 3 && joint.offset[kind] != 0.0) {
                matters = true;
                if joint.parent.is_some() || axis == 1 {
                    from_offset += (values[column] - joint.offset[axis]).abs();
                    from_zero += values[column].abs();
                }
            }
        }
        let adds = from_zero < from_offset;
        if matters {
            let verb = if adds { "are added to" } else { "replace" };
            collector.report.note_detail("assumed", format!("position channels {verb} the joints' offsets"));
        }
        adds
    }
}

impl Joint {
    /// Rotations apply in the order of their channels, each about an axis that those before have moved.
    fn local_pose(&self, values: &[f64], adds_offsets: bool) -> Isometry3<f64> {
        let mut position = self.offset;
        let mut rotation = UnitQuaternion::identity();
        for &(column, kind) in &self.channels {
            match kind {
                0..3 if adds_offsets => position[kind] += values[column],
                0..3 => position[kind] = values[column],
                _ => rotation *= turn(kind - 3, values[column].to_radians()),
            }
        }
        Isometry3::from_parts(position.into(), rotation)
    }
}
