//! Makes a group's members: how many, their names, and where each starts.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::math::{Pose, Space, Vec3, turn};
use super::{Random, World};
use crate::model::{Error, Object, Result};
use crate::scenario::{Group, ObjectSpec};

/// Places tried for one member before the region counts as full.
const TRIES: usize = 1_000;

pub struct Member {
    pub object: Object,
    pub color: Option<String>,
    pub pose: Pose,
}

/// The objects that one entry of the file stands for.
pub fn members(spec: &ObjectSpec, world: &World, space: Space) -> Result<Vec<Member>> {
    let pose = space.pose(spec.position, spec.rotation_deg);
    let Some(group) = &spec.group else {
        return Ok(vec![Member {
            object: Object::new(&spec.name, &spec.entity_type),
            color: spec.color.clone(),
            pose,
        }]);
    };
    let choices = f64::from(group.max_count.map_or(1, |most| most - group.count + 1));
    let count = group.count as usize + (world.random(&format!("{}/count", spec.name)).uniform() * choices) as usize;
    let mut crowd = Crowd::new(if group.region.is_some() { group.spacing as f32 } else { 0.0 });
    world.transforms().iter().for_each(|transform| crowd.add(transform.position.into()));
    let member = |index: usize| {
        let in_turn = |words: &[String]| words.get(index % words.len().max(1)).cloned();
        let entity_type = in_turn(&group.entity_types).unwrap_or_else(|| spec.entity_type.clone());
        let name = format!("{}_{index:02}", spec.name.replace("{type}", &entity_type));
        let mut random = world.random(&format!("{name}/place"));
        let heading = turn(Vec3::Y, random.between(-0.5, 0.5) * TAU);
        let position = match &group.region {
            Some(region) => {
                crowd.admit(|| pose.translation + space.bounds(region).sample(&mut random)).ok_or_else(|| {
                    let error = Error::new(format!("there is room for only {index} of {count} at this spacing"));
                    error.at("group.region").with_help("widen the region, or lower the count or the spacing")
                })?
            }
            None => pose.translation + grid_place(group, index, count, &mut random),
        };
        let rotation = if group.random_heading { heading * pose.rotation } else { pose.rotation };
        let color = in_turn(&group.colors).or_else(|| spec.color.clone());
        Ok(Member { object: Object::new(name, entity_type), color, pose: Pose::from_parts(position, rotation) })
    };
    (0..count).map(member).collect()
}

fn grid_place(group: &Group, index: usize, count: usize, random: &mut Random) -> Vec3 {
    let side = (count.div_ceil(group.layers.unwrap_or(1) as usize) - 1).isqrt() + 1;
    let centred = |cell: usize| cell as f64 - (side - 1) as f64 / 2.0;
    let cell = [centred(index % side), (index / (side * side)) as f64, centred(index / side % side)];
    Vec3::from_array(cell.map(|steps| (steps * group.spacing + random.between(-group.jitter, group.jitter)) as f32))
}

/// Points that must keep their distance, in cells that wide: each has few neighbours to check.
struct Crowd {
    spacing: f32,
    cells: BTreeMap<[i64; 3], Vec<Vec3>>,
}

impl Crowd {
    fn new(spacing: f32) -> Self {
        Self { spacing, cells: BTreeMap::new() }
    }

    fn cell(&self, point: Vec3) -> [i64; 3] {
        point.to_array().map(|value| (f64::from(value) / f64::from(self.spacing.max(1e-6))).floor() as i64)
    }

    fn add(&mut self, point: Vec3) {
        if self.spacing > 0.0 {
            self.cells.entry(self.cell(point)).or_default().push(point);
        }
    }

    fn has_room(&self, point: Vec3) -> bool {
        let [x, y, z] = self.cell(point);
        let rows = (0..9).map(|row| (x + row / 3 - 1, y + row % 3 - 1));
        let mut near =
            rows.flat_map(|(x, y)| self.cells.range([x, y, z - 1]..=[x, y, z + 1])).flat_map(|(_, cell)| cell);
        near.all(|other| other.distance(point) >= self.spacing)
    }

    /// The first drawn point that has room.
    fn admit(&mut self, draw: impl FnMut() -> Vec3) -> Option<Vec3> {
        let point = std::iter::repeat_with(draw).take(TRIES).find(|&point| self.has_room(point))?;
        self.add(point);
        Some(point)
    }
}
