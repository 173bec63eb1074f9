//! Opens the sockets of an outlet, on the ports and in the groups that LSL's settings name.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket};

use labstream_net::config;
use socket2::{Domain, Socket, Type};

use super::network::{self, Interface};

/// The sockets of one version of IP.
pub struct Sockets {
    pub is_v6: bool,
    pub data: TcpListener,
    /// For clock probes, and queries sent to this outlet alone.
    pub service: UdpSocket,
    /// For queries sent to everyone. Another program may hold this port for itself.
    pub discovery: Option<UdpSocket>,
    /// To be kept open: they hold the memberships for which `discovery` had no room.
    pub members: Vec<Socket>,
}

/// The sockets of each version of IP that is allowed and works.
pub fn open() -> io::Result<Vec<Sockets>> {
    network::working(network::families().map(open_on))
}

fn open_on(any: IpAddr) -> io::Result<Sockets> {
    let host = if network::is_local() { Ipv4Addr::LOCALHOST.into() } else { any };
    let first_free = |open: &dyn Fn(SocketAddr) -> io::Result<Socket>| {
        match network::ports().find_map(|port| open((host, port).into()).ok()) {
            Some(socket) => Ok(socket),
            // Any port will do for receivers that multicast reaches.
            None if network::allows_any_port() => open((host, 0).into()),
            None => Err(io::Error::other("every port of PortRange is taken, and AllowRandomPorts is off")),
        }
    };
    let data = first_free(&|address| {
        // On Windows, reusing an address would take it from whoever is listening there.
        let socket = bind(address, Type::STREAM, cfg!(unix))?;
        socket.listen(128).map(|()| socket)
    })?;
    let service = first_free(&|address| bind(address, Type::DGRAM, false))?.into();
    // Not on loopback even for a local outlet: a receiver on this machine finds all outlets only by broadcast.
    let listening = Some(network::listen_address().unwrap_or(any)).filter(|own| own.is_ipv6() == any.is_ipv6());
    let discovery = listening.and_then(|own| bind((own, config::get().multicast_port).into(), Type::DGRAM, true).ok());
    let members = discovery.as_ref().map(|socket| join_groups(socket, any)).unwrap_or_default();
    Ok(Sockets { is_v6: any.is_ipv6(), data: data.into(), service, discovery: discovery.map(Into::into), members })
}

pub fn bind(address: SocketAddr, kind: Type, is_shared: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    socket.set_reuse_address(is_shared)?;
    // Without this, macOS gives the discovery port to one outlet only.
    #[cfg(target_vendor = "apple")]
    socket.set_reuse_port(is_shared && kind == Type::DGRAM)?;
    socket.bind(&address.into())?;
    Ok(socket)
}

/// Linux allows a socket 20 memberships, which seven interfaces exceed, but hands it what comes to the groups that
/// any socket has joined. So further sockets hold the rest, and are returned.
fn join_groups(discovery: &Socket, any: IpAddr) -> Vec<Socket> {
    let mut members = Vec::new();
    for interface in network::interfaces(any) {
        for group in network::query_addresses(any).filter(IpAddr::is_multicast) {
            let joined = join(members.last().unwrap_or(discovery), group, interface);
            // An interface with two addresses is joined twice.
            if joined.is_err_and(|error| error.kind() != io::ErrorKind::AddrInUse) {
                let spare = Socket::new(Domain::for_address((any, 0).into()), Type::DGRAM, None);
                // This fails too on an interface without multicast, which is no loss.
                members.extend(spare.ok().filter(|spare| join(spare, group, interface).is_ok()));
            }
        }
    }
    members
}

fn join(socket: &Socket, group: IpAddr, interface: Interface) -> io::Result<()> {
    match (group, interface) {
        (IpAddr::V4(group), Interface::V4(address)) => socket.join_multicast_v4(&group, &address),
        (IpAddr::V6(group), Interface::V6 { index }) => socket.join_multicast_v6(&group, index),
        _ => Ok(()),
    }
}
