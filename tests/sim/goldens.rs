//! Every built-in scenario, and a scene for each other model, against golden/simulations, whose format golden/README.md describes.
//! They run through the binary, so that `POSETAPE_COMMAND` can put another platform to the test.

use std::collections::BTreeSet;
use std::fmt::Write;

use posetape::{Source, tape};

use crate::played::Played;
use crate::support::{Folder, project};

const BLESS: &str = "POSETAPE_BLESS=1 cargo test --test sim";
const FRAMES_PER_LINE: usize = 60;
const CHECKPOINTS: usize = 30;

fn is_blessing() -> bool {
    std::env::var_os("POSETAPE_BLESS").is_some()
}

/// Compares a text with its file in the repository, or writes that file when blessing.
pub fn assert_pinned(path: &str, actual: &str, explain: impl Fn(&str, &str) -> String) {
    if is_blessing() {
        return std::fs::write(project(path), actual).unwrap();
    }
    let pinned = std::fs::read_to_string(project(path)).unwrap();
    assert!(pinned == actual, "{path}: {}\nIf that is meant, run: {BLESS}", explain(&pinned, actual));
}

/// Twelve bits of a running checksum, as two characters.
fn mark(checksum: &crc32fast::Hasher) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    [0, 6].map(|shift| char::from(DIGITS[(checksum.clone().finalize() >> shift) as usize % 64])).iter().collect()
}

/// Runs `simulate` with these arguments, and writes out what a golden pins of it.
fn describe(arguments: &str) -> String {
    let folder = Folder::new();
    if let Some(scene) = arguments.split(' ').next().filter(|first| first.ends_with(".json")) {
        folder.write(scene, std::fs::read(project(&format!("tests/sim/scenes/{scene}"))).unwrap());
        for named in ["rover.urdf", "wedge.obj", "corner.stl"] {
            folder.write(named, std::fs::read(project(&format!("fuzz/seeds/{named}"))).unwrap());
        }
    }
    let digest = folder.ok(&[&["simulate", "-o", "run.ptape"], &arguments.split(' ').collect::<Vec<_>>()[..]].concat());
    let mut file = tape::Reader::open(folder.path("run.ptape")).unwrap();
    let readings = file.stored_digests().unwrap().readings.map_or("none".into(), |digest| digest.to_string());
    let (objects, played) = (file.header().objects.clone(), Played::of(&mut file));
    let (frames, period) = (played.frames.len(), played.frames.len().div_ceil(CHECKPOINTS));
    let mut text = format!("digest {}\nreadings {readings}\ncheckpoints {period}\n", digest.trim());

    let (mut whole, mut running, mut marks) = (crc32fast::Hasher::new(), blake3::Hasher::new(), String::new());
    let mut each = vec![(crc32fast::Hasher::new(), String::new()); objects.len()];
    for (done, frame) in (1..).zip(&played.frames) {
        for (transform, (checksum, marks)) in frame.iter().zip(&mut each) {
            let channels = transform.channels();
            let bytes = bytemuck::cast_slice(&channels);
            [&mut whole, &mut *checksum].into_iter().for_each(|checksum| checksum.update(bytes));
            running.update(bytes);
            if done % period == 0 || done == frames {
                *marks += &mark(checksum);
            }
        }
        marks += &mark(&whole);
        if done % FRAMES_PER_LINE == 0 || done == frames {
            writeln!(text, "frames {} {}", &running.finalize().to_hex()[..16], std::mem::take(&mut marks)).unwrap();
        }
    }
    for (index, (object, (_, marks))) in objects.iter().zip(each).enumerate() {
        writeln!(text, "object {} {marks}", object.name).unwrap();
        for frame in [frames / 3, frames - 1] {
            let values = played.frames[frame][index].channels().map(|value| value.to_string());
            writeln!(text, "  pose {} {frame} {}", object.name, values[..7].join(" ")).unwrap();
        }
    }
    text
}

/// The words after `key`, in each line that starts with it.
fn lines<'a>(text: &'a str, key: &str) -> Vec<Vec<&'a str>> {
    let all = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    all.filter(|words| words.first() == Some(&key)).map(|words| words[1..].to_vec()).collect()
}

fn first_changed_mark(pinned: &str, actual: &str) -> Option<usize> {
    pinned.bytes().zip(actual.bytes()).position(|(pinned, actual)| pinned != actual).map(|index| index / 2)
}

/// Names the first frame that differs, and the first object seen to differ at a checkpoint.
fn first_change(pinned: &str, actual: &str) -> String {
    let [before, now] =
        [pinned, actual].map(|text| lines(text, "frames").iter().map(|words| words[1]).collect::<String>());
    let objects = lines(pinned, "object").into_iter().zip(lines(actual, "object"));
    let changed = objects.filter_map(|(before, now)| Some((first_changed_mark(before[1], now[1])?, before[0])));
    let (Some(frame), Some((checkpoint, name))) = (first_changed_mark(&before, &now), changed.min_by_key(|own| own.0))
    else {
        let line = pinned.lines().zip(actual.lines()).find(|(before, now)| before != now);
        return format!("no pose moved, but the readings, the scores, the names or the length did: {line:?}");
    };
    let poses =
        |text| lines(text, "pose").into_iter().filter(|words| words[0] == name).map(|words| words[1..].join(" "));
    let poses = poses(pinned).zip(poses(actual)).map(|(before, now)| format!("\n  was {before}\n  now {now}"));
    let by_frame = (checkpoint + 1) * lines(pinned, "checkpoints")[0][0].parse::<usize>().unwrap() - 1;
    format!(
        "frame {frame} is the first to differ; {name} is the first object, by frame {by_frame}{}",
        poses.collect::<String>()
    )
}

