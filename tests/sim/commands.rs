//! `simulate`, `scenarios` and `verify`, as a user runs them.

use std::fs::File;

use posetape::{Event, Header, Message, MessageKind, Sink, Source, Values, tape};

use crate::played::{Played, assert_near};
use crate::support::Folder;

fn read(folder: &Folder, name: &str) -> Played {
    Played::of(&mut tape::Reader::open(folder.path(name)).unwrap())
}

#[test]
fn a_seed_gives_the_same_bytes_twice_and_another_seed_does_not() {
    let folder = Folder::new();
    let run = |seed, name| (folder.ok(&["simulate", "--seed", seed, "-o", name]), folder.read(name));
    let (first, again, other) = (run("7", "a.ptape"), run("7", "b.ptape"), run("8", "c.ptape"));
    assert!(first == again && first.0 != other.0 && first.1 != other.1);
    assert_eq!(folder.ok(&["simulate", "--seed", "7"]), first.0);
    assert_ne!(folder.ok(&["simulate", "--seed", "-7"]), first.0);
    assert_eq!(folder.json(&["info", "a.ptape", "--json"])["digest"], first.0.trim());
}

#[test]
fn the_extension_chooses_another_format_of_the_same_run() {
    let folder = Folder::new();
    let [tape, table] = ["a.ptape", "a.csv"].map(|name| folder.ok(&["simulate", "--duration", "1", "-o", name]));
    assert!(tape == table && folder.read("a.csv").starts_with(b"time,Enemy_00_PosX"));
    folder.ok(&["diff", "a.ptape", "a.csv"]);
}

#[test]
fn options_override_the_scenario() {
    let folder = Folder::new();
    let changes = ["--set", "gravity=1.62", "--set", "objects.Cube.position[1]=9", "--set", "objects.0.group.jitter=0"];
    folder
        .ok(&[&["simulate", "pile", "-n", "1", "-r", "59.94", "--duration", "2", "-o", "a.ptape"], &changes[..]]
            .concat());
    let played = read(&folder, "a.ptape");
    assert_eq!((played.header.objects.len(), played.header.rate_hz, played.frames.len()), (1, 59.94, 120));
    assert_near(played.position("Cube_00", 1.0), [0.0, 9.0 - 0.81, 0.0], 0.005);
    folder.ok(&["verify", "a.ptape"]);
}

#[test]
fn a_wrong_command_line_is_refused_with_the_cause() {
    let folder = Folder::new();
    for (line, words) in [
        ("simulate wnader", &["wnader", "\"wander\"?"][..]),
        ("simulate lost.json", &["lost.json: cannot open"]),
        ("simulate --set gravty=1", &["--set: gravty", "\"gravity\"?"]),
        ("simulate pile --set objects.Cueb.mass=1", &["\"Cube\"?"]),
        ("simulate pile --set objects[3].mass=1", &["no item 3"]),
        ("simulate pile --set objects.Cube.mass=heavy", &["objects[0].mass: expected a number"]),
        ("simulate --set gravity", &["PATH=VALUE"]),
        ("simulate -n 10001", &["10000"]),
        ("simulate calibration -n 3", &["no group"]),
        ("simulate --duration 0.001", &["not even one frame"]),
        ("scenarios piel", &["\"pile\"?"]),
    ] {
        folder.refuses(&line.split(' ').collect::<Vec<_>>(), words);
    }
}

#[test]
fn an_output_is_replaced_only_with_force_and_only_by_a_whole_file() {
    let folder = Folder::new();
    folder.write("a.ptape", "mine");
    folder.refuses(&["simulate", "-o", "a.ptape"], &["--force"]);
    folder.refuses(&["simulate", "-o", "a.ptape", "--force", "--duration", "0.001"], &["frame"]);
    assert_eq!((folder.read("a.ptape"), std::fs::read_dir(folder.path("")).unwrap().count()), (b"mine".into(), 1));
    folder.ok(&["simulate", "-o", "a.ptape", "--force"]);
    folder.ok(&["verify", "a.ptape"]);
}

