//! The commands and flags are exactly those of golden/surface: none is lost, and none is added by chance.

use std::collections::BTreeSet;

use crate::support::{Folder, project};

#[test]
fn the_commands_and_flags_are_the_released_ones() {
    let folder = Folder::new();
    let mut found = BTreeSet::new();
    for command in crate::commands(&folder) {
        let help = folder.ok(&[&command, "--help"]);
        // A description is indented further than its flags.
        let flagged = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
        let flags = flagged.flat_map(|line| line.split_whitespace().take_while(|word| word.starts_with('-')));
        let flags = flags.map(|flag| flag.trim_end_matches(',')).filter(|flag| !["-h", "--help"].contains(flag));
        found.extend(flags.map(|flag| format!("{command} {flag}")));
        found.insert(command);
    }
    let listed = std::fs::read_to_string(project("golden/surface/command-line.txt")).unwrap();
    let listed: BTreeSet<String> = listed.lines().map(String::from).collect();
    let (lost, new): (Vec<_>, Vec<_>) = (listed.difference(&found).collect(), found.difference(&listed).collect());
    assert!(lost.is_empty() && new.is_empty(), "released, and now gone: {lost:#?}\nnot listed yet: {new:#?}");
}
