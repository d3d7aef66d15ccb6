//! Sends ambulances to calls: from roads to a matrix of minutes to an assignment, with one download at the end.
//!
//! Run it with `cargo run --release --example ambulances`.

use std::error::Error;
use std::fmt::Write;

use tutte::{AssignOptions, CostMatrix, Device, DistanceMatrixOptions, Tensor, assign, distance_matrix};
use tutte_io::{Format, ReadOptions, parse_graph};

const ROADS: &str = include_str!("data/roads.csv");
const STATIONS: [&str; 4] = ["Quay", "Farm", "Church", "Market"];
const CALLS: [&str; 4] = ["Ridge", "Light", "Mill", "Bridge"];

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let mut options = ReadOptions::default();
    (options.undirected, options.weight_column) = (true, Some("minutes".to_owned()));
    let roads = parse_graph(ROADS.as_bytes(), "roads.csv", Format::Edges, &options)?;
    let upload = |names: &[&str]| -> Result<_, Box<dyn Error>> {
        let places: Option<Vec<u32>> = names.iter().map(|name| Some(roads.ids.find(name)? as u32)).collect();
        Ok(Tensor::from_slice(device, &places.ok_or("a place is not on the roads")?)?)
    };
    let (graph, stations, calls) = (roads.to_graph(device)?, upload(&STATIONS)?, upload(&CALLS)?);

    // No road leads to the lighthouse. Such pairs are forbidden, so as many calls as possible are served.
    let minutes =
        distance_matrix(&graph, &calls, &stations, &DistanceMatrixOptions::<u32>::default())?.distances;
    let plan = assign(&CostMatrix::new(&minutes)?, &AssignOptions::default().partial(true))?;
    let is_served = plan.column_of_row.greater_equal(0)?;
    let chosen = plan.column_of_row.compress(0, &is_served)?;
    let waits = minutes.compress(0, &is_served)?.gather(1, &chosen.unsqueeze(1)?)?.flatten()?;
    let trips = Tensor::stack(1, &[stations.gather(0, &chosen)?, calls.compress(0, &is_served)?, waits])?;

    let mut text = format!("{} of {} calls can be reached:\n", chosen.len(), CALLS.len());
    for &[station, call, wait] in trips.to_vec()?.as_chunks().0 {
        let [station, call] = [station, call].map(|place| roads.ids.name(place as usize));
        writeln!(text, "  {station:<6} to {call:<6} in {wait} minutes")?;
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
