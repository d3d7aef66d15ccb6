//! The command as a user calls it, on the device that `TUTTE_DEVICE` names (the CPU by default).
//!
//! `TUTTE_BIN` names the command where the tests run away from the build, as on another machine.

mod analysis;
mod assign;
mod bench;
mod calls;
mod chains;
mod devices;
mod files;
mod join;
mod knapsack;
#[cfg(target_os = "linux")]
mod limits;
mod matching;
#[cfg(feature = "mpi")]
mod mpi;
mod multi_assign;
mod output;
mod route;
mod seeds;
mod shards;
#[cfg(unix)]
mod signals;
mod transport;

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const IMPORTS: &str = include_str!("../../../../examples/data/imports.csv");

/// A folder to run in.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
        Self(folder)
    }

    fn command(&self, call: &str) -> Command {
        let mut command = Command::new(
            std::env::var("TUTTE_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_tutte").to_owned()),
        );
        command.args(call.split(' ')).current_dir(&self.0).env("TUTTE_DEVICE", device());
        command.env("TUTTE_CACHE", self.0.path().join("cache")).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn text(&self, call: &str) -> String {
        let Output { status, stdout, stderr } = self.command(call).output().unwrap();
        assert!(status.success(), "{call}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, call: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{call} --json"))).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, call: &str, code: i32, words: &str) {
        let output = self.command(call).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && output.stdout.is_empty() && message.contains(words),
            "{call}: {output:?}"
        );
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn device() -> String {
    std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())
}

