//! The default back end, in pure Rust, on the `labstream` crates. It speaks version 1.10 of LSL's
//! protocol, which liblsl's source defines.

mod backlog;
mod connection;
mod feed;
mod network;
mod resolver;
mod server;
mod sockets;

pub use connection::{Address, Connection};
pub use labstream_net::clock as local_clock;
pub use network::configure;
pub use resolver::resolve;
pub use server::Server;
