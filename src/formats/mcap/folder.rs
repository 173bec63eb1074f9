//! The files that make up a ROS 2 bag's folder.

use std::fs::{File, read_dir};
use std::io::Read;
use std::path::{Path, PathBuf};

use yaml_rust2::parser::{Event, Parser};

use crate::model::{file, limits};

/// The files of a bag's folder, in order; `None` for any other path.
pub fn bag_files(path: &Path) -> Option<Vec<PathBuf>> {
    let metadata = path.join("metadata.yaml");
    if !metadata.is_file() {
        return None;
    }
    let files = match listed(&metadata) {
        // Early versions of rosbag2 put the folder's name before each.
        Some(names) => names.iter().filter_map(|name| Some(path.join(Path::new(name).file_name()?))).collect(),
        None => found(path)?,
    };
    (!files.is_empty()).then_some(files)
}

/// By events, since a loader would expand aliases without a bound.
fn listed(metadata: &Path) -> Option<Vec<String>> {
    let mut text = String::new();
    File::open(metadata).ok()?.take(limits::TEXT_LINE_BYTES as u64).read_to_string(&mut text).ok()?;
    let mut parser = Parser::new_from_str(&text);
    let mut next = || parser.next_token().ok().map(|(event, _)| event).filter(|event| *event != Event::StreamEnd);
    while !matches!(next()?, Event::Scalar(key, ..) if key == "relative_file_paths") {}
    let Event::SequenceStart(..) = next()? else { return None };
    let mut names = Vec::new();
    loop {
        match next()? {
            Event::Scalar(name, ..) => names.push(name),
            Event::SequenceEnd if !names.is_empty() => return Some(names),
            _ => return None,
        }
    }
}

/// For a bag whose metadata was never finished.
fn found(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> = read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| {
        file.is_file() && ["mcap", "db3", "zstd"].iter().any(|extension| file::has_extension(file, extension))
    });
    // By length first, so that bag_10 follows bag_9.
    files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    Some(files)
}
