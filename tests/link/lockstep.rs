//! Time moves on `step`.

use std::net::Shutdown;
use std::time::Duration;

use posetape::tape::Reader;
use posetape::{Event, MessageKind, Source};

use crate::peer::{Client, Listening, value, wait_until};
use crate::support::Folder;
use crate::{FLOOD, duel};

/// Drives `blue` of `eurobot` at 0.3 m/s for 1 s. Returns the last odometry, and the `end`.
fn drive_for_a_second(pause: Duration) -> (String, String) {
    let folder = Folder::new();
    let simulator = Listening::start(&folder, "simulate eurobot --duration 1 --robot blue -o run.ptape");
    std::thread::sleep(pause);
    let mut blue = simulator.join("blue");
    blue.send("drive left:f=0.3 right:f=0.3");
    let mut odometry = String::new();
    for _ in 0..10 {
        std::thread::sleep(pause);
        blue.send("step ticks:i=24");
        odometry = blue.next("odometry");
        blue.next("clock");
    }
    let end = blue.line();
    drop(blue);
    assert!(simulator.exits(0).stdout.contains(value(&end, "digest:s")));
    folder.ok(&["verify", "run.ptape"]);
    (odometry, end)
}

#[test]
fn a_second_at_0_3_metres_a_second_reads_0_3_metres_with_or_without_pauses() {
    let (odometry, end) = drive_for_a_second(Duration::ZERO);
    let read = |name| value(&odometry, name).parse::<f64>().unwrap();
    assert!((read("x:f") - 0.3).abs() < 0.03 && read("y:f").abs() < 0.01, "{odometry}");
    assert_eq!(drive_for_a_second(Duration::from_millis(45)), (odometry, end));
}

