//! What an outlet says to those who ask: queries, clock probes, its header and its samples.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use labstream_net::StreamInfo;
use labstream_proto::negotiate::{FeedRequest, LITTLE, Outcome, ServerStream, negotiate};
use labstream_proto::{discovery, header, timesync};
use labstream_wire::{ByteOrder, Codec, Format, Sample, TEST_PATTERN_OFFSETS, Value};

use super::local_clock;
use super::query::Matcher;
use crate::model::limits::LSL_REQUEST_BYTES;
use crate::model::{Error, Header, Result, Values};
use crate::spec::{desc_of, xml};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Feed {
    /// Without the desc.
    info: StreamInfo,
    short_xml: String,
    full_xml: Vec<u8>,
    matcher: Matcher,
}

impl Feed {
    /// `info` has the fields and the ports; the desc is sent byte for byte as `header` has it.
    pub fn new(info: StreamInfo, header: &Header) -> Self {
        let short_xml = info.to_shortinfo_xml();
        let mut full_xml = short_xml.clone().into_bytes();
        if let (Some(empty), Some(whole)) = (xml::child_span(&short_xml, "desc"), desc_of(header)) {
            full_xml.splice(empty, whole.iter().copied());
        }
        Self { info, matcher: Matcher::new(&short_xml), short_xml, full_xml }
    }

    pub fn uid(&self) -> &str {
        &self.info.uid
    }

    fn matches(&self, query: &str) -> bool {
        self.matcher.matches(query, &self.full_xml)
    }

    /// The answer to a datagram, and where to send it.
    pub fn answer(&self, datagram: &[u8], from: SocketAddr) -> Option<(Vec<u8>, SocketAddr)> {
        let arrived_s = local_clock();
        if let Some(probe) = timesync::parse_probe(datagram) {
            return Some((timesync::build_answer(probe.wave_id, probe.t0, arrived_s, local_clock()), from));
        }
        let query = discovery::parse_query(datagram).filter(|query| self.matches(&query.query))?;
        let mut to = from;
        to.set_port(query.return_port);
        Some((discovery::build_answer(&query.query_id, &self.short_xml), to))
    }

    /// Answers a connection's request. For a receiver of samples, which is then ready for them,
    /// returns how many it wants held when it falls behind.
    pub fn greet(&self, mut socket: &TcpStream) -> io::Result<Option<usize>> {
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(REQUEST_TIMEOUT))?;
        let mut lines = BufReader::new(socket.take(LSL_REQUEST_BYTES)).split(b'\n');
        let mut line = || {
            let line = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
            io::Result::Ok(String::from_utf8_lossy(&line).trim().to_string())
        };
        let request = line()?;
        if request == "LSL:fullinfo" {
            socket.write_all(&self.full_xml)?;
        } else if request == "LSL:shortinfo" && self.matches(&line()?) {
            socket.write_all(self.short_xml.as_bytes())?;
        } else if let Some(rest) = request.strip_prefix("LSL:streamfeed/") {
            let mut block = String::new();
            while !block.ends_with("\r\n\r\n") {
                block += &(line()? + "\r\n");
            }
            let (version, uid) = rest.split_once(' ').unwrap_or((rest, ""));
            return self.start_feed(socket, version.parse().unwrap_or(0), uid, &block);
        }
        Ok(None)
    }

    fn start_feed(&self, mut socket: &TcpStream, version: i32, uid: &str, block: &str) -> io::Result<Option<usize>> {
        // Claiming no speed at swapping bytes leaves that to a big-endian receiver, so one encoding serves all.
        let mut ours = ServerStream::new(&self.info.uid, self.info.format, LITTLE, 0.0);
        if self.info.format == Format::String {
            ours.channel_bytes = 0;
        }
        let (fields, _) = header::parse_block(block.as_bytes()).unwrap_or_default();
        let accepted = match negotiate(&FeedRequest::from_headers(version, uid, &fields, ours.channel_bytes), &ours) {
            Outcome::Refuse(status) => return socket.write_all(status.to_wire().as_bytes()).map(|()| None),
            Outcome::Accept(accepted) => accepted,
        };
        if accepted.data_protocol_version < 110 || accepted.codec_order() != Some(ByteOrder::Little) {
            return Ok(None);
        }
        let mut reply = accepted.to_wire(ours.configured_version, &self.info.uid).into_bytes();
        for offset in TEST_PATTERN_OFFSETS {
            let pattern = labstream_wire::test_pattern(self.info.format, self.info.channel_count as usize, offset);
            self.codec().encode(&pattern, &mut reply).map_err(io::Error::other)?;
        }
        socket.write_all(&reply)?;
        Ok(usize::try_from(accepted.max_buffer_length).ok().filter(|&samples| samples > 0))
    }

    fn codec(&self) -> Codec {
        Codec::new(self.info.format, self.info.channel_count as usize, ByteOrder::Little)
    }

    /// A sample as it goes on the wire.
    pub fn encode(&self, time_s: f64, values: Values<'_>) -> Result<Vec<u8>> {
        if self.info.format != Format::String {
            // Numbers are already laid out as the wire wants them.
            return Ok(
                [&[labstream_wire::TAG_TRANSMITTED_TIMESTAMP], &time_s.to_le_bytes()[..], values.bytes()].concat()
            );
        }
        let sample =
            Sample { timestamp: time_s, values: values.strings().map(|text| Value::Str(text.into())).collect() };
        let mut wire = Vec::new();
        self.codec().encode(&sample, &mut wire).map_err(Error::new)?;
        Ok(wire)
    }
}
