//! `tutte match`

use serde_json::json;

use crate::Folder;

const PAYMENTS: &str = "payer,payee,via\nann,shop,card\nshop,bank,wire\nbank,ann,wire\nbank,shop,cheque\n";

fn folder() -> Folder {
    Folder::with(&[
        ("triangle.txt", "1 2 -5\n2 3 1\n3 1 1\n"),
        ("square.txt", "1 2\n2 3\n3 4\n4 1\n"),
        ("tail.txt", "1 2\n2 3\n3 3\n"),
        ("loop.txt", "1 1\n1 2\n"),
        ("apart.txt", "a b\nc d\n"),
        ("empty.txt", ""),
        ("drawn.txt", "a -> b\n"),
        ("headed.csv", "payer,payee\nx,y\n"),
        ("line.graph", "2 1\n2\n1\n"),
        ("pay.csv", PAYMENTS),
        ("kinds.csv", "id,kind\nshop,firm\nbank,firm\nann,person\n"),
        ("stranger.txt", "1 a\n9 b\n"),
        ("wired.csv", "payer,payee,via\nx,y,wire\n"),
        ("firm.txt", "y firm\n"),
        ("plain.graph", "t 2 1\nv 0 5\nv 1 6\ne 0 1\n"),
        ("zeros.graph", "t 2 1\nv 0 6\nv 1 5\ne 0 1 0\n"),
    ])
}

#[test]
fn patterns_are_named_drawn_or_read() {
    let folder = folder();
    for (call, count) in [
        ("triangle.txt --undirected --pattern triangle", 6),
        ("triangle.txt --undirected --pattern path:3 --distinct", 3),
        ("triangle.txt --undirected --pattern Path:3 --induced", 0),
        ("triangle.txt --undirected --pattern loop.txt", 0),
        ("triangle.txt --undirected --pattern a-b-c-a --distinct", 1),
        ("triangle.txt --pattern a->b,b->c,c->a", 3),
        ("triangle.txt --pattern a->b,b->c,a->c", 0),
        ("square.txt --undirected --pattern apart.txt", 16),
        ("square.txt --pattern headed.csv --pattern-header yes", 4),
        ("tail.txt --undirected --pattern path:2 --induced", 2),
        ("plain.graph --format labelled --pattern zeros.graph", 1),
        ("plain.graph --format labelled --pattern a:6-b", 1),
        ("pay.csv --edge-labels via --labels kinds.csv --pattern a:firm-[wire]->b", 2),
        ("pay.csv --edge-labels via --labels kinds.csv --pattern a:firm<->b:firm", 2),
        ("pay.csv --edge-labels via --undirected --pattern a-[wire]-b-[cheque]-a", 2),
        ("pay.csv --edge-labels via --labels kinds.csv --pattern wired.csv --pattern-labels firm.txt", 1),
        ("pay.csv --source-column payer --target-column payee --labels kinds.csv --pattern a:charity", 0),
    ] {
        let answer = folder.json(&format!("match {call}"));
        assert_eq!([&answer["status"], &answer["count"]], [&json!("complete"), &json!(count)], "{call}");
    }
}

#[test]
fn matches_are_listed_and_written() {
    let folder = folder();
    let answer = folder.json("match square.txt --pattern x->y->z --list --output found.csv");
    assert_eq!(
        answer["matches"],
        json!([["1", "2", "3"], ["2", "3", "4"], ["3", "4", "1"], ["4", "1", "2"]])
    );
    assert_eq!(answer["pattern"], json!(["x", "y", "z"]));
    assert_eq!(folder.read("found.csv"), "x,y,z\n1,2,3\n2,3,4\n3,4,1\n4,1,2\n");
    assert!(
        folder
            .text("match tail.txt --pattern a->b->b --list")
            .starts_with("a  b\n2  3\n\nFound 1 mapping of a 2-vertex")
    );
    assert_eq!(folder.json("match tail.txt --pattern a->b->a --list")["matches"], json!([]));
    assert_eq!(folder.json("match tail.txt --pattern path:0 --list")["matches"], json!([[]]));

    folder.text("match tail.txt --pattern a->b --output found.npy");
    let array: ndarray::Array2<u64> = ndarray_npy::read_npy(folder.0.path().join("found.npy")).unwrap();
    assert_eq!(array, ndarray::array![[1, 2], [2, 3]]);
}

#[test]
fn each_vertex_has_its_count() {
    let folder = folder();
    let answer = folder.json("match tail.txt --pattern a->b --per-vertex --top 1 --output each.csv");
    assert_eq!(answer["per_vertex"], json!([{"vertex": "2", "count": 2}]));
    assert_eq!(folder.read("each.csv"), "vertex,count\n2,2\n1,1\n3,1\n");
}

#[test]
fn a_limit_is_a_status() {
    let folder = folder();
    let answer = folder.json("match triangle.txt --undirected --pattern triangle --limit 2 --list");
    assert_eq!([&answer["status"], &answer["count"]], [&json!("limit"), &json!(2)]);
    assert_eq!(answer["matches"].as_array().unwrap().len(), 2);
    let call = "match triangle.txt --undirected --pattern triangle --time-limit 0";
    assert_eq!(folder.json(call)["status"], "time_limit");
    assert!(folder.text(call).contains("there may be more"));
}

#[test]
fn bad_input_is_named() {
    let folder = folder();
    for (call, words) in [
        ("square.txt --pattern triangle", "say --undirected"),
        ("square.txt --undirected --pattern a->b", "the pattern is directed, but square.txt is undirected"),
        ("line.graph --pattern apart.txt", "is undirected; say --undirected"),
        (
            "square.txt --undirected --pattern clique:600",
            "600 vertices in the pattern are past the limit of 512",
        ),
        ("square.txt --undirected --pattern cycle", "as in cycle:4"),
        ("square.txt --undirected --pattern 4-cycle", "no such file or name"),
        ("square.txt --undirected --pattern triangel", "no such file or name"),
        ("square.txt --undirected --pattern my-pattern.txt", "my-pattern.txt"),
        ("square.txt --pattern a:a->b --labels stranger.txt", "stranger.txt, line 2: there is no vertex `9`"),
        ("square.txt --undirected --pattern cliqe:4", "no such file or name"),
        ("square.txt --undirected --pattern tailed-triangle", "no such file or name"),
        ("square.txt --pattern drawn.txt", "`->`, is no vertex"),
        ("square.txt --pattern empty.txt", "the file is empty"),
        ("square.txt --pattern a->b --edge-labels 2", "a column has one role"),
        ("pay.csv --edge-labels via --labels kinds.csv --pattern a:Firm", "case matters"),
        ("square.txt --pattern a:x->b", "give them with --labels"),
        ("square.txt --pattern a-[x]->b", "give them with --edge-labels"),
        ("square.txt --pattern a->b --memory-budget 10", "memory budget"),
        ("pay.csv --edge-labels via --pattern a->b --output found.npy", "ids that are text"),
    ] {
        folder.assert_fails(&format!("match {call}"), 1, words);
    }
}
