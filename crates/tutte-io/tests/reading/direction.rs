//! What an edge list says of its directions.

use tutte_io::ErrorKind::{Ambiguous, Malformed};

use crate::{assert_refused, csv_edges, shown, some};

#[test]
fn what_the_file_says_is_honoured_and_never_doubled() {
    for (text, as_listed, undirected) in [
        ("Source,Target,Type\na,b,Undirected\n", "a>b b>a", "a>b b>a"),
        ("Source,Target,Type\na,b,Directed\nb,c,undirected\n", "a>b b>c c>b", "a>b b>c b>a c>b"),
        ("source,target,type\na,b,road\n", "a>b", "a>b b>a"),
        ("% sym unweighted\n% 1 2 2\n1 2\n", "1>2 2>1", "1>2 2>1"),
        ("% asym unweighted\n1 2\n", "1>2", "1>2 2>1"),
        (
            "% bip posweighted\n1 1 5\n",
            "left:1>right:1:5 right:1>left:1:5",
            "left:1>right:1:5 right:1>left:1:5",
        ),
        (
            "source,target,cost,reverse_cost\n1,2,3,3\n2,3,-1,4\n3,4,-1,-1\n",
            "1>2:3 2>1:3 3>2:4",
            "1>2:3 3>2:4 2>1:3 2>3:4",
        ),
        ("u,v,oneway\n1,2,False\n2,1,False\n2,3,True\n", "1>2 2>1 2>3", "1>2 2>1 2>3 2>1 1>2 3>2"),
    ] {
        assert_eq!(shown(csv_edges(text, |_| {})), as_listed, "{text}");
        assert_eq!(shown(csv_edges(text, |o| o.undirected = true)), undirected, "{text}");
    }
    assert!(!csv_edges("Source,Target,Type\na,b,Undirected\n", |_| {}).unwrap().directed);
    assert_refused(
        csv_edges("Source,Target,Type\na,b,Directed\nb,c,both\n", |_| {}),
        Malformed,
        3,
        "neither",
    );
}

#[test]
fn the_signs_of_the_costs_give_directions_whatever_the_weights() {
    let text = "source,target,length,cost,reverse_cost\n1,2,9,3,-3\n2,3,8,4,4\n";
    assert_eq!(shown(csv_edges(text, |o| o.weight_column = some("length"))), "1>2:9 2>3:8 3>2:8");
    assert_eq!(shown(csv_edges(text, |o| o.unweighted = true)), "1>2 2>3 3>2");
}

#[test]
fn types_that_are_only_partly_directions_are_asked_about() {
    let text = "from,to,type\na,b,mutual\nb,c,follows\n";
    assert_refused(csv_edges(text, |_| {}), Malformed, 3, "--ignore-column type");
    assert_eq!(shown(csv_edges(text, |o| o.ignored_columns = vec!["type".into()])), "a>b b>c");
}

#[test]
fn a_cost_the_other_way_has_several_names() {
    for name in ["reverse_cost", "rcost", "cost_back", "backward_cost"] {
        let graph = csv_edges(&format!("from,to,cost,{name}\na,b,2,5\n"), |_| {});
        assert_eq!(shown(graph), "a>b:2 b>a:5", "{name}");
    }
}

#[test]
fn a_two_way_road_that_is_listed_one_way_is_asked_about() {
    let text = "u,v,oneway\n1,2,yes\n2,3,no\n";
    assert_refused(csv_edges(text, |_| {}), Ambiguous, 3, "--oneway-column oneway");
    assert_eq!(shown(csv_edges(text, |o| o.oneway_column = some("oneway"))), "1>2 2>3 3>2");
    assert_eq!(shown(csv_edges(text, |o| o.ignored_columns = vec!["oneway".into()])), "1>2 2>3");
    assert_refused(
        csv_edges("u,v,oneway\n1,2,-1\n", |o| o.oneway_column = some("oneway")),
        Ambiguous,
        2,
        "`-1`",
    );
}
