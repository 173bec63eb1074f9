//! One program's socket, which never blocks for long and never raises an error: a connection
//! that fails has simply closed.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use super::lines::Lines;
use crate::model::{Error, Packet, Result, limits};

/// The longest that [`Connection::wait`] blocks.
const WAIT: Duration = Duration::from_millis(20);
/// How long a program has to close its side, once it has been sent everything.
const LINGER: Duration = Duration::from_secs(2);

pub(super) struct Connection {
    pub peer: SocketAddr,
    stream: TcpStream,
    is_blocking: bool,
    scratch: Box<[u8]>,
    lines: Lines,
    output: VecDeque<u8>,
    /// When the program last took some of the output, or there was none to take.
    last_progress: Instant,
    /// The last bytes to pass were the program's.
    is_unanswered: bool,
    /// Nothing more will arrive.
    is_drained: bool,
    /// Nothing more can be sent.
    is_deaf: bool,
}

/// A listening socket that never blocks.
pub(super) struct Acceptor(TcpListener);

impl Acceptor {
    /// Listens on `HOST:PORT`, or on loopback when given only a port.
    pub fn open(address: &str) -> Result<(Self, SocketAddr)> {
        let port = address.strip_prefix(':').unwrap_or(address).parse::<u16>();
        let open = || {
            let listener = match port {
                Ok(port) => TcpListener::bind(("127.0.0.1", port)),
                Err(_) => TcpListener::bind(address),
            }?;
            listener.set_nonblocking(true)?;
            listener.local_addr().map(|bound| (Self(listener), bound))
        };
        open().map_err(|error| {
            let help = match error.kind() {
                ErrorKind::AddrInUse => "end the program that has this port, or take port 0 for any free one",
                _ => "give a port, or an address of this machine and a port, like 127.0.0.1:7400",
            };
            Error::new(format!("cannot listen on {address}: {error}")).with_help(help)
        })
    }

    /// A program that has just connected, unless `present` others already fill the limit.
    pub fn accept(&self, present: usize) -> Option<Connection> {
        let (stream, peer) = self.0.accept().ok()?;
        stream.set_nodelay(true).and(stream.set_nonblocking(true)).and(stream.set_read_timeout(Some(WAIT))).ok()?;
        let mut connection = Connection {
            peer,
            stream,
            is_blocking: false,
            scratch: vec![0; 64 << 10].into(),
            lines: Lines::default(),
            output: VecDeque::new(),
            last_progress: Instant::now(),
            is_unanswered: false,
            is_drained: false,
            is_deaf: false,
        };
        if present >= limits::CONNECTIONS {
            connection.dismiss(&Error::new(format!("the limit of {} connections is reached", limits::CONNECTIONS)));
            return None;
        }
        Some(connection)
    }
}

impl Connection {
    /// The next line among those received. `None` calls for [`Self::receive`] or [`Self::wait`].
    pub fn next_packet(&mut self) -> Option<Result<Packet>> {
        self.lines.next_packet().or_else(|| self.is_drained.then(|| self.lines.take_remainder().map(Err)).flatten())
    }

    /// Takes in what has arrived, without waiting.
    pub fn receive(&mut self) {
        self.read(false);
    }

    /// Sends what it can, then waits a moment for something to arrive.
    pub fn wait(&mut self) {
        self.flush();
        // A program that writes a command and its `step` separately has the second held back until
        // the first is acknowledged, which the system would otherwise put off for 40 ms.
        #[cfg(target_os = "linux")]
        if self.is_unanswered {
            let _ = std::os::linux::net::TcpStreamExt::set_quickack(&self.stream, true);
        }
        let has_backlog = self.backlog() > 0;
        if self.read(!has_backlog) == 0 && has_backlog {
            self.pause();
        }
    }

    /// Leaves a program that is behind some time to read: little while it is doing so.
    pub fn pause(&self) {
        std::thread::sleep((self.last_progress.elapsed() / 4).clamp(Duration::from_micros(100), WAIT));
    }

    fn read(&mut self, may_block: bool) -> usize {
        if self.is_drained {
            return 0;
        }
        self.set_blocking(may_block);
        // On Windows a read that times out can lose data, which a peek cannot.
        let ready = if cfg!(windows) && may_block { self.stream.peek(&mut [0]) } else { Ok(0) };
        match ready.and_then(|_| self.stream.read(&mut self.scratch)) {
            Ok(length @ 1..) => {
                self.lines.extend(&self.scratch[..length]);
                self.is_unanswered = true;
                return length;
            }
            Err(error) if is_passing(error.kind()) => {}
            _ => self.is_drained = true,
        }
        0
    }

    /// Queues a packet for the next [`Self::flush`].
    pub fn send(&mut self, packet: &Packet) {
        if self.output.is_empty() {
            self.last_progress = Instant::now();
        }
        if !self.is_deaf {
            self.output.extend(format!("{packet}\n").as_bytes());
        }
    }

    pub fn refuse(&mut self, error: &Error) {
        self.send(&Packet::new("error").with("message", error.message()));
    }

    /// Sends as much as the program has room for.
    pub fn flush(&mut self) {
        while !self.output.is_empty() {
            self.set_blocking(false);
            match self.stream.write(self.output.as_slices().0) {
                Ok(length @ 1..) => {
                    self.output.drain(..length);
                    (self.last_progress, self.is_unanswered) = (Instant::now(), false);
                }
                Err(error) if is_passing(error.kind()) => return,
                _ => (self.is_deaf, self.output) = (true, VecDeque::new()),
            }
        }
    }

    /// Says why this is the end, as far as that can be done without waiting.
    pub fn dismiss(&mut self, error: &Error) {
        self.refuse(error);
        self.hang_up();
        // Closing with input unread would reset the connection, and the reason might be lost.
        self.receive();
    }

    /// Sends what it can and, if that was all, tells the program that nothing follows.
    pub fn hang_up(&mut self) {
        self.flush();
        if self.output.is_empty() && !std::mem::replace(&mut self.is_deaf, true) {
            // It fails only when the program has gone already.
            let _ = self.stream.shutdown(Shutdown::Write);
        }
    }

    /// Delivers the rest of the output, for as long as the program takes some within `patience`.
    /// What it still sends is dropped: closing on that would destroy the last replies.
    pub fn close(mut self, patience: Duration) {
        loop {
            self.hang_up();
            let is_sent = self.output.is_empty();
            if (is_sent && self.is_drained) || self.last_progress.elapsed() > if is_sent { LINGER } else { patience } {
                return;
            }
            self.lines = Lines::default();
            self.wait();
        }
    }

    /// Bytes that the program has had no room for.
    pub fn backlog(&self) -> usize {
        self.output.len()
    }

    /// How long the program has left its backlog untouched.
    pub fn stalled_for(&self) -> Duration {
        if self.output.is_empty() { Duration::ZERO } else { self.last_progress.elapsed() }
    }

    /// Bytes read as lines so far.
    pub fn consumed(&self) -> u64 {
        self.lines.consumed
    }

    pub fn is_drained(&self) -> bool {
        self.is_drained
    }

    pub fn is_deaf(&self) -> bool {
        self.is_deaf
    }

    fn set_blocking(&mut self, is_blocking: bool) {
        if self.is_blocking != is_blocking && self.stream.set_nonblocking(!is_blocking).is_ok() {
            self.is_blocking = is_blocking;
        }
    }
}

fn is_passing(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Any web page can make a browser post lines to a local port, but not without a header, which
/// as a packet is malformed in a way that this tells.
pub(super) fn is_web_request(error: &Error) -> bool {
    error.message().starts_with("'Host:' is not a name")
}
