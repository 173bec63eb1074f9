//! Programs that are absent, silent, too talkative or gone.

use std::io::Write;

use crate::duel;
use crate::peer::{Client, Listening, words};

/// The program takes one step, then misbehaves. The run must say `cause`, and keep a whole file.
fn drops_out(options: &str, cause: &str, misbehave: impl FnOnce(Client)) {
    let folder = duel();
    let simulator = Listening::start(&folder, &format!("simulate duel.json -o run.ptape {options}"));
    let mut blue = simulator.join("blue");
    blue.send("drive left:f=0.1 right:f=0.1\nstep ticks:i=24");
    blue.next("clock");
    misbehave(blue);
    let said = simulator.exits(2).stderr;
    assert!(said.contains(&format!("error: robot blue: at tick 24 (0.100 s) the program {cause}")), "{said}");
    let info = folder.json(&["info", "run.ptape", "--json"]);
    assert_eq!((&info["complete"], &info["frames"]), (&true.into(), &60.into()));
    folder.ok(&["verify", "run.ptape"]);
}

#[test]
fn a_program_that_leaves_is_reported_and_the_recording_is_whole() {
    drops_out("", "closed the connection", drop);
}

#[test]
fn a_silent_program_is_told_why_it_is_dropped() {
    drops_out("--link-timeout 1.5", "sent no step for 1.5 s", |mut blue| assert!(blue.line().contains("sent no step")));
}

#[test]
fn chatter_does_not_put_the_timeout_off() {
    drops_out("--link-timeout 1.5", "sent no step for 1.5 s", |mut blue| {
        while blue.socket.write_all(b"thinking\nstep ticks:i=0\n").is_ok() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    });
}

#[test]
fn a_flood_between_two_steps_meets_the_limit() {
    drops_out("", "went above the limit of 100000 lines or 8 MiB", |mut blue| {
        let line = format!("dump text:s=\"{}\"\n", "a".repeat(60_000));
        while blue.socket.write_all(line.as_bytes()).is_ok() {}
    });
}

#[test]
fn the_other_program_plays_on_to_the_end() {
    let folder = duel();
    let simulator = Listening::start(&folder, "simulate duel.json --robot blue --robot yellow");
    let mut yellow = simulator.join("yellow");
    drop(simulator.join("blue"));
    yellow.send("step ticks:i=240");
    yellow.next("end");
    drop(yellow);
    assert!(simulator.exits(2).stderr.contains("robot blue: at tick 0"));
}

#[test]
fn with_no_program_at_all_the_old_file_stays() {
    let folder = duel();
    folder.write("run.ptape", "old");
    for pace in ["", "--speed 1"] {
        let arguments = format!("simulate duel.json --listen 0 --link-timeout 0.1 -o run.ptape --force {pace}");
        folder.refuses(&words(&arguments), &["robot blue: no program said hello within 0.1 s", "--link-timeout"]);
        assert_eq!(folder.read("run.ptape"), b"old");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_wait_that_has_no_limit() {
    let folder = duel();
    let simulator = Listening::start(&folder, "simulate duel.json --link-timeout 0 -o run.ptape");
    let _blue = simulator.join("blue");
    simulator.interrupt();
    simulator.exits(130);
    assert!(!folder.path("run.ptape").exists());
}
