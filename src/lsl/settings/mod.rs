//! LSL's settings: the user's `lsl_api.cfg`, with what the command line and this program need on top.

mod file;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use file::Settings;

use super::backend;
use crate::model::file::read_up_to;
use crate::model::limits::LSL_SETTINGS_BYTES;
use crate::model::{Error, Result, lock};

/// What [`configure`] was given.
static FIXED: Mutex<Option<(bool, Vec<String>)>> = Mutex::new(None);
static DIFFERENCE: Mutex<Option<String>> = Mutex::new(None);

/// Fixes this process's LSL settings: its `lsl_api.cfg`, with discovery and outlets kept on this machine
/// if `local`, and `peers` asked directly. Without this call, the first use of LSL takes the file alone.
/// It fails if other settings are fixed already.
pub fn configure(local: bool, peers: &[String]) -> Result<()> {
    let mut fixed = lock(&FIXED);
    match &*fixed {
        Some((was_local, earlier_peers)) if (*was_local, &earlier_peers[..]) == (local, peers) => {}
        Some(_) => return Err(Error::new("LSL is in use with other settings").with_help("configure it first")),
        None => {
            apply(local, peers)?;
            *fixed = Some((local, peers.into()));
        }
    }
    Ok(())
}

pub(super) fn configure_once() -> Result<()> {
    if lock(&FIXED).is_some() { Ok(()) } else { configure(false, &[]) }
}

fn apply(local: bool, peers: &[String]) -> Result<()> {
    // LSL would fall back to its defaults in silence, and so reach a network that the file keeps it from.
    let loaded = path().map(|path| load(&path)).transpose();
    let loaded =
        loaded.map_err(|error| error.with_help("fix this LSL settings file, or point LSLAPICFG at another"))?;
    backend::configure(&adjusted(loaded.unwrap_or_default(), local, peers), local)
}

/// Once: where liblsl reads the file otherwise than we do, which can hide its streams and ours from each other.
pub(super) fn take_difference() -> Option<String> {
    lock(&DIFFERENCE).take()
}

/// The file that liblsl would read.
fn path() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    // HOME comes first on Windows too.
    let home = variable("HOME").or_else(env::home_dir).map(|home| home.join("lsl_api/lsl_api.cfg"));
    let usual = [Some("lsl_api.cfg".into()), home, Some("/etc/lsl_api/lsl_api.cfg".into())];
    variable("LSLAPICFG").or_else(|| usual.into_iter().flatten().find(|path| path.is_file()))
}

fn load(path: &Path) -> Result<Settings> {
    let bytes = read_up_to(path, LSL_SETTINGS_BYTES)?;
    let name = path.display();
    if bytes.len() > LSL_SETTINGS_BYTES {
        return Err(Error::new(format!("a settings file is limited to {} MiB", LSL_SETTINGS_BYTES >> 20)).at(name));
    }
    let (settings, difference) = file::parse(&bytes).map_err(|error| error.at(&name))?;
    *lock(&DIFFERENCE) = difference.map(|how| format!("{name}: {how}, so other LSL programs may use other settings"));
    Ok(settings)
}

/// The text of a file that liblsl accepts.
fn adjusted(mut settings: Settings, local: bool, peers: &[String]) -> String {
    if local {
        settings.retain(|key, _| !key.starts_with("multicast."));
        let on_loopback = [
            ("ports.IPv6", "disable"),
            ("multicast.ResolveScope", "machine"),
            ("multicast.MachineAddresses", "{127.0.0.1}"),
            ("multicast.Interfaces", "{127.0.0.1}"),
            // liblsl's query to the shared discovery port reaches one outlet only; a peer is asked on every port.
            ("lab.KnownPeers", "{127.0.0.1}"),
        ];
        settings.extend(on_loopback.map(|(key, value)| (key, value.into())));
    }
    let known = settings.entry("lab.KnownPeers").or_default();
    *known = file::set_of(file::items(known).chain(peers.iter().map(String::as_str)));
    // Silence is not loss: the inlet asks the network whether a silent source is still there.
    settings.insert("tuning.WatchdogTimeThreshold", "1000000000".into());
    // A replay is only faithful with its own timestamps.
    settings.insert("tuning.ForceDefaultTimestamps", "0".into());
    settings.entry("log.level").or_insert("-3".into());
    let given = settings.iter().filter(|(_, value)| !value.is_empty());
    given.map(|(key, value)| format!("[{} = {value}\n", key.replacen('.', "]\n", 1))).collect()
}

/// Whatever file we accept, the back end must accept what we make of it.
#[cfg(any(fuzzing, test))]
pub fn fuzz(bytes: &[u8]) {
    if let Ok((settings, _)) = file::parse(bytes) {
        labstream_net::config::Ini::parse(&adjusted(settings, false, &[])).expect("adjusted settings read");
    }
}

#[cfg(test)]
mod tests {
    use labstream_net::config::{Config, Ini};

    use super::*;

    fn config(local: bool, peers: &[String]) -> Config {
        let lab = b"[lab]\nKnownPeers = {a, b}\nSessionID=room 2\n[multicast]\nAddressesOverride={239.1.1.1}";
        Config::from_ini(&Ini::parse(&adjusted(file::parse(lab).unwrap().0, local, peers)).unwrap(), "")
    }

    #[test]
    fn a_file_past_the_limit_is_refused_and_not_cut() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![b'\n'; LSL_SETTINGS_BYTES + 1]).unwrap();
        assert!(load(file.path()).unwrap_err().message().contains("1 MiB"));
    }

    #[test]
    fn peers_are_added_to_the_file_s_own() {
        assert_eq!(config(false, &["c".into()]).known_peers, ["a", "b", "c"]);
    }

    #[test]
    fn local_forgets_every_other_address_and_keeps_the_session() {
        let Config { known_peers, multicast_addresses, session_id, .. } = config(true, &[]);
        assert_eq!([known_peers, multicast_addresses], [["127.0.0.1"]; 2]);
        assert_eq!(session_id, "room 2");
    }
}
