//! Serves shops from depots of limited stock: from roads to a matrix of minutes to a transport plan, with one download at the end.
//!
//! Run it with `cargo run --release --example depots`.

use std::error::Error;
use std::fmt::Write;

use tutte::ndarray::s;
use tutte::{
    CostMatrix, Device, DistanceMatrixOptions, Tensor, TransportOptions, distance_matrix, transport,
};
use tutte_io::{Format, ReadOptions, parse_graph};

const ROADS: &str = include_str!("data/roads.csv");
/// The pallets that each depot has, and that each shop needs.
const DEPOTS: [(&str, u32); 3] = [("Quay", 30), ("Farm", 12), ("Bridge", 6)];
const SHOPS: [(&str, u32); 4] = [("Market", 12), ("Mill", 9), ("Church", 8), ("Ridge", 15)];

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let mut options = ReadOptions::default();
    (options.undirected, options.weight_column) = (true, Some("minutes".to_owned()));
    let roads = parse_graph(ROADS.as_bytes(), "roads.csv", Format::Edges, &options)?;
    let upload = |listed: &[(&str, u32)]| -> Result<_, Box<dyn Error>> {
        let places: Option<Vec<u32>> =
            listed.iter().map(|(name, _)| Some(roads.ids.find(name)? as u32)).collect();
        let pallets: Vec<u32> = listed.iter().map(|&(_, pallets)| pallets).collect();
        let places = places.ok_or("a place is not on the roads")?;
        Ok((Tensor::from_slice(device, &places)?, Tensor::from_slice(device, &pallets)?))
    };
    let (graph, (depots, stock), (shops, needs)) =
        (roads.to_graph(device)?, upload(&DEPOTS)?, upload(&SHOPS)?);

    // The shops need less than there is, so they get all of it and the stocks are capacities.
    let minutes =
        distance_matrix(&graph, &depots, &shops, &DistanceMatrixOptions::<u32>::default())?.distances;
    let plan = transport(&CostMatrix::new(&minutes)?, &stock, &needs, &TransportOptions::default())?;
    let [from, to] = [0, 1].map(|side| plan.pairs.slice(s![side, ..])?.cast::<i64>());
    let (from, to) = (from?, to?);
    // A depot's dual is what one more pallet there would change the total by.
    let savings = plan.row_duals.abs()?.gather(0, &from)?;
    let trips = Tensor::stack(1, &[from, to, plan.flows, savings])?;

    let mut text = String::new();
    for trips in trips.to_vec()?.as_chunks::<4>().0.chunk_by(|one, next| one[0] == next[0]) {
        let [depot, .., saving] = trips[0];
        writeln!(text, "{}, where one more pallet would save {saving} minutes:", DEPOTS[depot as usize].0)?;
        for &[_, shop, pallets, _] in trips {
            writeln!(text, "  {pallets:2} pallets to {}", SHOPS[shop as usize].0)?;
        }
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
