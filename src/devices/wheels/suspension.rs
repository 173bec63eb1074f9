//! Where the wheels and casters of a rolling robot meet the floor, and how far their springs are pressed.

use super::layout::Layout;
use super::motors::Drivetrain;
use crate::devices::rig::Site;
use crate::devices::{Context, level};
use crate::scenario::Triple;
use crate::sim::Surface;
use crate::sim::math::{Vec2, Vec3};

/// The cosine of the steepest slope that a wheel rolls on. It meets an edge half its radius high at that angle.
const STEEPEST: f32 = 0.5;
/// Two surfaces whose normals are closer than this cosine are one floor to a wheel.
const SAME_FLOOR: f32 = 0.98;
/// Surfaces that differ in height by less than this are flush.
const FLUSH: f32 = 1e-5;
/// How fast casters come back down, so that one that loses the floor does not kick with the others.
const EXTENSION_M_S: f32 = 0.2;

pub struct Suspension {
    radius: f32,
    /// The driven ones first, in the order of the patches.
    pub rollers: Vec<Roller>,
    /// As [`STEEPEST`]. A caster leaves to the robot's shapes whatever is too high to pass under them.
    caster_steepest: f32,
    /// How far the casters have given way together.
    retraction: f32,
}

/// A wheel or a caster, as a ball around its hub. It is in the drive's frame.
pub struct Roller {
    hub: Vec3,
    /// A driven one's motor, and the direction in which it drives.
    pub driven: Option<(usize, Vec3)>,
}

/// A roller that is on a surface, or may reach it in this tick.
pub struct Touch {
    pub roller: usize,
    pub surface: Surface,
    /// How far its spring is pressed from where it stands at rest; negative in the air.
    pub depth: f32,
}

impl Suspension {
    pub fn new(drive: &Drivetrain, radius: f32, casters: Option<&[Triple]>, site: &Site<'_>) -> Self {
        let shapes = site.world.bounds_from(site.robot, site.mount);
        let casters: Vec<Vec3> = match (casters, drive.layout) {
            (Some(listed), _) => listed.iter().map(|&place| site.space.vector(place)).collect(),
            (None, Layout::Differential { .. }) => {
                let ends = [shapes.max.z, shapes.min.z].into_iter();
                ends.filter(|end| end.abs() > radius).map(|end| Vec3::Z * end).collect()
            }
            // The patches are at the quarters of each track, but it tips only over its ends.
            (None, Layout::Tracks { .. }) => {
                drive.patches.iter().map(|patch| level(patch.place * Vec2::new(2.0, 1.0))).collect()
            }
            (None, Layout::Omni { .. }) => Vec::new(),
        };
        let roller = |place: Vec3, driven| Roller { hub: place + Vec3::Y * radius, driven };
        let wheels =
            drive.patches.iter().map(|patch| roller(level(patch.place), Some((patch.wheel, level(patch.along)))));
        Self {
            radius,
            rollers: wheels.chain(casters.into_iter().map(|place| roller(place, None))).collect(),
            caster_steepest: (1.0 - shapes.min.y / radius).clamp(STEEPEST, 0.9),
            retraction: 0.0,
        }
    }

    /// Every touch within `margin`, in the order of the rollers.
    pub fn touches(&mut self, context: &Context<'_>, margin: f32) -> Vec<Touch> {
        let pose = context.pose();
        let up = pose.rotation * Vec3::Y;
        let raised = |roller: &Roller| if roller.driven.is_some() { 0.0 } else { self.retraction };
        let hubs: Vec<_> = self.rollers.iter().map(|roller| pose * roller.hub + up * raised(roller)).collect();
        let mut touches: Vec<Touch> = Vec::new();
        for (roller, surface) in context.world.surfaces_near(&hubs, self.radius + margin, context.robot) {
            let steepest = if self.rollers[roller].driven.is_some() { STEEPEST } else { self.caster_steepest };
            if surface.normal.dot(up) < steepest {
                continue;
            }
            let touch = Touch { roller, depth: self.radius - surface.distance, surface };
            let is_same =
                |own: &&mut Touch| own.roller == roller && own.surface.normal.dot(surface.normal) > SAME_FLOOR;
            match touches.iter_mut().find(is_same) {
                None => touches.push(touch),
                // Of two that are flush, the later object lies on the earlier one, or on the ground.
                Some(known) if (touch.depth - known.depth).abs() < FLUSH => {
                    if surface.object > known.surface.object {
                        *known = touch;
                    }
                }
                Some(known) if touch.depth > known.depth => *known = touch,
                Some(_) => {}
            }
        }
        self.give_way(&mut touches, context.world.dt_s() as f32);
        touches
    }

    /// Casters that are pressed both ahead and behind rise together. Rigid ones would lift the driven wheels off the
    /// floor at the foot of a ramp, and soft ones would let the robot rock.
    fn give_way(&mut self, touches: &mut [Touch], dt_s: f32) {
        let is_caster = |touch: &Touch| self.rollers[touch.roller].driven.is_none();
        let deepest = |side: f32| {
            let on_side = touches.iter().filter(|own| is_caster(own) && self.rollers[own.roller].hub.z * side > 0.0);
            on_side.map(|touch| touch.depth).fold(f32::MIN, f32::max)
        };
        let rise = deepest(1.0).min(deepest(-1.0)).max(-EXTENSION_M_S * dt_s);
        let retraction = (self.retraction + rise).clamp(0.0, self.radius);
        touches.iter_mut().filter(|own| is_caster(own)).for_each(|touch| touch.depth -= retraction - self.retraction);
        self.retraction = retraction;
    }
}
