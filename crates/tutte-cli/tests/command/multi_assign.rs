//! `tutte multi-assign`

use serde_json::json;

use crate::Folder;

const SIGHTINGS: &str = "camera,id,x,y\nnorth,a,0,0\nnorth,b,10,0\neast,c,10,1\nwest,d,50,50\nwest,e,0,2\n";

#[test]
fn two_sets_have_their_known_matching() {
    let folder = Folder::with(&[("c.txt", "2\n3\n4 1 3\n2 0 5\n3 2 2\n")]);
    let answer = folder.json("multi-assign c.txt --format pairwise --output groups.csv");
    let fields = ["status", "cost", "lower_bound", "gap", "groups"].map(|field| &answer[field]);
    assert_eq!(json!(fields), json!(["optimal", 5, 5, 0.0, [[0, 1], [1, 0], [2, 2]]]));
    assert_eq!(folder.read("groups.csv"), "set 0,set 1\n0,1\n1,0\n2,2\n");

    let padded = folder.json("multi-assign c.txt --format pairwise --sizes 3,2 --price 0.75");
    assert_eq!((&padded["cost"], &padded["groups"][1]), (&json!(2.25), &json!([1, 1])));
}

#[test]
fn an_infinite_cost_keeps_two_items_apart() {
    let folder = Folder::with(&[("some.txt", "2\n2\ninf 5\n4 1\n"), ("all.txt", "2\n2\ninf inf\n4 1\n")]);
    assert_eq!(folder.json("multi-assign some.txt --format pairwise")["cost"], 9.0);
    let none = folder.json("multi-assign all.txt --format pairwise --plot gap.svg");
    assert_eq!(json!([none["status"], none["cost"], none["groups"]]), json!(["infeasible", null, []]));
    assert!(folder.text("multi-assign all.txt --format pairwise").starts_with("infeasible: forbidden pairs"));
    assert_eq!(folder.json("multi-assign all.txt --format pairwise --price 10")["cost"], 21.0);
}

#[test]
fn points_keep_their_names_and_may_be_left_out() {
    let folder = Folder::with(&[("seen.csv", SIGHTINGS)]);
    let answer = folder.json("multi-assign seen.csv --price 3 --output groups.csv");
    assert_eq!((&answer["cost"], &answer["sets"]), (&json!(21.0), &json!(["north", "east", "west"])));
    assert_eq!(answer["groups"], json!([[0, null, 1], [1, 0, null], [null, null, 0]]));
    assert_eq!(answer["labels"][0], json!(["a", null, "e"]));
    assert_eq!(folder.read("groups.csv"), "north,east,west\na,,e\nb,c,\n,,d\n");
    let table = folder.text("multi-assign seen.csv --price 3");
    assert!(
        table.starts_with("north  east  west\n    a     -     e\n") && table.contains("cost 21;"),
        "{table}"
    );
}

#[test]
fn each_option_acts() {
    let folder = Folder::with(&[]);
    folder.text("generate views --sets 6 --items 20 --output views.npy");
    let solved = |flags: &str| folder.json(&format!("multi-assign views.npy --points --restarts 2 {flags}"));
    for bound in ["subgradient", "ascent", "streaming"] {
        let answer = solved(&format!("--bound {bound} --rounds 12"));
        assert_eq!((&answer["bound"], &answer["stop"]), (&json!(bound), &json!("finished")));
        assert!(answer["lower_bound"].as_f64() > answer["pairwise_bound"].as_f64(), "{answer}");
    }
    assert_eq!(solved("--gap 10%")["stop"], "gap");
    assert_eq!(solved("--time-limit 0")["stop"], "time_limit");
    assert_eq!(solved("--memory-budget 145KB --rounds 1")["bound"], "streaming");
    let shares = &solved("--also-on cpu --rounds 1")["shares"];
    assert_eq!(
        (&shares[1]["device"], shares[0]["pairs"].as_u64().unwrap() + shares[1]["pairs"].as_u64().unwrap()),
        (&json!("cpu"), 15)
    );
}

