//! The convex hull of a mesh, as a shape of the engine.
//!
//! The engine's own polyhedron touches with the first four corners of a face. On the end of a meshed can those are a
//! sliver at its rim, on which it cannot stand. This one is the same, but for four corners that span the face.

use std::collections::BTreeSet;

use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{
    ConvexPolyhedron, FeatureId, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap, Shape, ShapeType, SupportMap,
    TypedShape,
};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::parry::utils::point_cloud_support_point_id;

use crate::sim::math::Vec3;

/// Of a mesh with more, only the outermost count: each costs time on every tick.
const MOST_POINTS: usize = 1000;
/// The engine gives up on faces that are nearly in one plane, so there are coarser choices to fall back on.
const GRIDS: [i8; 3] = [6, 4, 2];

/// The point that reaches farthest toward each node of a grid on their box, of `steps` from its middle to an edge.
fn outermost(points: &[Vec3], steps: i8) -> Vec<Vec3> {
    let size = Aabb::from_points_ref(points).extents().max(Vec3::splat(1e-6));
    let nodes =
        (-steps..=steps).flat_map(|x| (-steps..=steps).flat_map(move |y| (-steps..=steps).map(move |z| [x, y, z])));
    let outer = nodes.filter(|node| node.iter().any(|own| own.abs() == steps));
    let farthest = outer.map(|node| point_cloud_support_point_id(Vec3::from(node.map(f32::from)) / size, points));
    farthest.collect::<BTreeSet<_>>().into_iter().map(|index| points[index]).collect()
}

#[derive(Clone)]
pub struct Hull(ConvexPolyhedron);

impl Hull {
    /// None if the points enclose nothing.
    pub fn around(points: &[Vec3]) -> Option<Self> {
        let whole = if points.len() <= MOST_POINTS { Self::through(points) } else { None };
        whole.or_else(|| GRIDS.into_iter().find_map(|steps| Self::through(&outermost(points, steps))))
    }

    fn through(points: &[Vec3]) -> Option<Self> {
        let (corners, triangles) = try_convex_hull(points).ok()?;
        let hull = ConvexPolyhedron::from_convex_mesh(corners, &triangles)?;
        let size = hull.local_aabb().extents().max_element();
        (hull.faces().len() >= 4 && hull.mass_properties(1.0).mass() > 1e-6 * size * size * size).then_some(Self(hull))
    }

    /// The normal of the face that looks most nearly in this direction.
    pub fn normal_toward(&self, direction: Vec3) -> Vec3 {
        self.0.faces()[self.face_toward(direction)].normal
    }

    fn face_toward(&self, direction: Vec3) -> usize {
        let alignments = self.0.faces().iter().map(|face| face.normal.dot(direction)).enumerate();
        alignments.max_by(|one, other| one.1.total_cmp(&other.1)).map_or(0, |(index, _)| index)
    }
}

impl PolygonalFeatureMap for Hull {
    fn local_support_feature(&self, direction: Vec3, feature: &mut PolygonalFeature) {
        /// A face that is tilted by less than this sine keeps the same corners from tick to tick.
        const LEVEL: f32 = 0.002;
        let index = self.face_toward(direction);
        let face = &self.0.faces()[index];
        let (first, count) = (face.first_vertex_or_edge as usize, face.num_vertices_or_edges as usize);
        let corners = &self.0.vertices_adj_to_face()[first..][..count];
        let reach = |corner: usize| self.0.points()[corners[corner] as usize].dot(direction);
        let is_tilted = count > 4 && face.normal.cross(direction).length() > LEVEL;
        let leading =
            if is_tilted { (0..count).max_by(|&one, &other| reach(one).total_cmp(&reach(other))) } else { None };
        feature.num_vertices = count.min(4);
        feature.fid = PackedFeatureId::face(index as u32);
        for slot in 0..feature.num_vertices {
            let corner = (leading.unwrap_or(0) + slot * count / feature.num_vertices) % count;
            feature.vertices[slot] = self.0.points()[corners[corner] as usize];
            feature.vids[slot] = PackedFeatureId::vertex(corners[corner]);
            feature.eids[slot] = PackedFeatureId::edge(self.0.edges_adj_to_face()[first + corner]);
        }
    }
}

impl SupportMap for Hull {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0.local_support_point(direction)
    }
}

impl RayCast for Hull {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, range: f32, is_solid: bool) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, range, is_solid)
    }
}

impl PointQuery for Hull {
    fn project_local_point(&self, point: Vec3, is_solid: bool) -> PointProjection {
        self.0.project_local_point(point, is_solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}

impl Shape for Hull {
    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, _subdivisions: u32) -> Option<Box<dyn Shape>> {
        Some(Box::new(Self(self.0.clone().scaled(scale)?)))
    }

    fn compute_local_aabb(&self) -> Aabb {
        self.0.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.compute_local_bounding_sphere()
    }

    fn compute_aabb(&self, pose: &crate::sim::math::Pose) -> Aabb {
        self.0.compute_aabb(pose)
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.mass_properties(density)
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.0.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.ccd_angular_thickness()
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((self, 0.0))
    }
}
