use tutte_io::ErrorKind::{self, Ambiguous, Limit, Malformed, OutOfRange, Truncated, Weight};
use tutte_io::Format::{Dimacs, Labelled, Lad, MatrixMarket, Metis, Tntp};

use crate::{assert_refused, options, parse, parse_with, shown};

fn matrix(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix coordinate {kind}\n{body}")
}

const TNTP: &str = "<NUMBER OF NODES> 4\n<NUMBER OF LINKS> 2\n<END OF METADATA>\n\
                    ~ init_node term_node capacity length ;\n3 2 900 1.5 ;\n1 3 500 2;\n";

#[test]
fn each_format_reads_the_same_with_any_line_end_and_spacing() {
    for (format, text, vertices, expected) in [
        (MatrixMarket, matrix("real general", "% note\n3 3 2\n1 2 .5\n3 1 0\n"), 3, "1>2:0.5 3>1:0"),
        (MatrixMarket, matrix("Pattern SYMMETRIC", "\n4 4 2\n2 1\n2 2\n"), 4, "2>1 2>2 1>2"),
        (Dimacs, "c note\np sp 3 2\na 1 2 5\nc more\na 1 2 7\n".into(), 3, "1>2:5 1>2:7"),
        (Dimacs, "p edge 2 1\ne 1 2\n".into(), 2, "1>2 2>1"),
        (Metis, "% note\n4 1\n3\n\n1\n\n".into(), 4, "1>3 3>1"),
        (Metis, "2 1 111 2\n1 5 6 2 9\n1 7 8 1 9\n".into(), 2, "1>2:9 2>1:9"),
        (Labelled, "t 2 1\nv 1 8 1\nv 0 7 1\ne 0 1\n".into(), 2, "0>1 1>0"),
        (Tntp, TNTP.into(), 4, "3>2:1.5 1>3:2"),
        (Lad, "3\n2 1 0\n1 0\n1 1\n".into(), 3, "0>0 0>1 1>2 1>0 2>1"),
    ] {
        let padded = text.replace(' ', " \t").replace('\n', " \n ");
        let saved =
            [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}\n\n"), padded];
        for text in saved.iter().map(String::as_str).chain([&text, &text[..text.len() - 1]]) {
            assert_eq!(parse(text, format).unwrap().ids.len(), vertices);
            assert_eq!(shown(parse(text, format)), expected, "{text:?}");
        }
    }
}

#[test]
fn graphml_keys_of_one_name_are_one_column() {
    let text = r#"<graphml><key id="a" attr.name="weight"/><key id="b" attr.name="weight"/>
        <graph edgedefault="directed"><node id="x"/><node id="y"/>
        <edge source="x" target="y"><data key="a">1</data></edge>
        <edge source="y" target="x"><data key="b">2.5</data></edge></graph></graphml>"#;
    assert_eq!(shown(parse(text, tutte_io::Format::GraphMl)), "x>y:1 y>x:2.5");
}

