//! Drives a replay from standard input: by lines, or by keys in a terminal.

use std::io::{self, BufRead};

use crate::cli::console;
use crate::cli::keys::{self, Key};
use crate::pipeline::{Control, Remote};

const SEEK_S: f64 = 5.0;

pub fn obey_lines(remote: Remote) {
    std::thread::spawn(move || {
        for (number, line) in (1..).zip(io::stdin().lock().split(b'\n').map_while(Result::ok)) {
            let line = String::from_utf8_lossy(&line);
            // PowerShell starts what it pipes with a byte order mark.
            match line.trim_start_matches('\u{feff}').trim() {
                "" => {}
                line => match line.parse() {
                    Ok(control) => remote.send(control),
                    Err(error) => console::warn(format!("standard input: line {number}: {line:?}: {error}")),
                },
            }
        }
        remote.send(Control::QuitIfPaused);
    });
}

pub fn obey_keys(remote: Remote) {
    console::note("keys: space pauses, left and right step, down and up seek 5 s, - and + change the speed, q quits");
    std::thread::spawn(move || {
        keys::listen(|key| {
            let at = remote.position();
            match key {
                Key::Plain(' ') if at.is_paused => remote.send(Control::Resume),
                Key::Plain(' ') => {
                    remote.send(Control::Pause);
                    console::note(format!("paused at {:.3} s", at.time_s));
                }
                Key::Right => remote.send(Control::Step(1)),
                Key::Left => remote.send(Control::Back),
                Key::Up => remote.show(at.time_s + SEEK_S),
                Key::Down => remote.show((at.time_s - SEEK_S).max(0.0)),
                Key::Plain('+' | '=') => remote.send(Control::Speed((at.speed * 2.0).min(1e3))),
                Key::Plain('-') => remote.send(Control::Speed((at.speed / 2.0).max(1e-3))),
                Key::Plain('q') => remote.send(Control::Quit),
                Key::Plain(_) => {}
            }
        })
    });
}
