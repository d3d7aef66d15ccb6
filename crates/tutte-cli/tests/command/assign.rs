//! `tutte assign`

use serde_json::{Value, json};

use crate::Folder;

fn solved(costs: &str, flags: &str) -> Value {
    let answer = Folder::with(&[("c.csv", costs)]).json(format!("assign c.csv {flags}").trim());
    json!([answer["status"], answer["cost"], answer["pairs"]])
}

#[test]
fn small_cases_have_their_known_matchings() {
    assert_eq!(solved("inf,11,8\n8,inf,7\n", ""), json!(["optimal", 16, [[0, 2], [1, 0]]]));
    assert_eq!(solved("1,inf\n2,inf\n", ""), json!(["infeasible", null, []]));
    assert_eq!(solved("2,inf\n1,inf\n", "--partial"), json!(["optimal", 1, [[1, 0]]]));
    assert_eq!(solved(&format!("{}7\n", "7,".repeat(299)).repeat(300), "")[1], 2100);
    assert_eq!(solved("1,4\n4,100\n", "--cost-limit 5"), json!(["optimal", 1, [[0, 0]]]));
    assert_eq!(
        solved("1,4\n4,100\n", "--cost-limit 7.5 --method whole-device"),
        json!(["optimal", 8.0, [[0, 1], [1, 0]]])
    );
    assert_eq!(solved("0.5,-inf\n4,inf\n", "--maximize --partial"), json!(["optimal", 4.0, [[1, 0]]]));
    assert_eq!(solved("1\n", "--time-limit 0"), json!(["time_limit", 0, []]));
}

