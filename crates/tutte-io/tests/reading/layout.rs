//! Separators, titles, headers, indexes and comments.

use tutte_io::ErrorKind::{Ambiguous, Malformed};
use tutte_io::{Format, parse_graph};

use crate::{assert_refused, csv_edges, parse, shown};

const ROADS: &str = "Bern,Zürich\nZürich,Genf\nBern,Genf\n";

#[test]
fn a_first_row_with_a_name_or_above_numbers_is_a_header() {
    for header in [
        "follower,followee",
        "u,v",
        ":START_ID,:END_ID",
        "init_node,term_node",
        "source,page",
        "#from,to",
        "# FromNodeId\tToNodeId",
    ] {
        assert_eq!(
            shown(csv_edges(&format!("{header}\n{ROADS}"), |_| {})),
            "Bern>Zürich Zürich>Genf Bern>Genf",
            "{header}"
        );
    }
    for header in ["wer,wen", "node1,node2", "V1,V2"] {
        assert_eq!(shown(csv_edges(&format!("{header}\n7,8\n"), |_| {})), "7>8", "{header}");
    }
}

#[test]
fn a_first_row_that_only_might_be_a_header_is_asked_about() {
    for first in ["0,1", "wer,wen", "column_0,column_1", "a.name,b.name", "Oslo,Rome"] {
        let text = format!("{first}\n{ROADS}");
        assert_refused(csv_edges(&text, |_| {}), Ambiguous, 1, "--header yes or --header no");
        for (header, edges) in [(true, 3), (false, 4)] {
            assert_eq!(csv_edges(&text, |o| o.header = Some(header)).unwrap().edges.len(), edges);
        }
    }
    for text in [
        "u,v\nv,w\n",
        "hub,1\n1,2\n2,3\n",
        "# weight edges to from\n5 6 1 2\n",
        &format!("wer,wen\n{ROADS}wer,wen\n"),
    ] {
        let error = csv_edges(text, |_| {}).unwrap_err();
        assert!(error.kind == Ambiguous && error.cause.contains("--header"), "{text}: {error}");
    }
}

#[test]
fn a_first_row_that_is_like_the_others_is_one_of_them() {
    let late = format!("ann,bob\n{}bob,cy\n", "cy,dan\n".repeat(300_000));
    for text in [
        ROADS,
        "0 1\n2 3\n",
        "a,b\nc,d\n",
        "ann,bob,4\ncy,dan,5\n",
        "n7,n2\nn3,n4\n",
        "source,sink,3\na,b,1\n",
        "s 1\n1 2\n2 s\n",
        &late,
    ] {
        assert_eq!(csv_edges(text, |_| {}).unwrap().edges.len(), text.lines().count(), "{text:.40}");
    }
}

#[test]
fn an_index_is_no_data() {
    for text in [
        ",u,v\n0,10,20\n1,20,30\n",
        ",Unnamed: 0,a,b\n0,0,10,20\n1,1,20,30\n",
        "\"\",\"from\",\"to\"\n\"1\",10,20\n\"2\",20,30\n",
        "\"from\" \"to\"\n\"4\" 10 20\n\"9\" 20 30\n",
        "from,to\n0,10,20\n1,20,30\n",
        ",0,1\n0,10,20\n1,20,30\n",
        "id,a,b\n1,10,20\n2,20,30\n",
    ] {
        assert_eq!(shown(csv_edges(text, |_| {})), "10>20 20>30", "{text}");
    }
    assert_refused(csv_edges("from,to,cost\na,b,1,5\nb,c,2,5\n", |_| {}), Malformed, 2, "the header has 3");
    assert_refused(
        csv_edges("0,10,20\n1,20,30\n2,10,30\n", |o| o.header = Some(false)),
        Ambiguous,
        0,
        "counts from 0",
    );
}

#[test]
fn a_title_is_skipped_only_if_it_cannot_be_a_row() {
    for title in
        ["Roads,\nfrom,to\n", "Exported by,Ann\n\nfrom,to\n", "Roads of 2024\n", "Roads\n\n", "sep=,\n"]
    {
        let graph = csv_edges(&format!("{title}{ROADS}"), |_| {}).unwrap();
        assert_eq!(
            (graph.edges.len(), graph.notes.len()),
            (3, usize::from(!title.starts_with("sep"))),
            "{title}"
        );
    }
    assert_refused(csv_edges(&format!("Oslo\n{ROADS}"), |_| {}), Ambiguous, 1, "a title or a row");
    assert_refused(
        csv_edges(&format!("Oslo,Rome\nfrom,to\n{ROADS}"), |_| {}),
        Ambiguous,
        1,
        "above the header",
    );
}

