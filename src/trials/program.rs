//! The user's robot program, started for one trial and ended with all that it started.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::net::SocketAddr;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::model::{Error, Result, lock};

/// How much of the end of its output is kept.
const OUTPUT_BYTES: usize = 1 << 20;

/// A shell and all that it starts: a process group, or on Windows a job object.
type Tree = Arc<Mutex<Box<dyn ChildWrapper>>>;

/// Those that have not been ended; `None` once no more may start.
static RUNNING: Mutex<Option<Vec<Tree>>> = Mutex::new(Some(Vec::new()));

pub struct Program {
    tree: Tree,
    output: Arc<Mutex<VecDeque<u8>>>,
    gatherer: JoinHandle<()>,
}

/// For a process that is about to exit. Ctrl-C does not reach the programs, which have groups of their own.
pub fn end_all_programs() {
    lock(&RUNNING).take().into_iter().flatten().for_each(|tree| kill(&tree));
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
        command.command_mut().stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).envs([
            ("POSETAPE_ADDRESS", address.to_string()),
            ("POSETAPE_HOST", address.ip().to_string()),
            ("POSETAPE_PORT", address.port().to_string()),
            ("POSETAPE_ROBOT", robot.into()),
            ("POSETAPE_SEED", seed.to_string()),
        ]);
        let mut running = lock(&RUNNING);
        let running = running.as_mut().ok_or_else(|| Error::new("interrupted"))?;
        let child = command.spawn().map_err(|error| Error::new(format!("cannot start the program: {error}")))?;
        let tree = Arc::new(Mutex::new(child));
        running.push(Arc::clone(&tree));
        Ok(Self { tree, output, gatherer })
    }

    /// How it ended, if it has or does so within `patience`.
    pub fn status(&mut self, patience: Duration) -> Option<ExitStatus> {
        let mut status = None;
        wait_until(patience, || {
            // The shell's own: on Windows the whole tree's would wait for whatever it left running.
            status = lock(&self.tree).inner_mut().try_wait().ok().flatten();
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
        let is_ours = |tree: &mut Tree| Arc::ptr_eq(tree, &self.tree);
        if let Some(tree) = running.as_mut().and_then(|running| running.extract_if(.., is_ours).next()) {
            kill(&tree);
            drop(running);
            let _ = lock(&tree).inner_mut().kill();
        }
    }
}

fn kill(tree: &Tree) {
    // It fails only when all of it has ended already.
    let _ = lock(tree).start_kill();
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
fn shell(command_line: &str) -> CommandWrap {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", command_line]);
    let mut command = CommandWrap::from(command);
    command.wrap(process_wrap::std::ProcessGroup::leader());
    command
}

#[cfg(windows)]
fn shell(command_line: &str) -> CommandWrap {
    use std::os::windows::process::CommandExt;

    use process_wrap::std::{CreationFlags, JobObject, KillOnDrop};
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    let mut command = Command::new("cmd");
    // With /S, cmd takes off the outer quotes and leaves the rest as it was typed.
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command_line}\""));
    let mut command = CommandWrap::from(command);
    // With `KillOnDrop`, the system ends the job even if this process is killed.
    command.wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP)).wrap(KillOnDrop).wrap(JobObject);
    command
}
