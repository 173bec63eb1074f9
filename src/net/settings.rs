//! LSL's settings: the user's `lsl_api.cfg`, with what the command line and this program need on top.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::backend;
use crate::model::{Error, Result, text};

/// Values by section and key.
type Settings = BTreeMap<(String, String), String>;

/// Fixes this process's LSL settings. Call it once, before anything else in this module.
pub fn configure(local: bool, peers: &[String]) -> Result<()> {
    let mut settings = match file() {
        None => Settings::new(),
        // LSL would fall back to its defaults in silence, and so reach a network that the file keeps it from.
        Some(path) => std::fs::read(&path)
            .map_err(|error| Error::from(error).at(path.display()))
            .and_then(|bytes| parse(&text::decode(&bytes)).map_err(|error| error.at(path.display())))
            .map_err(|error| error.with_help("mend this LSL settings file, or point LSLAPICFG at another"))?,
    };
    adjust(&mut settings, local, peers);
    let lines = settings.iter().map(|((section, key), value)| format!("[{section}]\n{key} = {value}\n"));
    backend::configure(&lines.collect::<String>())
}

/// The file that liblsl would read.
fn file() -> Option<PathBuf> {
    let named = std::env::var_os("LSLAPICFG").filter(|path| !path.is_empty()).map(PathBuf::from);
    let home = std::env::home_dir().map(|home| home.join("lsl_api/lsl_api.cfg"));
    let usual = [Some("lsl_api.cfg".into()), home, Some("/etc/lsl_api/lsl_api.cfg".into())];
    named.or_else(|| usual.into_iter().flatten().find(|path| path.is_file()))
}

fn parse(text: &str) -> Result<Settings> {
    let mut settings = Settings::new();
    let mut section = "";
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with([';', '#']) {
            continue;
        } else if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = name;
            continue;
        }
        match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some((key, value)) if !key.is_empty() && !value.is_empty() => {
                settings.insert((section.into(), key.into()), value.into());
            }
            _ => return Err(Error::new("expected [section] or key = value").at(format!("line {number}"))),
        }
    }
    Ok(settings)
}

fn adjust(settings: &mut Settings, local: bool, peers: &[String]) {
    let key = |section: &str, key: &str| (section.to_string(), key.to_string());
    let listed = settings.remove(&key("lab", "KnownPeers")).unwrap_or_default();
    let mut known: Vec<&str> = listed.split(['{', ',', '}']).map(str::trim).filter(|peer| !peer.is_empty()).collect();
    if local {
        // A query to the shared discovery port reaches one outlet only; a known peer is asked on every port.
        known = vec!["127.0.0.1"];
        settings.retain(|(section, key), _| section != "multicast" || !key.ends_with("Override"));
        settings.insert(key("ports", "IPv6"), "disable".into());
        settings.insert(key("multicast", "ResolveScope"), "machine".into());
        settings.insert(key("multicast", "MachineAddresses"), "{127.0.0.1}".into());
        settings.insert(key("multicast", "Interfaces"), "{127.0.0.1}".into());
    }
    known.extend(peers.iter().map(String::as_str));
    settings.insert(key("lab", "KnownPeers"), format!("{{{}}}", known.join(", ")));
    // Silence is not loss: the inlet asks the network whether a silent source is still there.
    settings.insert(key("tuning", "WatchdogTimeThreshold"), "1000000000".into());
    // A replay is only faithful with its own timestamps.
    settings.insert(key("tuning", "ForceDefaultTimestamps"), "0".into());
    settings.entry(key("log", "level")).or_insert("-3".into());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str, local: bool, peers: &[&str], section: &str, key: &str) -> Option<String> {
        let mut settings = parse(text).unwrap();
        adjust(&mut settings, local, &peers.iter().map(|peer| peer.to_string()).collect::<Vec<_>>());
        settings.remove(&(section.into(), key.into()))
    }

    const LAB: &str =
        "; ours\r\n[lab]\r\nKnownPeers = {a, b}\r\nSessionID=room 2\r\n[multicast]\r\nAddressesOverride={239.1.1.1}";

    #[test]
    fn peers_are_added_to_the_file_s_own() {
        assert_eq!(value(LAB, false, &["c"], "lab", "KnownPeers").unwrap(), "{a, b, c}");
    }

    #[test]
    fn local_forgets_every_other_address_and_keeps_the_session() {
        assert_eq!(value(LAB, true, &[], "lab", "KnownPeers").unwrap(), "{127.0.0.1}");
        assert_eq!(value(LAB, true, &[], "multicast", "AddressesOverride"), None);
        assert_eq!(value(LAB, true, &[], "lab", "SessionID").unwrap(), "room 2");
    }

    #[test]
    fn a_broken_line_is_named() {
        assert!(parse("[lab]\nKnownPeers").unwrap_err().message().starts_with("line 2"));
    }
}
