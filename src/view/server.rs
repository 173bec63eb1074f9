//! Listens for browsers, and gives each connection a thread.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use super::http::{self, Reply};
use super::socket::Pages;
use super::stage::Stage;
use crate::model::{Error, Result, limits};

/// Always the same when it is free, so that an open page finds the next run by itself.
const USUAL_PORT: u16 = 7673;
const WRITE_TIME: Duration = Duration::from_secs(60);

/// Serves until the process ends.
pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    stage: Arc<Stage>,
    own_name: String,
    connections: AtomicUsize,
    pages: Pages,
}

impl Server {
    /// `listen` is `HOST:PORT`, or a port on loopback.
    pub fn start(listen: Option<&str>, stage: Arc<Stage>) -> Result<Self> {
        let (listener, own_name) = bind(listen)?;
        let address = listener.local_addr()?;
        let shared = Arc::new(Shared { stage, own_name, connections: 0.into(), pages: Pages::default() });
        let accepting = Arc::clone(&shared);
        thread::Builder::new().name("viewer".into()).spawn(move || accept(&listener, &accepting))?;
        Ok(Self { address, shared })
    }

    /// Where a browser on this machine finds the page.
    pub fn url(&self) -> String {
        let mut address = self.address;
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        format!("http://{address}/")
    }

    pub fn is_on_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    pub fn has_pages(&self) -> bool {
        !self.shared.pages.is_empty()
    }

    /// Tells each page how the run ended, without waiting for it to ask.
    pub fn bid_farewell(&self) {
        self.shared.pages.bid_farewell(&self.shared.stage);
    }
}

fn bind(listen: Option<&str>) -> Result<(TcpListener, String)> {
    let (host, port) = match listen.map(|text| text.rsplit_once(':').unwrap_or(("", text))) {
        None => ("", None),
        Some((host, port)) => (host, Some(port)),
    };
    let host = if host.is_empty() { "127.0.0.1" } else { host };
    let listener = match port {
        None => TcpListener::bind((host, USUAL_PORT)).or_else(|_| TcpListener::bind((host, 0))),
        Some(port) => TcpListener::bind(format!("{host}:{port}")),
    };
    let listener = listener.map_err(|error| {
        Error::new(format!("the viewer cannot listen on {}: {error}", listen.unwrap_or(host)))
            .with_help("give a port or HOST:PORT, such as 127.0.0.1:8000; port 0 takes any free one")
    })?;
    Ok((listener, host.into()))
}

fn accept(listener: &TcpListener, shared: &Arc<Shared>) {
    for stream in listener.incoming() {
        let Ok(mut stream) = stream else {
            // Out of file descriptors, most likely: trying again at once would spin.
            thread::sleep(Duration::from_millis(100));
            continue;
        };
        if shared.connections.load(Ordering::Relaxed) >= limits::CONNECTIONS {
            let text = format!("The viewer is at its limit of {} connections.", limits::CONNECTIONS);
            let _ = stream.write_all(&http::refusal("503 Service Unavailable", &text));
            continue;
        }
        let counted = Counted::new(shared);
        // Whatever goes wrong ends this one connection, and a page opens another by itself.
        let _ = thread::Builder::new().spawn(move || serve(stream, &counted));
    }
}

fn serve(mut stream: TcpStream, Counted(shared): &Counted) -> Result<()> {
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(WRITE_TIME))?;
    match http::receive(&mut stream, &shared.own_name)? {
        Reply::Whole(bytes) => Ok(stream.write_all(&bytes)?),
        Reply::Upgrade(text) => {
            stream.write_all(text.as_bytes())?;
            shared.pages.converse(stream, &shared.stage)
        }
    }
}

/// Counts as a connection for as long as it lives.
struct Counted(Arc<Shared>);

impl Counted {
    fn new(shared: &Arc<Shared>) -> Self {
        shared.connections.fetch_add(1, Ordering::Relaxed);
        Self(Arc::clone(shared))
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.connections.fetch_sub(1, Ordering::Relaxed);
    }
}
