//! `--also-on` for graphs.

use std::collections::HashMap;

use serde_json::Value;

use crate::{Folder, device};

/// Scores must agree within their bounds, and any other answer exactly.
#[track_caller]
pub fn assert_same_answer(shared: &Value, alone: &Value, call: &str) {
    for field in ["status", "vertices", "edges", "count", "reached"] {
        assert!(shared[field] == alone[field], "{field} of {call}");
    }
    let scores = |answer: &Value| {
        let rows = answer["scores"].as_array().into_iter().flatten();
        rows.map(|row| (row["vertex"].to_string(), row["score"].as_f64().unwrap())).collect::<HashMap<_, _>>()
    };
    let (ours, theirs) = (scores(shared), scores(alone));
    let apart: f64 = theirs.iter().map(|(vertex, score)| (score - ours[vertex]).abs()).sum();
    assert!(
        apart <= [shared, alone].iter().filter_map(|answer| answer["error_bound"].as_f64()).sum(),
        "{call}"
    );
}

#[test]
fn further_devices_give_the_same_answers() {
    let folder = Folder::with(&[("sets.csv", "set,vertex\na,1\nb,2\n")]);
    folder.text("generate grid --width 20 --height 15 --output grid.csv");
    for call in [
        "pagerank grid.csv --personalize 7",
        "distances grid.csv --from 3 --simple sum",
        "components grid.csv",
    ] {
        let shared = folder.json(&format!("{call} --also-on cpu,{}", device()));
        assert_eq!(shared["shares"][0]["shards"], 3);
        assert_same_answer(&shared, &folder.json(call), call);
    }
    for call in [
        "components grid.csv --strong",
        "distances grid.csv --from 1 --negative-weights",
        "pagerank grid.csv --personalize-file sets.csv",
    ] {
        folder.assert_fails(&format!("{call} --also-on cpu"), 2, "on one device");
    }
}
