//! The conventions of docs/command-line.md.

use std::process::Stdio;

use crate::support::Folder;

fn names(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect()
}

#[test]
fn every_command_has_examples_completions_and_a_man_page() {
    let folder = Folder::new();
    let (commands, completions) = (crate::commands(&folder), folder.ok(&["completions", "fish"]));
    folder.ok(&["man", "pages"]);
    assert!(commands.len() > 15, "{commands:?}");
    for command in &commands {
        assert!(folder.ok(&[command, "--help"]).contains(&format!("  posetape {command}")), "{command}");
        assert!(completions.contains(&format!("-a \"{command}\"")), "{command}");
        assert!(folder.read(&format!("pages/posetape-{command}.1")).len() > 200, "{command}");
    }
}

#[test]
fn a_file_is_replaced_only_with_force_and_only_by_a_whole_one() {
    let folder = Folder::new();
    folder.write("run.ptape", "precious");
    folder.refuses(&["simulate", "--duration", "1", "-o", "run.ptape"], &["run.ptape", "--force"]);
    folder.refuses(&["convert", "absent.csv", "run.ptape", "--force"], &["absent.csv"]);
    assert_eq!(folder.read("run.ptape"), b"precious");
    folder.ok(&["simulate", "--duration", "1", "-o", "run.ptape", "--force"]);
    assert_eq!(folder.json(&["info", "run.ptape", "--json"])["frames"], 60);
    assert_eq!(names(&folder), ["run.ptape"]);
    folder.refuses(&["simulate", "-o", "absent/run.ptape"], &["absent/run.ptape", "folder does not exist"]);
}

#[test]
fn a_closed_pipe_is_no_error_and_keeps_the_verdict() {
    let folder = Folder::new();
    for seed in ["1", "2"] {
        folder.ok(&["simulate", "--seed", seed, "-n", "9", "--duration", "9", "-o", &format!("{seed}.ptape")]);
    }
    for (args, code) in
        [(["convert", "1.ptape", "-"], 0), (["info", "1.ptape", "--xml"], 0), (["diff", "1.ptape", "2.ptape"], 1)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(&args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && !said.contains("error") && !said.contains("panic"),
            "{args:?}: {said}"
        );
    }
}

#[test]
fn the_null_device_takes_an_output_and_leaves_no_file() {
    let folder = Folder::new();
    let is_windows = cfg!(windows) || std::env::var("POSETAPE_COMMAND").is_ok_and(|command| command.ends_with(".exe"));
    folder.ok(&["simulate", "--duration", "1", "-o", if is_windows { "NUL" } else { "/dev/null" }]);
    assert_eq!(names(&folder), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    Folder::new().refuses(&["simulate", "--duration", "1", "-o", "/dev/full"], &["/dev/full", "No space left"]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_job_replaces_nothing_and_leaves_nothing() {
    use rustix::process::{Pid, Signal, kill_process};

    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let folder = Folder::new();
        folder.write("run.ptape", "precious");
        let mut job =
            folder.command(&["simulate", "--duration", "80000", "-o", "run.ptape", "--force"]).spawn().unwrap();
        while names(&folder).len() < 2 {
            assert_eq!(job.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&job), signal).unwrap();
        assert_eq!(job.wait().unwrap().code(), Some(code));
        assert_eq!((names(&folder), folder.read("run.ptape")), (vec!["run.ptape".into()], b"precious".into()));
    }
}
