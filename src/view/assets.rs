//! The files of the page, embedded in the binary.

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded!["index.html"];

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
