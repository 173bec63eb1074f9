//! One connection to an outlet.

use std::io::{Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use labstream_net::{Inlet, StreamInfo};
use labstream_wire::Value;

use crate::model::{Error, Result, limits};
use crate::net::discovery::CONNECT_TIMEOUT;
use crate::net::{BUFFER_BYTES, Found, Pulled, Received};

/// Half a second at 60 Hz, even if that is above the budget in bytes.
const FEWEST_BUFFERED: usize = 30;
/// An outlet reserves room for as many samples as we ask it to hold.
const MOST_BUFFERED: usize = 100_000;

/// Where a stream that answered a query is.
#[derive(Clone)]
pub struct Address(pub(super) Box<StreamInfo>);

impl Address {
    /// The header byte for byte. The library would rewrite it, or refuse a wrong one.
    pub fn header_xml(&self) -> Result<Vec<u8>> {
        let StreamInfo { v4address, v4data_port, v6address, v6data_port, .. } = &*self.0;
        let has_v4 = !v4address.is_empty() && *v4data_port != 0;
        let place = if has_v4 { (&**v4address, *v4data_port) } else { (&**v6address, *v6data_port) };
        let address = place.to_socket_addrs()?.next().ok_or_else(|| Error::new("it has no address"))?;
        let mut socket =
            TcpStream::connect_timeout(&address, CONNECT_TIMEOUT).map_err(|error| Error::from(error).at(address))?;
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
        Ok(Self(Inlet::open_with_buffer(&found.address.0, CONNECT_TIMEOUT, samples as i32)?))
    }

    pub(in crate::net) fn pull(&mut self, timeout: Duration) -> Pulled {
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
