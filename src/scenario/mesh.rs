//! Reads the triangles of an STL or OBJ file.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use super::assemble::Reader;
use crate::io::text;
use crate::model::file::has_extension;
use crate::model::limits::{MESH_BYTES, TRIANGLES};
use crate::model::{Error, Mesh, Result};

type Triangle = [[f32; 3]; 3];

const STL_HEADER_BYTES: usize = 80;
const STL_TRIANGLE_BYTES: u64 = 50;

/// An error starts with the file's name.
pub fn open(path: &Path, reader: &mut Reader) -> Result<Mesh> {
    let is_stl = has_extension(path, "stl");
    if !is_stl && !has_extension(path, "obj") {
        let error = Error::new("only STL and OBJ meshes are read").at(path.display());
        return Err(error.with_help("convert it, as with `assimp export IN OUT.stl`"));
    }
    let bytes = reader.read(path, MESH_BYTES)?;
    let triangles = if is_stl { stl(bytes) } else { obj(&bytes) };
    triangles.and_then(|triangles| indexed(&triangles)).map_err(|error| error.at(path.display()))
}

fn stl(mut bytes: Vec<u8>) -> Result<Vec<Triangle>> {
    let count = bytes.get(STL_HEADER_BYTES..).and_then(<[u8]>::first_chunk).map(|&count| u32::from_le_bytes(count));
    // Only its length tells a binary file: many start with "solid", as text does.
    if count.is_some_and(|count| {
        (STL_HEADER_BYTES + 4) as u64 + STL_TRIANGLE_BYTES * u64::from(count) == bytes.len() as u64
    }) {
        bytes[..STL_HEADER_BYTES].fill(0);
    } else {
        bytes = as_one_solid(&text::decode(&bytes).to_lowercase())?.into_bytes();
    }
    let mut bytes = Cursor::new(bytes);
    let triangle = |(read, number): (std::io::Result<stl_io::Triangle>, usize)| {
        let read = read.map_err(|error| Error::new(shortened(&error.to_string())).at(format!("triangle {number}")))?;
        Ok(read.vertices.map(|vertex| vertex.0))
    };
    stl_io::create_stl_reader(&mut bytes)?.zip(1..).map(triangle).collect()
}

fn shortened(cause: &str) -> &str {
    &cause[..cause.floor_char_boundary(200)]
}

/// The parser would stop at the end of the first solid, and leave out the others in silence.
fn as_one_solid(text: &str) -> Result<String> {
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    if !(text.trim_start().starts_with("solid") && lines().next_back().is_some_and(|last| last.starts_with("endsolid")))
    {
        let error = Error::new("this is not a whole STL file");
        return Err(error.with_help(
            "text runs from solid to endsolid, and a binary file has 50 bytes for each triangle that it counts",
        ));
    }
    let facets = lines().filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"));
    Ok(["solid all"].into_iter().chain(facets).chain(["endsolid"]).flat_map(|line| [line, "\n"]).collect())
}

fn obj(bytes: &[u8]) -> Result<Vec<Triangle>> {
    // The parser knows neither continued lines nor those that end in CR alone.
    let text = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let no_materials = |_: &Path| Err(tobj::LoadError::OpenFileFailed);
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, no_materials)
        .map_err(|error| Error::new(format!("this is not a valid OBJ file: {error}")))?;
    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in &models {
        let vertices = mesh.positions.as_chunks::<3>().0;
        let mut corners = mesh.indices.iter().map(|&index| vertices[index as usize]);
        // No counts are given where every face is a triangle.
        for count in mesh.face_arities.iter().copied().chain(std::iter::repeat(3)) {
            let face: Vec<_> = corners.by_ref().take(count as usize).collect();
            if face.is_empty() {
                break;
            }
            triangles.extend(fan(&face)?);
        }
    }
    Ok(triangles)
}

/// The triangles from a face's first corner. If one faces backward, they would cover more than the face.
fn fan(face: &[[f32; 3]]) -> Result<Vec<Triangle>> {
    let triangles: Vec<_> = face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]).collect();
    let normal = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| nalgebra::Vector3::from(corner.map(f64::from)));
        (b - a).cross(&(c - a))
    };
    let whole: nalgebra::Vector3<f64> = triangles.iter().map(normal).sum();
    if triangles.iter().any(|own| normal(own).dot(&whole) < -1e-3 * whole.norm_squared()) {
        let error = Error::new(format!("the face with a corner at {:?} is concave", face[0]));
        return Err(error.with_help("export the mesh with its faces triangulated"));
    }
    Ok(triangles)
}

/// Gives equal corners one index, in the order of their first use.
fn indexed(triangles: &[Triangle]) -> Result<Mesh> {
    if triangles.len() > TRIANGLES {
        let error = Error::new(format!("{} triangles are above the limit of {TRIANGLES}", triangles.len()));
        return Err(error.with_help("simplify the mesh"));
    }
    let (mut vertices, mut known) = (Vec::new(), BTreeMap::new());
    let mut index = |corner: [f32; 3]| {
        let corner = corner.map(|value| value + 0.0);
        *known.entry(corner.map(f32::to_bits)).or_insert_with(|| {
            vertices.push(corner);
            vertices.len() as u32 - 1
        })
    };
    let indices = triangles.iter().map(|triangle| triangle.map(&mut index));
    let indices: Vec<_> = indices.filter(|[a, b, c]| a != b && b != c && c != a).collect();
    Mesh::new(vertices, indices).map_err(Error::new)
}
