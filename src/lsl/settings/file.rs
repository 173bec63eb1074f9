//! Reads an `lsl_api.cfg` as its author meant it, and notices where liblsl would not.

use std::collections::BTreeMap;
use std::net::IpAddr;

use labstream_net::config::Ini;

use crate::io::text;
use crate::model::{Error, Result};

/// Values by `section.Key`, each spelt as liblsl takes it.
pub type Settings = BTreeMap<&'static str, String>;

#[derive(Clone, Copy)]
enum Kind {
    /// The rest of the line, semicolons and quotes included, as liblsl compares it.
    Text,
    Word(&'static [&'static str]),
    Flag,
    Whole(i32, i32),
    Seconds,
    Number,
    Address,
    Addresses,
    Hosts,
}

const PORT: Kind = Kind::Whole(1, 65_535);
const COUNT: Kind = Kind::Whole(0, i32::MAX);

/// Every setting of liblsl 1.17.
const KEYS: &[(&str, Kind)] = &[
    ("ports.MulticastPort", PORT),
    ("ports.BasePort", PORT),
    ("ports.PortRange", PORT),
    ("ports.AllowRandomPorts", Kind::Flag),
    ("ports.IPv6", Kind::Word(&["allow", "disable", "force", "allowed", "disabled", "forced"])),
    ("multicast.ResolveScope", Kind::Word(&["machine", "link", "site", "organization", "global"])),
    ("multicast.ListenAddress", Kind::Address),
    ("multicast.IPv6MulticastGroup", Kind::Text),
    ("multicast.MachineAddresses", Kind::Addresses),
    ("multicast.LinkAddresses", Kind::Addresses),
    ("multicast.SiteAddresses", Kind::Addresses),
    ("multicast.OrganizationAddresses", Kind::Addresses),
    ("multicast.GlobalAddresses", Kind::Addresses),
    ("multicast.AddressesOverride", Kind::Addresses),
    ("multicast.TTLOverride", Kind::Whole(-1, 255)),
    ("multicast.Interfaces", Kind::Addresses),
    ("lab.KnownPeers", Kind::Hosts),
    ("lab.SessionID", Kind::Text),
    ("tuning.UseProtocolVersion", COUNT),
    ("tuning.WatchdogCheckInterval", Kind::Seconds),
    ("tuning.WatchdogTimeThreshold", Kind::Seconds),
    ("tuning.MulticastMinRTT", Kind::Seconds),
    ("tuning.MulticastMaxRTT", Kind::Seconds),
    ("tuning.UnicastMinRTT", Kind::Seconds),
    ("tuning.UnicastMaxRTT", Kind::Seconds),
    ("tuning.ContinuousResolveInterval", Kind::Seconds),
    ("tuning.TimerResolution", COUNT),
    ("tuning.MaxCachedQueries", COUNT),
    ("tuning.TimeUpdateInterval", Kind::Seconds),
    ("tuning.TimeUpdateMinProbes", COUNT),
    ("tuning.TimeProbeCount", COUNT),
    ("tuning.TimeProbeInterval", Kind::Seconds),
    ("tuning.TimeProbeMaxRTT", Kind::Seconds),
    ("tuning.OutletBufferReserveMs", COUNT),
    ("tuning.OutletBufferReserveSamples", COUNT),
    ("tuning.SendSocketBufferSize", COUNT),
    ("tuning.InletBufferReserveMs", COUNT),
    ("tuning.InletBufferReserveSamples", COUNT),
    ("tuning.ReceiveSocketBufferSize", COUNT),
    ("tuning.SmoothingHalftime", Kind::Seconds),
    ("tuning.ForceDefaultTimestamps", Kind::Flag),
    ("log.level", Kind::Whole(-3, 9)),
    ("log.file", Kind::Text),
];

/// What liblsl 1.18 adds. A mistake in one is only told, since earlier versions, and ours, ignore the key.
const NEWER_KEYS: &[(&str, Kind)] = &[
    ("lab.ResolveOverTCP", Kind::Flag),
    ("tuning.SyncSendTimeout", Kind::Seconds),
    ("tuning.TimeSameClockDetection", Kind::Flag),
    ("tuning.TimeSameClockFallbackRounds", COUNT),
    ("tuning.TimeDriftWindow", Kind::Seconds),
    ("tuning.SmoothingBreakThresholdSeconds", Kind::Seconds),
    ("tuning.SmoothingBreakThresholdSamples", Kind::Number),
];

