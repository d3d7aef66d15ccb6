//! A doubtful file is refused, and the flag that the message names settles it.

use serde_json::json;

use crate::Folder;

#[test]
fn the_flag_in_each_refusal_gives_the_answer() {
    let folder = Folder::with(&[
        ("g.csv", "from,to,length\na,b,1\nb,c,2\n"),
        ("minutes.csv", "from,to,minutes\na,b,5\n"),
        ("ends.csv", "kind,tail,head,weight\nx,a,b,1\n"),
        ("na.csv", "from,to\na,NA\n"),
        ("comma.csv", "from;to;weight\na;b;1,200\n"),
        ("oneway.csv", "u,v,oneway\nb,a,False\n"),
        ("g.dat", "a b\n"),
        ("pairs.csv", "n,p,q\nfirst,a,c\n"),
        ("totals.csv", "who,x,y\nann,1,2\nbob,4,3\nGrand Total,5,5\n"),
        ("limits.csv", "name,profit,weight,hours\ntent,3,2,9\n"),
        ("numbered.csv", "from,to\n1,2\n2,3\n3,4\n"),
        ("stops.csv", "id,nearest_node\n1,3\n2,4\n"),
        ("series.csv", ",0\n1,2\n3,4\n"),
        ("times.csv", "from,to,travel_time\na,b,00:05:00\n"),
        ("both.csv", "from,to,bidirectional\nb,a,true\n"),
        ("grouped.tsv", "from\tto\tcost\na\tb\t1.200\nb\tc\t350\n"),
        ("square.txt", "0 5 9\n5 0 2\n9 2 0\n"),
        ("listed.csv", "driver,rider,minutes\n1,11,4\n1,12,2\n2,11,1\n2,12,7\n"),
        ("staff.csv", "name,emp_id,a,b\nann,1,4,2\nbob,2,2,8\n"),
        ("sized.txt", "2\n4 1\n2 5\n"),
        ("counted.txt", "3 50\n60 10\n100 20\n120 30\n"),
        ("groups.csv", "invoice,amount\na,6\nb,9\nAcme Total,15\nc,2\nZed Total,2\n"),
        ("versions.csv", "version\n3.1\n3.10\n"),
        ("drivers.csv", "driver,A,B,C\n17,40,10,30\n5,20,10,50\n9,30,20,20\n12,5,5,5\n"),
        ("ways.csv", "from,to,direction\nb,a,both\nb,c,forward\n"),
        ("left.csv", "zip,town\n01234,x\n"),
        ("right.csv", "zip,rate\n1234,y\n"),
    ]);
    std::fs::write(folder.0.path().join("latin.csv"), b"from,to\na,Z\xfcrich\n").unwrap();
    let (distance, cost) = ("/vertices/1/distance", "/routes/0/cost");
    for (call, flags, field, expected) in [
        ("distances minutes.csv --from a", "--weight minutes", distance, json!(5)),
        ("distances ends.csv --from a", "--source-column tail --target-column head", distance, json!(1)),
        ("distances na.csv --from a", "--null ", "/vertices/1/vertex", json!("NA")),
        ("distances comma.csv --from a", "--decimal point", distance, json!(1200)),
        ("distances oneway.csv --from a", "--oneway-column oneway", distance, json!(1)),
        ("distances g.dat --from a", "--format csv", distance, json!(1)),
        ("distances latin.csv --from a", "--encoding windows-1252", "/vertices/1/vertex", json!("Zürich")),
        ("route g.csv --pairs pairs.csv", "--pairs-column from=p --pairs-column to=q", cost, json!(3)),
        ("assign totals.csv", "--totals yes", "/cost", json!(4)),
        ("knapsack limits.csv --capacity 2", "--ignore-column hours", "/profit", json!(3)),
        (
            "matrix numbered.csv --sources stops.csv",
            "--sources-column vertex=2",
            "/sources",
            json!(["3", "4"]),
        ),
        (
            "pagerank numbered.csv --personalize-file series.csv --damping 0",
            "--personalize-column vertex=1 --personalize-column weight=2",
            "/scores/0/vertex",
            json!("3"),
        ),
        ("distances times.csv --from a", "--ignore-column travel_time", distance, json!(1)),
        ("distances both.csv --from a", "--oneway-column bidirectional", distance, json!(1)),
        ("distances grouped.tsv --from a", "--decimal comma", distance, json!(1200)),
        ("distances square.txt --from 0", "--source-column 1 --target-column 2", distance, json!(9)),
        ("assign listed.csv", "--labels columns", "/cost", json!(13)),
        ("assign staff.csv", "--ignore-column emp_id", "/cost", json!(4)),
        ("assign sized.txt", "--format orlib", "/cost", json!(3)),
        ("knapsack counted.txt --capacity 50", "--format pisinger", "/profit", json!(220)),
        ("subset-sum groups.csv --target 34", "--totals no", "/status", json!("found")),
        ("join versions.csv versions.csv --on 1", "--compare text", "/rows", json!(2)),
        ("assign drivers.csv", "--labels both", "/cost", json!(35)),
        ("distances ways.csv --from a", "--oneway-column direction", distance, json!(1)),
        ("join left.csv right.csv --on zip", "--compare value", "/rows", json!(1)),
    ] {
        folder.assert_fails(call, 1, flags.split(' ').next().unwrap());
        assert_eq!(folder.json(&format!("{call} {flags}")).pointer(field), Some(&expected), "{call}");
    }
}

#[test]
fn a_format_flag_is_for_its_own_file() {
    let folder = Folder::with(&[("g.in", "p sp 2 1\na 1 2 7\n"), ("pairs.csv", "from,to\n1,2\n")]);
    assert_eq!(folder.json("route g.in --format dimacs --pairs pairs.csv")["routes"][0]["cost"], 7);
    assert_eq!(folder.json("match g.in --format dimacs --pattern pairs.csv")["count"], 1);
    let edge = "t 2 1\nv 0 5\nv 1 6\ne 0 1\n";
    let labelled = Folder::with(&[("g.txt", edge), ("p.graph", edge)]);
    assert_eq!(labelled.json("match g.txt --format labelled --pattern p.graph")["count"], 1);
}

#[test]
fn a_pattern_has_each_edge_once() {
    let folder = Folder::with(&[("g.txt", "1 2\n1 2\n2 1\n"), ("twice.txt", "a b\na b\n")]);
    folder.assert_fails("match g.txt --pattern twice.txt", 1, "twice");
    folder.assert_fails("match g.txt --pattern a->b,a->b", 1, "twice");
    assert_eq!(folder.json("match g.txt --pattern a->b,b->a")["count"], 2);
}

#[test]
fn long_decimals_are_packed_at_the_finest_scale_that_fits() {
    // The first two weigh 10⁻²¹ too much together, which the scale cannot show.
    let items = "profit,weight\n5,500.000000000000000000001\n5,500\n3,400\n";
    let folder = Folder::with(&[("k.csv", items)]);
    let tight = folder.json("knapsack k.csv --capacity 1000");
    assert_eq!(json!([tight["status"], tight["profit"], tight["upper_bound"]]), json!(["feasible", 8, 10]));
    assert_eq!(tight["weight_decimals"], 15);
    let roomy = folder.json("knapsack k.csv --capacity 1001");
    assert_eq!(json!([roomy["status"], roomy["items"]]), json!(["optimal", [0, 1]]));
}
