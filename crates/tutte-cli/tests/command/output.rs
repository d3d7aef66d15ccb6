//! What every subcommand promises of its output.

#[cfg(unix)]
use std::ffi::OsString;
use std::fs;
#[cfg(unix)]
use std::process::{Command, Output};

use crate::Folder;

/// Each call's answer has both `names` in it.
const CALLS: [&str; 12] = [
    "pagerank g.csv",
    "pagerank g.csv --personalize-file seeds.csv",
    "local-pagerank g.csv --vertices ids.csv --method full",
    "distances g.csv --from x",
    "route g.csv --pairs g.csv",
    "matrix g.csv --sources ids.csv",
    "match g.csv --undirected --pattern triangle --list",
    "assign costs.csv --labels both",
    "multi-assign points.csv",
    "knapsack items.csv --capacity 9",
    "subset-sum items.csv --column weight --target 3",
    "join g.csv g.csv --on from",
];

fn folder_with([a, b]: [&str; 2]) -> Folder {
    Folder::with(&[
        ("g.csv", &format!("from,to\n{a},{b}\n{b},x\nx,{a}\n")),
        ("ids.csv", &format!("id\n{a}\n{b}\n")),
        ("seeds.csv", &format!("set,vertex\n{a},{b}\n")),
        ("costs.csv", &format!(",{b}\n{a},1\n")),
        ("points.csv", &format!("set,name,x\n1,{a},0\n2,{b},1\n")),
        ("items.csv", &format!("name,profit,weight\n{a},1,1\n{b},2,2\n")),
        ("out.csv", "earlier"),
    ])
}

#[cfg(unix)]
impl Folder {
    /// Runs the command under a `limit` of the shell's.
    pub fn limited(&self, limit: &str, call: &str) -> Output {
        let (inner, mut shell) = (self.command(call), Command::new("sh"));
        shell
            .args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"])
            .arg(inner.get_program())
            .args(inner.get_args());
        // A GPU's driver needs files and address space of its own.
        shell.current_dir(&self.0).env("TUTTE_DEVICE", "cpu").env("TUTTE_CACHE", "").output().unwrap()
    }

    pub fn temporary_file(&self) -> Option<OsString> {
        let mut names = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name());
        names.find(|name| name.to_string_lossy().starts_with(".tutte-"))
    }

    pub fn assert_no_temporary_file(&self) {
        assert_eq!(self.temporary_file(), None);
    }
}

#[test]
fn ids_stay_text_and_never_steer_a_terminal() {
    let names = ["007", "a\u{1b}[2J\u{9b}\u{7f}\u{202e}b"];
    let (folder, is_harmless) =
        (folder_with(names), |text: &str| !text.contains(['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}']));
    for call in &CALLS[..CALLS.len() - 1] {
        let (table, json) = (folder.text(call), folder.text(&format!("{call} --json --output out.csv")));
        assert!(is_harmless(&table) && table.contains("a\\u{1b}[2J"), "{call}: {table:?}");
        assert!(is_harmless(&json) && json.contains("\"007\""), "{call}: {json:?}");
        let escaped = serde_json::to_string(names[1]).unwrap();
        assert!(serde_json::from_str::<serde_json::Value>(&json).unwrap().to_string().contains(&escaped));
        assert!(names.iter().all(|name| folder.read("out.csv").contains(name)), "{call}");
    }
    for call in ["pagerank \u{1b}[2J.csv", "pagerank g.csv \u{9b}2J", "distances g.csv --from \u{202e}"] {
        let output = folder.command(call).output().unwrap();
        assert!(
            !output.status.success() && is_harmless(&String::from_utf8_lossy(&output.stderr)),
            "{output:?}"
        );
    }
}