#[track_caller]
fn assert_scores(answer: &Value, expected: &[(&str, f64)]) {
    let scores = answer["scores"].as_array().unwrap();
    for &(vertex, want) in expected {
        let got = scores.iter().find(|row| row["vertex"] == vertex).unwrap()["score"].as_f64().unwrap();
        assert!((got - want).abs() <= (1e-4 * want).max(2e-6), "{vertex}: {got} is not {want}");
    }
    assert!(scores.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
}

#[test]
fn the_simple_form_joins_parallel_edges_as_asked() {
    let folder = Folder::with(&[
        ("twice.csv", "from,to,weight\na,b,5\na,b,2\na,a,1\nb,a,1\n"),
        ("heavy.csv", "from,to,weight\na,b,4000000000\na,b,4000000000\n"),
    ]);
    for (flags, both_ways) in [("sum", [7, 8]), ("min", [2, 1]), ("first", [5, 5])] {
        for (direction, cost) in ["", " --undirected"].into_iter().zip(both_ways) {
            let answer = folder.json(&format!("distances twice.csv --from a --simple {flags}{direction}"));
            assert_eq!(answer["vertices"][1]["distance"], cost, "{flags}{direction}");
        }
    }
    let answer = folder.json("pagerank twice.csv --simple sum");
    assert_scores(&answer, &[("a", 0.5), ("b", 0.5)]);
    assert_eq!(answer["edges"], 2);
    assert!(folder.text("route heavy.csv --from a --to b --simple sum").contains("8000000000"));
    folder.assert_fails("matrix twice.csv --simple most", 2, "sum, min, first");
}

#[test]
fn small_graphs_have_their_known_scores() {
    let sparse = "%%MatrixMarket matrix coordinate pattern general\n2000 2000 2\n1 2\n2 3\n";
    let folder = Folder::with(&[
        ("loop.txt", "4 4\n"),
        ("cycle.txt", "1 2\n2 3\n3 1\n2 2\n"),
        ("sparse.mtx", sparse),
        ("tree.txt", "A B\nB C\nB D\n"),
    ]);
    assert_scores(&folder.json("pagerank loop.txt"), &[("4", 1.0)]);
    assert_scores(&folder.json("pagerank cycle.txt"), &[("1", 0.26592), ("2", 0.480056), ("3", 0.254024)]);
    assert_scores(
        &folder.json("pagerank sparse.mtx"),
        &[("1", 0.0004994), ("2", 0.00092388), ("3", 0.0012847)],
    );
    assert_scores(
        &folder.json("pagerank tree.txt --personalize C"),
        &[("A", 0.0), ("B", 0.0), ("C", 1.0), ("D", 0.0)],
    );
    assert_scores(
        &folder.json("pagerank tree.txt --personalize C --personalize D"),
        &[("C", 0.5), ("D", 0.5)],
    );
    assert_scores(
        &folder.json("pagerank tree.txt --undirected --damping 0.5"),
        &[("A", 7.0 / 36.0), ("B", 15.0 / 36.0)],
    );
}

#[test]
fn weights_count_and_parallel_edges_add_up() {
    let folder = Folder::with(&[("weighted.txt", "a b 0.5\na b 1\na c 0.5\n")]);
    let step = "pagerank weighted.txt --damping 0.5 --iterations 1";
    assert_scores(&folder.json(step), &[("a", 5.0 / 18.0), ("b", 5.0 / 18.0 + 1.0 / 8.0)]);
    assert_scores(&folder.json(&format!("{step} --unweighted")), &[("b", 5.0 / 18.0 + 1.0 / 9.0)]);
}

/// The rows of `tutte distances` as `vertex:distance<predecessor`.
fn reached(file: &str, flags: &str) -> String {
    let answer = Folder::with(&[("g.txt", file)]).json(&format!("distances g.txt {flags}"));
    let row = |row: &Value| {
        format!(
            "{}:{}<{}",
            row["vertex"].as_str().unwrap(),
            row["distance"],
            row["predecessor"].as_str().unwrap_or("")
        )
    };
    answer["vertices"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(" ")
}

#[test]
fn small_graphs_have_their_known_distances() {
    assert_eq!(reached("0 1\n0 2\n0 3\n0 4\n", "--from 0"), "0:0< 1:1<0 2:1<0 3:1<0 4:1<0");
    assert_eq!(reached("5 2 0\n2 1 0\n1 2 0\n1 1 0\n1 3 7\n", "--from 5"), "5:0< 2:0<5 1:0<2 3:7<1");
    assert_eq!(reached("a b 110\na b 100\na b 120\n", "--from a"), "a:0< b:100<a");
    let roads = "1 2 5\n2 3 5\n4 3 1\n";
    assert_eq!(reached(roads, "--from 1 --from 1 --from 4"), "1:0< 4:0< 3:1<4 2:5<1");
    assert_eq!(reached(roads, "--from 3 --reversed --max-distance 9.9 --method mask"), "3:0< 4:1<3 2:5<3");
    assert_eq!(reached(roads, "--from 4 --undirected --unweighted --top 3"), "4:0< 3:1<4 2:2<3");
    assert_eq!(reached("a b 0.5\nb c 0.25\n", "--from a"), "a:0.0< b:0.5<a c:0.75<b");
    let long = "1 2 2000000001\n2 3 2000000002\n3 4 2000000004\n";
    assert_eq!(reached(long, "--from 1"), "1:0< 2:2000000001<1 3:4000000003<2 4:6000000007<3");
    assert_eq!(
        reached("a b 9007199254740993\nb c 1\n", "--from a --max-distance 9007199254740993"),
        "a:0< b:9007199254740993<a"
    );
}

#[test]
fn distances_refuse_bad_input_and_write_files() {
    let far = "a b 9223372036854775807\nb c 9223372036854775807\n";
    let folder = Folder::with(&[
        ("g.txt", "1 0 4\n2 1 1\n"),
        ("negative.txt", "0 1 0.1\n1 2 6.8\n2 1 -6.8\n"),
        ("word.txt", "0 1 1\n1 2 2\n2 3 x7\n"),
        ("far.txt", far),
    ]);
    folder.assert_fails("distances g.txt --from 77", 1, "`77`");
    folder.assert_fails("distances negative.txt --from 0", 1, "negative");
    folder.assert_fails("distances word.txt --from 0", 1, "word.txt, line 3: the weight `x7`");
    folder.assert_fails("distances far.txt --from a", 1, "vertex `c` is more than u64 can hold");
    folder.assert_fails("distances g.txt --from 1 --max-distance -1", 2, "--max-distance");
    assert!(folder.text("distances g.txt --from 1 --output d.csv").contains("2 reached, of 3 vertices"));
    assert_eq!(folder.read("d.csv"), "vertex,distance,predecessor\n1,0,\n0,4,1\n");
    folder.text("distances g.txt --from 1 --output d.npy");
    let distances: ndarray::Array1<u32> = ndarray_npy::read_npy(folder.0.path().join("d.npy")).unwrap();
    assert_eq!(distances.to_vec(), [4, 0, u32::MAX]);
}

#[test]
fn the_table_is_as_the_snapshot() {
    let table = Folder::with(&[("imports.csv", IMPORTS)]).text("pagerank imports.csv --top 5");
    // The last two lines name the device and its own bound.
    let (rows, summary) = table.split_once("\n\n").unwrap();
    assert!(summary.contains("5 of 23 vertices; 51 edges") && summary.contains("converged"), "{summary}");
    insta::with_settings!({snapshot_path => "../../../../snapshots"}, { insta::assert_snapshot!("pagerank_table", rows) });
}

#[test]
fn json_says_where_and_how_well_it_ran() {
    let folder = Folder::with(&[("imports.csv", IMPORTS)]);
    let answer = folder.json("pagerank imports.csv");
    assert!(answer["device"].as_str().unwrap().starts_with(&device()));
    assert!(["read", "upload", "solve"].iter().all(|part| answer["seconds"][part].as_f64() > Some(0.0)));
    assert!(answer["status"] == "converged" && answer["error_bound"].as_f64() <= Some(1e-5));
    assert_eq!(answer["scores"].as_array().unwrap().len(), 23);
    let stopped = folder.json("pagerank imports.csv --iterations 2 --top 3");
    assert!(
        stopped["status"] == "iteration_limit"
            && stopped["iterations"] == 2
            && stopped["scores"].as_array().unwrap().len() == 3
    );
    assert_eq!(folder.json("pagerank imports.csv --time-limit 0")["status"], "time_limit");
    assert_eq!(folder.json("pagerank imports.csv --device auto")["device"], "cpu");
}

#[test]
fn f64_is_taken_where_f32_will_not_do() {
    let folder = Folder::with(&[
        ("imports.csv", IMPORTS),
        ("tiny.txt", "a b 1e-60\nb a 1\n"),
        ("huge.txt", "a b 1\nb a 1e300\n"),
    ]);
    let fine = folder.json("pagerank imports.csv --tolerance 1e-12 --device cpu");
    assert!(fine["status"] == "converged" && fine["precision"] == "f64");
    assert_eq!(
        folder.json("pagerank imports.csv --tolerance 1e-30 --device cpu")["status"],
        "precision_limit"
    );
    assert_scores(&folder.json("pagerank tiny.txt --device cpu"), &[("a", 0.5), ("b", 0.5)]);
    folder.assert_fails("pagerank huge.txt", 1, "the out-weights of vertex `b`");
}

#[test]
fn bad_input_exits_with_1_and_a_wrong_call_with_2() {
    let oblong = "%%MatrixMarket matrix coordinate pattern general\n4 2 1\n3 1\n";
    let folder = Folder::with(&[
        ("g.txt", "1 2 1\n2 1 -1\n"),
        ("g.mtx", oblong),
        ("ok.txt", "1 2\n"),
        ("bell.txt", "1 2 \u{7}\u{1b}[2J\n"),
    ]);
    folder.assert_fails("pagerank g.txt", 1, "error: g.txt, line 2: the weight `-1` is negative");
    folder.assert_fails("pagerank g.mtx", 1, "square");
    folder.assert_fails("pagerank none.txt", 1, "none.txt");
    folder.assert_fails("pagerank bell.txt", 1, "`\u{fffd}\u{fffd}[2J`");
    folder.assert_fails("pagerank ok.txt --personalize 9", 1, "no vertex `9`");
    folder.assert_fails("pagerank ok.txt --device cuda:99", 1, "is not available");
    folder.assert_fails("pagerank ok.txt --output out.doc", 2, ".csv, .parquet, .npy");
    folder.assert_fails("pagerank ok.txt --output none/out.csv", 1, "cannot be written");
    folder.assert_fails("generate rmat --scale 40", 1, "the limits are");
    for flags in [
        "--damping 1",
        "--damping -0.5",
        "--tolerance 0",
        "--tolerance 1 --iterations 3",
        "--device gpu",
        "--format xls",
    ] {
        folder.assert_fails(&format!("pagerank ok.txt {flags}"), 2, flags.split(' ').next().unwrap());
    }
}

#[test]
fn files_hold_the_whole_result_and_survive_a_failure() {
    let folder = Folder::with(&[
        ("g.csv", "from,to\n\"a,1\",b\n"),
        ("bad.txt", "1\n"),
        ("numbered.txt", "1 0\n"),
        ("out.csv", "earlier"),
    ]);
    folder.assert_fails("pagerank bad.txt --output out.csv", 1, "bad.txt");
    assert_eq!(folder.read("out.csv"), "earlier");
    folder.text("pagerank g.csv --damping 0.5 --iterations 1 --top 1 --output out.csv");
    assert_eq!(folder.read("out.csv"), "vertex,score\nb,0.625\n\"a,1\",0.375\n");
    folder.assert_fails("pagerank g.csv --output out.npy", 1, "write a .csv");
    folder.text("pagerank numbered.txt --damping 0.5 --iterations 1 --output out.npy");
    let scores: ndarray::Array1<f32> = ndarray_npy::read_npy(folder.0.path().join("out.npy")).unwrap();
    assert_eq!(scores.to_vec(), [0.625, 0.375]);
}

#[test]
fn generated_graphs_repeat_and_read_back_from_files_and_pipes() {
    let folder = Folder::with(&[]);
    let listing = folder.text("generate rmat --scale 8 --seed 5");
    assert!(
        listing == folder.text("generate rmat --scale 8 --seed 5")
            && listing != folder.text("generate rmat --scale 8")
    );
    let mut piped = folder.command("pagerank - --json").stdin(Stdio::piped()).spawn().unwrap();
    piped.stdin.take().unwrap().write_all(listing.as_bytes()).unwrap();
    let answer: Value = serde_json::from_slice(&piped.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answer["edges"], listing.lines().count());
    assert_eq!(folder.json("generate grid --width 4 --height 3 --output grid.gr")["edges"], 34);
    assert_eq!(folder.json("pagerank grid.gr")["vertices"], 12);
}
