//! The words of a call.

use std::io::Write;
use std::process::Stdio;

use crate::Folder;

/// Released flags keep working, so a line may be added to this snapshot, and none taken from it.
#[test]
fn the_flags_are_as_the_snapshot() {
    fn list(folder: &Folder, path: &str, lines: &mut Vec<String>) {
        let help = folder.text(format!("{path} -h").trim());
        let own = help.split("Everywhere:").next().filter(|_| !path.is_empty()).unwrap_or(&help);
        let flags = own
            .lines()
            .filter_map(|line| line.trim().split([' ', '[']).next())
            .filter(|word| word.starts_with("--"));
        lines.extend(flags.filter(|&flag| flag != "--mpi").map(|flag| format!("tutte{path} {flag}")));
        // The flags of further files are given as their prefixes and their endings.
        let further =
            help.split_once("alone start with ").and_then(|(_, rest)| rest.split_once(", and go on"));
        for prefix in further.into_iter().flat_map(|(prefixes, _)| prefixes.split(" or ")) {
            folder.text(format!("{path} {prefix}format csv {prefix}header no -h").trim());
            lines.push(format!("tutte{path} {prefix}…"));
        }
        let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        for name in commands.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help") {
            list(folder, &format!("{path} {name}"), lines);
        }
    }
    let mut lines = Vec::new();
    list(&Folder::with(&[]), "", &mut lines);
    lines.sort();
    insta::with_settings!({snapshot_path => "../../../../snapshots"}, { insta::assert_snapshot!("flags", lines.join("\n")) });
}

#[test]
fn every_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::with(&[]).text(&format!("completions {shell}"));
        assert!(script.contains("multi-assign") && script.contains("damping"), "{shell}");
    }
}

#[test]
fn flags_that_cannot_be_right_exit_with_2() {
    let folder = Folder::with(&[("n.txt", "1\n"), ("g.txt", "-a b\n")]);
    folder.assert_fails("subset-sum n.txt --target abc", 2, "--target");
    folder.assert_fails("generate costs --rows 2", 2, "--output");
    folder.assert_fails("match g.txt --pattern triangle --weight 3", 2, "weights play no part");
    folder.assert_fails("join n.txt n.txt --on 1 --also-on all", 2, "--also-on");
    folder.assert_fails("join n.txt n.txt --on 1 --also-on cpu --method hash", 2, "--also-on");
    assert_eq!(folder.json("distances g.txt --no-header --from -a")["vertices"][1]["vertex"], "b");
    assert_eq!(folder.json("subset-sum n.txt --format numbers --target 1")["status"], "found");
}

#[test]
fn standard_input_is_one_file() {
    let folder = Folder::with(&[]);
    let mut child = folder.command("route - --pairs -").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"a b\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("only one file can be `-`"), "{output:?}");
}