/// Only a process of its own has a peak that no other test adds to.
#[test]
fn each_bound_keeps_to_the_memory_budget() {
    let folder = Folder::with(&[]);
    folder.text("generate views --sets 14 --items 45 --output views.npy");
    folder.text("generate costs --problems 91 --rows 45 --output costs.npy");
    for (input, bound, budget) in [
        ("views.npy --points", "streaming", 250_000),
        ("views.npy --points", "subgradient", 900_000),
        ("views.npy --points", "ascent", 4_500_000),
        ("costs.npy", "streaming", 1_100_000),
    ] {
        let call =
            format!("multi-assign {input} --bound {bound} --memory-budget {budget} --rounds 2 --restarts 10");
        let peak = folder.json(&call)["shares"][0]["peak_memory"].as_u64().unwrap();
        assert!(peak <= budget && peak > budget / 3, "{call}: {peak}");
    }
}

#[test]
fn the_plot_has_both_lines_even_when_they_meet() {
    let folder = Folder::with(&[("zero.txt", "2 1 0"), ("huge.txt", "2 1 1e300"), ("seen.csv", SIGHTINGS)]);
    for input in ["zero.txt --format pairwise", "huge.txt --format pairwise", "seen.csv --price 3"] {
        folder.text(&format!("multi-assign {input} --plot plot.svg"));
        let plot = folder.read("plot.svg");
        assert!(plot.contains("lower bound") && plot.matches("stroke-width=\"3\"").count() == 4, "{plot}");
    }
    folder.text("multi-assign seen.csv --price 3 --plot plot.png");
    assert!(std::fs::read(folder.0.path().join("plot.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn bad_input_says_what_was_expected() {
    let folder = Folder::with(&[("short.txt", "3\n2\n1 2 3 4\n"), ("seen.csv", SIGHTINGS)]);
    folder.text("generate views --sets 1 --items 3 --output one.npy");
    folder.text("generate views --sets 9 --items 30 --output nine.npy");
    folder.assert_fails("multi-assign short.txt", 1, "--format pairwise");
    folder.assert_fails("multi-assign short.txt --format pairwise", 1, "short.txt: the file is truncated");
    folder.assert_fails("multi-assign seen.csv", 1, "(`north` has 2 points, `east` has 1); say with --price");
    folder.assert_fails("multi-assign one.npy --points", 1, "at least two sets");
    folder.assert_fails("multi-assign nine.npy --points --memory-budget 1KB", 1, "the memory budget");
    folder.assert_fails("multi-assign nine.npy --points --sizes 1,2 --price 1", 1, "must be [9]");
    folder.assert_fails("multi-assign seen.csv --price -1", 2, "--price");
    #[cfg(not(feature = "mpi"))]
    folder.assert_fails("multi-assign seen.csv --mpi", 1, "--features mpi");
}

#[test]
fn within_a_horizon_groups_are_told_as_tracks() {
    let frames = "frame,id,x\n1,a,0\n1,b,9\n2,c,1\n3,d,2\n4,e,3\n5,f,9\n";
    let (folder, call) =
        (Folder::with(&[("v.csv", frames)]), "multi-assign v.csv --price 2 --horizon 2 --radius 2.5");
    let answer = folder.json(&format!("{call} --output tracks.csv"));
    assert_eq!(answer["labels"], json!([["a", "c", "d", "e"], ["b"], ["f"]]));
    assert_eq!((&answer["tracks"][1], &answer["cost"]), (&json!([[0, 1]]), &json!(19.0)));
    assert!(folder.read("tracks.csv").ends_with("0,4,e\n1,1,b\n2,5,f\n"));
    let paused = Folder::with(&[("v.csv", "frame,x\n10,0\n20,1\n40,2\n500,2\n510,3\n")]).json(call);
    assert_eq!(paused["tracks"], json!([[[0, 0], [1, 0], [2, 0]], [[3, 0], [4, 0]]]));
    assert!(folder.text(call).contains("group  first set  last set  items"));
}