#[test]
fn huge_costs_are_paid_in_full_and_the_greatest_forbids() {
    let costs = |huge: &str| {
        format!(
            "{huge},{huge},{huge},{huge}\n{huge},{huge},{huge},{huge}\n2,1,{huge},{huge}\n1,3,{huge},{huge}\n"
        )
    };
    let folder = Folder::with(&[("c.csv", &costs("9000000000000000000"))]);
    assert!(folder.text("assign c.csv --json").contains(r#""cost":18000000000000000002,"#));
    assert_eq!(solved(&costs("1e30"), "")[2].as_array().unwrap()[2..], [json!([2, 1]), json!([3, 0])]);
    for greatest in ["9223372036854775807", "1.7976931348623157e308"] {
        assert_eq!(solved(&costs(greatest), "")[0], "infeasible");
        assert_eq!(solved(&costs(greatest), "--partial")[2], json!([[2, 1], [3, 0]]));
        assert_eq!(solved(&costs(greatest), "--cost-limit 1.5")[2], json!([[2, 1], [3, 0]]));
    }
}

#[test]
fn labels_name_the_pairs_and_batches_list_their_problems() {
    let folder = Folder::with(&[("c.csv", ",wash,dry,fold\nearly,4,1,5\nlate,2,3,\n")]);
    let answer = folder.json("assign c.csv --output pairs.csv");
    assert_eq!(
        (&answer["labels"], &answer["unmatched_columns"]),
        (&json!([["early", "dry"], ["late", "wash"]]), &json!([2]))
    );
    assert_eq!(folder.read("pairs.csv"), "row,column,cost\nearly,dry,1\nlate,wash,2\n");
    assert!(folder.text("assign c.csv").contains("late   wash       2\n\noptimal: cost 3"));

    folder.text("generate costs --kind product --problems 2 --rows 3 --output batch.npy");
    let problems = &folder.json("assign batch.npy --output pairs.csv")["problems"];
    assert_eq!((&problems[1]["cost"], &problems[1]["pairs"]), (&json!(1), &json!([[0, 2], [1, 1], [2, 0]])));
    assert!(folder.read("pairs.csv").ends_with("1,1,1,1\n1,2,0,0\n"));
}

#[test]
fn bad_costs_are_placed() {
    let folder = Folder::with(&[("nan.csv", "1,2\nnan,3\n"), ("c.csv", "1,2,3\n4,5,6\n7,8\n")]);
    folder.assert_fails("assign nan.csv", 1, "nan.csv, line 2: the cost `nan` is NaN");
    folder.assert_fails("assign c.csv", 1, "c.csv, line 3");

    folder.assert_fails("assign c.csv --cost-limit nan", 2, "--cost-limit");
}

#[test]
fn listed_pairs_are_sparse_costs() {
    let banner = "%%MatrixMarket matrix";
    let folder = Folder::with(&[
        ("named.csv", "worker,task,cost\nAnn,paint,3\nAnn,sand,0\nBob,sand,1\nBob,paint,inf\nAnn,paint,3\n"),
        ("wide.csv", "km,depot,day,van\n5,20,1,7\n2,10,1,7\n1,10,1,3\n"),
        ("c.mtx", &format!("{banner} coordinate real general\n2 5000000 3\n1 1 0\n2 1 -1\n1 5000000 0.5\n")),
        ("p.mtx", &format!("{banner} coordinate pattern symmetric\n3 3 2\n2 1\n3 1\n")),
        ("a.mtx", &format!("{banner} array integer general\n2 2\n5\n1\n2\n7\n")),
        ("s.mtx", &format!("{banner} array real symmetric\n3 3\ninf\n1\n9\ninf\n9\n4\n")),
        ("twice.mtx", &format!("{banner} coordinate real general\n2 2 2\n1 2 4\n1 2 5\n")),
        ("zero.mtx", &format!("{banner} coordinate real general\n2 2 1\n0 1 4\n")),
    ]);
    let answer = folder.json("assign named.csv --output out.csv");
    assert_eq!(json!([answer["cost"], answer["labels"]]), json!([4, [["Ann", "paint"], ["Bob", "sand"]]]));
    assert_eq!(folder.read("out.csv"), "row,column,cost\nAnn,paint,3\nBob,sand,1\n");
    assert_eq!(folder.json("assign out.csv")["cost"], 4);
    let answer = folder.json("assign wide.csv --row-column van --column-column depot --cost-column km");
    assert_eq!(
        json!([answer["pairs"], answer["labels"]]),
        json!([[[0, 0], [1, 1]], [["3", "10"], ["7", "20"]]])
    );
    assert!(folder.text("assign c.mtx").contains("optimal: cost -0.5; pairs: 2"));
    assert_eq!(
        [&folder.json("assign p.mtx")["status"], &folder.json("assign p.mtx --partial")["cost"]],
        [&json!("infeasible"), &json!(2)]
    );
    assert_eq!(["a.mtx", "s.mtx"].map(|file| folder.json(&format!("assign {file}"))["cost"].clone()), [3, 6]);
    folder.assert_fails("assign twice.mtx", 1, "line 4: the pair (1, 2) costs 5 here, but 4 in line 3");
    folder.assert_fails("assign zero.mtx", 1, "the row 0 is out of range");
}

#[test]
fn the_best_few_are_listed_in_order() {
    let folder = Folder::with(&[
        ("c.csv", "who,paint,sand\nAnn,1,2\nBob,3,8\nCy,inf,5\n"),
        ("none.csv", "1,inf\n2,inf\n"),
    ]);
    let costs = |flags: &str| {
        let answer = folder.json(&format!("assign c.csv {flags}"));
        Value::from_iter(answer["solutions"].as_array().unwrap().iter().map(|one| one["cost"].clone()))
    };
    assert_eq!(costs("--best 9"), json!([5, 6, 8, 9]));
    assert_eq!(costs("--best 3 --cost-limit 6"), json!([5, 6, 1]));
    let answer = folder.json("assign c.csv --best 2 --output out.csv");
    assert_eq!(
        answer["solutions"][1],
        json!({"cost": 6, "pairs": [[0, 0], [2, 1]], "labels": [["Ann", "paint"], ["Cy", "sand"]]})
    );
    assert_eq!(
        folder.read("out.csv"),
        "rank,row,column,cost\n1,Ann,sand,2\n1,Bob,paint,3\n2,Ann,paint,1\n2,Cy,sand,5\n"
    );
    let text = folder.text("assign c.csv --best 9");
    assert!(
        text.contains("Bob → paint, Cy → sand") && text.contains("solutions: 4, and there are no more"),
        "{text}"
    );
    let answer = folder.json("assign none.csv --best 2");
    assert_eq!(json!([answer["status"], answer["solutions"]]), json!(["infeasible", []]));
    folder.assert_fails("assign c.csv --best 0", 2, "--best");
}
