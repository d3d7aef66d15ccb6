use tutte_io::ErrorKind::{self, Ambiguous, Malformed, Truncated, Weight};
use tutte_io::Format::Edges;
use tutte_io::{DecimalMark, Weights};

use crate::{assert_refused, options, parse, parse_with, shown};

#[test]
fn every_way_of_saving_gives_the_same_graph() {
    for text in [
        "a b 1.5\nb c 2\n",
        "a b 1.5\r\nb c 2",
        "a b 1.5\rb c 2\r",
        "\u{feff}# comment\n% another\n\n  a \t b  1.5 # why\n\t\nb c 2\n\n",
        "a\tb\t1.5\nb\tc\t2\n",
        "a, b, 1.5\nb ,c ,2,,\n,,\n",
        "a|b|1.5\nb|c|2\n",
        "a;b;1,5\nb;c;2\n",
        "sep=;\na;b;1,5\nb;c;2\n",
        "a b 1,5\nb c 2\n",
        "\"a\", \"b\" ,\"1,5\"\n\"b\",\"c\",\"2\"\n",
        "a,b\u{a0},+1.5\nb,c,2e0\n",
        "Source,Target,Weight\na,b,1.5\nSource,Target,Weight\nb,c,2\n",
        "My network,,\n\nsrc,dst,Cost (km)\na,b,1.5\nb,c,2\n",
        "Roads from here to there\nFROM TO LENGTH\na b 1.5\nb c 2\n",
        ",distance,note,to_id,from_id\n0,1.5,\"two\nlines, \"\"quoted\"\"\",b,a\n1,2,,c,b\n",
        "#,destination,origin,weight\n1,b,a,1.5\n2,c,b,2\n",
        "weight,src_ip,dst_ip\n1.5,a,b\n\u{feff}WEIGHT,SRC_IP,DST_IP\n2,b,c\n",
        "u,v,weight\na,b,1.5\nb,c,2\n",
    ] {
        assert_eq!(shown(parse(text, Edges)), "a>b:1.5 b>c:2", "{text:?}");
    }
    let utf16: Vec<u8> = "\u{feff}é\tb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(shown(parse(utf16, Edges)), "é>b");
}

#[test]
fn whole_weights_stay_exact() {
    let weights = |text| parse(text, Edges).unwrap().weights.unwrap();
    assert_eq!(weights("1 2 0\n2 3 4294967295\n"), Weights::U32(vec![0, u32::MAX]));
    assert_eq!(weights("1 2 1\n2 3 9223372036854775807\n3 4 2\n"), Weights::I64(vec![1, i64::MAX, 2]));
    assert_eq!(weights("1 2 1\n2 3 .5\n3 4 2\n"), Weights::F64(vec![1.0, 0.5, 2.0]));
}

#[test]
fn undirected_mirrors_all_but_loops_and_unweighted_ignores_anything() {
    assert_eq!(
        shown(parse_with("1 2 3\n2 2 4\n", Edges, &options(|o| o.undirected = true))),
        "1>2:3 2>2:4 2>1:3"
    );
    let unweighted = options(|o| o.unweighted = true);
    assert_eq!(shown(parse_with("1 2 -1\n2 3\n3 4 1e999 7\n", Edges, &unweighted)), "1>2 2>3 3>4");
}

#[test]
fn bad_rows_are_named_with_their_line() {
    for (text, kind, line, words) in [
        (&b"1 2 1\n\n2 1 -1\n"[..], Weight, 3, "`-1` is negative"),
        (b"1 2 nan\n", Weight, 1, "is NaN"),
        (b"1 2 1\r1 2 1e999\r", Weight, 2, "is too large"),
        (b"1 2 1\n1 2 inf\n", Weight, 2, "is infinite"),
        (b"1 2 1\r\n2 3 x\r\n", Malformed, 2, "`x` is not a number"),
        (b"1 2 1\n2 3\n", Malformed, 2, "the weight is missing"),
        (b"1 2\n2 3 4\n", Malformed, 2, "the first row has 2"),
        (b"1 2\n2", Malformed, 2, "the target is missing"),
        (b"from,to,weight\na,b,\n", Malformed, 2, "the weight is missing"),
        (b"from,to,weight\na,b,1,5\n", Malformed, 2, "the header has 3"),
        (b"from,to\n,b\n", Malformed, 2, "the source is missing"),
        (b"from,to\n\"a\nb\",c\nd,\"e\n", Malformed, 4, "never closed"),
        (b"from,to\n\"a\"b,c\n", Malformed, 2, "follows a closing quote"),
        (b"a b\ncaf\xe9 b\n", Malformed, 2, "--encoding windows-1252"),
        (b"from\tto\tnote\na\tb\t\"\nb\tc\t\"\n", Malformed, 2, "runs over further rows"),
        (b"page,source,weight\n1,2,3\n", Ambiguous, 0, "--target-column"),
        (
            b"%%MatrixMarket matrix coordinate real general\n3 3 1\n1 2 1\n",
            ErrorKind::Format,
            0,
            "--format mtx",
        ),
        (b"c roads\np sp 2 1\na 1 2 3\n", ErrorKind::Format, 0, "--format dimacs"),
        (b"\x1f\x8b\x08\0", ErrorKind::Format, 0, "compressed"),
        (b"# nothing\n", Truncated, 0, "no edges"),
        (b"from,to\n", Truncated, 0, "no edges"),
    ] {
        assert_refused(parse(text, Edges), kind, line, words);
    }
}

