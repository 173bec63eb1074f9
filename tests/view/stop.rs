//! Ctrl-C of a simulation that is being watched.

use posetape::{Event, Sink, Source, tape};
use rustix::process::{Pid, Signal, kill_process};

use crate::serve::watch;
use crate::support::Folder;

/// Interrupts the command once it has shown this frame, and returns its exit status.
fn interrupt(folder: &Folder, args: &[&str], frame: u64) -> Option<i32> {
    let (mut process, mut page) = watch(folder, args);
    loop {
        let answer = page.send("{}".into()).and_then(|()| page.read()).unwrap().into_data();
        let mut values = serde_json::Deserializer::from_slice(&answer[4..]).into_iter::<serde_json::Value>();
        if values.next().unwrap().unwrap()["picture"]["frame"].as_u64() >= Some(frame) {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&process), Signal::INT).unwrap();
    process.wait().unwrap().code()
}

fn is_windows() -> bool {
    std::env::var("POSETAPE_COMMAND").is_ok_and(|command| command.ends_with(".exe"))
}

#[test]
fn a_stopped_run_verifies_only_as_long_as_it_ends_by_saying_so() {
    if is_windows() {
        return;
    }
    let folder = Folder::new();
    assert_eq!(interrupt(&folder, &["simulate", "eurobot", "-o", "run.ptape"], 10), Some(0));
    assert!(folder.ok(&["verify", "run.ptape"]).contains("a second simulation gives the same bits"));

    for (name, stops, words) in [("cut.ptape", 0, "recorded the end"), ("more.ptape", 2, "after it was stopped")] {
        let mut file = tape::Reader::open(folder.path("run.ptape")).unwrap();
        let mut copy = tape::Writer::new(std::fs::File::create(folder.path(name)).unwrap(), file.header()).unwrap();
        while let Some(event) = file.next_event().unwrap() {
            let is_stop = matches!(event, Event::Message(message) if message.packet.name == "stopped");
            (0..if is_stop { stops } else { 1 }).for_each(|_| copy.write(event).unwrap());
        }
        copy.finish().unwrap();
        assert!(folder.exits(1, &["verify", name]).stdout.contains(words), "{name}");
    }
}

#[test]
fn a_run_that_is_stopped_before_it_has_begun_replaces_nothing() {
    if is_windows() {
        return;
    }
    let folder = Folder::new();
    folder.write("run.ptape", "precious");
    let waiting = ["simulate", "eurobot", "--listen", "0", "-o", "run.ptape", "--force"];
    assert_eq!(interrupt(&folder, &waiting, 0), Some(2));
    assert_eq!(folder.read("run.ptape"), b"precious");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}