/// `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn joined_rows_are_exact_in_a_pipe_and_escaped_on_a_terminal() {
    let (folder, call) = (folder_with(["a", "b\u{1b}[2J"]), "join g.csv g.csv --on from --quiet");
    assert!(folder.text(call).contains("\nb\u{1b}[2J,x,x\n"));
    let line = format!("'{}' {call} --device cpu", folder.command(call).get_program().display());
    match Command::new("script").args(["-qec", &line, "/dev/null"]).current_dir(&folder.0).output() {
        Ok(output) => {
            assert!(String::from_utf8_lossy(&output.stdout).contains("b\\u{1b}[2J,x,x"), "{output:?}")
        }
        Err(error) => eprintln!("skipped: `script` does not run: {error}"),
    }
}

#[test]
fn formulas_are_escaped_with_one_warning_unless_the_call_says_no() {
    let folder = folder_with(["\"=SUM(1,2)\"", "-5"]);
    for call in CALLS {
        for (flag, warnings) in [("", 1), (" --escape-formulas", 1), (" --escape-formulas=no", 0)] {
            let output = folder.command(&format!("{call} --output out.csv{flag}")).output().unwrap();
            let (said, written) = (String::from_utf8_lossy(&output.stderr), folder.read("out.csv"));
            assert_eq!(said.matches("--escape-formulas").count(), warnings, "{call}: {said}");
            assert_eq!(
                written.replace("\"\"", "").contains("\"=SUM(1,2)"),
                warnings == 0,
                "{call}: {written}"
            );
            assert_eq!(written.contains("\"'=SUM(1,2)"), warnings == 1, "{call}: {written}");
        }
    }
    let cells = Folder::with(&[("t.csv", "@k\n-5\n-1e-3\n-\n+a\n-2+3\n =1\n\"a\n=b\"\n")]);
    let escaped = cells.text("join t.csv t.csv --on 1");
    assert_eq!(escaped, "'@k\n-5\n-1e-3\n-\n'+a\n'-2+3\n' =1\n\"a\n=b\"\n");
}

#[test]
fn a_lone_formula_is_found_anywhere_in_a_long_file() {
    for (row, formula) in [(0, "=a"), (1, "@a"), (9_000, "+a"), (20_000, "-a"), (29_999, " =a")] {
        let cell = |at| if at == row { formula } else { "a-b" };
        let text: String = (0..30_000).map(|at| format!("{at},{}\n", cell(at))).collect();
        let call = "join t.csv t.csv --no-header --on 1 --how semi --escape-formulas --device cpu";
        let escaped = Folder::with(&[("t.csv", &text)]).text(call);
        assert!(escaped == text.replace(formula, &format!("'{formula}")), "{formula}");
    }
}

/// A limit on a file's size fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_earlier_file() {
    let folder = folder_with(["a", "b"]);
    for call in CALLS {
        let output = folder.limited("-f 0", &format!("{call} --output out.csv"));
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("out.csv was not written"),
            "{output:?}"
        );
        assert_eq!(folder.read("out.csv"), "earlier");
    }
    folder.assert_no_temporary_file();
}

#[test]
fn a_closed_pipe_ends_quietly_and_the_file_is_still_written() {
    let folder = folder_with(["a", "b"]);
    let with_files = CALLS.iter().map(|call| format!("{call} --json --output out.csv"));
    let others = ["generate rmat --scale 4", "completions bash"];
    for call in CALLS.into_iter().chain(others).map(str::to_owned).chain(with_files) {
        fs::write(folder.0.path().join("out.csv"), "earlier").unwrap();
        let (_, closed) = std::io::pipe().unwrap();
        let output = folder
            .command(&format!("{call} --quiet"))
            .env("TUTTE_DEVICE", "cpu")
            .stdout(closed)
            .output()
            .unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{call}: {output:?}");
        assert_eq!(folder.read("out.csv") != "earlier", call.contains("--output"), "{call}");
    }
}

#[test]
fn wide_scripts_keep_a_table_aligned() {
    let table = Folder::with(&[("g.txt", "東京都庁 ab\n")]).text("distances g.txt --from 東京都庁");
    let lines: Vec<_> = table.lines().collect();
    assert_eq!(lines[1].replace("東京都庁", "12345678").find('0'), lines[2].find('1'), "{table}");
}
