//! Graphs as `tutte convert` stores them.

use proptest::prelude::*;
use tutte_io::*;

use crate::labels::named;
use crate::properties::seeded;
use crate::{assert_refused, csv_edges, fixture, options, parse, shown, some};

fn stored(graph: &GraphData, storage: Storage) -> Vec<u8> {
    let mut bytes = Vec::new();
    store_graph(&mut bytes, storage, graph).map(|()| bytes).unwrap()
}

fn open(bytes: &[u8], storage: Storage) -> Result<GraphData> {
    parse_graph(
        bytes,
        if storage == Storage::Arrow { "g.arrow" } else { "g.parquet" },
        Format::Edges,
        &Default::default(),
    )
}

/// These two files were written by version 1, and must open for ever.
#[test]
fn version_1_opens_whole() {
    for name in ["stored-1.parquet", "stored-1.arrow"] {
        let read = |change: fn(&mut ReadOptions)| read_graph(&fixture(name), None, &options(change));
        let graph = read(|o| (o.infinite, o.undirected) = (Infinite::Kept, true)).unwrap();
        assert_eq!(
            (0..4).map(|vertex| graph.ids.name(vertex)).collect::<Vec<_>>(),
            ["Bern", "lone", "Zürich", "7"]
        );
        assert_eq!(shown(Ok(graph.clone())), "Bern>7:inf Bern>Zürich:1.5 Zürich>Bern:1.5 7>7:2 7>Bern:inf");
        assert_eq!(
            (graph.directed, named(graph.labels), named(graph.edge_labels)),
            (false, "capital _ _ _".into(), "_ rail rail road _".into())
        );
        assert_eq!(shown(read(|o| o.infinite = Infinite::NoEdge)), "Bern>Zürich:1.5 Zürich>Bern:1.5 7>7:2");
        assert_eq!(read(|o| o.unweighted = true).unwrap().weights, None);
        assert_refused(read(|o| o.weight_column = some("3")), ErrorKind::Format, 0, "do not apply");
    }
}

#[test]
fn a_later_version_or_a_changed_file_is_refused() {
    let bytes = stored(&parse("p sp 3 1\na 1 2 5\n", Format::Dimacs).unwrap(), Storage::Arrow);
    for (from, to, kind, words) in [
        (r#""version":1"#, r#""version":2"#, ErrorKind::Format, "use a newer one"),
        (r#""vertices":3"#, r#""vertices":4"#, ErrorKind::Malformed, "was changed"),
        ("tutte.graph", "other.graph", ErrorKind::Malformed, "lacks its metadata"),
    ] {
        let mut changed = bytes.clone();
        memchr::memmem::find_iter(&bytes, from)
            .for_each(|at| changed[at..][..to.len()].copy_from_slice(to.as_bytes()));
        assert_refused(open(&changed, Storage::Arrow), kind, 0, words);
    }
}

#[test]
fn graphs_of_no_edges_and_of_several_batches_come_back() {
    let long: String = (0..600_000).map(|edge| format!("{edge} {} {}\n", edge + 1, edge % 7)).collect();
    for graph in
        [parse("p sp 0 0\n", Format::Dimacs), parse("p sp 2 0\n", Format::Dimacs), parse(long, Format::Edges)]
    {
        let graph = graph.unwrap();
        for storage in [Storage::Parquet, Storage::Arrow] {
            let back = open(&stored(&graph, storage), storage).unwrap();
            assert!(
                back.edges == graph.edges
                    && back.weights == graph.weights
                    && back.ids.len() == graph.ids.len()
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_graph_comes_back(
        rows in prop::collection::vec(("0?[0-9]|[a-cé]{1,2}|NA|[0-9]\\.0", "[0-9]", "[0-9]{1,12}|0\\.[0-9]"), 1..20),
        undirected: bool,
    ) {
        let text: String = rows.iter().map(|(from, to, weight)| format!("{from},{to},{weight}\n")).collect();
        let as_it_is = |o: &mut ReadOptions| (o.compare, o.null, o.undirected) = (Some(Compare::Text), some(""), undirected);
        let graph = csv_edges(&format!("from,to,cost\n{text}"), as_it_is).unwrap();
        let parts = |graph: GraphData| {
            let names: Vec<_> = (0..graph.ids.len()).map(|vertex| graph.ids.name(vertex)).collect();
            let (directed, kind) = (graph.directed, graph.weights.as_ref().map(std::mem::discriminant));
            let mut edges: Vec<_> = shown(Ok(graph)).split(' ').map(str::to_owned).collect();
            edges.sort();
            (names, directed, kind, edges)
        };
        for storage in [Storage::Parquet, Storage::Arrow] {
            prop_assert_eq!(parts(open(&stored(&graph, storage), storage).unwrap()), parts(graph.clone()));
        }
    }
}