/// Writes a changed copy of a short `tracks` run, with sound checksums and digests.
fn forge(folder: &Folder, header: fn(&mut Header), sample: fn(usize, &mut [f32]), message: fn(&mut Message)) {
    folder.ok(&["simulate", "tracks", "--duration", "1", "-o", "true.ptape", "--force"]);
    let mut source = tape::Reader::open(folder.path("true.ptape")).unwrap();
    let (mut changed, mut frames) = (source.header().clone(), 0..);
    header(&mut changed);
    let mut file = tape::Writer::new(File::create(folder.path("forged.ptape")).unwrap(), &changed).unwrap();
    while let Some(event) = source.next_event().unwrap() {
        if let Event::Message(own) = event {
            let mut own = own.clone();
            message(&mut own);
            file.write(Event::Message(&own)).unwrap();
        } else if let Event::Sample(posetape::Sample { time_s, values: Values::Float32(values), .. }) = event {
            let mut values = values.to_vec();
            sample(frames.next().unwrap(), &mut values);
            file.write(Event::sample(time_s, &values)).unwrap();
        }
    }
    file.finish().unwrap();
}

#[test]
fn verify_names_the_frame_and_object_that_are_one_ulp_off() {
    let folder = Folder::new();
    forge(
        &folder,
        |_| (),
        |frame, values| values[12] = if frame == 42 { values[12].next_up() } else { values[12] },
        |_| (),
    );
    let said = folder.exits(1, &["verify", "forged.ptape"]).stdout;
    assert!(said.contains("frame 42") && said.contains("crate_00 PosZ"), "{said}");
}

#[test]
fn verify_finds_a_changed_reading_score_or_command() {
    fn spoil<const KIND: usize>(message: &mut Message) {
        if message.kind == [MessageKind::Reading, MessageKind::Score, MessageKind::Command][KIND] {
            message.packet.variables[0].1 = 0.123.into();
        }
    }
    let folder = Folder::new();
    for (message, word) in [(spoil::<0> as fn(&mut Message), "reading"), (spoil::<1>, "score"), (spoil::<2>, "command")]
    {
        forge(&folder, |_| (), |_, _| (), message);
        assert!(folder.exits(1, &["verify", "forged.ptape"]).stdout.contains(word));
    }
}

#[test]
fn verify_tells_another_seed_from_another_engine_and_from_no_simulation() {
    let folder = Folder::new();
    let verify = |header, code| {
        forge(&folder, header, |_, _| (), |_| ());
        let ran = folder.exits(code, &["verify", "forged.ptape"]);
        ran.stdout + &ran.stderr
    };
    assert!(verify(|header| header.provenance.as_mut().unwrap().seed = 1, 1).contains("frame 0"));
    let said = verify(|header| header.provenance.as_mut().unwrap().engine_version = 99, 0);
    assert!(said.contains("the same bits; engine version 99 made it"), "{said}");
    let other = |header: &mut Header| {
        let provenance = header.provenance.as_mut().unwrap();
        (provenance.engine_version, provenance.seed) = (99, 1);
    };
    let said = verify(other, 2);
    assert!(said.contains("engine version 99 made it, and this is 3") && said.contains("frame 0"), "{said}");
    assert!(verify(|header| header.provenance = None, 0).contains("not simulated"));
}

#[test]
fn verify_fails_a_cut_or_damaged_file_and_refuses_another_kind() {
    let folder = Folder::new();
    folder.ok(&["simulate", "-o", "a.ptape"]);
    let mut bytes = folder.read("a.ptape");
    folder.write("cut.ptape", &bytes[..bytes.len() - 3]);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    folder.write("flipped.ptape", bytes);
    for name in ["cut.ptape", "flipped.ptape"] {
        assert!(folder.exits(1, &["verify", name]).stdout.contains("FAILED"));
    }
    folder.write("a.csv", "time,x\n0,1\n");
    folder.refuses(&["verify", "a.csv"], &["a.csv"]);
}
