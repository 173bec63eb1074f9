//! The user's robot program, started for one trial and ended with all that it started.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Read};
use std::net::SocketAddr;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::model::{Error, Result, lock};

/// How much of the end of its output is kept.
const OUTPUT_BYTES: usize = 1 << 20;

/// The process id of each running program; `None` once no more may start.
static RUNNING: Mutex<Option<BTreeSet<u32>>> = Mutex::new(Some(BTreeSet::new()));

pub struct Program {
    child: Child,
    output: Arc<Mutex<VecDeque<u8>>>,
    gatherer: JoinHandle<()>,
}

/// For a process that is about to exit. Ctrl-C does not reach the programs, which have groups of their own.
#[cfg(feature = "cli")]
pub fn end_all_programs() {
    lock(&RUNNING).take().into_iter().flatten().for_each(kill_tree);
}

impl Program {
    pub fn start(command_line: &str, address: SocketAddr, robot: &str, seed: u64) -> Result<Self> {
        let (mut pipe, writer) = io::pipe()?;
        let output = Arc::new(Mutex::new(VecDeque::new()));
        let tail = Arc::clone(&output);
        let gatherer = std::thread::Builder::new().spawn(move || {
            let mut piece = [0; 8 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut piece) {
                let mut tail = lock(&tail);
                tail.extend(&piece[..length]);
                let excess = tail.len().saturating_sub(OUTPUT_BYTES);
                tail.drain(..excess);
            }
        })?;
        let mut command = shell(command_line);
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).envs([
            ("POSETAPE_ADDRESS", address.to_string()),
            ("POSETAPE_HOST", address.ip().to_string()),
            ("POSETAPE_PORT", address.port().to_string()),
            ("POSETAPE_ROBOT", robot.into()),
            ("POSETAPE_SEED", seed.to_string()),
        ]);
        let mut running = lock(&RUNNING);
        let running = running.as_mut().ok_or_else(|| Error::new("interrupted"))?;
        let child = command.spawn().map_err(|error| Error::new(format!("cannot start the program: {error}")))?;
        running.insert(child.id());
        Ok(Self { child, output, gatherer })
    }

    /// How it ended, if it has or does so within `patience`.
    pub fn status(&mut self, patience: Duration) -> Option<ExitStatus> {
        let mut status = None;
        wait_until(patience, || {
            status = self.child.try_wait().ok().flatten();
            status.is_some()
        });
        status
    }

    /// Ends it if need be, and returns the end of what it printed.
    pub fn finish(mut self) -> Vec<u8> {
        self.end();
        // Bounded, because a process that left the group may hold the pipe open.
        wait_until(Duration::from_millis(500), || self.gatherer.is_finished());
        std::mem::take(&mut *lock(&self.output)).into()
    }

    fn end(&mut self) {
        let mut running = lock(&RUNNING);
        if running.as_mut().is_some_and(|running| running.remove(&self.child.id())) {
            // Windows finds a tree through its root only, so with that gone there is nothing to do.
            if cfg!(unix) || matches!(self.child.try_wait(), Ok(None)) {
                kill_tree(self.child.id());
            }
            drop(running);
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.end();
    }
}

fn wait_until(patience: Duration, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < patience {
        std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_micros(200), Duration::from_millis(20)));
    }
}

#[cfg(unix)]
fn shell(command_line: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", command_line]).process_group(0);
    command
}

#[cfg(unix)]
fn kill_tree(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    // It fails only when the whole group has ended already.
    let _ = Pid::from_raw(id.cast_signed()).map(|group| kill_process_group(group, Signal::KILL));
}

#[cfg(windows)]
fn shell(command_line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as it was typed.
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command_line}\""));
    command
}

#[cfg(windows)]
fn kill_tree(id: u32) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}