/// The settings, and the first place where programs built on liblsl would read others.
pub fn parse(bytes: &[u8]) -> Result<(Settings, Option<String>)> {
    let liblsl = Ini::parse(&String::from_utf8_lossy(bytes));
    let mut difference = liblsl.as_ref().err().map(|cause| format!("liblsl ignores this whole file ({cause})"));
    let mut settings = Settings::new();
    let mut section = "";
    let text = text::decode(bytes).replace("\r\n", "\n");
    for (line, number) in text.split(['\n', '\r']).map(str::trim).zip(1..) {
        let fail = |cause: &str| Error::new(cause).at(format!("line {number}"));
        if line.is_empty() || line.starts_with([';', '#']) {
            continue;
        } else if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = name.trim();
            continue;
        }
        let (name, written) = (line.split_once('=').map(|(name, value)| (name.trim(), value.trim())))
            .filter(|(name, _)| !name.is_empty())
            .ok_or_else(|| fail("expected [section] or key = value"))?;
        let known = KEYS.iter().chain(NEWER_KEYS);
        let found = known.clone().find(|(key, _)| key.eq_ignore_ascii_case(&format!("{section}.{name}")));
        let (key, mistake) = match found {
            // The file in LSL's own manual has an empty value.
            Some(_) if written.is_empty() => continue,
            Some(&(key, kind)) => match kind.read(written) {
                Err(expected) => (key, format!("{name} is {written:?}; expected {expected}")),
                Ok(value) if settings.get(key).is_some_and(|earlier| *earlier != value) => {
                    (key, format!("{name} was given another value before"))
                }
                Ok(value) => {
                    if liblsl.as_ref().is_ok_and(|liblsl| !kind.is_read_as(&value, liblsl, key)) {
                        let (section, name) = parts(key);
                        let how = format!("line {number}: liblsl needs this as {name} = {value} in [{section}]");
                        difference.get_or_insert(how);
                    }
                    settings.insert(key, value);
                    continue;
                }
            },
            None => {
                // Any other key may be a later liblsl's.
                let Some(key) = misspelt(name, known.map(|(key, _)| *key)) else { continue };
                let (meant_section, meant) = parts(key);
                (key, format!("[{section}] has no {name}: did you mean {meant} in [{meant_section}]?"))
            }
        };
        if NEWER_KEYS.iter().all(|(newer, _)| *newer != key) {
            return Err(fail(&mistake));
        }
        difference.get_or_insert(format!("line {number} is ignored ({mistake})"));
    }
    Ok((settings, difference))
}

/// The section and the name.
fn parts(key: &str) -> (&str, &str) {
    key.split_once('.').unwrap_or_default()
}

/// The key that `name` stands for, if it is misspelt or misplaced.
fn misspelt(name: &str, keys: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let distance = |key: &&str| strsim::damerau_levenshtein(&parts(key).1.to_lowercase(), &name.to_lowercase());
    keys.filter(|key| parts(key).0 != "log" && distance(key) <= 1).min_by_key(distance)
}

/// The items of `{a, b}`.
pub fn items(set: &str) -> impl Iterator<Item = &str> {
    set.split(['{', ',', '}']).map(unquoted).filter(|item| !item.is_empty())
}

