//! The default back end, in pure Rust, on the `labstream` crates.

mod backlog;
mod connection;
mod feed;
mod server;
mod sockets;

use std::time::Duration;

pub use connection::{Address, Connection};
pub use labstream_net::clock as local_clock;
use labstream_net::config;
pub use server::Server;

use crate::model::{Error, Result};

pub fn configure(settings: &str) -> Result<()> {
    config::set_content(settings);
    Ok(())
}

/// The answers to one round of queries, which takes 0.4 s.
pub fn resolve() -> Result<Vec<(String, Address)>> {
    let query = format!("session_id='{}'", config::get().session_id);
    // With a minimum of 0 it returns after the first round, whatever the timeout.
    let found = labstream_net::resolve(&query, 0, Duration::from_secs(60))
        .map_err(|error| Error::from(error).at("cannot look for LSL streams"))?;
    let answers = found.into_iter().map(|mut info| {
        // These are read without unescaping, and would be escaped a second time.
        for text in [&mut info.name, &mut info.stream_type, &mut info.source_id, &mut info.hostname] {
            if let Ok(plain) = quick_xml::escape::unescape(text) {
                *text = plain.into_owned();
            }
        }
        (info.to_shortinfo_xml(), Address(Box::new(info)))
    });
    Ok(answers.collect())
}
