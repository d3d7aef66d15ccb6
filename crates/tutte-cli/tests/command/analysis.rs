//! The commands that analyse a graph.

use serde_json::{Value, json};

use crate::{Folder, IMPORTS, assert_scores};

/// Two triangles with a bridge, and a pair apart.
const TOWNS: &str = "from,to,weight\na,b,1\nb,c,1\nc,a,3\nc,d,9\nd,e,1\ne,f,2\nf,d,2\nx,y,4\n";

/// The rows as `vertex:value`.
fn listed(answer: &Value, column: &str) -> String {
    let row = |row: &Value| format!("{}:{}", row["vertex"].as_str().unwrap(), row[column]);
    Vec::from_iter(answer["vertices"].as_array().unwrap().iter().map(row)).join(" ")
}

#[test]
fn structure_is_found_and_weights_play_no_part() {
    let folder = Folder::with(&[("g.csv", &TOWNS.replace(",9", ",-9"))]);
    let weak = folder.json("components g.csv");
    assert_eq!(
        (listed(&weak, "component").as_str(), &weak["count"]),
        ("a:0 b:0 c:0 d:0 e:0 f:0 x:1 y:1", &json!(2))
    );
    assert_eq!(
        listed(&folder.json("components g.csv --strong --top 3"), "component"),
        "a:0 b:0 c:0 d:1 e:1 f:1 x:2"
    );
    assert!(folder.text("components g.csv").contains("0         6  a, b, c, d, e, …\n"));
    assert_eq!(listed(&folder.json("cores g.csv --undirected"), "core"), "a:2 b:2 c:2 d:2 e:2 f:2 x:1 y:1");
    let average = folder.json("clustering g.csv --undirected")["average"].as_f64().unwrap();
    assert!((average - (4.0 + 2.0 / 3.0) / 8.0).abs() < 1e-6);
    folder.assert_fails("cores g.csv --weight 3", 2, "weights play no part");
    assert_eq!(folder.json("components g.csv --time-limit 0")["status"], "time_limit");
    folder.assert_fails("components g.csv --memory-budget 8", 1, "the memory budget of 8 bytes is too small");
}

#[test]
fn what_needs_an_undirected_graph_asks_for_the_flag() {
    let folder = Folder::with(&[("g.csv", TOWNS), ("both.txt", "a b\nb a\n")]);
    for command in ["cores", "spanning-forest", "communities"] {
        folder.assert_fails(&format!("{command} g.csv"), 1, "say --undirected");
        assert!(folder.json(&format!("{command} both.txt"))["status"].is_string());
    }
}

#[test]
fn a_forest_has_exact_weights_and_reads_back_as_a_graph() {
    let huge = "a b 9007199254740993\nb c 9007199254740992\na c 9007199254740994\n";
    let folder =
        Folder::with(&[("g.csv", TOWNS), ("signed.txt", "a b -2\nb c 5\na c -7\n"), ("huge.txt", huge)]);
    let least = folder.json("spanning-forest g.csv --undirected --output forest.csv");
    assert_eq!(
        [&least["weight"], &least["trees"], &least["edges"][0]],
        [&json!(18), &json!(2), &json!(["a", "b", 1])]
    );
    assert_eq!(folder.json("summary forest.csv --undirected")["edges"], 6);
    assert_eq!(folder.json("spanning-forest g.csv --undirected --maximum")["weight"], 21);
    assert_eq!(folder.json("spanning-forest signed.txt --undirected")["weight"], -9);
    assert_eq!(
        folder.json("spanning-forest huge.txt --undirected --device cpu")["weight"],
        18014398509481985u64
    );
}

