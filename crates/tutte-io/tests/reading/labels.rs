//! Labels of vertices and edges, and graphs written on one line.

use tutte_io::{ErrorKind, Format, Labelling, parse_inline, read_labels};

use crate::places::from_file;
use crate::{assert_refused, options, parse, parse_with, shown};

/// Each item's label, or `_`.
pub fn named(labelling: Option<Labelling>) -> String {
    let labelling = labelling.unwrap();
    let name = |&label: &u32| labelling.names().nth(label as usize).unwrap_or("_");
    labelling.labels().iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_labels_file_is_read_as_saved() {
    let ids = parse("a b\nb 7\n", Format::Edges).unwrap().ids;
    let read = |text| {
        from_file("labels.csv", text, |path| {
            read_labels(path, &ids, &Default::default()).map(|noted| noted.data)
        })
    };
    for saved in [
        "a shop\n7 café\n",
        "\u{feff}ID;Label\r\n\r\n7; \"café\"\r\nb;\r\na;shop\r\na;shop",
        "Accounts in May\nType\tOpened\tNode\nshop\t2020\ta\ncafé\t2021\t7\n",
        "account,kind\na,shop\n7,café\n",
        "id,type,label\na,1,shop\n7,2,café\nb\n",
    ] {
        assert_eq!(named(read(saved).ok()), "shop _ café", "{saved}");
    }
    assert_refused(read("a shop\nc shop\n"), ErrorKind::OutOfRange, 2, "there is no vertex `c`");
    assert_refused(read("who,what\na,shop\n"), ErrorKind::OutOfRange, 1, "if this is a header");
    assert_refused(read("a shop\na bank\n"), ErrorKind::Malformed, 2, "vertex `a` has two labels");
    assert_refused(
        read("a shop\nb big bank\n7 shop\n"),
        ErrorKind::Malformed,
        2,
        "quote cells that have spaces",
    );
    assert_eq!(named(read("id,label\na,1.0\nb,\n7,1\n").ok()), "1 _ 1");
    assert_refused(read("a,city\nb,City.\n"), ErrorKind::Ambiguous, 2, "--compare text");
    assert_refused(read("id,label\n"), ErrorKind::Truncated, 0, "no labels");
}

#[test]
fn edges_have_labels_from_a_column_or_in_the_labelled_format() {
    let read = |text, column: &str| {
        let wanted =
            options(|options| (options.label_column, options.undirected) = (Some(column.into()), true));
        parse_with(text, Format::Edges, &wanted)
    };
    for (saved, column) in [
        ("1,2,wire\n2,2,card\n3,1,\n", "3"),
        ("Via;To;From\r\nwire;2;1\r\n card ;2;2\r\n;1;3", "via"),
        ("payer,payee,via\n1,2,wire\n2,2,card\n3,1,\n", "via"),
    ] {
        assert_eq!(shown(read(saved, column)), "1>2 2>2 3>1 2>1 1>3");
        assert_eq!(named(read(saved, column).unwrap().edge_labels), "wire card _ wire _");
    }
    assert_eq!(named(read("1 2 5\n2 3 6\n", "3").unwrap().edge_labels), "5 6 5 6");
    assert_refused(read("from,to\n1,2\n", "via"), ErrorKind::Malformed, 0, "no column `via`");
    let labelled = parse("t 2 2\nv 0 1\nv 1 1\ne 0 1 4\ne 1 1\n", Format::Labelled).unwrap();
    assert_eq!(named(labelled.edge_labels), "4 _ 4");
}

#[test]
fn labels_keep_their_edges_across_pieces() {
    let text: String = (0..60_000).map(|edge| format!("{edge} {} k{}\n", edge + 1, edge / 7000)).collect();
    let graph = parse_with(text, Format::Edges, &options(|options| options.label_column = Some("3".into())));
    let expected: Vec<u32> = (0..60_000).map(|edge| edge / 7000).collect();
    assert_eq!(graph.unwrap().edge_labels.unwrap().labels(), expected);
}

#[test]
fn a_graph_can_be_written_on_one_line() {
    let read = |text| parse_inline(text, "pattern");
    assert_eq!(shown(read("a->b,b->c,a->c")), "a>b b>c a>c");
    assert_eq!(shown(read(" a --> b <- c ; c<->d, ")), "a>b c>b c>d d>c");
    assert_eq!(shown(read("a -> b\r\n\nb -> é,\n")), "a>b b>é");
    assert_eq!(shown(read("a-b--c-c")), "a>b b>c c>c b>a c>b");
    let graph = read("x, a:shop-[wire]->b->\"c-1\" : \"big bank\", a:shop").unwrap();
    assert_eq!([named(graph.labels), named(graph.edge_labels)], ["_ shop _ big bank", "wire _"]);
    assert!(read("").unwrap().ids.is_empty());
    for (text, words) in [
        ("a->b,b-c", "some edges have arrows"),
        ("a->", "a vertex must come at the end"),
        ("a b", "or a comma must come before `b`"),
        ("a-[x->b", "`]` must come before"),
        ("a→b", "must come before `→b`"),
        ("(a)->(b)", "a vertex must come before"),
        ("a:x,a:y", "two labels"),
        ("a-\"b", "a closing quote"),
    ] {
        assert_refused(read(text), ErrorKind::Malformed, 0, words);
    }
}
