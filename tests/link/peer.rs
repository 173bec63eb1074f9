//! A running posetape, and a robot program made of a socket and string handling.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::support::{Folder, Ran};

/// Only a hang should ever reach it.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Listening {
    child: Child,
    pub address: String,
    readers: Option<[JoinHandle<String>; 2]>,
}

pub struct Client {
    pub socket: TcpStream,
    lines: BufReader<TcpStream>,
}

pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

impl Listening {
    /// Runs `arguments`, which are split at spaces, on a free port.
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(&words(arguments));
        let mut child = command.args(["--listen", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut said) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !said.contains("Listening on ") {
            assert_ne!(stderr.read_line(&mut said).unwrap(), 0, "{said}");
        }
        let address = words(said.split_once("Listening on ").unwrap().1)[0].into();
        let readers = Some([gather(child.stdout.take().unwrap(), String::new()), gather(stderr, said)]);
        Self { child, address, readers }
    }

    pub fn connect(&self) -> Client {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        Client { lines: BufReader::new(socket.try_clone().unwrap()), socket }
    }

    /// A program that has been welcomed as this robot's.
    pub fn join(&self, robot: &str) -> Client {
        let mut client = self.connect();
        client.send(&format!("hello robot:s={robot}"));
        let answer = client.line();
        assert!(answer.starts_with("welcome "), "{answer}");
        client
    }

    #[cfg(unix)]
    pub fn interrupt(&self) {
        interrupt(&self.child);
    }

    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    #[track_caller]
    pub fn exits(mut self, code: i32) -> Ran {
        let status = self.child.wait().unwrap();
        let [stdout, stderr] = self.readers.take().unwrap().map(|reader| reader.join().unwrap());
        assert_eq!(status.code(), Some(code), "{status}\n{stdout}{stderr}");
        Ran { code, stdout, stderr }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(unix)]
pub fn interrupt(child: &Child) {
    use rustix::process::{Pid, Signal, kill_process};
    kill_process(Pid::from_child(child), Signal::INT).unwrap();
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn gather(mut pipe: impl Read + Send + 'static, mut text: String) -> JoinHandle<String> {
    std::thread::spawn(move || pipe.read_to_string(&mut text).map(|_| text).unwrap())
}

impl Client {
    pub fn send(&mut self, lines: &str) {
        self.socket.write_all(format!("{lines}\n").as_bytes()).unwrap();
    }

    /// Empty once posetape has hung up.
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        line.trim_end().into()
    }

    /// Every line up to and with the next packet of this name.
    #[track_caller]
    pub fn until(&mut self, name: &str) -> Vec<String> {
        let mut lines = Vec::new();
        loop {
            lines.push(self.line());
            match words(&lines[lines.len() - 1]).first() {
                Some(own) if *own == name => return lines,
                Some(_) => {}
                None => panic!("the connection closed before {name}: {lines:?}"),
            }
        }
    }

    /// The next packet of this name.
    #[track_caller]
    pub fn next(&mut self, name: &str) -> String {
        self.until(name).pop().unwrap()
    }
}

/// The text of a variable, given as `name:type`.
#[track_caller]
pub fn value<'a>(line: &'a str, variable: &str) -> &'a str {
    let found = line.split(' ').find_map(|word| word.strip_prefix(variable)?.strip_prefix('='));
    found.unwrap_or_else(|| panic!("no {variable} in {line}"))
}
