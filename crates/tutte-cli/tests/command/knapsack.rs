//! `tutte knapsack` and `tutte subset-sum`

use serde_json::json;

use crate::Folder;

fn folder() -> Folder {
    Folder::with(&[
        ("k.csv", "name,profit,weight\ntent,1,0.1\nstove,1,0.2\nboat,1.5,0.3\nrope,1.05,0.2\n"),
        ("k.in", "3\n0 60 10\n1 100 20\n2 120 30\n50\n"),
        ("long.csv", "profit,weight\n1234567890123456.78,1\n0.01,1\n"),
        ("huge.csv", "profit,weight\n9000000000000000000,1\n\n9000000000000000000,1\n"),
        ("n.txt", "3\n1000000000000000000\n9\n5\n"),
        ("due.csv", "invoice;amount\nA;10,10\nB;0,2\nC;7\n"),
    ])
}

#[test]
fn every_method_packs_decimals_exactly() {
    let folder = folder();
    for method in ["auto", "two-list", "table", "states"] {
        let answer =
            folder.json(&format!("knapsack k.csv --capacity 0.35 --method {method} --output out.csv"));
        let expected = json!(["optimal", 2.05, 0.3, 2.05, [0, 3], ["tent", "rope"]]);
        assert_eq!(
            json!(
                ["status", "profit", "weight", "upper_bound", "items", "names"].map(|field| &answer[field])
            ),
            expected
        );
        assert_eq!(folder.read("out.csv"), "item,name,profit,weight\n0,tent,1.00,0.1\n3,rope,1.05,0.2\n");
    }
    assert!(folder.text("knapsack long.csv --capacity 2 --json").contains("\"profit\":1234567890123456.79,"));
    assert!(
        folder
            .text("knapsack k.in --format jooken")
            .contains("2 of 3 items bring 220 and weigh 50 of 50. That is optimal")
    );
    let short = folder.json("knapsack k.in --format jooken --memory-budget 100");
    assert_eq!(
        json!([short["status"], short["profit"], short["upper_bound"]]),
        json!(["memory_limit", 160, 220])
    );
    let stopped = folder.json("knapsack k.in --format jooken --time-limit 0");
    assert_eq!(
        json!([stopped["status"], stopped["profit"], stopped["upper_bound"]]),
        json!(["time_limit", 160, 240])
    );
}

#[test]
fn a_subset_is_found_or_there_is_none() {
    let folder = folder();
    for (call, status, items) in [
        ("n.txt --target 1000000000000000008", "found", json!([0, 1, 3])),
        ("n.txt --target 0", "found", json!([])),
        ("n.txt --target 13", "none", json!([])),
        ("n.txt --target 8.5", "none", json!([])),
        ("due.csv --target 10,3 --method four-list", "found", json!([0, 1])),
    ] {
        let answer = folder.json(&format!("subset-sum {call}"));
        assert_eq!([&answer["status"], &answer["items"]], [&json!(status), &items], "{call}");
    }
    assert!(
        folder
            .text("subset-sum due.csv --target 7.2")
            .starts_with("item  name  number\n   1  B        0.2\n")
    );
}

#[test]
fn quantities_give_counts() {
    let folder = Folder::with(&[
        ("q.csv", "name,profit,weight,qty\nnail,5,0.3,2\nbolt,4,0.3,inf\nnut,9,0.1,0\n"),
        ("u.csv", "profit,weight\n7,0.5\n4,0.30000000000000004\n"),
        ("free.csv", "profit,weight\n1,1\n1,0\n"),
    ]);
    let packed = |call: &str| {
        let answer = folder.json(call);
        json!(["profit", "items", "counts"].map(|field| &answer[field]))
    };
    assert_eq!(packed("knapsack q.csv --capacity 1.6 --output out.csv"), json!([22, [0, 1], [2, 3]]));
    assert_eq!(folder.read("out.csv"), "item,name,count,profit,weight\n0,nail,2,5,0.3\n1,bolt,3,4,0.3\n");
    assert_eq!(packed("knapsack q.csv --capacity 1.6 --ignore-column qty"), json!([18, [0, 1, 2], null]));
    assert_eq!(
        packed("knapsack u.csv --capacity 1000000.35 --unbounded"),
        json!([14000004, [0, 1], [2000000, 1]])
    );
    folder.assert_fails("knapsack q.csv --capacity 1 --unbounded", 1, "the table has quantities");
    folder.assert_fails(
        "knapsack free.csv --capacity 1 --unbounded",
        1,
        "line 3: item 1 has a profit, no weight",
    );
}

#[test]
fn credit_notes_are_numbers_too() {
    let folder = Folder::with(&[("n.csv", "invoice,amount\nA,310.40\nB,-75\nC,-42.15\nD,117.15\n")]);
    for (target, items) in
        [("268.25", json!([0, 2])), ("-117.15", json!([1, 2])), ("0", json!([1, 2, 3])), ("-1e30", json!([]))]
    {
        assert_eq!(folder.json(&format!("subset-sum n.csv --target={target}"))["items"], items, "{target}");
    }
}

#[test]
fn bad_input_is_named() {
    let folder = folder();
    for (call, words) in [
        ("knapsack k.csv", "give one with --capacity"),
        ("knapsack k.in", "say --format: csv"),
        ("knapsack k.csv --capacity 1 --weight mass", "there is no column `mass`"),
        ("knapsack huge.csv --capacity 1", "huge.csv, line 4: with the profit of item 1"),
        ("subset-sum n.txt --target 1,5", "--decimal"),
        ("subset-sum due.csv --target 1.500", "may have decimals or group thousands"),
    ] {
        folder.assert_fails(call, 1, words);
    }
    folder.assert_fails("knapsack k.csv --capacity -1", 2, "--capacity: the number `-1` is negative");
}

#[test]
fn a_negative_amount_is_no_flag_and_no_header() {
    let folder =
        Folder::with(&[("n.csv", "amount\n-5.50\n3\n5\n"), ("brackets.csv", "(5.00)\n3.00\n7.00\n")]);
    assert_eq!(folder.json("subset-sum n.csv --target -.5")["items"], json!([0, 2]));
    folder.assert_fails("subset-sum brackets.csv --target -2", 1, "line 1: the number `(5.00)`");
}
