//! Files that could lose a row or swap a column without a word.

use tutte_io::ErrorKind::{Ambiguous, Malformed};
use tutte_io::*;

use crate::places::from_file;
use crate::{assert_refused, parse, shown};

fn edges(text: &str) -> Result<GraphData> {
    parse_graph(text.as_bytes(), "g.csv", Format::Edges, &Default::default())
}

fn costs(text: &str) -> Result<CostData> {
    parse_costs(text.as_bytes(), "c.csv", CostFormat::Csv, &Default::default())
}

fn items(text: &str, format: ItemFormat) -> Result<ItemData> {
    parse_items(text.as_bytes(), "i.csv", format, &Default::default())
}

fn pairs(text: &str) -> Result<Noted<Vec<[u32; 2]>>> {
    let ids = parse_inline("a-b-\"Zürich\"", "ids").unwrap().ids;
    from_file("p.csv", text, |path| read_pairs(path, Places::Graph(&ids)))
}

fn table(text: &str, key: &[&str], no_header: bool) -> Result<Table> {
    let mut options = TableOptions::default();
    (options.expected, options.no_header) = (key.iter().map(|&name| name.to_owned()).collect(), no_header);
    parse_table(text.as_bytes(), "t.csv", TableFormat::Csv, &options)
}

#[track_caller]
fn assert_noted(notes: &[String], words: &str) {
    assert!(notes.iter().any(|note| note.contains(words)), "{notes:?}");
}

#[test]
fn a_row_above_a_header_is_not_dropped() {
    let could_be = "could be a row, or a title";
    assert_refused(
        items("tent,100,5,x\nname,profit,weight,note\nstove,7,3,z\n", ItemFormat::Csv),
        Ambiguous,
        1,
        could_be,
    );
    assert_refused(
        items("Invoices,2024\ninvoice,amount\nA,5\n", ItemFormat::Numbers),
        Ambiguous,
        1,
        could_be,
    );
    assert_refused(pairs("Trips\na,b,first\nfrom,to,note\nb,a,x\n"), Ambiguous, 2, could_be);
    assert_refused(
        items("Date;What;EUR\n05.01.;Rent;12,00\n;Total;12,00\n", ItemFormat::Numbers),
        Malformed,
        1,
        "--column",
    );
    assert_refused(items("Invoices 2024\n10\n20\n", ItemFormat::Numbers), Malformed, 2, "if that is a title");
    assert_eq!(pairs("Trips, 2024\nfrom,to\nb,a\n").unwrap().data, [[1, 0]]);
}

#[test]
fn a_comment_that_is_like_a_row_gets_a_note() {
    assert_noted(&items("amount\n#N/A\n950\n", ItemFormat::Numbers).unwrap().notes, "line 2 was skipped");
    assert_noted(&items("#1001 50\nA 5\n", ItemFormat::Numbers).unwrap().notes, "line 1 was skipped");
    assert_noted(&pairs("note,from,to\n#1,a,b\nlast,b,a\n").unwrap().notes, "line 2 was skipped");
    assert_noted(&costs(",a,b\n# 1,5,2\nz,9,9\n").unwrap().notes, "line 2 was skipped");
    assert_noted(&parse("#rust #go\nx y\n", Format::Edges).unwrap().notes, "line 1 was skipped");
    assert_eq!(pairs("# trips, May\na,b\n# the return\nb,a\n").unwrap().notes, [""; 0]);
}

#[test]
fn a_header_behind_a_mark_picks_the_columns() {
    assert_eq!(shown(edges("# saved by NumPy\n# weight source target\n5 1 2\n")), "1>2:5");
    assert_eq!(shown(edges("# edges from to\n5 1 2\n")), "5>1:2");
    assert_eq!(pairs("# to,from\na,b\n").unwrap().data, [[1, 0]]);
    assert_eq!(items("# name,weight,profit\ntent,5,100\n", ItemFormat::Csv).unwrap().profits.units, [100]);
}

#[test]
fn numbers_that_may_be_labels_are_not_taken_for_data() {
    assert_refused(edges(",u,v\n0,10,20\n1,20,30\n"), Ambiguous, 1, "no name for its first column");
    assert_refused(costs("name,103,101\nAnn,5,2\nBob,3,7\n"), Ambiguous, 1, "--labels");
    assert_noted(&costs("Worker,2024,2023\nAnn,5,2\nBob,3,7\n").unwrap().notes, "the first row is unlike");
    assert_noted(&costs("Worker,a,b\n1,5,2\n2,3,7\n").unwrap().notes, "the first column is unlike");
    assert_eq!(costs("Worker ID,a,b\n101,5,2\n205,3,7\n").unwrap().shape, [2, 2]);
    for title in ["2024 costs,,", "2024 costs", "Costs, in EUR"] {
        assert_eq!(costs(&format!("{title}\n,a,b\nx,1,2\n")).unwrap().shape, [1, 2], "{title}");
    }
}