#[test]
fn what_is_ambiguous_is_refused_and_an_option_settles_it() {
    let header = |yes| options(|o| o.header = Some(yes));
    let weight = |column: &str| options(|o| o.weight_column = Some(column.to_owned()));
    let mark = |mark| options(|o| o.decimal_mark = Some(mark));
    for (text, line, option, expected) in [
        ("0,1\n1,2\n", 1, header(true), "1>2"),
        ("0,1\n1,2\n", 1, header(false), "0>1 1>2"),
        ("a source\nsource target\n", 1, header(false), "a>source source>target"),
        ("Friends,2024\nfrom,to\na,b\n", 1, header(true), "a>b"),
        ("a|1 b\nb|2 c\n", 2, options(|o| o.delimiter = Some(' ')), "a|1>b b|2>c"),
        ("1 2 5 1700000000\n", 0, weight("3"), "1>2:5"),
        ("from,to,cost,length\na,b,1,2\n", 0, weight("LENGTH"), "a>b:2"),
        ("a b 7\nb c 1,234\n", 2, mark(DecimalMark::Point), "a>b:7 b>c:1234"),
        ("a b 7\nb c 1,234\n", 2, mark(DecimalMark::Comma), "a>b:7 b>c:1.234"),
        ("a;b;1.000\nb;c;2\n", 1, mark(DecimalMark::Comma), "a>b:1000 b>c:2"),
    ] {
        assert_refused(parse(text, Edges), Ambiguous, line, "--");
        assert_eq!(shown(parse_with(text, Edges, &option)), expected);
    }
    assert_eq!(shown(parse("a b 1,234\nb c 0,5\n", Edges)), "a>b:1.234 b>c:0.5");
    assert_refused(parse_with("a b 1.5\n", Edges, &mark(DecimalMark::Comma)), Malformed, 1, "not a number");
    assert_refused(
        parse_with("from,to\na,b\n", Edges, &weight("km")),
        Malformed,
        0,
        "the columns are `from`, `to`",
    );
}

#[test]
fn numbers_as_people_write_them_are_plain() {
    for weights in [
        ["1,200.50", "3"],
        ["1.200,50", "3"],
        ["$1,200.50", "$3"],
        ["1\u{a0}200,5 €", "3 €"],
        ["1'200.5", "3"],
        ["1200,5", "3"],
    ] {
        let text = format!("from\tto\tcost\na\tb\t{}\nb\tc\t{}\n", weights[0], weights[1]);
        assert_eq!(shown(parse(text, Edges)), "a>b:1200.5 b>c:3", "{weights:?}");
    }
    assert_eq!(shown(parse("a;b;1.000\nb;c;2,5\n", Edges)), "a>b:1000 b>c:2.5");
    assert_eq!(shown(parse("a|b|1,200\nb|c|2.5\n", Edges)), "a>b:1200 b>c:2.5");
    assert_refused(parse("a|b|1.5\nb|c|2,5\n", Edges), Ambiguous, 2, "different decimal marks");
    assert_refused(parse("from,to,cost\na,b,NA\n", Edges), Malformed, 2, "the weight is missing (`NA`)");
}

#[test]
fn an_infinite_weight_is_no_edge_in_a_search() {
    let searching = options(|o| o.infinite = tutte_io::Infinite::NoEdge);
    for (text, format) in
        [("1 2 3\n2 3 inf\n", Edges), ("p sp 3 2\na 1 2 3\na 2 3 Inf\n", tutte_io::Format::Dimacs)]
    {
        assert_eq!(parse_with(text, format, &searching).unwrap().ids.len(), 3);
        assert_eq!(shown(parse_with(text, format, &searching)), "1>2:3");
    }
}

#[test]
fn a_csv_extension_puts_commas_before_bars_and_tabs() {
    let csv = |text: &str| shown(tutte_io::parse_graph(text.as_bytes(), "g.csv", Edges, &options(|_| {})));
    assert_eq!(csv("a|1,b|2\n"), "a|1>b|2");
    assert_eq!(csv("1,\t2\n2,\t3\n"), "1>2 2>3");
}

/// The text is several blocks long, so rows, CRLFs and quoted line ends fall across their borders.
#[test]
fn a_large_file_is_read_whole_and_its_lines_are_counted() {
    for (note, lines_each) in [("", 1), (",\"x\r\ny\"", 2)] {
        let rows = 500_000u64;
        let edge = |row: u64| [row * 7919 % 1_000_003, row * row % 70_001];
        let mut text = format!("from,to,weight{}\r\n", if note.is_empty() { "" } else { ",note" });
        text.extend((0..rows).map(|row| format!("{},{},{row}{note}\r\n", edge(row)[0], edge(row)[1])));
        let graph = parse(&text, Edges).unwrap();
        let names = graph
            .edges
            .iter()
            .map(|ends| ends.map(|end| graph.ids.name(end as usize).parse::<u64>().unwrap()));
        assert!(names.eq((0..rows).map(edge)));
        assert!((0..graph.ids.len()).all(|vertex| graph.ids.find(&graph.ids.name(vertex)) == Some(vertex)));
        assert!(graph.weights == Some(Weights::U32((0..rows as u32).collect())));
        assert_refused(parse(text + "1,2,-3\r\n", Edges), Weight, lines_each * rows + 2, "negative");
    }
}
