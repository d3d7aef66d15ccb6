//! Sends taxis to riders, so that the riders wait least in all, and nobody waits too long.
//!
//! Run it with `cargo run --release --example dispatch`.

use std::error::Error;

use ndarray::Array2;
use tutte::{AssignOptions, CostMatrix, Device, Tensor, assign};

/// A name, a street, an avenue, and the seats that it has or needs. A block takes a minute.
type Place = (&'static str, i32, i32, i32);

const TAXIS: [Place; 4] = [("taxi 1", 0, 0, 4), ("taxi 2", 5, 1, 4), ("van", 9, 9, 7), ("taxi 3", 2, 8, 4)];
const RIDERS: [Place; 5] = [
    ("station", 3, 0, 1),
    ("hotel", 8, 2, 2),
    ("school", 3, 7, 6),
    ("harbour", 9, 8, 1),
    ("airport", 20, 3, 2),
];

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let for_pairs = |value: fn(Place, Place) -> i32| {
        Array2::from_shape_fn((TAXIS.len(), RIDERS.len()), |(taxi, rider)| value(TAXIS[taxi], RIDERS[rider]))
    };
    let minutes = for_pairs(|taxi, rider| (taxi.1 - rider.1).abs() + (taxi.2 - rider.2).abs());
    let too_small = for_pairs(|taxi, rider| i32::from(taxi.3 < rider.3));
    let costs = CostMatrix::new(&Tensor::from_ndarray(device, &minutes)?)?
        .forbid(&Tensor::from_ndarray(device, &too_small)?)?;

    let mut text = String::new();
    for (title, options) in [
        ("Every car drives", AssignOptions::default()),
        ("A ride is worth six minutes", AssignOptions::default().cost_limit(6)),
    ] {
        let plan = assign(&costs, &options)?;
        text += &format!("{title}: {} minutes in all\n", plan.costs.to_vec()?[0]);
        for (rider, taxi) in plan.row_of_column.to_vec()?.into_iter().enumerate() {
            let served =
                usize::try_from(taxi).map(|taxi| format!("{} in {}", TAXIS[taxi].0, minutes[[taxi, rider]]));
            text += &format!("  {:<8} {}\n", RIDERS[rider].0, served.as_deref().unwrap_or("waits"));
        }
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
