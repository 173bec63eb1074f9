//! Opens the sockets of an outlet, on the ports and in the groups that LSL's settings name.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};

use labstream_net::config;
use socket2::{Domain, Socket, Type};

/// The sockets of one version of IP.
pub struct Sockets {
    pub is_v6: bool,
    pub data: TcpListener,
    /// For clock probes, and queries sent to this outlet alone.
    pub service: UdpSocket,
    /// For queries sent to everyone. Another program may hold this port for itself.
    pub discovery: Option<UdpSocket>,
}

/// The sockets of each version of IP that is allowed and works.
pub fn open() -> io::Result<Vec<Sockets>> {
    let settings = config::get();
    let allowed =
        [(settings.allow_ipv4, IpAddr::V4(Ipv4Addr::UNSPECIFIED)), (settings.allow_ipv6, Ipv6Addr::UNSPECIFIED.into())];
    let (opened, failed): (Vec<_>, Vec<_>) =
        allowed.into_iter().filter(|(is_allowed, _)| *is_allowed).map(|(_, any)| open_on(any)).partition(Result::is_ok);
    if opened.is_empty() { failed } else { opened }.into_iter().collect()
}

fn open_on(any: IpAddr) -> io::Result<Sockets> {
    let settings = config::get();
    // With the range full, any port will do for receivers that multicast reaches.
    let ports = settings.base_port..settings.base_port.saturating_add(settings.port_range);
    let first_free = |open: &dyn Fn(SocketAddr) -> io::Result<Socket>| {
        ports.clone().find_map(|port| open((any, port).into()).ok()).map_or_else(|| open((any, 0).into()), Ok)
    };
    let data = first_free(&|address| {
        // On Windows, reusing an address would take it from whoever is listening there.
        let socket = bind(address, Type::STREAM, cfg!(unix))?;
        socket.listen(128).map(|()| socket)
    })?;
    let service = first_free(&|address| bind(address, Type::DGRAM, false))?.into();
    let discovery = bind((any, settings.multicast_port).into(), Type::DGRAM, true).ok().map(UdpSocket::from);
    discovery.iter().chain([&service]).for_each(join_groups);
    Ok(Sockets { is_v6: any.is_ipv6(), data: data.into(), service, discovery })
}

fn bind(address: SocketAddr, kind: Type, is_shared: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    socket.set_reuse_address(is_shared)?;
    socket.bind(&address.into())?;
    Ok(socket)
}

/// Joining fails on an interface without multicast, or of the other version of IP, which is no loss.
fn join_groups(socket: &UdpSocket) {
    let groups = config::get().multicast_addresses.iter().filter_map(|group| group.parse().ok());
    for group in groups.filter(IpAddr::is_multicast) {
        match group {
            IpAddr::V4(group) => {
                for interface in labstream_net::local_ipv4_addresses().into_iter().chain([Ipv4Addr::UNSPECIFIED]) {
                    let _ = socket.join_multicast_v4(&group, &interface);
                }
            }
            IpAddr::V6(group) => {
                for interface in labstream_net::local_interface_indexes() {
                    let _ = socket.join_multicast_v6(&group, interface);
                }
            }
        }
    }
}
