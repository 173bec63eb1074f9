//! `trials`.

use serde_json::Value;

use crate::duel;
use crate::peer::words;
use crate::support::Folder;

fn trials(folder: &Folder, options: &str) -> String {
    folder.ok(&words(&format!("trials duel.json {options}")))
}

fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn jobs_shards_and_the_viewer_change_no_result() {
    let folder = duel();
    let whole = trials(&folder, "--seeds 3..8 --jobs 1");
    assert_eq!(parsed(&whole).iter().map(|line| line["seed"].clone()).collect::<Vec<_>>(), [3, 4, 5, 6, 7]);
    assert_eq!(trials(&folder, "--seeds 3..8 --jobs 4"), whole);
    assert_eq!(trials(&folder, "--seeds 3..8 --view-listen 0 --no-open --speed 50"), whole);
    let shards = trials(&folder, "--seeds 3..8 --shard 1/2") + &trials(&folder, "--seeds 3..8 --shard 2/2");
    let mut lines: Vec<_> = shards.lines().collect();
    lines.sort_unstable();
    assert_eq!(lines, whole.lines().collect::<Vec<_>>());
}

#[test]
fn a_trial_is_the_simulation_of_its_seed() {
    let folder = duel();
    let ran = folder.exits(0, &words("trials duel.json --seeds 1..3 --keep kept/matches"));
    let lines = parsed(&ran.stdout);
    let simulated = folder.ok(&words("simulate duel.json --seed 2 -o two.ptape"));
    assert!(simulated.contains(lines[1]["digest"].as_str().unwrap()));
    assert!(folder.read("kept/matches/seed-2.ptape") == folder.read("two.ptape"));
    assert_eq!(lines[0]["score"], lines[0]["scores"]["blue"]);
    let [first, second] = [0, 1].map(|index| lines[index]["score"].as_f64().unwrap());
    assert!(first != second && ran.stderr.contains(&format!("mean   {:.3}", (first + second) / 2.0)), "{}", ran.stderr);

    // Its script drives it 0.1 m, at 10 points a metre.
    let yellow = parsed(&trials(&folder, "--seeds 1..2 --robot yellow"))[0]["score"].as_f64().unwrap();
    assert!((yellow - 1.0).abs() < 0.05, "{yellow}");
    folder.refuses(&words("trials duel.json --seeds 1..3 --keep kept/matches"), &["seed-1.ptape", "--force"]);
}

#[test]
fn a_cut_output_resumes_to_the_same_bytes_and_only_for_the_same_scenario() {
    let folder = duel();
    let whole = trials(&folder, "--seeds 0..4");
    let cut = &whole[..whole.len() * 5 / 8];
    folder.write("out.jsonl", cut);
    for (options, cause) in [
        ("--seeds 0..4", "--resume"),
        ("--seeds 0..4 --resume --set gravity=5", "another scenario"),
        ("--seeds 0..4 --resume --robot yellow", "another scenario"),
        ("--seeds 1..4 --resume", "out.jsonl:1: this is seed 0"),
    ] {
        folder.refuses(&words(&format!("trials duel.json -o out.jsonl {options}")), &[cause]);
        assert_eq!(folder.read("out.jsonl"), cut.as_bytes());
    }
    let said = folder.exits(0, &words("trials duel.json --seeds 0..4 -o out.jsonl --resume")).stderr;
    assert!(said.contains("after 2 trials") && said.contains("4 trials"), "{said}");
    assert_eq!(folder.read("out.jsonl"), whole.as_bytes());
}

#[cfg(unix)]
#[test]
fn an_interrupted_replacement_leaves_the_old_results_and_can_be_resumed() {
    let folder = duel();
    folder.write("out", "old");
    let mut child = folder.command(&words("trials duel.json --seeds 0..1000000 -o out --force")).spawn().unwrap();
    let partial = || std::fs::read_to_string(folder.path("out.partial")).unwrap_or_default();
    crate::peer::wait_until("a trial is done", || partial().contains('\n'));
    crate::peer::interrupt(&child);
    assert_eq!((child.wait().unwrap().code(), folder.read("out")), (Some(130), b"old".into()));
    let seeds = format!("--seeds 0..{}", partial().lines().count() + 1);
    trials(&folder, &format!("{seeds} -o out --resume"));
    assert_eq!((folder.read("out"), partial()), (trials(&folder, &seeds).into(), String::new()));
}

#[test]
fn wrong_options_are_refused() {
    let folder = duel();
    for (options, cause) in [
        ("--seeds 5..5", "excluded"),
        ("--seeds 10", "0..1000"),
        ("--seeds 0..2 --shard 0/2", "from 1"),
        ("--seeds 0..2 --jobs 0", "--jobs"),
        ("--seeds 0..2 --seed 1", "--seeds"),
        ("--seeds 0..2 --robot red", "blue, yellow"),
        ("--seeds 0..2 --program a --program b", "one for each"),
        ("--seeds 0..2 --resume", "--output"),
    ] {
        folder.refuses(&words(&format!("trials duel.json {options}")), &[cause]);
    }
}

#[test]
fn a_program_that_never_connects_fails_with_its_last_words() {
    let ran = duel().exits(2, &["trials", "duel.json", "--seeds", "0..1", "--program", "echo no battery&& exit 3"]);
    let line = &parsed(&ran.stdout)[0];
    let error = line["error"].as_str().unwrap();
    assert!(line["score"].is_null() && error.contains("without saying hello") && error.ends_with(" 3"), "{line}");
    assert!(ran.stderr.contains("| no battery") && ran.stderr.contains("every trial failed"), "{}", ran.stderr);
}
