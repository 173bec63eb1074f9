//! `ResolveOverTCP`: asks at the data ports, for where a firewall lets no datagram through.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Mutex;
use std::time::Duration;

use labstream_net::StreamInfo;

use super::{Address, network};
use crate::model::limits::LSL_REQUEST_BYTES;
use crate::model::lock;

/// As many as a host has ports by default, so that one that is switched off costs a single wait.
const AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_millis(400);

/// The answers of the outlets on these hosts, with their XML.
pub fn ask(hosts: &[SocketAddr], query: &str) -> Vec<(String, Address)> {
    let at_port = |mut host: SocketAddr, port| {
        host.set_port(port);
        host
    };
    let addresses = Mutex::new(hosts.iter().flat_map(|&host| network::ports().map(move |port| at_port(host, port))));
    let next_address = || lock(&addresses).next();
    let work = || std::iter::from_fn(next_address).filter_map(|address| answer(address, query)).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..AT_ONCE).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
    })
}

fn answer(place: SocketAddr, query: &str) -> Option<(String, Address)> {
    let xml = exchange(place, query).ok()?;
    let address = Address::new(StreamInfo::from_shortinfo_xml(&xml)?, place);
    Some((xml, address))
}

fn exchange(place: SocketAddr, query: &str) -> io::Result<String> {
    let mut socket = TcpStream::connect_timeout(&place, PATIENCE)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.write_all(format!("LSL:shortinfo\r\n{query}\r\n").as_bytes())?;
    let mut xml = Vec::new();
    socket.take(LSL_REQUEST_BYTES).read_to_end(&mut xml)?;
    Ok(String::from_utf8_lossy(&xml).into())
}