#[test]
fn graphml_has_its_nodes_its_keys_and_its_direction() {
    let read = |direction: &str, edges: &str| {
        let keys = r#"<key id="n" for="node" attr.name="weight"/><key id="d" for="edge" attr.name="length"><default>7</default></key>"#;
        let nodes = r#"<node id="lone"><data key="n">1</data></node><node id="a&amp;b"/><node id="NA"/>"#;
        let text = format!(
            r#"<?xml version="1.0"?><graphml>{keys}<graph edgedefault="{direction}">{nodes}{edges}</graph></graphml>"#
        );
        parse(text, tutte_io::Format::GraphMl)
    };
    let edges = r#"<edge source="a&amp;b" target="NA"><data key="d"> 1.&#53; </data></edge><edge source="NA" target="NA"/>"#;
    assert_eq!(shown(read("directed", edges)), "a&b>NA:1.5 NA>NA:7");
    assert_eq!(shown(read("undirected", edges)), "a&b>NA:1.5 NA>NA:7 NA>a&b:1.5");
    assert_eq!(
        shown(read("directed", r#"<edge source="NA" target="lone" directed="false"/>"#)),
        "NA>lone:7 lone>NA:7"
    );
    assert_eq!(read("directed", "").unwrap().ids.name(0), "lone");
    assert_refused(read("directed", r#"<edge source="NA" target="x"/>"#), OutOfRange, 0, "`x` is not among");
    assert_refused(read("directed", "<hyperedge/>"), ErrorKind::Format, 0, "hyperedge");
    assert_refused(
        parse("<graphml><graph edgedefault='directed'>", tutte_io::Format::GraphMl),
        Truncated,
        0,
        "truncated",
    );
    assert_refused(parse("<gexf/>", tutte_io::Format::GraphMl), ErrorKind::Format, 0, "`<gexf>`");
}

#[test]
fn labels_and_ids_are_kept() {
    let graph = parse("t 2 0\nv 1 8 0\nv 0 7 0\n", Labelled).unwrap();
    assert_eq!((crate::labels::named(graph.labels), graph.directed), ("7 8".to_owned(), false));
    let ids = parse("p sp 3 0\n", Dimacs).unwrap().ids;
    assert_eq!(["0", "1", "3", "4", "x"].map(|name| ids.find(name)), [None, Some(0), Some(2), None, None]);
}

#[test]
fn the_options_act_on_every_format() {
    let (undirected, unweighted) = (options(|o| o.undirected = true), options(|o| o.unweighted = true));
    assert_eq!(shown(parse_with("p sp 2 1\na 1 2 5\n", Dimacs, &undirected)), "1>2:5 2>1:5");
    assert_eq!(shown(parse_with("2 1\n2\n1\n", Metis, &undirected)), "1>2 2>1");
    assert_eq!(shown(parse_with("2 1 1\n2 -4\n1 -4\n", Metis, &unweighted)), "1>2 2>1");
    assert_eq!(
        shown(parse_with(matrix("complex hermitian", "2 2 1\n2 1 -1 3\n"), MatrixMarket, &unweighted)),
        "2>1 1>2"
    );
    assert_refused(
        parse_with("p sp 1 0\n", Dimacs, &options(|o| o.header = Some(true))),
        ErrorKind::Format,
        0,
        "do not apply",
    );
}

#[test]
fn bad_files_are_named_with_their_line() {
    for (format, text, kind, line, words) in [
        (MatrixMarket, "3 3 1\n1 2\n".into(), Malformed, 1, "%%MatrixMarket"),
        (
            MatrixMarket,
            "%%MatrixMarket matrix array real general\n".into(),
            ErrorKind::Format,
            1,
            "`coordinate`",
        ),
        (MatrixMarket, matrix("pattern general", "4 2 1\n3 1\n"), ErrorKind::Format, 2, "square"),
        (MatrixMarket, matrix("pattern general", "2 2 1\n0 1\n"), OutOfRange, 3, "vertex 0"),
        (MatrixMarket, matrix("pattern general", "2 2 1\n1 2\n2 1\n"), Malformed, 4, "more entries"),
        (MatrixMarket, matrix("pattern general", "2 2 1\n1 2 3\n"), Malformed, 3, "`3` is more"),
        (MatrixMarket, matrix("pattern symmetric", "2 2 2\n1 2\n2 1\n"), Ambiguous, 4, "one triangle"),
        (MatrixMarket, matrix("real general", "2 2 2\n1 2 1\n2 1"), Malformed, 4, "weight is missing"),
        (MatrixMarket, matrix("real general", "2 2 1\n1 2 -.5\n"), Weight, 3, "negative"),
        (MatrixMarket, matrix("real skew-symmetric", "2 2 1\n2 1 1\n"), Weight, 1, "negative"),
        (Dimacs, "a 1 2 3\n".into(), Malformed, 1, "must come first"),
        (Dimacs, "p sp 2 1\na 1 3 1\n".into(), OutOfRange, 2, "vertex 3"),
        (Dimacs, "p sp 2 1\na 1 x 1\n".into(), Malformed, 2, "not `x`"),
        (Metis, "3 1\n2\n\n2\n".into(), Malformed, 2, "vertex 1 lists 2"),
        (Metis, "2 1 1\n2 3\n1 4\n".into(), Malformed, 2, "same weight"),
        (Metis, "2 2\n2\n1\n".into(), Malformed, 1, "declares 2 edges"),
        (Metis, "t 1 0\nv 0 0 0\n".into(), Malformed, 1, "--format labelled"),
        (Labelled, "t 2 0\nv 0 1 0\nv 0 1 0\n".into(), Malformed, 3, "listed twice"),
        (Labelled, "t 1 1\nv 0 1 0\ne 0 1\n".into(), OutOfRange, 3, "vertex 1"),
        (Lad, "2\n2 1\n1 0\n".into(), Malformed, 2, "degree is 2"),
        (Tntp, "<NUMBER OF NODES> 2\n<NUMBER OF LINKS> 2\n1 2 9 1 ;\n".into(), Truncated, 3, "2 links"),
        (Tntp, "<NUMBER OF NODES> 2\n<NUMBER OF LINKS> 1\n1 3 9 1 ;\n".into(), OutOfRange, 3, "vertex 3"),
        (Lad, String::new(), Truncated, 0, "number of vertices"),
    ] {
        assert_refused(parse(text, format), kind, line, words);
    }
}

/// Were memory taken on the header's word, these would ask for tens of gigabytes.
#[test]
fn a_header_that_claims_billions_is_believed_only_as_far_as_the_file_goes() {
    for (format, text) in [
        (MatrixMarket, matrix("real general", "2000000000 2000000000 2000000000\n1 2 3\n")),
        (Dimacs, "c\np sp 2000000000 2000000000\na 1 2 3\n".into()),
        (Metis, "2000000000 2000000000\n2\n1\n".into()),
        (Labelled, "t 2000000000 2000000000\nv 1999999999 0 0\ne 0 1\n".into()),
        (Lad, "2000000000\n1 1\n1 0\n".into()),
    ] {
        assert_refused(parse(&text, format), Truncated, 3, "2000000000");
        for claim in ["9000000000", "99999999999999999999999"] {
            assert_eq!(parse(text.replace("2000000000", claim), format).unwrap_err().kind, Limit);
        }
    }
    assert_eq!(parse("p sp 2000000000 1\na 1 2000000000 3\n", Dimacs).unwrap().ids.len(), 2_000_000_000);
}
