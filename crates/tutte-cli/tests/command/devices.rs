//! `tutte devices`, and what a device's types mean for the other commands.

use serde_json::{Value, json};

use crate::{Folder, device};

#[test]
fn the_list_has_its_fields_and_prints_nothing_else() {
    let folder = Folder::with(&[]);
    let output = folder.command("devices --json").env_remove("XDG_RUNTIME_DIR").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let listed: Value = serde_json::from_slice(&output.stdout).unwrap();
    let is_cpu = |row: &Value| row["id"] == "cpu" && row["backend"] == "cpu" && row["name"].is_string();
    assert!(listed["devices"].as_array().unwrap().iter().any(is_cpu));
}

#[test]
fn the_check_runs_every_algorithm_on_the_named_device() {
    let folder = Folder::with(&[]);
    let report = folder.json("devices --check");
    let [checked] = &report["devices"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(checked["id"].as_str().unwrap().starts_with(&device()) && report["build"]["tutte"].is_string());
    let has_i64 = checked["limits"]["types"].as_str().unwrap().contains("i64");
    let checks = checked["checks"].as_array().unwrap();
    assert!(
        checks.iter().all(|check| check["status"] == "ok" || (check["status"] == "skipped" && !has_i64)),
        "{report}"
    );
    let text = folder.text("devices --check --device cpu");
    for command in
        "pagerank local-pagerank distances route match assign multi-assign knapsack subset-sum join"
            .split(' ')
    {
        assert!(text.contains(&format!("\n  {command}")), "{command}: {text}");
    }
    folder.assert_fails("devices --check --device cpu:1", 1, "has only cpu");
}

/// In f32 the two ways from a to d are equally long, as are the two matchings.
#[test]
fn decimals_are_computed_in_f32_only_if_that_is_allowed() {
    let folder = Folder::with(&[
        ("roads.txt", "a b 16777216.5\nb d 0.25\na c 16777216.25\nc d 0.25\n"),
        ("costs.csv", "16777216.5,16777216.25\n0.5,0.5\n"),
        ("huge.csv", "2e50,1e50\n1e50,2e50\n"),
        ("tiny.csv", "2e-50,1e-50\n1e-50,2e-50\n"),
    ]);
    let has_f64 =
        folder.json("devices --check")["devices"][0]["limits"]["types"].as_str().unwrap().contains("f64");
    for (call, place, exact) in [
        ("route roads.txt --from a --to d", "/routes/0/path", json!(["a", "c", "d"])),
        ("distances roads.txt --from a", "/vertices/1/vertex", json!("c")),
        ("assign costs.csv", "/pairs", json!([[0, 1], [1, 0]])),
        ("pagerank roads.txt --tolerance 1e-12", "/status", json!("converged")),
    ] {
        if has_f64 {
            assert_eq!(folder.json(call).pointer(place), Some(&exact), "{call}");
        } else {
            folder.assert_fails(call, 1, "--allow-f32");
        }
        assert!(folder.json(&format!("{call} --allow-f32")).pointer(place).is_some(), "{call}");
    }
    for file in ["huge.csv", "tiny.csv"] {
        let call = format!("assign {file} --allow-f32");
        if has_f64 {
            assert_eq!(folder.json(&call)["pairs"], json!([[0, 1], [1, 0]]));
        } else {
            folder.assert_fails(&call, 1, "outside f32's range");
        }
    }
    // This is enough work for a GPU on any number of threads, since one matrix takes one.
    let mut costs = vec![vec!["1"; 1000]; 1000];
    (costs[0][0], costs[1][0]) = ("0.99999999995", "0.9999999999");
    let costs: Vec<_> = costs.iter().map(|row| row.join(",")).collect();
    let answer = Folder::with(&[("large.csv", &costs.join("\n"))]).json("assign large.csv --device auto");
    assert_eq!(answer["pairs"][1], json!([1, 0]));
}
