//! The threads of an outlet. `labstream_net::Outlet` is not used, because it lets a frozen
//! receiver queue gigabytes, cannot say when the last sample has left, and copies the whole desc
//! for every query.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use labstream_net::{StreamInfo, config, info};

use super::backlog::Backlog;
use super::feed::Feed;
use super::{local_clock, network, sockets};
use crate::lsl::BUFFER_BYTES;
use crate::model::limits::LSL_CONNECTIONS;
use crate::model::{Error, Header, Result, Stop, Values, lock};

/// How often the listening threads look for a stop.
const POLL: Duration = Duration::from_millis(20);
/// At the end, a receiver that takes nothing for this long is left behind.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Server {
    shared: Arc<Shared>,
    listeners: Vec<JoinHandle<()>>,
    /// Holds multicast memberships.
    members: Vec<socket2::Socket>,
    dropped: u64,
}

struct Shared {
    feed: Feed,
    stop: Stop,
    /// By the address of their socket, which is theirs alone while they are listed.
    clients: Mutex<BTreeMap<usize, Client>>,
}

struct Client {
    socket: Arc<TcpStream>,
    /// Once it has asked for samples.
    backlog: Option<Arc<Backlog>>,
}

impl Server {
    pub fn open(header: &Header) -> Result<Self> {
        let format =
            info::format_from_name(header.format.name()).ok_or_else(|| Error::new("unknown channel format"))?;
        let mut info =
            StreamInfo::new(&header.name, &header.stream_type, header.channel_count as u32, format, header.rate_hz);
        info.source_id.clone_from(&header.source_id);
        info.session_id.clone_from(&config::get().session_id);
        info.uid = labstream_net::make_uid();
        info.created_at = local_clock();
        if let Ok(host) = hostname::get() {
            info.hostname = host.to_string_lossy().into();
        }
        let opened = sockets::open()?;
        for sockets in &opened {
            let ports = (sockets.data.local_addr()?.port(), sockets.service.local_addr()?.port());
            if sockets.is_v6 {
                (info.v6data_port, info.v6service_port) = ports;
            } else {
                (info.v4data_port, info.v4service_port) = ports;
            }
        }
        let shared =
            Arc::new(Shared { feed: Feed::new(info, header), stop: Stop::default(), clients: Mutex::default() });
        let mut server = Self { shared, listeners: Vec::new(), members: Vec::new(), dropped: 0 };
        for sockets in opened {
            server.members.extend(sockets.members);
            sockets.data.set_nonblocking(true)?;
            let shared = Arc::clone(&server.shared);
            server.listeners.push(thread::spawn(move || shared.accept(&sockets.data)));
            for socket in sockets.discovery.into_iter().chain([sockets.service.try_clone()?]) {
                // A receiver connects to the address that the answer came from.
                let sender = if network::is_local() { &sockets.service } else { &socket }.try_clone()?;
                socket.set_read_timeout(Some(5 * POLL))?;
                let shared = Arc::clone(&server.shared);
                server.listeners.push(thread::spawn(move || shared.answer(&socket, &sender)));
            }
        }
        Ok(server)
    }

    pub fn uid(&self) -> String {
        self.shared.feed.uid().into()
    }

    fn backlogs(&self) -> Vec<Arc<Backlog>> {
        lock(&self.shared.clients).values().filter_map(|client| client.backlog.clone()).collect()
    }

    pub fn has_receivers(&self) -> bool {
        !self.backlogs().is_empty()
    }

    pub fn push(&mut self, time_s: f64, values: Values<'_>) -> Result<()> {
        let sample: Arc<[u8]> = self.shared.feed.encode(time_s, values)?.into();
        self.dropped += self.backlogs().iter().map(|backlog| backlog.push(Arc::clone(&sample))).sum::<u64>();
        Ok(())
    }

    /// Waits until every receiver that still reads has been sent everything. Returns how many
    /// samples receivers have missed since the outlet opened.
    pub fn drain(&mut self) -> u64 {
        let mut unsent = u64::MAX;
        let mut progressed = Instant::now();
        while unsent > 0 && progressed.elapsed() < PATIENCE {
            let before = std::mem::replace(&mut unsent, self.backlogs().iter().map(|backlog| backlog.unsent()).sum());
            if unsent < before {
                progressed = Instant::now();
            }
            thread::sleep(POLL);
        }
        self.dropped + unsent
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.stop.request();
        // Joined, so that the ports are free and no client is added after this.
        self.listeners.drain(..).for_each(|listener| drop(listener.join()));
        for client in std::mem::take(&mut *lock(&self.shared.clients)).into_values() {
            let _ = client.socket.shutdown(Shutdown::Both);
            client.backlog.inspect(|backlog| backlog.close());
        }
    }
}

impl Shared {
    fn answer(&self, socket: &UdpSocket, sender: &UdpSocket) {
        let mut datagram = vec![0; 64 << 10];
        while !self.stop.is_requested() {
            let Ok((length, mut from)) = socket.recv_from(&mut datagram) else { continue };
            if network::is_local() {
                if !network::is_own(from.ip()) {
                    continue;
                }
                from.set_ip(Ipv4Addr::LOCALHOST.into());
            }
            if let Some((answer, to)) = self.feed.answer(&datagram[..length], from) {
                // Whoever asked will ask again.
                let _ = sender.send_to(&answer, to);
            }
        }
    }

    fn accept(self: Arc<Self>, listener: &TcpListener) {
        while !self.stop.is_requested() {
            match listener.accept() {
                Ok((socket, _)) if lock(&self.clients).len() < LSL_CONNECTIONS => {
                    let shared = Arc::clone(&self);
                    let socket = Arc::new(socket);
                    let key = Arc::as_ptr(&socket).addr();
                    lock(&self.clients).insert(key, Client { socket: Arc::clone(&socket), backlog: None });
                    thread::spawn(move || {
                        // However a client leaves, it concerns nobody else.
                        let _ = shared.serve(key, &socket);
                        lock(&shared.clients).remove(&key);
                    });
                }
                _ => thread::sleep(POLL),
            }
        }
    }

    fn serve(&self, key: usize, mut socket: &TcpStream) -> std::io::Result<()> {
        socket.set_nonblocking(false)?;
        let Some(most_samples) = self.feed.greet(socket)? else { return Ok(()) };
        let backlog = Arc::new(Backlog::new(most_samples, BUFFER_BYTES));
        match lock(&self.clients).get_mut(&key) {
            Some(client) => client.backlog = Some(Arc::clone(&backlog)),
            None => return Ok(()),
        }
        while let Some(sample) = backlog.pop() {
            socket.write_all(&sample)?;
        }
        Ok(())
    }
}