#[test]
fn decimal_commas_do_not_split_a_csv() {
    assert_eq!(shown(edges("a\tb\t1,5\nb\tc\t2,5\n")), "a>b:1.5 b>c:2.5");
    assert_eq!(shown(edges("a|b|1,5\nb|c|2,5\n")), "a>b:1.5 b>c:2.5");
    assert_refused(edges("a b 1,5\nb c 2,5\n"), Ambiguous, 1, "--delimiter");
    assert_eq!(shown(edges("1,5\n2,5\n")), "1>5 2>5");
}

#[test]
fn accents_match_however_they_are_encoded() {
    assert_eq!(pairs("Zu\u{308}rich,a\n").unwrap().data, [[2, 0]]);
    assert_eq!(edges("Zu\u{308}rich,a\n").unwrap().ids.find("Zürich"), Some(0));
    assert_eq!(parse_inline("a:cafe\u{301}-b:café", "g").unwrap().labels.unwrap().labels(), [0, 0]);
}

#[test]
fn a_file_of_vertices_is_a_table_too() {
    let read = |vertices: &str| {
        from_file("g.e", "1 2\n", |path| {
            std::fs::write(path.with_extension("v"), vertices).unwrap();
            read_graph(path, None, &Default::default()).map(|graph| graph.ids.len())
        })
    };
    for vertices in ["Vertices\nid\n1\n2\n", "\"1\"\r\n\"2\"", "1,a\n2,b\n", "1 a b\n2\n"] {
        assert_eq!(read(vertices), Ok(2), "{vertices}");
    }
    assert_refused(read("1\n2\nNew York\n"), Malformed, 3, "quote an id");
}

#[test]
fn a_list_of_vertices_has_one_column_of_them() {
    let ids = edges("a,b\n").unwrap().ids;
    let listed = from_file("v.csv", "source,target\na,b\n", |path| read_vertices(path, Places::Graph(&ids)));
    assert_refused(listed, Ambiguous, 1, "call one `id`");
    assert_refused(
        from_file("c.csv", "id,x,y\na,0,5,0,5\n", |path| read_coordinates(path, &ids)),
        Malformed,
        2,
        "has 3 cells",
    );
}

#[test]
fn a_table_to_join_is_found_below_any_title() {
    for (text, key, no_header, names) in [
        ("Report, 2024\nid,name\n1,a\n", &["id"][..], false, &["id", "name"][..]),
        ("Report\nid\n1\n", &["id"], false, &["id"]),
        ("Report,\nid,name\n1,a\n", &[], false, &["id", "name"]),
        ("Report\n1,a\n", &[], true, &["1", "2"]),
    ] {
        let found = table(text, key, no_header).unwrap();
        assert!(found.names() == names && found.rows() == 1, "{found:?}");
        assert_noted(found.notes(), "line 1 was taken for a title");
    }
    assert_noted(table("id\n1,a\n2,b\n", &["id"], false).unwrap().notes(), "read as one column");
    assert_refused(table("id\tname\n1\t\"a\n2\tb\"\n", &["id"], false), Malformed, 2, "--literal-quotes");
}

#[test]
fn a_sheet_of_unnamed_columns_joins_itself() {
    let wide = table(&format!("id{0}\n1{0}\n", ",".repeat(16_383)), &["id"], false).unwrap();
    let (columns, mut text) = (JoinedColumns::new(&wide, Some(&wide), &[[0, 0]]).unwrap(), Vec::new());
    JoinedWriter::csv(&mut text, columns, "").unwrap().finish().unwrap();
    assert!(text.ends_with(b",_right16382,_right16383\n"));
}

#[test]
fn labels_and_sets_that_look_alike_get_a_note() {
    let ids = edges("a,b\n").unwrap().ids;
    let labels = from_file("l.csv", "a,city\nb,City.\n", |path| read_labels(path, &ids));
    assert_noted(&labels.unwrap().notes, "two labels");
    let seeds = from_file("s.csv", "set,vertex\nAnn,a\nann,b\n", |path| read_seeds(path, &ids, None));
    assert_noted(&seeds.unwrap().notes, "two sets");
    let points = parse_sets(&b"Left,1\nleft,2\n"[..], "p.csv", SetFormat::Csv, &Default::default());
    assert_noted(&points.unwrap().notes, "two sets");
}
