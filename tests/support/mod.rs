//! Runs the `posetape` binary in a folder of its own, as a user would.

#![allow(dead_code, reason = "each test program uses a part of this")]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A temporary working folder.
pub struct Folder(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A path in the repository, as an argument.
pub fn project(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `POSETAPE_COMMAND` puts another build to the test, with its emulator: `wine posetape.exe`.
    pub fn command(&self, args: &[&str]) -> Command {
        let other = std::env::var("POSETAPE_COMMAND").unwrap_or_default();
        let mut words = other.split_whitespace();
        let mut command = Command::new(words.next().unwrap_or(env!("CARGO_BIN_EXE_posetape")));
        command.args(words).args(args).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        let output = self.command(args).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code().unwrap(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Runs a command that must exit with `code`.
    #[track_caller]
    pub fn exits(&self, code: i32, args: &[&str]) -> Ran {
        let ran = self.run(args);
        assert_eq!(ran.code, code, "posetape {args:?}\n{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.exits(0, args).stdout
    }

    /// Runs a command that must be refused with a message that holds each of `words`.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], words: &[&str]) {
        let message = self.exits(2, args).stderr;
        for word in words {
            assert!(message.contains(word), "posetape {args:?}: no {word:?} in\n{message}");
        }
    }

    /// Runs a command that must succeed and print JSON.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(args)).unwrap()
    }
}