macro_rules! goldens {
    ($($name:ident: $arguments:literal,)*) => {
        const GOLDENS: &[(&str, &str)] = &[$((stringify!($name), $arguments)),*];
        $(
            #[test]
            fn $name() {
                let text = format!("simulate {}\n{}", $arguments, describe($arguments));
                assert_pinned(concat!("golden/simulations/", stringify!($name), ".txt"), &text, first_change);
            }
        )*
    };
}

goldens! {
    wander_0: "wander",
    wander_7: "wander --seed 7",
    wander_8: "wander --seed 8 -n 20 --rate 59.94",
    pile_0: "pile",
    pile_1: "pile --seed 1 -n 32 --duration 3",
    pile_2: "pile --seed 2 -n 32 --duration 3 --rate 72",
    calibration_0: "calibration",
    calibration_1: "calibration --seed 1 --rate 90",
    warehouse_0: "warehouse",
    warehouse_1: "warehouse --seed 1 --duration 8",
    warehouse_2: "warehouse --seed 2 --duration 1 --rate 1000",
    eurobot_0: "eurobot",
    eurobot_1: "eurobot --seed 1 --duration 15",
    eurobot_2: "eurobot --seed 2 --duration 15 --rate 30",
    tracks_0: "tracks",
    tracks_1: "tracks --seed 1 --rate 30",
    omni_0: "omni",
    omni_1: "omni --seed 1 --duration 8",
    legs_0: "legs",
    legs_1: "legs --seed 1 --duration 5",
    sorter_0: "sorter",
    sorter_1: "sorter --seed 1",
    stacker_0: "stacker --rate 30",
    stacker_1: "stacker --seed 1 --duration 10",
    participant_0: "participant --duration 11",
    participant_1: "participant --seed 1 --duration 6",
    workshop_0: "workshop.json",
    workshop_1: "workshop.json --seed 1",
    ramp: "ramp.json --set objects.r.devices.drive.model=rolling --set objects.r.shapes.0.position.2=0.17",
    rolling_can: "rolling-can.json --set solver.precise_rolling=true --duration 3",
    rolling_can_usual: "rolling-can.json --duration 3",
    pinch: "pinch-default-motors.json --duration 1",
    grip: "grip-two-levels.json --duration 1",
    rover: "rover.json",
    plate: "ball-through-robot-plate.json --set objects.ball.elasticity=0.5",
}

fn first_words<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    lines.filter_map(|line| line.split(' ').next()).collect()
}

#[test]
fn every_built_in_scenario_has_goldens() {
    let listed = Folder::new().ok(&["scenarios"]);
    let built_in = GOLDENS.iter().map(|(_, arguments)| *arguments).filter(|arguments| !arguments.contains(".json"));
    assert_eq!(first_words(listed.lines()), first_words(built_in));
}

#[test]
fn one_ulp_of_gravity_fails_a_golden_and_names_the_first_frame_and_object() {
    let arguments = "pile --seed 1 -n 32 --duration 3";
    let changed = format!("{arguments} --set gravity={}", 9.81_f32.next_up());
    let said = first_change(&describe(arguments), &describe(&changed));

    let play = |line: &str| {
        let folder = Folder::new();
        folder.ok(&format!("simulate -o run.ptape {line}").split(' ').collect::<Vec<_>>());
        Played::of(&mut tape::Reader::open(folder.path("run.ptape")).unwrap()).frames
    };
    let frame = play(arguments).iter().zip(play(&changed)).position(|(one, other)| *one != other).unwrap();
    assert!(said.starts_with(&format!("frame {frame} is the first to differ; Cube_")), "{said}");
}

#[test]
fn the_recordings_verify_and_conform() {
    for (name, arguments) in [
        ("wander", "wander --seed 7"),
        ("calibration", "calibration"),
        ("warehouse", "warehouse"),
        ("eurobot", "eurobot --duration 15 --rate 30"),
    ] {
        let (folder, path) = (Folder::new(), project(&format!("recordings/{name}.ptape")));
        if is_blessing() {
            folder.ok(&[&["simulate", "--force", "-o", &path], &arguments.split(' ').collect::<Vec<_>>()[..]].concat());
        }
        folder.write("run.ptape", std::fs::read(path).unwrap());
        assert!(folder.ok(&["verify", "run.ptape"]).contains("the same bits"));
        folder.ok(&["validate", "run.ptape", "--strict"]);
    }
}
