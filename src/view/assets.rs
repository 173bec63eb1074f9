//! The files of the page, embedded in the binary.

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "actions.js",
    "camera.js",
    "dom.js",
    "draw/devices.js",
    "draw/gl.js",
    "draw/labels.js",
    "draw/meshes.js",
    "draw/renderer.js",
    "draw/scene.js",
    "draw/shaders.js",
    "draw/sketch.js",
    "framing.js",
    "icon.svg",
    "index.html",
    "layout.css",
    "link.js",
    "main.js",
    "math.js",
    "packets.js",
    "panels/findings.js",
    "panels/images.js",
    "panels/inspector.js",
    "panels/objects.js",
    "panels/panels.css",
    "panels/robots.js",
    "panels/status.js",
    "panels/transport.js",
    "pick.js",
    "player.js",
    "remote.js",
    "pointer.js",
    "poses.js",
    "stage.css",
    "state.js",
    "theme.js"
];

/// The media type and content at a URL's path.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let (name, content) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let media_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        _ => "text/javascript",
    };
    Some((media_type, content))
}
