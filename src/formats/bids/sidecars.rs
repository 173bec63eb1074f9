//! Finds and reads the files that describe a `*_motion.tsv`.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::io::text::decode;
use crate::model::{Error, Result, file, limits};

/// A recording's folder, then those of its session, its subject and its data set.
const FOLDERS: usize = 4;

/// The text of each sidecar, and the path to call it by.
pub struct Sidecars {
    pub channels: (String, String),
    /// `*_motion.json` and `*_channels.json`, from the most general to the most particular.
    pub descriptions: Vec<(String, String)>,
}

/// What comes before `_motion.tsv` in the name of a file.
pub fn entities(path: &str) -> Option<&str> {
    Path::new(path).file_name()?.to_str()?.strip_suffix("_motion.tsv")
}

/// The sidecars with this ending that apply to a recording, the most particular last. One applies
/// if it has no entity that the recording lacks, and may lie in a folder above.
pub fn find(path: &str, ending: &str) -> Vec<PathBuf> {
    let own: Vec<&str> = entities(path).unwrap_or_default().split('_').collect();
    let applies = |candidate: &PathBuf| {
        let name = candidate.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let start = name.strip_suffix(ending).filter(|start| start.is_empty() || start.ends_with('_'));
        start.is_some_and(|start| start.split_terminator('_').all(|entity| own.contains(&entity)))
    };
    let path = std::path::absolute(path).unwrap_or_default();
    let mut folders: Vec<&Path> = path.ancestors().skip(1).take(FOLDERS).collect();
    let root = folders.iter().position(|folder| folder.join("dataset_description.json").is_file());
    folders.truncate(root.unwrap_or(0) + 1);
    let mut found = Vec::new();
    for folder in folders.into_iter().rev() {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut here: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(applies).collect();
        here.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
        found.extend(here);
    }
    found
}

impl Sidecars {
    pub fn of(path: &str) -> Result<Self> {
        let Some(channels) = find(path, "channels.tsv").pop() else {
            let wanted = format!("{}_channels.tsv", entities(path).unwrap_or_default());
            return Err(Error::new("a Motion-BIDS file does not name its own columns")
                .at(path)
                .with_help(format!("put {wanted} and the _motion.json beside it")));
        };
        let descriptions = find(path, "motion.json").into_iter().chain(find(path, "channels.json"));
        Ok(Self { channels: read(channels)?, descriptions: descriptions.map(read).collect::<Result<_>>()? })
    }

    /// The keys of every description, where the more particular one wins.
    pub fn description(&self) -> Result<Value> {
        let mut keys = Map::new();
        for (name, text) in &self.descriptions {
            keys.extend(serde_json::from_str::<Map<_, _>>(text).map_err(|error| Error::new(error).at(name))?);
        }
        Ok(keys.into())
    }
}

fn read(path: PathBuf) -> Result<(String, String)> {
    let name = path.display().to_string();
    let bytes = file::read_up_to(&path, limits::HEADER_BYTES)?;
    if bytes.len() > limits::HEADER_BYTES {
        return Err(Error::new(format!("the file is above the limit of {} MiB", limits::HEADER_BYTES >> 20)).at(name));
    }
    Ok((name, decode(&bytes).into_owned()))
}
