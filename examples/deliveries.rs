//! Plans a round of a warehouse: a matrix of distances orders the stops, and A* gives the way.
//!
//! Run it with `cargo run --release --example deliveries`.

use std::error::Error;

use ndarray::Array2;
use tutte::{Device, DistanceMatrixOptions, Grid, Neighbours, RouteOptions, Tensor, distance_matrix, routes};

/// `#` is a shelf, `~` a wet floor that takes four times as long, `D` the dock and other letters stops.
const FLOOR: &str = include_str!("data/warehouse.txt");
const STOPS: [char; 4] = ['D', 'A', 'B', 'C'];

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let mut cells: Vec<char> = FLOOR.lines().flat_map(str::chars).collect();
    let (height, width) = (FLOOR.lines().count(), cells.len() / FLOOR.lines().count());
    let costs = Array2::from_shape_fn((height, width), |(y, x)| match cells[y * width + x] {
        '#' => f32::INFINITY,
        '~' => 4.0,
        _ => 1.0,
    });
    let grid = Grid::new(&Tensor::from_ndarray(device, &costs)?, Neighbours::Eight)?;
    let stops: Option<Vec<u32>> =
        STOPS.iter().map(|stop| cells.iter().position(|cell| cell == stop).map(|cell| cell as u32)).collect();
    let stops = stops.ok_or("a stop is not on the floor")?;

    // From the dock, always go to the nearest stop that is left, and then back.
    let all = Tensor::from_slice(device, &stops)?;
    let apart: Array2<f32> =
        distance_matrix(&grid, &all, &all, &DistanceMatrixOptions::default())?.distances.to_ndarray()?;
    let mut order: Vec<usize> = (0..STOPS.len()).collect();
    for next in 1..order.len() {
        let here = order[next - 1];
        order[next..].sort_by(|&a, &b| apart[[here, a]].total_cmp(&apart[[here, b]]));
    }
    order.push(0);

    let legs = Array2::from_shape_fn((2, STOPS.len()), |(end, leg)| stops[order[leg + end]]);
    let found = routes(&grid, &Tensor::from_ndarray(device, &legs)?, &RouteOptions::<f32>::default())?;
    let mut text = String::new();
    for (ends, cost) in order.windows(2).zip(found.costs.to_vec()?) {
        text += &format!("{} to {}: {cost:.1}\n", STOPS[ends[0]], STOPS[ends[1]]);
    }
    for cell in found.paths.ok_or("no paths")?.vertices.to_vec()? {
        if !stops.contains(&cell) {
            cells[cell as usize] = '*';
        }
    }
    text.extend(cells.chunks(width).flat_map(|row| row.iter().chain(&['\n'])));
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
