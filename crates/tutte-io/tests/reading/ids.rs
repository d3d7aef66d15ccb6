//! When two cells are one id.

use proptest::prelude::*;
use tutte_io::ErrorKind::{Ambiguous, Malformed, OutOfRange};
use tutte_io::{Compare, DecimalMark, Places, parse_inline, read_vertices};

use crate::places::from_file;
use crate::properties::seeded;
use crate::{assert_refused, csv_edges, options, shown, some};

fn edges(rows: &str) -> tutte_io::Result<tutte_io::GraphData> {
    csv_edges(&format!("from,to\n{rows}"), |_| {})
}

#[test]
fn ids_compare_by_value_or_as_normalised_text() {
    for (rows, expected, vertices) in [
        ("10,20.0\n2e1,1e+05\n100000,10\n", "10>20 20>100000 100000>10", 3),
        ("2.50,-1\n25e-1,-1.0\n", "2.50>-1 2.50>-1", 2),
        ("TRUE,false\ntrue,False\n", "true>false true>false", 2),
        (
            "2024-01-01,2024-01-02\n2024-01-02 00:00:00,2024-01-01\n",
            "2024-01-01>2024-01-02 2024-01-02>2024-01-01",
            2,
        ),
        ("01067,04109\n+49,1.10\n", "01067>04109 +49>1.10", 4),
        ("Zu\u{308}rich,a\nZürich,A\n", "Zürich>a Zürich>A", 3),
        ("99999999999999999999,99999999999999999998\n", "99999999999999999999>99999999999999999998", 2),
        ("'@ann,'=1+1\n@ann,'-'\n", "@ann>=1+1 @ann>'-'", 3),
        ("the,The\nThe,the\n", "the>The The>the", 2),
    ] {
        assert_eq!((shown(edges(rows)), edges(rows).unwrap().ids.len()), (expected.to_owned(), vertices));
    }
    let exact = csv_edges("from,to\n'-b,-b\n", |o| o.compare = Some(Compare::Text));
    assert_eq!(shown(exact), "'-b>-b");
    for twins in ["1.1,1.2\n1.9,1.10\n", "10,20\n20,１０\n"] {
        assert_refused(edges(twins), Ambiguous, 3, "--compare value");
        let by_value = csv_edges(&format!("from,to\n{twins}"), |o| o.compare = Some(Compare::Value));
        let as_text = csv_edges(&format!("from,to\n{twins}"), |o| o.compare = Some(Compare::Text));
        assert_eq!(by_value.unwrap().ids.len() + 1, as_text.unwrap().ids.len());
    }
    let ids = edges("20.0,2.50\n").unwrap().ids;
    assert_eq!(
        ["20", "2e1", "25e-1", "020", "x"].map(|name| ids.find(name)),
        [Some(0), Some(0), Some(1), None, None]
    );
    assert_eq!(edges("Zu\u{308}rich,a\n").unwrap().ids.find("Zürich"), Some(0));
    assert_eq!(parse_inline("a:cafe\u{301}-b:café", "g").unwrap().labels.unwrap().labels(), [0, 0]);
}

#[test]
fn an_id_is_looked_up_as_the_options_compare_it() {
    let found = |compare, rows: &str, names: [&str; 3]| {
        let ids = csv_edges(&format!("from;to\n{rows}"), |o| o.compare = compare).unwrap().ids;
        names.map(|name| ids.find(name))
    };
    for (compare, rows, names, expected) in [
        (None, "3.9;3.10", ["3.10", "3.1", "3.90"], [Some(1), None, None]),
        (Some(Compare::Text), "3.1;7", ["3.1", "3.10", "7.0"], [Some(0), None, None]),
        (Some(Compare::Value), "3.9;3.10", ["3.1", "3,9", "3.2"], [Some(1), Some(0), None]),
        (Some(Compare::Value), "1,50;1200", ["1.5", "01200", "1,200"], [Some(0), Some(1), None]),
    ] {
        assert_eq!(found(compare, rows, names), expected, "{rows}");
    }
    let listed = |text: &str, compare| {
        let (ids, options) = (edges("3.1,3.9\n").unwrap().ids, options(|o| o.compare = compare));
        from_file("v.csv", text, |path| Ok(read_vertices(path, Places::Graph(&ids), &options)?.data))
    };
    assert_refused(listed("id\n3.9\n3.10\n", None), Ambiguous, 3, "`3.10` and `3.1` are one number");
    assert_eq!(listed("id\n3.9\n3.10\n", Some(Compare::Value)).unwrap(), [1, 0]);
    assert_refused(listed("id\n3.10\n", Some(Compare::Text)), OutOfRange, 2, "no vertex `3.10`");
    assert_refused(listed("3.10\n", None), Ambiguous, 1, "--compare value");
}

