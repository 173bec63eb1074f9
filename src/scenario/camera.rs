//! A camera as a file declares it. These comments are the descriptions in the JSON Schema.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DeviceKind, File, json};
use crate::io::text;
use crate::model::file::read_up_to;
use crate::model::{Error, Result, limits};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(inline)]
pub struct CameraSpec {
    /// In pixels.
    #[schemars(range(min = 1, max = 1280))]
    pub width: u32,
    /// In pixels.
    #[schemars(range(min = 1, max = 1280))]
    pub height: u32,
    /// From the left edge of the image to the right.
    #[schemars(range(min = 1, max = 170))]
    pub field_of_view_deg: f64,
    /// The greatest depth that it sees.
    #[schemars(range(min = 0.001, max = 65))]
    pub range: f64,
    /// Whether it sends a colour image.
    pub color: bool,
    /// Whether it sends a depth image.
    pub depth: bool,
    /// What objects look like: the name of an appearance file, or its content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub appearance: Option<Value>,
}

impl Default for CameraSpec {
    fn default() -> Self {
        Self {
            width: 160,
            height: 120,
            field_of_view_deg: 70.0,
            range: 20.0,
            color: true,
            depth: true,
            appearance: None,
        }
    }
}

/// Replaces each appearance file's name, taken from `folder`, with its content: the images reach a
/// digest, so a recording must hold all that they depend on.
pub(super) fn inline_appearances(file: &mut File, folder: &Path) -> Result<()> {
    for (entry, object) in file.objects.iter_mut().enumerate() {
        for (index, device) in object.devices.iter_mut().enumerate() {
            if let DeviceKind::Camera(CameraSpec { appearance: Some(appearance), .. }) = &mut device.kind
                && let Some(name) = appearance.as_str()
            {
                let place = format!("objects[{entry}].devices[{index}].appearance");
                *appearance = read(&folder.join(name)).map_err(|error| error.at(place))?;
            }
        }
    }
    Ok(())
}

fn read(path: &Path) -> Result<Value> {
    let (name, bytes) = (path.display().to_string(), read_up_to(path, limits::APPEARANCE_BYTES)?);
    limits::check_appearance(bytes.len()).map_err(|error| error.at(&name))?;
    let text = text::decode(&bytes);
    if !text.trim_start().starts_with('{') {
        return Err(Error::new("this is not an appearance file, which is one JSON object").at(name));
    }
    json::parse(&text, &name)
}
