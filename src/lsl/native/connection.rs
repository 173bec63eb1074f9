//! One connection to an outlet.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use labstream_net::{Inlet, StreamInfo};
use labstream_wire::Value;

use crate::lsl::discovery::CONNECT_TIMEOUT;
use crate::lsl::{BUFFER_BYTES, Found, Pulled, Received};
use crate::model::{Error, Result, limits};

/// Half a second at 60 Hz, even if that is above the budget in bytes.
const FEWEST_BUFFERED: usize = 30;
/// An outlet reserves room for as many samples as we ask it to hold.
const MOST_BUFFERED: usize = 100_000;

/// Where a stream that answered a query is.
#[derive(Clone)]
pub struct Address {
    pub(super) info: Box<StreamInfo>,
    data: SocketAddr,
}

impl Address {
    /// An answer leaves its address empty, for the receiver to fill in with where it came `from`.
    pub(super) fn new(mut info: StreamInfo, from: SocketAddr) -> Self {
        let mut data = from;
        (info.v4address, info.v6address) = match from {
            SocketAddr::V4(from) => (from.ip().to_string(), String::new()),
            SocketAddr::V6(from) => (String::new(), format!("{}%{}", from.ip(), from.scope_id())),
        };
        data.set_port(if from.is_ipv4() { info.v4data_port } else { info.v6data_port });
        Self { info: Box::new(info), data }
    }

    /// The header byte for byte. The library would rewrite it, or refuse a wrong one.
    pub fn header_xml(&self) -> Result<Vec<u8>> {
        let mut socket = TcpStream::connect_timeout(&self.data, CONNECT_TIMEOUT)
            .map_err(|error| Error::from(error).at(self.data))?;
        socket.set_read_timeout(Some(CONNECT_TIMEOUT))?;
        socket.write_all(b"LSL:fullinfo\r\n")?;
        let mut xml = Vec::new();
        socket.take(limits::HEADER_BYTES as u64 + 1).read_to_end(&mut xml)?;
        Ok(xml)
    }
}

pub struct Connection(Inlet);

impl Connection {
    pub fn open(found: &Found) -> Result<Self> {
        let samples =
            (BUFFER_BYTES / size_of::<Value>() / found.channel_count.max(1)).clamp(FEWEST_BUFFERED, MOST_BUFFERED);
        Ok(Self(Inlet::open_with_buffer(&found.address.info, CONNECT_TIMEOUT, samples as i32)?))
    }

    pub(in crate::lsl) fn pull(&mut self, timeout: Duration) -> Pulled {
        let sample = match self.0.pull(timeout) {
            Ok(Some(sample)) => sample,
            Ok(None) if !self.0.is_finished() => return Pulled::Nothing,
            _ => return Pulled::Closed,
        };
        let mut received = Received { time_s: sample.timestamp, ..Received::default() };
        for value in &sample.values {
            match value {
                Value::F32(value) => received.floats.push(*value),
                Value::F64(value) => received.bytes.extend(value.to_le_bytes()),
                Value::I8(value) => received.bytes.extend(value.to_le_bytes()),
                Value::I16(value) => received.bytes.extend(value.to_le_bytes()),
                Value::I32(value) => received.bytes.extend(value.to_le_bytes()),
                Value::I64(value) => received.bytes.extend(value.to_le_bytes()),
                Value::Str(text) => received.push_string(text),
            }
        }
        Pulled::Sample(received)
    }

    /// The latest measurement, renewed every two seconds.
    pub fn clock_offset(&self) -> Option<f64> {
        self.0.time_correction()
    }

    pub fn dropped(&self) -> u64 {
        self.0.samples_dropped()
    }

    pub fn waiting(&self) -> usize {
        self.0.samples_available()
    }
}