#[test]
fn an_id_that_may_be_a_slip_is_refused_until_an_option_says() {
    for (rows, line, words, vertices) in [
        ("1,02\n2,3\n", 3, "`02` and `2` are one number", 4),
        ("Bern,Genf\nGenf,bern\n", 3, "differ only in case", 3),
        ("1,2;\n2,3\n", 2, "stray mark", 4),
    ] {
        assert_refused(edges(rows), Ambiguous, line, words);
        assert_eq!(
            csv_edges(&format!("from,to\n{rows}"), |o| o.compare = Some(Compare::Text)).unwrap().ids.len(),
            vertices
        );
    }
    assert_refused(
        csv_edges("from;to\n1;2\n2;1.000\n", |_| {}),
        Ambiguous,
        3,
        "may have decimals or group thousands",
    );
    assert_eq!(shown(csv_edges("from,to\n1,02\n2,x\n", |o| o.compare = Some(Compare::Value))), "1>2 2>x");
    assert_eq!(shown(csv_edges("from;to\n1,0;2\n2,0;3\n", |o| o.compare = Some(Compare::Value))), "1>2 2>3");
    assert_eq!(shown(csv_edges("from;to\n1,5;1,50\n", |_| {})), "1,5>1,50");
    let stated = csv_edges("from;to\n3,8;3,9\n3.9;4\n", |o| o.decimal_mark = Some(DecimalMark::Comma));
    assert_refused(stated, Ambiguous, 3, "`3,9` and `3.9` are one number");
}

#[test]
fn a_missing_id_is_never_a_vertex() {
    assert_refused(edges("1,2\n3,NA\n"), Malformed, 3, "the target is missing (`NA`)");
    assert_refused(edges("1,2\n3,-\n"), Ambiguous, 3, "--null '-'");
    let text = "from,to\nEU,AS\nNA,EU\n";
    assert_refused(csv_edges(text, |_| {}), Ambiguous, 3, "--null NA");
    assert_refused(csv_edges(text, |o| o.null = some("NA")), Malformed, 3, "the source is missing");
    assert_eq!(shown(csv_edges(text, |o| o.null = some("none"))), "EU>AS NA>EU");
}

proptest! {
    #![proptest_config(seeded(12))]

    /// The file has several pieces. Its ids are near each other, far apart, or text of every length about 15 bytes.
    #[test]
    fn vertices_are_numbered_as_they_first_appear(vertices in 2..40_000u64, step in 1..1u64 << 20, kind in 0..3) {
        let name = |end: u64| match (end * step % 999_983 % vertices, kind) {
            (vertex, 0) => format!("{vertex}"),
            (vertex, 1) => format!("{}", vertex * 1_000_000_007),
            (vertex, _) => format!("{}{vertex}", "v".repeat(vertex as usize % 20)),
        };
        let names: Vec<String> = (0..240_000).map(name).collect();
        let graph = edges(&names.chunks(2).map(|ends| ends.join(",") + "\n").collect::<String>()).unwrap();
        let mut seen = indexmap::IndexSet::new();
        let expected: Vec<u32> = names.iter().map(|name| seen.insert_full(name).0 as u32).collect();
        prop_assert!(graph.edges.as_flattened() == expected);
        prop_assert!(seen.into_iter().cloned().eq((0..graph.ids.len()).map(|vertex| graph.ids.name(vertex))));
    }
}