#[test]
fn a_marked_line_below_the_first_row_is_a_row_unless_it_cannot_be_one() {
    for (text, edges) in [
        ("source,target\n#rust,#gpu\n%C3%85land,ann\n", "#rust>#gpu %C3%85land>ann"),
        ("source,target,note\n#rust,\"Lee, Bo\",\n# a comment\n", "#rust>Lee, Bo"),
        ("#rust ann\nann #rust\n# ann bob\n", "#rust>ann ann>#rust"),
        ("#edges\n1 2\n#todo later\n2 3\n", "1>2 2>3"),
        ("5,6\n# 6,7\n# more, later\n", "5>6"),
        ("# weight source target\n5 1 2\n", "1>2:5"),
    ] {
        assert_eq!(shown(csv_edges(text, |_| {})), edges, "{text}");
    }
    for (text, line) in [("from,to\na,b\n# b,c\n", 3), ("5 6\n#6 7\n", 2), ("#rust go\nx y\n", 1)] {
        assert_refused(csv_edges(text, |_| {}), Ambiguous, line, "a comment or a row");
    }
}

#[test]
fn the_separator_is_what_makes_rows_of_the_lines() {
    for (text, edges) in [
        ("a\tb\t1,5\nb\tc\t2,5\n", "a>b:1.5 b>c:2.5"),
        ("a|b|1,5\nb|c|2,5\n", "a>b:1.5 b>c:2.5"),
        ("1,5\n2,5\n", "1>5 2>5"),
        ("New York,Bern\nSan Jose,Bern\n", "New York>Bern San Jose>Bern"),
        ("7,1 7,2\n7,2 8,2\n", "7,1>7,2 7,2>8,2"),
    ] {
        assert_eq!(shown(csv_edges(text, |_| {})), edges, "{text}");
    }
    assert_refused(csv_edges("a b 1,5\nb c 2,5\n", |_| {}), Ambiguous, 2, "--delimiter");
    let mixed = format!("{}5 6\n", "7\t8\n".repeat(300));
    assert!(shown(parse(mixed, Format::Edges)).ends_with("7>8 5>6"));
    assert_eq!(shown(parse_graph(&b"u,v\n1,2\n"[..], "g.tsv", Format::Edges, &Default::default())), "1>2");
}

#[test]
fn without_a_header_a_marked_line_is_a_row_only_among_marked_ids() {
    for text in ["1 2\n2 3\n#Edges: 2\n", "a b\nb c\n%second part\n", "a,b\nb,c\n#a,c\n"] {
        assert_refused(parse(text, Format::Edges), Ambiguous, 3, "a comment or a row");
    }
    assert_eq!(shown(parse("a,#b\nc,a\n#b,c\n", Format::Edges)), "a>#b c>a #b>c");
}

#[test]
fn a_rule_that_a_shell_draws_is_no_row() {
    for text in [
        "source  target\n------  ------\n1       2\n",
        "from,to\n----,--\n1,2\n",
        "| from | to |\n|---|:-:|\n| 1 | 2 |\n",
        "+------+----+\n| from | to |\n+------+----+\n|    1 |  2 |\n+------+----+\n",
    ] {
        assert_eq!(shown(csv_edges(text, |_| {})), "1>2", "{text}");
    }
}

#[test]
fn networkx_attributes_are_columns() {
    assert_eq!(
        shown(csv_edges(
            "a b {'weight': 1.5, 'via': \"x, 'y'\"}\nb c {'k': [1, 2], 'weight': np.int64(2)}\n",
            |_| {}
        )),
        "a>b:1.5 b>c:2"
    );
    assert_eq!(shown(csv_edges("a,b,{}\nb,c,{}\n", |_| {})), "a>b b>c");
    assert_refused(csv_edges("a b {'km': 1}\n", |_| {}), Ambiguous, 0, "--weight km");
    assert_refused(csv_edges("a b {'weight': 1}\nb c {}\n", |_| {}), Malformed, 2, "the weight is missing");
}
