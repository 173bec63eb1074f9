//! What a page is told of a stream once: its objects' looks, its devices and its axes.

use serde_json::{Value as Json, json};

use super::run::{Set, Stream};
use super::stage::Stage;
use crate::coords::{Axes, Frame};
use crate::model::{Header, Shape};
use crate::render::{Color, Look, size_of};

pub fn describe(stream: &Stream, set: &Set, stage: &Stage) -> Json {
    let (header, (appearance, spoilt)) = (&stream.header, stage.appearance());
    let looks = appearance.looks(&header.objects, header.scene.as_ref());
    let objects = header.objects.iter().zip(&looks).map(|(object, look)| {
        json!({
            "name": object.name,
            "entity_type": object.entity_type,
            "color": look.color,
            "type_color": Color::of_entity_type(&object.entity_type),
            "pieces": pieces(look),
            "is_marker": look.is_marker,
            "is_fixed": look.is_fixed,
            "has_label": look.has_label,
            "has_trail": look.has_trail,
        })
    });
    let mounts = header.scene.iter().flat_map(|scene| &scene.mounts).map(|mount| {
        json!({
            "robot": mount.robot,
            "link": mount.link,
            "name": mount.name,
            "kind": mount.kind,
            "position": mount.position,
            "rotation": mount.rotation,
            "field_of_view": mount.field_of_view,
            "zone": mount.zone.map(|zone| json!({ "form": form(zone), "size": size_of(zone) })),
        })
    });
    let mut warnings = if header.is_pending() { Vec::new() } else { appearance.unused_rules(&header.objects) };
    warnings.extend(spoilt.map(|error| format!("{}; the earlier appearance stays", error.message())));
    let frame = set.frame.or_else(|| scenario_frame(header)).unwrap_or_default();
    json!({
        "number": set.stream_number,
        "scene": set.scene_number,
        "title": stream.title,
        "rate_hz": header.rate_hz,
        "objects": objects.collect::<Json>(),
        "meshes": header.scene.as_ref().map_or(&[][..], |scene| &scene.meshes),
        "mounts": mounts.collect::<Json>(),
        "axes": frame.name(),
        "all_axes": all_axes(),
        "warnings": warnings,
    })
}

fn scenario_frame(header: &Header) -> Option<Frame> {
    header.provenance.as_ref()?.scenario.get("frame")?.as_str()?.parse().ok()
}

fn all_axes() -> Json {
    let frames = Frame::NAMES.into_iter().filter(|(name, frame)| frame.name() == *name);
    let described = frames.map(|(name, frame)| {
        let unit = Axes::new(frame, None).unit;
        json!({
            "name": name,
            "of_stream": frame.axes(),
            "handedness": frame.handedness(),
            "unit": unit.symbol,
            "per_metre": unit.per_metre,
        })
    });
    described.collect()
}

fn pieces(look: &Look) -> Json {
    let pieces = look.pieces.iter().map(|piece| {
        json!({
            "form": form(piece.shape),
            "mesh": piece.mesh.as_ref().map(|(index, _)| index),
            "size": size_of(piece.shape),
            "position": piece.position,
            "rotation": piece.rotation,
            "color": piece.color,
            "opacity": piece.opacity,
        })
    });
    pieces.collect()
}

fn form(shape: Shape) -> &'static str {
    match shape {
        Shape::Box { .. } => "box",
        Shape::Sphere { .. } => "sphere",
        Shape::Cylinder { .. } => "cylinder",
        Shape::Cone { .. } => "cone",
    }
}