#[test]
fn centralities_are_networkxs() {
    let folder = Folder::with(&[
        ("g.csv", TOWNS),
        ("loop.txt", "a a\na b\nb a\nb c\n"),
        ("flat.txt", "a b 0\nb c 1\n"),
    ]);
    let scores = |flags: &str| folder.json(&format!("centrality {flags}"));
    assert_scores(&scores("loop.txt --kind degree"), &[("a", 2.0), ("b", 1.5), ("c", 0.5)]);
    assert_scores(&scores("loop.txt --kind degree --undirected"), &[("a", 2.0), ("b", 1.5)]);
    assert_scores(&scores("loop.txt --kind in-degree"), &[("a", 1.0), ("c", 0.5)]);
    assert_scores(
        &scores("g.csv --kind betweenness --undirected"),
        &[("b", 0.190476), ("c", 0.285714), ("d", 0.285714)],
    );
    assert_scores(&scores("g.csv --kind closeness"), &[("b", 0.114286), ("c", 0.190476), ("d", 0.099206)]);
    assert_scores(
        &scores("g.csv --kind eigenvector --undirected"),
        &[("b", 0.091417), ("c", 0.683515), ("d", 0.665803)],
    );
    assert_scores(&scores("g.csv --kind katz"), &[("b", 0.288989), ("c", 0.283874), ("d", 0.573952)]);
    assert_scores(&scores("g.csv --kind hubs"), &[("b", 0.0), ("c", 0.832738), ("d", 0.0)]);
    assert_scores(&scores("g.csv --kind authorities"), &[("b", 0.0), ("c", 0.0), ("d", 0.758098)]);
    assert_eq!(scores("g.csv --kind closeness --samples 3 --seed 2")["sources"], 3);
    let diverged = scores("g.csv --kind katz --alpha 2");
    assert_eq!([&diverged["status"], &diverged["scores"]], [&json!("diverged"), &json!([])]);
    assert_eq!(scores("g.csv --kind eigenvector --iterations 1")["status"], "iteration_limit");
    folder.assert_fails(
        "centrality flat.txt --kind betweenness",
        1,
        "the edge from `a` to `b` adds no length",
    );
    folder.assert_fails(
        "centrality g.csv --kind hubs --samples 2",
        2,
        "--samples does not apply to --kind hubs",
    );
}

#[test]
fn any_answer_for_each_vertex_serves_as_labels() {
    let folder = Folder::with(&[("g.csv", TOWNS), ("some.csv", "vertex,community\na,1\n")]);
    let found = folder.json("communities g.csv --undirected --unweighted --output parts.csv");
    assert_eq!(listed(&found, "community"), "a:0 b:0 c:0 d:1 e:1 f:1 x:2 y:2");
    assert_eq!(
        folder.json("modularity g.csv --undirected --unweighted --labels parts.csv")["modularity"],
        found["modularity"]
    );
    folder.assert_fails("modularity g.csv --labels some.csv", 1, "vertex `b` has no label");
    let writers = [
        ("components g.csv", 2),
        ("cores g.csv --undirected", 2),
        ("clustering g.csv", 3),
        ("centrality g.csv --kind degree", 3),
        ("communities g.csv --undirected --unweighted --method label-propagation", 4),
        ("distances g.csv --from a --from x --unweighted", 6),
    ];
    for ((call, count), extension) in writers.into_iter().zip(["csv", "parquet"].iter().cycle()) {
        folder.text(&format!("{call} --output labels.{extension}"));
        assert_eq!(
            folder.json(&format!("modularity g.csv --labels labels.{extension}"))["count"],
            count,
            "{call}"
        );
    }
}

#[test]
fn negative_weights_are_taken_when_asked_for() {
    let files = [
        ("g.txt", "s a 4\na b -3\ns b 2\nb a 3\n"),
        ("cycle.txt", "s a 4\na b -3\nb c 1\nc a 1\n"),
        ("level.txt", "0 1 0.1\n1 2 6.8\n2 1 -6.8\n"),
    ];
    let folder = Folder::with(&files);
    folder.assert_fails("distances g.txt --from s", 1, "--negative-weights");
    let search = |call: &str| folder.json(&format!("distances {call} --negative-weights"));
    assert_eq!(listed(&search("g.txt --from s"), "distance"), "s:0 b:1 a:4");
    assert_eq!(listed(&search("g.txt --from b --reversed"), "distance"), "a:-3 b:0 s:1");
    assert_eq!(search("level.txt --from 0 --device cpu")["vertices"][1]["distance"], 0.1);
    for flags in ["--from s", "--from b --reversed"] {
        let found = search(&format!("cycle.txt {flags}"));
        assert_eq!(
            [&found["status"], &found["negative_cycle"], &found["cycle_weight"]],
            [&json!("negative_cycle"), &json!(["a", "b", "c"]), &json!(-1.0)]
        );
    }
    folder.text("convert g.txt g.parquet");
    assert_eq!(search("g.parquet --from s")["reached"], 3);
    folder.assert_fails("pagerank g.parquet", 1, "negative");
}

#[test]
fn the_summary_is_as_the_snapshot_and_draws_either_chart() {
    let folder = Folder::with(&[("imports.csv", IMPORTS), ("odd.txt", "a a -1\na b 0\nb a 2.5\nc d inf\n")]);
    let tables =
        [folder.text("summary imports.csv --plot bars.svg"), folder.text("summary odd.txt --undirected")]
            .join("\n");
    insta::with_settings!({snapshot_path => "../../../../snapshots"}, { insta::assert_snapshot!("summary", tables) });
    folder.text("generate rmat --scale 9 --output hubs.mtx");
    folder.text("summary hubs.mtx --plot points.svg");
    assert!(folder.read("bars.svg").contains("in-degree") && folder.read("points.svg").contains("<circle"));
}