pub fn set_of<'a>(items: impl Iterator<Item = &'a str>) -> String {
    format!("{{{}}}", items.collect::<Vec<_>>().join(", "))
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// An IPv6 address may name its interface after a `%`.
fn is_address(text: &str) -> bool {
    text.split('%').next().is_some_and(|address| address.parse::<IpAddr>().is_ok())
}

impl Kind {
    /// The value in liblsl's spelling, or what was expected.
    fn read(self, written: &str) -> Result<String, String> {
        let bare = unquoted(written.split([';', '#']).next().unwrap_or_default());
        let word = bare.to_lowercase();
        let set = |is_item: fn(&str) -> bool| items(bare).all(is_item).then(|| set_of(items(bare)));
        let amount = || bare.parse().ok().filter(|amount| (0.0..=1e9).contains(amount)).as_ref().map(f64::to_string);
        let (value, expected) = match self {
            Self::Text => return Ok(written.into()),
            Self::Word(words) => (words.contains(&&*word).then_some(word), format!("one of {}", words.join(", "))),
            Self::Flag => {
                let index = ["0", "1", "false", "true"].iter().position(|known| *known == word);
                (index.map(|index| (index % 2).to_string()), "0 or 1".into())
            }
            Self::Whole(least, most) => (
                bare.parse().ok().filter(|number| (least..=most).contains(number)).map(|number| number.to_string()),
                format!("a whole number from {least} to {most}"),
            ),
            Self::Seconds => (amount(), "seconds, written like 0.5".into()),
            Self::Number => (amount(), "a number, written like 0.5".into()),
            Self::Address => ((bare.is_empty() || is_address(bare)).then(|| bare.into()), "an IP address".into()),
            Self::Addresses => (set(is_address), "IP addresses, written like {192.168.1.2, 192.168.1.3}".into()),
            Self::Hosts => {
                (set(|host| !host.contains(char::is_whitespace)), "hosts, written like {192.168.1.2, lab-pc}".into())
            }
        };
        value.ok_or(expected)
    }

    fn is_read_as(self, value: &str, liblsl: &Ini, key: &str) -> bool {
        match self {
            // Timing does not decide which programs see each other.
            _ if key.starts_with("tuning.") => true,
            Self::Flag => liblsl.flag(key, true) == (value == "1"),
            Self::Whole(..) | Self::Seconds | Self::Number => liblsl.int(key, i64::MIN).to_string() == value,
            Self::Addresses | Self::Hosts => liblsl.set(key, "").iter().eq(items(value)),
            Self::Text | Self::Word(_) | Self::Address => liblsl.text(key, "") == value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> (Vec<String>, Option<String>) {
        let (settings, difference) = parse(text.as_bytes()).unwrap();
        (settings.into_values().collect(), difference)
    }

    #[test]
    fn a_plain_file_is_read_as_liblsl_reads_it() {
        let file =
            "; ours\r\n[lab]\r\nKnownPeers={a,b}\r\nSessionID = room; 2\r\n[ports]\nBasePort = 3052 ; low\nLater = 1";
        assert_eq!(read(file), (["{a, b}", "room; 2", "3052"].map(String::from).into(), None));
    }

    #[test]
    fn the_forms_in_lsl_s_manual_are_read() {
        let file = "[multicast]\nSiteAddresses = {} ; old = {239.1.1.1}\n[tuning]\nTimeProbeMaxRtt = 1e-1\n\
            ForceDefaultTimestamps = false\n[log]\nfile = \n";
        assert_eq!(read(file).0, ["{}", "0", "0.1"]);
    }

    #[test]
    fn what_liblsl_would_read_otherwise_is_read_as_meant_and_told() {
        for (file, value, words) in [
            ("[multicast]\nresolvescope = Machine", "machine", "line 2"),
            ("[multicast]\nResolveScope = machine ; only here", "machine", "line 2"),
            ("[ports]\nAllowRandomPorts = true", "1", "line 2"),
            ("[lab]\nKnownPeers = 10.0.0.2", "{10.0.0.2}", "KnownPeers = {10.0.0.2}"),
            ("\u{feff}[lab]\nSessionID = a", "a", "whole file"),
            ("# ours\r[lab]\rSessionID = a", "a", "line 3"),
        ] {
            let (values, difference) = read(file);
            assert!(values == [value] && difference.is_some_and(|told| told.contains(words)), "{file}");
        }
    }

    #[test]
    fn the_keys_of_liblsl_1_18_are_kept_and_a_mistake_in_one_stops_nothing() {
        let file = "[lab]\nResolveOverTCP = 1\n[tuning]\nSyncSendTimeout = 2.5\nTimeSameClockDetection = 0\n\
            TimeSameClockFallbackRounds = 4\nTimeDriftWindow = 60\nSmoothingBreakThresholdSeconds = 0.25\n\
            SmoothingBreakThresholdSamples = 1.5";
        assert_eq!(read(file), (["1", "1.5", "0.25", "2.5", "60", "0", "4"].map(String::from).into(), None));
        for (file, words) in [("[lab]\nResolveOverTCP = yes", "0 or 1"), ("[ports]\nResolveOverTCP = 1", "in [lab]")] {
            let (values, told) = read(file);
            assert!(values.is_empty() && told.is_some_and(|told| told.starts_with("line 2") && told.contains(words)));
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (file, words) in [
            ("[lab]\nKnownPeers", "key = value"),
            ("[multicast]\nResolveScope = local", "one of machine"),
            ("[multicast]\nResolvScope = machine", "ResolveScope in [multicast]"),
            ("[lab]\nResolveScope = machine", "ResolveScope in [multicast]"),
            ("[multicast]\nInterfaces = {eth0}", "IP addresses"),
            ("[ports]\nBasePort = 70000", "65535"),
            ("[tuning]\nTimeProbeInterval = -1", "seconds"),
            ("[tuning]\nTimeProbeInterval = 0,5", "like 0.5"),
        ] {
            let error = parse(file.as_bytes()).unwrap_err();
            assert!(error.message().starts_with("line 2") && error.message().contains(words), "{error}");
        }
        assert!(parse(b"[lab]\nSessionID = a\nSessionID = b").unwrap_err().message().starts_with("line 3"));
    }
}
