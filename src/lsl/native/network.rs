//! The ports and the interfaces that LSL's settings allow.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};
use std::ops::Range;
use std::sync::OnceLock;

use labstream_net::config::{self, Ini};

use crate::model::{Error, Result};

/// For the settings that `labstream_net` does not keep.
static SETTINGS: OnceLock<Ini> = OnceLock::new();
static IS_LOCAL: OnceLock<bool> = OnceLock::new();

pub fn configure(settings: &str, is_local: bool) -> Result<()> {
    IS_LOCAL.get_or_init(|| is_local);
    config::set_content(settings);
    let parsed = Ini::parse(settings).map_err(Error::new)?;
    SETTINGS.get_or_init(|| parsed);
    Ok(())
}

fn settings() -> &'static Ini {
    SETTINGS.get_or_init(Ini::default)
}

/// Whether outlets serve this machine alone. They then use IPv4 only.
pub fn is_local() -> bool {
    IS_LOCAL.get() == Some(&true)
}

/// Whether a datagram from this address was sent on this machine: only its own addresses can be bound.
pub fn is_own(address: IpAddr) -> bool {
    address.is_loopback() || UdpSocket::bind((address, 0)).is_ok()
}

/// The unspecified address of each version of IP that is allowed, IPv4 first.
pub fn families() -> impl Iterator<Item = IpAddr> {
    let config = config::get();
    let families =
        [(config.allow_ipv4, Ipv4Addr::UNSPECIFIED.into()), (config.allow_ipv6, Ipv6Addr::UNSPECIFIED.into())];
    families.into_iter().filter_map(|(is_allowed, any)| is_allowed.then_some(any))
}

/// What came of each of [`families`] that works, or the first error if none does.
pub fn working<T>(outcomes: impl Iterator<Item = io::Result<T>>) -> io::Result<Vec<T>> {
    let (worked, failed): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
    if worked.is_empty() { failed } else { worked }.into_iter().collect()
}

/// The ports that firewalls are opened for, beside the discovery port.
pub fn ports() -> Range<u16> {
    let config = config::get();
    config.base_port..config.base_port.saturating_add(config.port_range)
}

/// Whether an outlet may leave [`ports`] when they are all taken.
pub fn allows_any_port() -> bool {
    settings().flag("ports.AllowRandomPorts", true)
}

/// Whether streams are also looked for at the data ports.
pub fn resolves_over_tcp() -> bool {
    settings().flag("lab.ResolveOverTCP", false)
}

/// The one address at which outlets hear queries sent to everyone, if the settings name one.
pub fn listen_address() -> Option<IpAddr> {
    settings().text("multicast.ListenAddress", "").parse().ok()
}

/// Where queries go: multicast groups, the broadcast address and single hosts.
pub fn query_addresses(any: IpAddr) -> impl Iterator<Item = IpAddr> {
    let all = config::get().multicast_addresses.iter().filter_map(|address| address.parse::<IpAddr>().ok());
    all.filter(move |address| address.is_ipv6() == any.is_ipv6())
}

/// As each version of IP names one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interface {
    V4(Ipv4Addr),
    V6 { index: u32 },
}

/// Those that the settings list; otherwise every one, and the system's own choice.
pub fn interfaces(any: IpAddr) -> Vec<Interface> {
    let listed = settings().set("multicast.Interfaces", "");
    let present = if_addrs::get_if_addrs().unwrap_or_default();
    let mut found: Vec<(IpAddr, Option<u32>)> = present.iter().map(|own| (own.ip(), own.index)).collect();
    if listed.is_empty() {
        found.push((any, None));
    } else {
        found.retain(|(own, _)| listed.iter().any(|text| text.split('%').next().unwrap_or(text).parse() == Ok(*own)));
    }
    let named = found.into_iter().filter_map(|(address, index)| match (address, any) {
        (IpAddr::V4(address), IpAddr::V4(_)) => Some(Interface::V4(address)),
        (IpAddr::V6(_), IpAddr::V6(_)) => Some(Interface::V6 { index: index.unwrap_or(0) }),
        _ => None,
    });
    let mut interfaces: Vec<_> = named.collect();
    interfaces.sort_unstable();
    interfaces.dedup();
    interfaces
}
