//! Parses a URDF, and finds the files that it names.

use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};

use crate::io::text;
use crate::model::file::read_up_to;
use crate::model::limits::{NESTING, URDF_BYTES};
use crate::model::{Error, Result};

/// An error starts with the file's name.
pub fn parse(bytes: &[u8], path: &Path) -> Result<urdf_rs::Robot> {
    let text = text::decode(bytes);
    let (mut reader, mut depth, mut has_robot) = (quick_xml::Reader::from_str(&text), 0, false);
    // The parser recurses without bound, knows no lines, and skips what it does not know.
    loop {
        let checked = match reader.read_event() {
            Ok(Event::Eof) if depth > 0 => Err(Error::new("the file ends too early")),
            Ok(Event::Eof) if !has_robot => Err(Error::new("this is not a URDF, which is one <robot> element")),
            Ok(Event::Eof) => break,
            Ok(Event::Start(_)) if depth == NESTING => {
                Err(Error::new(format!("nested deeper than the limit of {NESTING}")))
            }
            Ok(Event::Start(element)) => {
                has_robot |= depth == 0 && element.name().as_ref() == "robot";
                depth += 1;
                check(&element, path)
            }
            Ok(Event::Empty(element)) => check(&element, path),
            Ok(Event::End(_)) => {
                depth -= 1;
                Ok(())
            }
            Ok(_) => Ok(()),
            Err(error) => Err(Error::new(error)),
        };
        let line = || 1 + text.bytes().take(reader.buffer_position() as usize).filter(|&byte| byte == b'\n').count();
        checked.map_err(|error| error.at(format!("{}:{}", path.display(), line())))?;
    }
    urdf_rs::read_from_string(&text)
        .map_err(|error| Error::new(format!("this is not a valid URDF: {error}")).at(path.display()))
}

fn check(element: &BytesStart<'_>, path: &Path) -> Result<()> {
    let mut is_xacro = element.name().as_ref().starts_with("xacro:");
    for attribute in element.attributes() {
        let attribute = attribute.map_err(Error::new)?;
        let (key, value) = (attribute.key.as_ref(), &*attribute.value);
        is_xacro |= value.contains("${") || value.contains("$(");
        // The parser would turn it into angles with the platform's trigonometry.
        if key == "quat_xyzw" {
            return Err(Error::new("quat_xyzw is not read").with_help("give the rotation as rpy"));
        }
        let is_numeric = ["xyz", "rpy", "size", "scale", "radius", "length", "lower", "upper"].contains(&key);
        let is_ours = ["origin", "axis", "box", "mesh", "cylinder", "sphere", "capsule", "limit"]
            .contains(&element.name().as_ref());
        if is_numeric
            && is_ours
            && !is_xacro
            && !value.split_whitespace().all(|word| word.parse().is_ok_and(f64::is_finite))
        {
            return Err(Error::new(format!("{key} holds something that is not a finite number")));
        }
    }
    if is_xacro {
        let name = path.display().to_string();
        let name = shlex::try_quote(&name).unwrap_or_default();
        return Err(Error::new("this is xacro, and not yet a URDF")
            .with_help(format!("expand it: xacro {name} > expanded.urdf")));
    }
    Ok(())
}

/// The file that a URDF in `folder` means by a name.
pub fn locate(name: &str, folder: &Path) -> Result<PathBuf> {
    let Some((package, rest)) = name.strip_prefix("package://").and_then(|own| own.split_once('/')) else {
        return Ok(folder.join(name.strip_prefix("file://").unwrap_or(name)));
    };
    let folder = Path::new(".").join(folder).canonicalize()?;
    let is_package = |own: &Path| {
        let names_it = |bytes: Vec<u8>| text::decode(&bytes).contains(&format!("<name>{package}</name>"));
        own.ends_with(package) || read_up_to(&own.join("package.xml"), URDF_BYTES).is_ok_and(names_it)
    };
    let near = folder.ancestors().map(|own| if is_package(own) { own.into() } else { own.join(package) });
    let listed = |variable| std::env::split_paths(&std::env::var_os(variable).unwrap_or_default()).collect::<Vec<_>>();
    let shares = listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
    let installed = shares.chain(listed("ROS_PACKAGE_PATH")).map(|own| own.join(package));
    near.chain(installed).map(|root| root.join(rest)).find(|path| path.is_file()).ok_or_else(|| {
        let error = Error::new(format!("cannot find {name}"));
        error.with_help(format!(
            "keep the URDF in or beside a folder {package}, or source the ROS workspace that has it"
        ))
    })
}
