//! Which column is which, and the columns that have no role.

use tutte_io::ErrorKind::{self, Ambiguous};
use tutte_io::{Places, ReadOptions, TableOptions, parse_inline, read_pairs, read_seeds, read_vertices};

use crate::places::from_file;
use crate::{assert_refused, csv_edges, shown, some};

#[test]
fn a_name_gives_a_column_its_role() {
    for text in [
        "id,u,v,distance_km\n1,7,8,2\n",
        "weights,v,u,osmid,key,highway\n2,8,7,501,0,road\n",
        "u,v,source,length\n7,8,survey,2\n",
        "line,from_stop,to_stop,Cost (EUR),lanes\nA,7,8,2,4\n",
        "a,b,weight:int\n7,8,2\n",
        "column_0,column_1,column_2\n7,8,2\n",
    ] {
        assert_eq!(shown(csv_edges(text, |_| {})), "7>8:2", "{text}");
    }
}

#[test]
fn a_column_that_could_change_the_answer_is_refused_until_an_option_says() {
    let cases: [(_, _, fn(&mut ReadOptions), _); 11] = [
        ("from,to,km\n7,8,2\n", "--weight km", |o| o.weight_column = some("km"), "7>8:2"),
        ("from,to,km\n7,8,2\n8,9,\n", "--unweighted", |o| o.unweighted = true, "7>8 8>9"),
        (
            "from,to,travel time\n7,8,2\n",
            "--ignore-column 3",
            |o| o.ignored_columns = vec!["3".into()],
            "7>8",
        ),
        ("7 8 1650000000\n", "Unix times", |o| o.unweighted = true, "7>8"),
        ("7 8 1650000000123\n", "Unix times", |o| o.weight_column = some("3"), "7>8:1650000000123"),
        ("a,b,c\n7,8,2\n", "--source-column", |o| o.weight_column = some("c"), "7>8:2"),
        (
            "line,dep,arr\n1,7,8\n",
            "--source-column",
            |o| (o.source_column, o.target_column, o.unweighted) = (some("dep"), some("3"), true),
            "7>8",
        ),
        ("page,source\n7,8\n", "--target-column", |o| o.target_column = some("page"), "8>7"),
        (
            "who,project,start,end\n7,8,2020,2021\n",
            "--source-column",
            |o| (o.source_column, o.target_column, o.unweighted) = (some("1"), some("2"), true),
            "7>8",
        ),
        (
            "a,knows,b\nb,likes,a\n",
            "--target-column",
            |o| (o.source_column, o.target_column) = (some("1"), some("3")),
            "a>b b>a",
        ),
        (
            "source,target,source_id,target_id\na,b,7,8\n",
            "--source-column",
            |o| (o.source_column, o.target_column) = (some("3"), some("4")),
            "7>8",
        ),
    ];
    for (text, words, settle, edges) in cases {
        assert_refused(csv_edges(text, |_| {}), Ambiguous, 0, words);
        assert_eq!(shown(csv_edges(text, settle)), edges, "{text}");
    }
    assert_refused(
        csv_edges("St Gallen Bern 4\nBern Genf 3\n", |o| o.unweighted = true),
        Ambiguous,
        1,
        "quote ids that have spaces",
    );
    assert_refused(csv_edges("a -> b\n", |o| o.unweighted = true), Ambiguous, 1, "is no vertex");
    let both = csv_edges("a,b\n7,8\n", |o| (o.source_column, o.target_column) = (some("a"), some("1")));
    assert_refused(both, ErrorKind::Format, 0, "cannot be both");
}

#[test]
fn tables_that_name_vertices_follow_the_same_rules() {
    let ids = parse_inline("0-1-10-20", "ids").unwrap().ids;
    let (plain, mut stated) = (TableOptions::default(), TableOptions::default());
    (stated.flag_prefix, stated.columns) = ("seeds-", vec![("weight".into(), "count".into())]);
    let pairs = |text: &str| {
        from_file("p.csv", text, |path| read_pairs(path, Places::Graph(&ids), &plain).map(|noted| noted.data))
    };
    for text in [
        ",source,target\n0,10.0,2e1\n",
        "pickup,dropoff\n10,20\n",
        "from,to,cost,path\n10,20,3,\"[]\"\n",
        "# to,from\n20,10\n",
    ] {
        assert_eq!(pairs(text), Ok(vec![[2, 3]]), "{text}");
    }
    assert_refused(pairs("0,1\n10,20\n"), Ambiguous, 1, "--header");
    assert_refused(pairs("from,to\n10,20\n#N/A,20\n"), ErrorKind::OutOfRange, 3, "`#N/A`");
    let listed = |text: &str| {
        from_file("v.csv", text, |path| {
            read_vertices(path, Places::Graph(&ids), &plain).map(|noted| noted.data)
        })
    };
    assert_eq!(listed("vertex,distance,predecessor\n20,0,\n10,1,20\n"), Ok(vec![3, 2]));
    assert_refused(listed("0\n10\n"), Ambiguous, 1, "--header");
    assert_refused(listed("source,target\n0,1\n"), Ambiguous, 0, "--column vertex=");
    let seeds = |text: &str, options| {
        from_file("s.csv", text, |path| read_seeds(path, &ids, options).map(|noted| noted.data.seeds))
    };
    for text in ["vertex,score\n10,3\n", ",weight\n10,3\n", "10,3\n"] {
        assert_eq!(seeds(text, &plain), Ok(vec![(2, 3.0)]), "{text}");
    }
    assert_refused(seeds("vertex,count\n10,3\n", &plain), Ambiguous, 0, "--column weight=count");
    assert_eq!(seeds("vertex,count\n10,3\n", &stated), Ok(vec![(2, 3.0)]));
    assert_refused(seeds("team,vertex\nA,10\n", &plain), Ambiguous, 0, "could be the sets");
    assert_refused(seeds("10,1\n20,1\n", &plain), Ambiguous, 0, "`vertex weight` or `set vertex`");
}
