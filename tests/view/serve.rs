use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use tungstenite::WebSocket;

use crate::support::Folder;

struct Viewer {
    process: Child,
    address: String,
    _folder: Folder,
}

impl Viewer {
    fn start() -> Self {
        let folder = Folder::new();
        folder.ok(&["simulate", "calibration", "-o", "a.ptape"]);
        let mut command = folder.command(&["view", "a.ptape"]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: url.trim_start_matches("http://").trim_end_matches('/').into(), _folder: folder }
    }

    fn get(&self, host: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), String::new());
        stream.write_all(format!("GET / HTTP/1.1\r\nHost: {host}\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

/// Starts a command with a viewer, and opens a page's socket.
pub fn watch(folder: &Folder, args: &[&str]) -> (Child, WebSocket<TcpStream>) {
    let mut command = folder.command(&[args, &["--view-listen", "0"]].concat());
    let mut process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| Some(line.split_once("http://")?.1.trim_end_matches('/').to_string())).unwrap();
    let (page, _) =
        tungstenite::client(format!("ws://{address}/socket"), TcpStream::connect(&address).unwrap()).unwrap();
    (process, page)
}

#[test]
fn the_page_is_served_on_loopback_and_only_under_its_own_name() {
    let viewer = Viewer::start();
    assert!(viewer.address.starts_with("127.0.0.1:"), "{}", viewer.address);
    assert!(viewer.get(&viewer.address).contains("<canvas"));
    assert!(viewer.get("other.test").starts_with("HTTP/1.1 403"));
}

#[test]
fn a_connection_past_the_limit_is_told_so() {
    let viewer = Viewer::start();
    let connections: Vec<_> = (0..65).map(|_| TcpStream::connect(&viewer.address).unwrap()).collect();
    assert!(std::io::read_to_string(&connections[64]).unwrap().contains("limit of 64 connections"));
}

#[test]
fn what_cannot_be_shown_is_an_error_in_the_terminal() {
    let folder = Folder::new();
    folder.ok(&["simulate", "calibration", "-o", "a.ptape"]);
    folder.write("look.json", "{\"rules\": [\n{\"colr\": \"red\"}]}");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    folder.refuses(&["view", "absent.ptape"], &["absent.ptape"]);
    folder.refuses(&["view", "a.ptape", "--appearance", "look.json"], &["look.json:2:", "colr"]);
    folder.refuses(&["view", "a.ptape", "--listen", &address], &["cannot listen on", &address]);
}

#[test]
fn a_page_that_stops_reading_holds_up_neither_the_run_nor_its_end() {
    let folder = Folder::new();
    let (mut process, mut page) = watch(&folder, &["simulate", "-n", "500", "--duration", "2"]);
    // Each answer describes every object, so a few of them fill the socket's buffers.
    while page.send("{}".into()).and_then(|()| page.read()).unwrap().len() < 100_000 {}
    (0..500).for_each(|_| page.send("{}".into()).unwrap());
    assert!(process.wait().unwrap().success());
}

#[test]
fn a_display_changes_no_byte_of_a_recording() {
    let folder = Folder::new();
    folder.write("look.json", r#"{"rules": [{"name": "puck*", "hidden": true}]}"#);
    let run = ["simulate", "eurobot", "--duration", "0.3", "-o"];
    folder.ok(&[&run[..], &["plain.ptape"]].concat());
    folder.ok(&[&run[..], &["seen.ptape", "--view-listen", "0", "--appearance", "look.json"]].concat());
    assert!(folder.read("plain.ptape") == folder.read("seen.ptape"));
}
