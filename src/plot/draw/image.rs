//! Turns a drawing into a file, with embedded fonts only, so that it looks the same everywhere.

use std::sync::Arc;

use resvg::{tiny_skia, usvg};

use super::svg::{Svg, escaped};
use crate::model::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
}

/// `units` is the size of the drawing, and `pixels` that of the image.
pub(super) fn encode(svg: &Svg, units: [f64; 2], pixels: [u32; 2], format: Format) -> Result<Vec<u8>> {
    let ([right, bottom], [width, height]) = (units, pixels);
    let document = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {right} {bottom}">{}</svg>"#,
        svg.body
    );
    let mut fonts = usvg::fontdb::Database::new();
    for font in [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::HACK_REGULAR] {
        fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(font)));
    }
    let options = usvg::Options { font_family: "Ubuntu".into(), fontdb: Arc::new(fonts), ..Default::default() };
    let tree = usvg::Tree::from_str(&document, &options).map_err(Error::new)?;
    if format == Format::Png {
        let mut pixmap = tiny_skia::Pixmap::new(width, height).ok_or_else(|| Error::new("the image is too large"))?;
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
        return pixmap.encode_png().map_err(Error::new);
    }
    let options = usvg::WriteOptions { coordinates_precision: 2, indent: usvg::Indent::None, ..Default::default() };
    let outlined = tree.to_string(&options);
    let (start, rest) = outlined.split_once('>').ok_or_else(|| Error::new("the drawing is empty"))?;
    // The view box lets a page scale it; the words let it be searched and read aloud.
    let title = escaped(svg.words.first().map_or("", String::as_str));
    let words = escaped(&svg.words.join("; "));
    Ok(format!(r#"{start} viewBox="0 0 {width} {height}"><title>{title}</title><desc>{words}</desc>{rest}"#)
        .into_bytes())
}
