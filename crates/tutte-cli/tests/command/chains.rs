//! One command's output as the next one's input.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::Folder;

fn folder() -> Folder {
    Folder::with(&[
        ("roads.csv", "from,to,length\n10,30,4\n10,40,1\n20,30,2\n20,40,7\n50,50,1\n"),
        ("odd.csv", "from,to\n=1+1,#tag\n#tag,@home\n@home,\"a,b\"\n\"a,b\",=1+1\n=1+1,@home\n"),
        ("kinds.csv", "id,label\n10,depot\n30,shop\n"),
    ])
}

#[test]
fn assign_reads_what_matrix_writes() {
    let (folder, matrix) = (folder(), "matrix roads.csv --from 10 --from 20 --to 30 --to 40 --to 50");
    let expected = json!([3, [["10", "40"], ["20", "30"]]]);
    for file in ["m.csv", "m.parquet"] {
        folder.text(&format!("{matrix} --output {file}"));
        let answer = folder.json(&format!("assign {file}"));
        assert_eq!(json!([answer["cost"], answer["labels"]]), expected, "{file}");
    }
    let mut first = folder.command(&format!("{matrix} --output -")).spawn().unwrap();
    let piped = Stdio::from(first.stdout.take().unwrap());
    let second = folder.command("assign - --json").stdin(piped).output().unwrap();
    let answer: Value = serde_json::from_slice(&second.stdout).unwrap();
    assert!(first.wait().unwrap().success());
    assert_eq!(json!([answer["cost"], answer["labels"]]), expected);
}

#[test]
fn no_way_in_an_array_of_distances_forbids_its_pair() {
    let folder = folder();
    folder.text("matrix roads.csv --from 10 --from 50 --to 30 --to 40 --output m.npy");
    assert_eq!(folder.json("assign m.npy")["status"], "infeasible");
}

#[test]
fn scores_are_seeds_beside_a_graph_with_decimal_commas() {
    let folder = Folder::with(&[("g.csv", "from;to;cost\na;b;1,125\nb;c;2,250\n")]);
    folder.text("pagerank g.csv --decimal comma --output p.csv");
    let seeded = folder.json("pagerank g.csv --decimal comma --personalize-file p.csv --damping 0");
    assert_eq!(seeded["scores"][0]["vertex"], "c");
}

#[test]
fn escaped_ids_name_the_same_vertices_in_the_next_command() {
    let folder = folder();
    for file in ["scores.csv", "scores.parquet"] {
        folder.text(&format!("pagerank odd.csv --output {file}"));
        let scores = folder.json("pagerank odd.csv")["scores"].clone();
        let ranked: Vec<_> = scores.as_array().unwrap().iter().map(|row| &row["vertex"]).collect();
        assert_eq!(folder.json(&format!("matrix odd.csv --sources {file}"))["sources"], json!(ranked));
        let seeded = folder.json(&format!("pagerank odd.csv --personalize-file {file} --damping 0"));
        let weight =
            |row: &Value| (row["vertex"].as_str().unwrap().to_owned(), row["score"].as_f64().unwrap());
        let weights: Vec<_> = scores.as_array().unwrap().iter().map(weight).collect();
        crate::assert_scores(
            &seeded,
            &weights.iter().map(|(id, score)| (&id[..], *score)).collect::<Vec<_>>(),
        );
    }
    assert!(folder.read("scores.csv").contains("'=1+1,"));
    let routes = folder.json("route odd.csv --from #tag --to =1+1 --output routes.csv")["routes"].clone();
    assert_eq!(folder.json("route odd.csv --pairs routes.csv")["routes"], routes);
}

#[test]
fn a_converted_graph_gives_the_answers_of_its_source() {
    let folder = folder();
    for file in ["g.parquet", "g.arrow"] {
        let said = folder.json(&format!("convert roads.csv {file} --undirected --labels kinds.csv"));
        assert_eq!(json!([said["vertices"], said["edges"], said["directed"]]), json!([5, 9, false]));
        let wanted = folder.json("distances roads.csv --undirected --from 30")["vertices"].clone();
        for flags in ["", " --undirected"] {
            let answer = folder.json(&format!("distances {file} --from 30{flags}"));
            assert_eq!(answer["vertices"], wanted);
            assert_eq!(folder.json(&format!("pagerank {file}{flags}"))["edges"], 9);
        }
        assert_eq!(folder.json(&format!("match {file} --pattern a:depot-b:shop"))["count"], 1);
    }
    folder.assert_fails("convert roads.csv g.csv", 2, ".parquet");
    folder.assert_fails("pagerank g.arrow --weight length", 1, "stored graph");
}
