//! Finds which open invoices make up each payment that came without a reference.
//!
//! Run it with `cargo run --release --example invoices`.

use std::error::Error;
use std::fmt::Write;

use tutte::{Device, SubsetSumOptions, SubsetSumStatus, Tensor, subset_sum};
use tutte_io::{Amount, ItemFormat, ItemOptions, parse_items};

const INVOICES: &str = include_str!("data/invoices.csv");
const PAYMENTS: [&str; 3] = ["18075.35", "5000.00", "27112.78"];

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let data =
        parse_items(INVOICES.as_bytes(), "invoices.csv", ItemFormat::Numbers, &ItemOptions::default())?;
    let (names, amounts) = (data.names.ok_or("no names")?, data.weights);
    // Amounts are in whole cents. A paid invoice becomes zero, which is never chosen.
    let mut open = amounts.units.clone();
    let mut text = String::new();
    for payment in PAYMENTS {
        let (cents, _) = Amount::parse(payment, None, "the payment")?.in_units(amounts.decimals);
        let found = subset_sum(&Tensor::from_slice(device, &open)?, cents, &SubsetSumOptions::default())?;
        if found.status != SubsetSumStatus::Found {
            writeln!(text, "No open invoices add up to {payment}")?;
            continue;
        }
        writeln!(text, "{payment} pays:")?;
        for invoice in found.items.to_vec()? {
            let paid = std::mem::take(&mut open[invoice as usize]);
            writeln!(text, "  {}  {:>8}", names[invoice as usize], amounts.amount(paid.into()).to_string())?;
        }
    }
    writeln!(text, "Still open: {}", amounts.amount(open.iter().sum::<i64>().into()))?;
    Ok(text)
}

/// Each payment has at most one subset, so the output is the same on every device.
#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
