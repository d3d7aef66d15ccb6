//! `tutte bench` and `tutte bench compare`.

use serde_json::{Value, json};

use crate::Folder;

/// A report as version 1 wrote it. It must open in every later release.
const FIRST_VERSION: &str = include_str!("bench-report-1.json");

/// One device's report of workloads, inputs and seconds.
fn report(name: &str, results: &[(&str, &str, f64)]) -> String {
    let result = |&(workload, input, seconds): &(&str, &str, f64)| json!({"workload": workload, "device": "wgpu:0", "input": input, "seconds": seconds, "checked": workload != "wrong"});
    let results: Vec<_> = results.iter().map(result).collect();
    json!({"version": 1, "devices": [{"id": "wgpu:0", "name": name}], "results": results}).to_string()
}

#[test]
fn a_report_names_its_setting_and_fills_each_result() {
    let folder = Folder::with(&[]);
    let report = folder.json("bench upload pagerank-rmat22 --size tiny --runs 4 --output own.json");
    assert_eq!(report, serde_json::from_str::<Value>(&folder.read("own.json")).unwrap());
    assert_eq!(report["complete"], true);
    assert!(report["version"] == 1 && report["build"]["rustc"].as_str().unwrap().starts_with("rustc"));
    let (device, ranking) = (&report["devices"][0], &report["results"][0]);
    assert!(device["id"] == report["device"] && device["size"] == "tiny" && device["driver"] != "");
    assert!(ranking["checked"] == true && ranking["runs"] == 4 && ranking["counting"] == "edges");
    let number = |name: &str| ranking[name].as_f64().unwrap();
    assert!(number("fastest") <= number("seconds") && number("seconds") <= number("slowest"));
    assert!(number("launches") >= 1.0 && number("reads") > 0.0 && number("bandwidth_share") > 0.0);
    let edges = (number("throughput") * number("seconds")).round();
    assert_eq!(ranking["input"], format!("R-MAT 10, {edges} edges"));
    assert!(
        report["results"][1]["workload"] == "upload" && report["results"][1]["bandwidth_share"].is_null()
    );
    assert_eq!(folder.json("bench compare own.json own.json")["columns"][1]["mean"], 1.0);
}

#[test]
fn shrinking_changes_the_input_and_all_leaves_out_software() {
    let folder = Folder::with(&[]);
    let report = folder.json("bench sssp-grid --size small --shrink 256 --device all");
    let devices = report["devices"].as_array().unwrap();
    assert!(
        devices.iter().any(|device| device["id"] == "cpu")
            && devices.iter().all(|device| device["software"] == false)
    );
    assert_eq!(report["results"].as_array().unwrap().len(), devices.len());
    assert_eq!(report["results"][0]["input"], "grid 64 × 64, 16128 edges");
    folder.assert_fails("bench nothing", 2, "pagerank-rmat22");
    folder.assert_fails("bench --shrink 0", 2, "--shrink");
    folder.assert_fails("bench --output nowhere/own.json", 1, "cannot be written");
    folder.assert_fails("pagerank graph.txt --device all", 2, "only bench");
}

#[test]
fn only_right_answers_to_the_same_input_are_compared() {
    let base = report(
        "Old",
        &[("a", "small", 0.4), ("b", "small", 1.0), ("c", "small", 1.0), ("wrong", "small", 1.0)],
    );
    let other = report(
        "<New>\u{1b}",
        &[("b", "small", 0.5), ("a", "small", 0.05), ("c", "full", 9.0), ("wrong", "small", 0.1)],
    );
    let folder = Folder::with(&[("base.json", &base), ("other.json", &format!("\u{feff}{other}\r\n"))]);
    let found = folder.json("bench compare base.json other.json --plot chart.png");
    let ratios: Vec<_> =
        found["rows"].as_array().unwrap().iter().map(|row| row["ratios"][1].as_f64()).collect();
    assert_eq!(ratios, [Some(0.125), Some(0.5), None, None]);
    assert!((found["columns"][1]["mean"].as_f64().unwrap() - 0.25).abs() < 1e-12);
    assert!(std::fs::read(folder.0.path().join("chart.png")).unwrap().starts_with(b"\x89PNG"));

    let table = folder.text("bench compare base.json other.json --plot comparison.svg");
    insta::with_settings!({snapshot_path => "../../../../snapshots"}, { insta::assert_snapshot!("table", table) });
    let chart = folder.read("comparison.svg");
    assert!(chart.contains("&lt;New&gt;") && chart.contains("8.00") && !chart.contains('\u{1b}'));
}

#[test]
fn the_first_version_of_a_report_opens_whole() {
    let found = Folder::with(&[("old.json", FIRST_VERSION)]).json("bench compare old.json old.json");
    let stored: Value = serde_json::from_str(FIRST_VERSION).unwrap();
    let times = |rows: &Value, place| {
        rows.as_array().unwrap().iter().map(|row| row.pointer(place).unwrap().clone()).collect::<Vec<_>>()
    };
    assert_eq!(times(&found["rows"], "/seconds/0"), times(&stored["results"], "/seconds"));
}

#[test]
fn what_cannot_be_compared_is_named() {
    let good = report("Card", &[("a", "small", 1.0)]);
    for (other, words) in [
        (String::new(), "other.json: it is not a report"),
        ("{\"rows\": []}".to_owned(), "no version"),
        (good.replace("\"version\":1", "\"version\":2"), "its version is 2"),
        (good.replace("\"seconds\"", "\"time\""), "seconds"),
        (good.replace("\"id\":\"wgpu:0\"", "\"id\":\"cpu\""), "not among its devices"),
        (report("Card", &[("a", "small", 0.0)]), "cannot have taken 0.0 seconds"),
        (report("Card", &[("a", "small", 1.0), ("a", "small", 2.0)]), "two results"),
        (report("Card", &[("a", "full", 1.0)]), "the same --size"),
        (" ".repeat(17 << 20), "at most 16 MiB"),
    ] {
        Folder::with(&[("good.json", &good), ("other.json", &other)]).assert_fails(
            "bench compare good.json other.json",
            1,
            words,
        );
    }
    Folder::with(&[("good.json", &good)]).assert_fails("bench compare good.json", 1, "two reports");
}
