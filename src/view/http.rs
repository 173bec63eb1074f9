//! One HTTP request: a file of the page, or the opening of its WebSocket.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::{assets, guard};
use crate::model::limits::VIEWER_REQUEST_BYTES;

const REQUEST_TIME: Duration = Duration::from_secs(10);

/// Nothing but our own files may load or run, and no other page may frame ours.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Debug, PartialEq)]
pub enum Reply {
    /// To be sent before closing.
    Whole(Vec<u8>),
    /// To be sent before speaking WebSocket.
    Upgrade(String),
}

/// Reads a request and decides what it gets.
pub fn receive(stream: &mut TcpStream, own_name: &str) -> io::Result<Reply> {
    let (deadline, mut request, mut piece) = (Instant::now() + REQUEST_TIME, Vec::new(), [0; 4096]);
    loop {
        // A timeout of zero is an error, as it should be here.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut piece)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => request.write_all(&piece[..length])?,
        }
        if let Some(reply) = reply_to(&request, own_name) {
            return Ok(reply);
        }
    }
}

/// `None` while the request is incomplete.
pub fn reply_to(bytes: &[u8], own_name: &str) -> Option<Reply> {
    let refuse = |status, text| Some(Reply::Whole(refusal(status, text)));
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    match request.parse(bytes) {
        Ok(httparse::Status::Complete(_)) => {}
        Ok(_) if bytes.len() < VIEWER_REQUEST_BYTES => return None,
        Ok(_) => return refuse("431 Request Header Fields Too Large", "A request is limited to 64 KiB."),
        Err(_) => return refuse("400 Bad Request", "This is posetape's viewer, which speaks plain HTTP."),
    }
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| std::str::from_utf8(header.value).unwrap_or_default().trim())
    };
    if let Some(reason) = guard::refusal(header("Host"), header("Origin"), own_name) {
        return refuse("403 Forbidden", reason);
    } else if !matches!(request.method, Some("GET" | "HEAD")) {
        return refuse("405 Method Not Allowed", "The viewer answers only GET and HEAD.");
    }
    let path = request.path?.split('?').next()?;
    if let ("/socket", Some(key)) = (path, header("Sec-WebSocket-Key")) {
        let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
        return Some(Reply::Upgrade(format!(
            "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Accept: {accept}\r\n\r\n"
        )));
    }
    let Some((media_type, content)) = assets::find(path) else { return refuse("404 Not Found", "The viewer is at /.") };
    let body = if request.method == Some("HEAD") { "" } else { content };
    Some(Reply::Whole((head("200 OK", media_type, content.len()) + body).into_bytes()))
}

pub fn refusal(status: &str, text: &str) -> Vec<u8> {
    (head(status, "text/plain", text.len()) + text).into_bytes()
}

fn head(status: &str, media_type: &str, length: usize) -> String {
    format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}; charset=utf-8\r\nContent-Length: {length}\r\n\
         Content-Security-Policy: {POLICY}\r\nX-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\n\
         Allow: GET, HEAD\r\nConnection: close\r\n\r\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(request: &str) -> Option<String> {
        let reply = match reply_to(request.as_bytes(), "localhost")? {
            Reply::Whole(bytes) => String::from_utf8(bytes).unwrap(),
            Reply::Upgrade(text) => text,
        };
        Some(reply[9..12].into())
    }

    #[test]
    fn each_request_gets_its_status() {
        for (start, more, expected) in [
            ("GET /?theme=dark", "", "200"),
            ("GET /../Cargo.toml", "", "404"),
            ("POST /", "", "405"),
            ("GET /", "origin: http://other.test\r\n", "403"),
            ("GET /socket", "Sec-WebSocket-Key: a\r\nOrigin: http://localhost\r\n", "101"),
            ("GET /socket", "Sec-WebSocket-Key: a\r\nOrigin: http://other.test\r\n", "403"),
            ("\x16\x03", "", "400"),
        ] {
            let request = format!("{start} HTTP/1.1\r\nHost: localhost\r\n{more}\r\n");
            assert_eq!(status(&request).unwrap(), expected, "{request}");
        }
    }

    #[test]
    fn an_unfinished_request_is_awaited_only_up_to_the_limit() {
        assert_eq!(status("GET / HTTP/1.1\r\nHost: loc"), None);
        assert_eq!(status(&format!("GET /{}", "a".repeat(VIEWER_REQUEST_BYTES))).unwrap(), "431");
    }
}
