//! Time moves by itself.

use crate::peer::{Client, Listening, value, wait_until};
use crate::{FLOOD, duel};

fn drives_off(client: &mut Client) {
    client.send("drive left:f=0.5 right:f=0.5\nstep ticks:i=1");
    while value(&client.next("odometry"), "x:f").parse::<f64>().unwrap() < 0.01 {}
}

#[test]
fn readings_come_at_their_rates_and_the_run_verifies() {
    let folder = duel();
    let simulator = Listening::start(&folder, "simulate duel.json --speed 1 --duration 2 -o run.ptape");
    let mut blue = simulator.join("blue");
    drives_off(&mut blue);
    let from_s: f64 = value(&blue.next("clock"), "time:f").parse().unwrap();
    let lines = blue.until("end");
    for (name, rate_hz) in [("odometry ", 60.0), ("front ", 10.0), ("error ", 0.0)] {
        let count = lines.iter().filter(|line| line.starts_with(name)).count() as f64;
        assert!((count - rate_hz * (2.0 - from_s)).abs() < 1.0, "{count} of {name}after {from_s} s");
    }
    drop(blue);
    simulator.exits(0);
    folder.ok(&["verify", "run.ptape"]);
}

#[test]
fn a_program_may_leave_and_another_take_its_place() {
    let folder = duel();
    let simulator = Listening::start(&folder, "simulate duel.json --speed 1 --duration 1000");
    drop(simulator.join("blue"));
    let mut second = simulator.connect();
    wait_until("the robot is free", || {
        second.send("hello");
        second.line().starts_with("welcome")
    });
    drives_off(&mut second);
}

#[test]
fn a_program_that_reads_nothing_holds_nothing_up() {
    let folder = duel();
    let simulator = Listening::start(&folder, &format!("simulate duel.json --speed 100 --duration 4 {FLOOD}"));
    let _blue = simulator.join("blue");
    assert_eq!(simulator.exits(0).stderr.matches("is not keeping up").count(), 1);
}
