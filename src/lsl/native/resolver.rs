//! Asks who is there. `labstream_net::resolve` is not used, because it awaits answers on a port that
//! a firewall opened for LSL still blocks, and ignores the scope's hop count and the interfaces.

use std::collections::BTreeSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use labstream_net::{StreamInfo, config};
use labstream_proto::discovery;
use socket2::Type;

use super::network::{self, Interface};
use super::{Address, sockets, tcp_resolver};
use crate::model::{Error, Result};

const ROUND: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(2);
/// More than a socket holds, so that only a flood is cut short.
const LATE_READS: usize = 10_000;
/// The same in every round, so that an answer too late for one counts in the next.
const QUERY_ID: &str = "7673";

/// The answers to one round of queries, with their XML. A stream's answer over IPv4 is preferred.
pub fn resolve() -> Result<Vec<(String, Address)>> {
    // A peer that is switched off may have no address either.
    let peers = config::get().known_peers.iter().filter_map(|peer| (peer.as_str(), 0).to_socket_addrs().ok());
    let peers: &[SocketAddr] = &peers.flatten().collect::<Vec<_>>();
    let query = &format!("session_id='{}'", config::get().session_id);
    let (rounds, over_tcp) = std::thread::scope(|scope| {
        let rounds: Vec<_> = network::families().map(|any| scope.spawn(move || round(any, peers, query))).collect();
        let over_tcp = if network::resolves_over_tcp() { tcp_resolver::ask(&tcp_hosts(peers), query) } else { vec![] };
        (network::working(rounds.into_iter().filter_map(|round| round.join().ok())), over_tcp)
    });
    let rounds = rounds.map_err(|error| Error::from(error).at("cannot look for LSL streams"))?;
    let answers = rounds.into_iter().flatten().chain(over_tcp);
    let mut seen = BTreeSet::new();
    Ok(answers.filter(|(_, address)| seen.insert(address.info.uid.clone())).collect())
}

/// This machine and the peers, in each version of IP that is allowed.
fn tcp_hosts(peers: &[SocketAddr]) -> Vec<SocketAddr> {
    let own = [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()];
    let hosts: BTreeSet<SocketAddr> = peers.iter().copied().chain(own).collect();
    hosts.into_iter().filter(|host| network::families().any(|any| any.is_ipv6() == host.is_ipv6())).collect()
}

fn round(any: IpAddr, peers: &[SocketAddr], query: &str) -> io::Result<Vec<(String, Address)>> {
    let config = config::get();
    let (groups, singles): (Vec<_>, Vec<_>) =
        network::query_addresses(any).partition(|address| address.is_multicast() || *address == Ipv4Addr::BROADCAST);
    // The settings' default names this machine only in IPv4.
    let own = (!config.allow_ipv4).then_some(Ipv6Addr::LOCALHOST.into());
    let hosts: BTreeSet<SocketAddr> = (singles.into_iter().chain(own).map(|address| (address, 0).into()))
        .chain(peers.iter().copied().filter(|peer| peer.is_ipv6() == any.is_ipv6()))
        .collect();

    // Outlets fill the range from its start, and no firewall stands before loopback.
    let is_local = groups.is_empty() && hosts.iter().all(|host| host.ip().is_loopback());
    let open = |port| sockets::bind((any, port).into(), Type::DGRAM, false);
    let in_range = if is_local { None } else { network::ports().rev().find_map(|port| open(port).ok()) };
    let socket = UdpSocket::from(in_range.map_or_else(|| open(0), Ok)?);

    let query = discovery::build_query(query, socket.local_addr()?.port(), QUERY_ID);
    // Any send may fail for want of a route, and the others still count.
    for sender in network::interfaces(any).into_iter().filter_map(|interface| sender(interface).ok()) {
        groups.iter().for_each(|&group| drop(sender.send_to(&query, (group, config.multicast_port))));
    }
    for mut host in hosts {
        // What is sent to one host's discovery port reaches only one of its outlets.
        for port in network::ports().chain([config.multicast_port]) {
            host.set_port(port);
            let _ = socket.send_to(&query, host);
        }
    }
    gather(&socket)
}

fn sender(interface: Interface) -> io::Result<UdpSocket> {
    let hops = config::get().multicast_ttl;
    let socket;
    match interface {
        Interface::V4(address) => {
            socket = sockets::bind((address, 0).into(), Type::DGRAM, false)?;
            socket.set_broadcast(true)?;
            socket.set_multicast_ttl_v4(hops)?;
            socket.set_multicast_if_v4(&address)?;
        }
        Interface::V6 { index } => {
            socket = sockets::bind((Ipv6Addr::UNSPECIFIED, 0).into(), Type::DGRAM, false)?;
            socket.set_multicast_hops_v6(hops)?;
            socket.set_multicast_if_v6(index)?;
        }
    }
    Ok(socket.into())
}

/// The socket is only polled, and once more after the round: a suspended process finds its answers waiting.
fn gather(socket: &UdpSocket) -> io::Result<Vec<(String, Address)>> {
    socket.set_nonblocking(true)?;
    let start = Instant::now();
    let mut datagram = vec![0; 64 << 10];
    let mut answers = Vec::new();
    let mut is_over = false;
    let mut late_reads = 0..LATE_READS;
    while !is_over || late_reads.next().is_some() {
        match socket.recv_from(&mut datagram) {
            Ok((length, from)) => answers.extend(parse_answer(&datagram[..length], from)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && is_over => break,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(POLL),
            // Windows reports here each port at which nobody listened.
            Err(_) => {}
        }
        is_over = start.elapsed() >= ROUND;
    }
    Ok(answers)
}

fn parse_answer(datagram: &[u8], from: SocketAddr) -> Option<(String, Address)> {
    let answer = discovery::parse_answer(datagram).filter(|answer| answer.query_id == QUERY_ID)?;
    let address = Address::new(StreamInfo::from_shortinfo_xml(&answer.xml)?, from);
    Some((answer.xml, address))
}