#[test]
fn the_welcome_lists_the_devices_and_a_step_brings_each_sensors_newest_reading() {
    let folder = duel();
    let simulator = Listening::start(&folder, "simulate duel.json");
    assert!(simulator.address.starts_with("127.0.0.1:"));
    let mut blue = simulator.connect();
    blue.send("hello\nstep ticks:i=0");
    let opening = blue.until("clock");
    assert_eq!(opening[0], "welcome protocol:i=1 dt:f=0.004166666666666667");
    assert!(opening[1].starts_with(r#"device name:s=drive kind:s=differential inputs:s="left:f right:f""#));
    assert_eq!(opening.last().unwrap(), "clock tick:i=0 time:f=0");

    let names =
        |lines: Vec<String>| lines.iter().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ");
    blue.send("step ticks:i=48");
    assert!(names(blue.until("clock")).starts_with("odometry front"));
    // `front`, at 10 Hz, has nothing new four ticks later.
    blue.send("step ticks:i=4");
    assert!(!names(blue.until("clock")).contains("front"));
    blue.send("step ticks:i=9223372036854775807");
    assert_eq!(blue.next("clock"), "clock tick:i=240 time:f=1 last:b=1");
    assert!(blue.line().starts_with("end score:f="));
    assert_eq!(blue.line(), "");
}

#[test]
fn refused_lines_get_an_error_and_change_nothing() {
    let play = |noise: &[(&str, &str)]| {
        let folder = duel();
        let simulator = Listening::start(&folder, "simulate duel.json");
        let mut blue = simulator.join("blue");
        blue.send("drive left:f=0.2 right:f=0.2");
        for (line, words) in noise {
            blue.send(line);
            let error = blue.next("error");
            assert!(error.starts_with("error message:s=\"") && error.contains(words), "{error}");
        }
        blue.send("step ticks:i=240");
        blue.next("end")
    };
    let long = format!("note text:s={}", "a".repeat(200_000));
    let noise = [
        ("drive left=1", "name:type=value"),
        ("drive left:f=1 rigth:f=1", "unknown variable rigth"),
        ("drive left:f=nan", "left is NaN"),
        ("odometry x:f=1", "sensor"),
        ("step ticks:i=-1", "negative"),
        ("step ticks:f=0.5", "ticks:i"),
        ("hello robot:s=yellow", "already drives blue"),
        (&long, "64 KiB"),
    ];
    assert_eq!(play(&noise), play(&[]));
}

#[test]
fn debug_packets_are_stored_and_a_near_miss_is_pointed_out_once() {
    let folder = duel();
    let simulator = Listening::start(&folder, "simulate duel.json -o run.ptape");
    let mut blue = simulator.join("blue");
    blue.send("drvie left:f=1\nstep ticks:i=24\ndrvie left:f=2\nplan goal:s=\"first stack\"\ndrive left:i=1");
    blue.send("step ticks:i=999\nafter_the_end");
    assert!(!blue.until("end").iter().any(|line| line.starts_with("error")));
    drop(blue);
    assert_eq!(simulator.exits(0).stderr.matches("did you mean drive?").count(), 1);

    let (mut reader, mut said) = (Reader::open(folder.path("run.ptape")).unwrap(), Vec::new());
    while let Some(event) = reader.next_event().unwrap() {
        if let Event::Message(message) = event
            && message.robot == "blue"
            && matches!(message.kind, MessageKind::Command | MessageKind::Debug)
        {
            said.push(format!("{} {:?} {}", message.tick, message.kind, message.packet));
        }
    }
    let plan = "24 Debug plan goal:s=\"first stack\"";
    assert_eq!(said, ["0 Debug drvie left:f=1", "24 Debug drvie left:f=2", plan, "24 Command drive left:i=1"]);
}

#[test]
fn two_programs_give_the_same_file_whoever_comes_first_and_however_they_send() {
    let script =
        |ticks: u32| (0..240 / ticks).map(move |n| format!("drive left:f=0.{n} right:f=0.5\nstep ticks:i={ticks}"));
    let record = |play: &dyn Fn(&Listening)| {
        let folder = duel();
        let simulator = Listening::start(&folder, "simulate duel.json --robot yellow --robot blue -o run.ptape");
        play(&simulator);
        simulator.exits(0);
        folder.ok(&["verify", "run.ptape"]);
        folder.read("run.ptape")
    };
    let ahead = record(&|simulator| {
        let clients = [("yellow", 40), ("blue", 24)].map(|(robot, ticks)| {
            let mut client = simulator.join(robot);
            client.send(&script(ticks).collect::<Vec<_>>().join("\n"));
            client.socket.shutdown(Shutdown::Write).unwrap();
            client
        });
        clients.into_iter().for_each(|mut client| drop(client.next("end")));
    });
    let in_turn = record(&|simulator| {
        let converse = |mut client: Client, ticks: u32| {
            for (lines, count) in script(ticks).zip(1..) {
                client.send(&lines);
                assert_eq!(value(&client.next("clock"), "tick:i"), (count * ticks).to_string());
            }
            client.next("end")
        };
        let blue = simulator.join("blue");
        std::thread::scope(|scope| {
            scope.spawn(|| converse(blue, 24));
            converse(simulator.join("yellow"), 40);
        });
    });
    assert!(ahead == in_turn);
}

#[test]
fn a_wrong_hello_is_told_what_to_say_and_may_try_again() {
    let folder = duel();
    let simulator = Listening::start(&folder, "simulate duel.json --robot blue --robot yellow");
    let _blue = simulator.join("blue");
    let mut other = simulator.connect();
    for (line, words) in [
        ("step", "start with hello"),
        ("hello", "blue, yellow"),
        ("hello robot:s=red", "blue, yellow"),
        ("hello robot:s=blue", "already has a program"),
        ("hello robot:s=yellow", "welcome"),
    ] {
        other.send(line);
        let answer = other.line();
        assert!(answer.contains(words), "{line}: {answer}");
    }
}

#[test]
fn a_robot_that_the_scenario_lacks_is_refused() {
    let folder = duel();
    folder.refuses(&["simulate", "duel.json", "--listen", "0", "--robot", "red"], &["\"red\"", "blue, yellow"]);
    folder.refuses(&["simulate", "wander", "--listen", "0"], &["no robot"]);
    folder.refuses(&["simulate", "duel.json", "--robot", "blue"], &["--listen"]);
}

#[test]
fn a_program_may_send_a_whole_match_before_it_reads_anything() {
    let folder = duel();
    let simulator = Listening::start(&folder, &format!("simulate duel.json --duration 3 -o run.ptape {FLOOD}"));
    let mut blue = simulator.join("blue");
    blue.send(&"step\n".repeat(720));
    wait_until("the match is over", || folder.path("run.ptape").exists());
    assert_eq!(blue.until("end").iter().filter(|line| line.starts_with("clock")).count(), 720);
}
