//! Recommends books to a library's card holders, and sees what one more loan does for a book.
//!
//! Run it with `cargo run --release --example recommend`.

use std::error::Error;
use std::fmt::Write;

use tutte::{
    Device, Graph, LocalPageRankMethod, LocalPageRankOptions, PageRankBatchOptions, Seeds, Tensor,
    local_pagerank, pagerank_batch,
};
use tutte_io::{Format, ReadOptions, parse_graph};

const BORROWED: &str = include_str!("data/borrowed.csv");
const CARDS: [&str; 3] = ["101", "104", "107"];

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let mut reading = ReadOptions::default();
    (reading.undirected, reading.header) = (true, Some(true));
    let data = parse_graph(BORROWED.as_bytes(), "borrowed.csv", Format::Edges, &reading)?;
    let find = |name: &str| data.ids.find(name).map(|vertex| vertex as u32).ok_or("no such card or book");
    let pairs = |pairs: &[[u32; 2]]| {
        Tensor::from_shape(device, &[pairs.len(), 2], pairs.as_flattened()).map(|pairs| pairs.transposed())
    };
    let graph = Graph::from_edges(&pairs(&data.edges)?, None)?;

    // Each card is a set of one seed. Its best vertices are the books that like-minded holders borrow.
    let seeds = (0..)
        .zip(CARDS)
        .map(|(set, card)| find(card).map(|card| [set, card]))
        .collect::<Result<Vec<_>, _>>()?;
    let best =
        pagerank_batch(&graph, &Seeds::new(&pairs(&seeds)?)?, &PageRankBatchOptions::default().top(16))?;
    let mut text = String::new();
    for (&[_, card], ranked) in seeds.iter().zip(best.vertices.ok_or("no top")?.to_vec()?.chunks(16)) {
        let is_new_book =
            |&&book: &&u32| data.ids.number(book as usize).is_none() && !data.edges.contains(&[card, book]);
        let books: Vec<_> =
            ranked.iter().filter(is_new_book).take(2).map(|&book| data.ids.name(book as usize)).collect();
        writeln!(text, "Card {} may like {}", data.ids.name(card as usize), books.join(" and "))?;
    }

    // One book's standing needs no ranking of the others, before or after a change.
    let (card, book) = (find("107")?, find("Flatland")?);
    let options = LocalPageRankOptions::default().relative_error(0.01).method(LocalPageRankMethod::Walks);
    let changed = graph.with_edges(&pairs(&[[card, book], [book, card]])?, None)?;
    for (when, graph) in [("now", &graph), ("with one more loan", &changed)] {
        let score =
            local_pagerank(graph, &Tensor::from_slice(device, &[book])?, &options)?.estimates[0].score;
        writeln!(text, "Flatland {when}: about {:.0}% of the interest", 100.0 * score)?;
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
