//! `monitor`.

use posetape::tape::Reader;
use posetape::{Event, Source, Values};

use crate::peer::{Listening, wait_until};
use crate::support::Folder;

#[derive(Debug, Default)]
struct Recorded {
    objects: Vec<String>,
    samples: Vec<Vec<f32>>,
    messages: Vec<String>,
    is_complete: bool,
}

/// Empty while the file cannot be read yet.
fn read(folder: &Folder) -> Recorded {
    let mut recorded = Recorded::default();
    let Ok(mut reader) = Reader::open(folder.path("run.ptape")) else { return recorded };
    recorded.objects = reader.header().objects.iter().map(|own| format!("{} {}", own.name, own.entity_type)).collect();
    while let Some(event) = reader.next_event().unwrap() {
        match event {
            Event::Sample(posetape::Sample { values: Values::Float32(values), .. }) => {
                recorded.samples.push(values.into())
            }
            Event::Message(message) => recorded.messages.push(format!("{} {}", message.robot, message.packet)),
            other => panic!("{other:?}"),
        }
    }
    Recorded { is_complete: reader.is_complete(), ..recorded }
}

#[test]
fn objects_that_come_late_join_the_one_recording() {
    let folder = Folder::new();
    let monitor = Listening::start(&folder, "monitor -o run.ptape");
    let mut blue = monitor.join("blue");
    blue.send("battery volts:f=11.8\npose object:s=blue x:f=1 y:f=2 theta:f=0");
    wait_until("blue is recorded", || !read(&folder).samples.is_empty());
    monitor.connect().send("pose object:s=ball type:s=Target x:f=3 y:f=4 z:f=5");
    wait_until("the ball is recorded", || read(&folder).objects.len() == 2);
    blue.send("pose object:s=blue x:f=6 y:f=7\nhello robot:s=blue");
    blue.next("welcome");
    monitor.interrupt();
    let printed = monitor.exits(0).stdout;

    let Recorded { objects, samples, messages, is_complete } = read(&folder);
    assert_eq!((objects, is_complete), (vec!["blue Neutral".into(), "ball Target".into()], true));
    let positions = |sample: &[f32]| [&sample[..3], &sample[10..13]].concat();
    assert_eq!(positions(&samples[0]), [-2.0, 0.0, 1.0, -4.0, 5.0, 3.0]);
    assert_eq!(positions(samples.last().unwrap()), [-7.0, 0.0, 6.0, -4.0, 5.0, 3.0]);
    assert_eq!(messages.len(), 4);
    assert_eq!(messages[0], "blue battery volts:f=11.8");
    assert_eq!(printed.lines().map(|line| line.split_once(' ').unwrap().1).collect::<Vec<_>>(), messages);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_killed_monitor_leaves_what_it_had_flushed() {
    let folder = Folder::new();
    let mut monitor = Listening::start(&folder, "monitor -o run.ptape");
    monitor.connect().send("pose object:s=blue x:f=1 y:f=2");
    wait_until("a sample is on disk", || !read(&folder).samples.is_empty());
    monitor.kill();
    let recorded = read(&folder);
    assert_eq!((&recorded.samples[0][..3], recorded.is_complete), (&[-2.0, 0.0, 1.0][..], false));
}

#[test]
fn a_wrong_line_is_answered_and_terminal_commands_stay_text() {
    let folder = Folder::new();
    let monitor = Listening::start(&folder, "monitor");
    let mut robot = monitor.connect();
    robot.send("note text:s=\"\\u001b[2J\\u009b\"\npose object:s=a x:f=1,5 y:f=0\npose object:s=a\nhello");
    assert_eq!(robot.line(), r#"error message:s="pose: x: '1,5' is not a number written like 1.5""#);
    assert_eq!(robot.line(), r#"error message:s="pose: it needs object:s, x:f and y:f""#);
    assert_eq!(robot.line(), "welcome protocol:i=1 dt:f=0");
    monitor.interrupt();
    let ran = monitor.exits(0);
    assert_eq!(ran.stderr.matches("warning").count(), 1, "{}", ran.stderr);
    assert!(ran.stdout.contains("note text:s=") && !ran.stdout.contains(['\x1b', '\u{9b}']), "{}", ran.stdout);
}

#[test]
fn a_web_page_cannot_post_packets() {
    let folder = Folder::new();
    let monitor = Listening::start(&folder, "monitor");
    let mut browser = monitor.connect();
    browser.send("POST / HTTP/1.1\r\nHost: localhost\r\n\r\npose object:s=a x:f=1 y:f=1");
    while !browser.line().is_empty() {}
    monitor.interrupt();
    assert_eq!(monitor.exits(0).stdout, "");
}

#[test]
fn the_sixty_fifth_connection_is_refused_with_the_limit() {
    let folder = Folder::new();
    let monitor = Listening::start(&folder, "monitor");
    let _present: Vec<_> = (0..64).map(|_| monitor.join("a")).collect();
    assert!(monitor.connect().line().contains("limit of 64 connections"));
}

#[test]
fn declared_objects_are_there_from_the_first_frame() {
    let folder = Folder::new();
    Listening::start(&folder, "monitor -o run.ptape --object a --object b=Enemy --duration 0.1 -r 50").exits(0);
    let recorded = read(&folder);
    assert_eq!((recorded.objects, recorded.samples.len()), (vec!["a Neutral".into(), "b Enemy".into()], 5));
}

#[test]
fn what_cannot_work_is_refused_before_any_file_is_made() {
    let folder = Folder::new();
    let first = Listening::start(&folder, "monitor");
    folder.refuses(&["monitor", "--listen", &first.address, "-o", "run.ptape"], &["cannot listen", "port 0"]);
    folder.refuses(&["monitor", "--listen", "99999", "-o", "run.ptape"], &["cannot listen on 99999"]);
    folder.refuses(&["monitor", "--listen", "0", "-o", "run.csv"], &["run.csv", "convert"]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}
