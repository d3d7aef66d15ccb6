//! `tutte route` and `tutte matrix`

use serde_json::{Value, json};

use crate::Folder;

const CORNER: &str = "type octile\nheight 2\nwidth 2\nmap\n.@\n..\n";
const ROADS: &str = "from,to,minutes,km\nA,B,9,1\nB,C,9,1\nA,C,5,7\nC,D,4000000000,1\nD,E,4000000000,0\n";

fn folder() -> Folder {
    Folder::with(&[
        ("apart.txt", "1 2\n10 11\n"),
        ("one.txt", "1 2 4\n"),
        ("corner.map", CORNER),
        ("open.map", "type octile\nheight 3\nwidth 4\nmap\n....\n....\n....\n"),
        ("roads.csv", ROADS),
        ("places.csv", "id,x,y\nA,0,0\nB,100,0\nC,100,100\nD,0,100\nE,0,100\n"),
        ("pairs.txt", "A C\nC A\nA E\n"),
    ])
}

fn only(folder: &Folder, call: &str) -> (Value, Value) {
    let route = &folder.json(&format!("route {call}"))["routes"][0];
    (route["cost"].clone(), route["path"].clone())
}

#[test]
fn small_cases_have_their_known_routes() {
    let folder = folder();
    assert_eq!(only(&folder, "apart.txt --from 1 --to 11"), (Value::Null, Value::Null));
    assert_eq!(only(&folder, "one.txt --from 1 --to 1"), (json!(0), json!(["1"])));
    assert_eq!(only(&folder, "corner.map --from 0,0 --to 1,1"), (json!(2.0), json!(["0,0", "0,1", "1,1"])));
    let (cost, path) = only(&folder, "open.map --from 0,0 --to 3,2 --no-paths");
    assert!((cost.as_f64().unwrap() - 3.828_427_124_746_190_3).abs() < 1e-6 && path.is_null());
    assert_eq!(only(&folder, "open.map --from 0,0 --to 3,2 --unweighted").0, json!(3));
    assert_eq!(folder.json("distances corner.map --from 0,0")["vertices"][2]["predecessor"], "0,1");
}

#[test]
fn pairs_keep_their_order_and_sums_widen() {
    let folder = folder();
    let costs = |flags: &str| {
        let answer = folder.json(&format!("route roads.csv --pairs pairs.txt {flags}"));
        answer["routes"].as_array().unwrap().iter().map(|route| route["cost"].clone()).collect::<Value>()
    };
    assert_eq!(costs("--weight minutes --method whole-device"), json!([5, null, 8_000_000_005u64]));
    assert_eq!(costs("--weight km --coordinates places.csv --memory-budget 1MB"), json!([2, null, 3]));
    assert_eq!(costs("--weight km --max-distance 2.5 --output out.csv"), json!([2, null, null]));
    assert_eq!(
        folder.read("out.csv"),
        "from,to,cost,path\nA,C,2,\"[\"\"A\"\",\"\"B\"\",\"\"C\"\"]\"\nC,A,,\nA,E,,\n"
    );
    assert_eq!(costs("--weight km --time-limit 0"), json!([]));
    assert!(
        folder.text("route roads.csv --weight km --from A --to D").contains("A     D      3  A → B → C → D")
    );
}

#[test]
fn a_matrix_has_a_row_for_each_source() {
    let folder = folder();
    let answer = folder.json("matrix roads.csv --weight km --from A --from C --output out.csv");
    assert_eq!((&answer["targets"], &answer["distances"]), (&json!(["A", "C"]), &json!([[0, 2], [null, 0]])));
    assert_eq!(folder.read("out.csv"), "from,A,C\nA,0,2\nC,,0\n");
    assert_eq!(answer["searched"], json!([2, 2]));
    let stopped = folder.json("matrix roads.csv --weight km --from A --from C --time-limit 0");
    assert_eq!((&stopped["status"], &stopped["searched"]), (&json!("time_limit"), &json!([0, 2])));
    let on_map = folder.json("matrix corner.map --from 0,0 --from 0,1 --to 1,1");
    assert_eq!(on_map["distances"], json!([[2.0], [1.0]]));
}

#[test]
fn plots_show_the_walls_or_roads_and_the_path() {
    let folder = folder();
    folder.text("route corner.map --from 0,0 --to 1,1 --plot map.svg");
    let picture = folder.read("map.svg");
    assert!(
        picture.contains("<rect x=\"60\" y=\"12\" width=\"48\"") && picture.contains("36,36 36,84 84,84"),
        "{picture}"
    );
    folder.text("route roads.csv --weight km --pairs pairs.txt --coordinates places.csv --plot roads.png");
    assert!(std::fs::read(folder.0.path().join("roads.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_generated_maze_joins_its_corners() {
    let folder = folder();
    folder.text("generate maze --width 16 --corridor 2 --output maze.map");
    assert_eq!(folder.read("maze.map"), folder.text("generate maze --width 16 --corridor 2"));
    assert!(only(&folder, "maze.map --from 1,1 --to 14,14").0.as_f64().unwrap() > 18.0);
    folder.assert_fails("generate grid --width 4 --output grid.map", 2, "maze");
}

#[test]
fn bad_places_are_named() {
    let folder = folder();
    for (call, code, words) in [
        ("route corner.map --from 1,0 --to 0,0", 1, "corner.map: the cell `1,0` is blocked"),
        ("route corner.map --from 0,0 --to -1,0", 1, "`-1,0` is off the map"),
        ("distances corner.map --from 1,0", 1, "blocked"),
        ("route one.txt --from 1 --to 3", 1, "no vertex `3`"),
        ("route one.txt --pairs pairs.txt", 1, "pairs.txt, line 1: there is no vertex `A`"),
        ("route one.txt --from 1 --to 2 --plot out.png", 1, "--coordinates"),
        ("route one.txt --from 1 --to 2 --memory-budget 10", 1, "memory"),
        (
            "route roads.csv --weight km --from A --to B --coordinates places.csv --units degrees",
            1,
            "vertex `C`",
        ),
        ("matrix one.txt --sources pairs.txt", 1, "--sources-column vertex="),
        ("route one.txt --from 1", 2, "--to"),
        ("matrix one.txt", 2, "--from"),
    ] {
        folder.assert_fails(call, code, words);
    }
}
