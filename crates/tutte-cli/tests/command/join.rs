//! `tutte join`, and Parquet in and out of the other subcommands.

use crate::{Folder, IMPORTS, device};

const ORDERS: &str =
    "order,town,note\n1,Zürich,\"a, \"\"b\"\"\"\n2,,  none \n3,Oslo,007\n4,Zürich,\"x\ny\"\n";
const TOWNS: &str = "note,town\nlake,Zürich\nfjord,Bergen\nlost,\n";

fn folder() -> Folder {
    Folder::with(&[("orders.csv", ORDERS), ("towns.csv", TOWNS), ("imports.csv", IMPORTS)])
}

#[test]
fn rows_come_in_the_left_order_with_every_cell_as_it_was() {
    let (folder, call) = (folder(), "join orders.csv towns.csv --on town");
    let full = "order,town,note,note_right\n1,Zürich,\"a, \"\"b\"\"\",lake\n2,,  none ,\n3,Oslo,007,\n\
                4,Zürich,\"x\ny\",lake\n,Bergen,,fjord\n,,,lost\n";
    assert_eq!(folder.text(&format!("{call} --how full")), full);
    assert_eq!(folder.text(&format!("{call} --how full --method sort-merge")), full);
    assert_eq!(folder.text(&format!("{call} --how anti")), "order,town,note\n2,,  none \n3,Oslo,007\n");
    let by_position =
        folder.text("join towns.csv towns.csv --no-header --left-on 1 --right-on 2 --how right --null lost");
    assert!(by_position.starts_with("lost,lost,note,town\nlost,lost,lake,Zürich\n"), "{by_position}");
    assert!(folder.text(&format!("{call} --how semi --count")).starts_with("2 rows (hash, on "));
}

#[test]
fn the_shared_cases_have_their_counts() {
    let same = format!("k\n{}", "0\n".repeat(65_567));
    let folder = Folder::with(&[
        ("l.csv", "k,a\n1,x\n,y\n"),
        ("r.csv", "k,b\n1,x\n,y\n2,z\n"),
        ("two.csv", "k\n1\n5\n"),
        ("three.csv", "k\n1\n2\n3\n"),
        ("same.csv", &same),
    ]);
    for (call, rows) in [
        ("l.csv r.csv --how full", 4u64),
        ("same.csv same.csv", 4_299_031_489),
        ("two.csv three.csv --how right", 3),
    ] {
        assert_eq!(folder.json(&format!("join {call} --left-on k --right-on k --count"))["rows"], rows);
    }
}

#[test]
fn a_join_past_its_budget_or_on_two_devices_gives_the_same_rows() {
    let table = |step: usize| {
        (0..4000).fold("k,row\n".to_owned(), |text, row| text + &format!("k{},{row}\n", row * step % 5003))
    };
    let folder = Folder::with(&[("l.csv", &table(7)), ("r.csv", &table(11))]);
    let sorted = |flags: &str, method: &str| {
        let answer = folder.json(&format!("join l.csv r.csv --on k --how full --output out.csv{flags}"));
        let mut lines: Vec<_> = folder.read("out.csv").lines().map(str::to_owned).collect();
        assert_eq!((&answer["method"], &answer["rows"]), (&method.into(), &(lines.len() - 1).into()));
        assert!(answer["device"].as_str().unwrap().starts_with(&device()));
        lines.sort();
        lines
    };
    let whole = sorted("", "hash");
    assert_eq!(sorted(" --memory-budget 150kB", "cmd"), whole);
    assert_eq!(sorted(" --also-on cpu", "cmd"), whole);
}

#[test]
fn bad_calls_are_named() {
    let folder = folder();
    let fails = |flags: &str, code, words| {
        folder.assert_fails(&format!("join orders.csv towns.csv {flags}"), code, words)
    };
    fails("--on city", 1, "orders.csv: there is no column `city`; the columns are `order`, `town`, `note`");
    fails("--left-on town,note --right-on town", 1, "--left-on has 2 columns, but --right-on has 1");
    fails("--on town --memory-budget 1kB", 1, "budget of 1000 bytes is too small");
    fails("--left-on town", 2, "--right-on");
    fails("--count", 2, "--on");
}

#[test]
fn every_answer_is_the_same_in_parquet_as_in_csv() {
    let folder = Folder::with(&[
        ("imports.csv", IMPORTS),
        ("costs.csv", "1.5,9.5\n9.5,2.5\n"),
        ("items.csv", "name,profit,weight\nrope,1.25,2\n"),
        ("numbers.txt", "3\n5\n"),
        ("sets.csv", "set,x\na,0\na,9\nb,8\nb,1\n"),
        ("ends.txt", "dates\nsystem\n"),
    ]);
    for call in [
        "pagerank imports.csv",
        "distances imports.csv --from dates",
        "route imports.csv --from dates --to system",
        "matrix imports.csv --sources ends.txt --targets ends.txt",
        "match imports.csv --undirected --pattern triangle --distinct",
        "match imports.csv --undirected --pattern triangle --per-vertex",
        "assign costs.csv",
        "multi-assign sets.csv --restarts 0",
        "knapsack items.csv --capacity 2",
        "subset-sum numbers.txt --target 5",
        "generate grid --width 3",
        "join imports.csv imports.csv --left-on 1 --right-on 2",
    ] {
        // A table's semi join with itself lists it.
        let [csv, parquet] = ["out.csv", "out.parquet"].map(|file| {
            folder.text(&format!("{call} --output {file}"));
            folder.text(&format!("join {file} {file} --on 1 --how semi --device cpu"))
        });
        assert!(csv.lines().count() > 1 && csv == parquet, "{call}: {csv} {parquet}");
    }
}

#[test]
fn a_joined_table_in_parquet_is_an_edge_list() {
    let folder = Folder::with(&[
        ("l.csv", "source,topic\na,t\nb,t\nc,u\n"),
        ("r.csv", "topic,target,weight\nt,c,2\nu,d,5\n"),
    ]);
    folder.text("join l.csv r.csv --on topic --output edges.parquet");
    assert_eq!(folder.json("route edges.parquet --from b --to d")["routes"][0]["cost"], 7);
}
