//! `tutte transport`

use serde_json::{Value, json};

use crate::Folder;

const CALL: &str = "transport c.csv --supply s.csv --demand d.csv";
const LABELLED: &str = ",north,south\nAsh,1,3\nElm,2,9\n";
const LISTED: &str = "from,to,cost\nElm,south,9\nElm,north,2\nAsh,north,1\n";

fn folder(costs: &str, supply: &str, demand: &str) -> Folder {
    Folder::with(&[("c.csv", costs), ("s.csv", supply), ("d.csv", demand)])
}

fn solved(costs: &str, supply: &str, demand: &str) -> Value {
    let answer = folder(costs, supply, demand).json(CALL);
    json!([answer["status"], answer["cost"], answer["flows"]])
}

#[test]
fn small_cases_have_their_known_plans() {
    let best = json!(["optimal", 20, [[0, 0, 1], [0, 1, 3], [1, 0, 5]]]);
    assert_eq!(solved("1,3\n2,9\n", "4\n5\n", "6\n10\n"), best);
    assert_eq!(solved("1,3\n2,9\n", "supply\n4\n5\n", "capacity\n6\ninf\n"), best);
    assert_eq!(
        solved("1,3\n2,9\n", "9\n9\n", "6\n4\n"),
        json!(["optimal", 19, [[0, 0, 5], [0, 1, 4], [1, 0, 1]]])
    );
    // In floats, 0.1 and 0.2 are more than 0.3.
    assert_eq!(
        solved("1,inf\n2,inf\n", "0.1\n0.2\n", "0.3\n1\n"),
        json!(["optimal", 0.5, [[0, 0, 0.1], [1, 0, 0.2]]])
    );
    assert_eq!(solved("1,inf\n2,inf\n", "1\n2\n", "2\n5\n"), json!(["infeasible", null, []]));
    assert_eq!(solved("1\n1000\n", "1.23\n1e12\n", "inf\n")[2], json!([[0, 0, 1.23], [1, 0, 1e12]]));
    assert_eq!(
        solved("1000,2000\n1000,2000\n", "1.234567891\n999999999\n", "1e12\n1e12\n")[2],
        json!([[0, 0, 1.234567891], [1, 0, 999_999_999.0]])
    );
    let third = "0.3333333333333333\n".repeat(3);
    let answer = folder("3\n6\n9\n", &third, "1\n").json(&format!("{CALL} --allow-f32"));
    assert!((answer["cost"].as_f64().unwrap() - 6.0).abs() < 1e-6);
}

#[test]
fn amounts_in_f32_agree_to_their_own_rounding() {
    let folder = folder("1,inf,inf\n1,inf,inf\ninf,1,1\n", "", "0.3\n0.1\n0.2\n");
    let save = |name: &str, shape: &str, values: &[f32]| {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}");
        let values = Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
        let array = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:<117}\n").as_bytes(), &values].concat();
        std::fs::write(folder.0.path().join(name), array).unwrap();
    };
    save("s.npy", "3,", &[0.1, 0.2, 0.3]);
    save("batch.npy", "1, 3, 3", &[1.0, 1e18, 1e18, /**/ 1.0, 1e18, 1e18, /**/ 1e18, 1.0, 1.0]);
    let call = CALL.replace("s.csv", "s.npy");
    let (alone, batch) = (folder.json(&call), folder.json(&call.replace("c.csv", "batch.npy")));
    for answer in [&alone, &batch["problems"][0]] {
        assert!((answer["cost"].as_f64().unwrap() - 0.6).abs() < 1e-6, "{answer}");
    }
}

#[test]
fn amounts_are_matched_by_name_and_flows_are_written() {
    let files = folder(LABELLED, "shop,town,supply\nElm,Leeds,5\nAsh,York,4\n", "south;10\nnorth;6\n");
    let answer = files.json(&format!("{CALL} --output plan.csv"));
    assert_eq!(answer["duals"], json!({"rows": [3, 4], "columns": [-2, 0]}));
    assert_eq!(
        files.read("plan.csv"),
        "row,column,amount,unit_cost\nAsh,north,1,1\nAsh,south,3,3\nElm,north,5,2\n"
    );
    let numbered = "plant,depot,cost\n101,X,1\n101,Y,3\n102,X,2\n102,Y,9\n";
    for supply in ["plant,supply\n102,5\n101,4\n", ",supply\n0,4\n1,5\n"] {
        assert_eq!(solved(numbered, supply, "6\n10\n")[1], 20, "{supply}");
    }
    folder(numbered, "plant,supply\n102,5\n109,4\n", "6\n10\n").assert_fails(CALL, 1, "no row `109`");
    let versions = folder("row,column,cost\n3.1,d,1\n3.9,d,5\n", "name,supply\n3.9,5\n3.10,5\n", "d,5\n");
    versions.assert_fails(CALL, 1, "`3.10` and `3.1` are one number");
    assert_eq!(solved(numbered, "0\n5\n", "6\n10\n")[1], 10);
    // A list of pairs does not show a row that has none.
    let files = folder(LISTED, "Ash,4\nElm,5\nOak,1\n", "north,6\nsouth,10\n");
    assert!(
        files.text(CALL).contains("infeasible: the allowed pairs cannot take the supply of the rows Oak;")
    );
}

#[test]
fn amounts_that_do_not_fit_the_costs_are_placed() {
    for (costs, supply, words) in [
        (LABELLED, "4\n-5\n", "s.csv, line 2: the amount `-5` is negative"),
        (LABELLED, "4\n5\n6\n", "there are 3 amounts, but the costs have 2 rows"),
        (LABELLED, "Ash,4\nElk,5\n", "no row `Elk`, and the row `Elm` of the costs has no amount"),
        (LABELLED, "Ash,4\nElm,5\nAsh,1\n", "s.csv, line 3: `Ash` is listed twice"),
        (LABELLED, "0\n4\n5\n", "if the first is a header, say --supply-header yes"),
        (LABELLED, "4 5 6 7\n", "write each on a line of its own"),
        (LABELLED, "plant,tons\n2,5\n1,4\n", "does not say which column is the amount"),
        (LISTED, "4\n5\n", "the rows of the costs are in no plain order"),
        ("1,3\n2,9\n", "id,amount\n2,4\n1,5\n", "the ids do not ascend"),
    ] {
        folder(costs, supply, "north,6\nsouth,10\n").assert_fails(CALL, 1, words);
    }
}
