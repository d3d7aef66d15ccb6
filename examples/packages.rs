//! Plans how to cut a program into packages, from the file of its modules' imports: communities suggest the packages, strong
//! components count the cycles of imports, and betweenness finds the modules that tie them together.
//!
//! Run it with `cargo run --release --example packages`.

use std::error::Error;
use std::fmt::Write;

use tutte::{
    AnalysisOptions, Device, LeidenOptions, Parallels, PathCentralityOptions, betweenness, cores, leiden,
    strong_components,
};
use tutte_io::{Format, ReadOptions, parse_graph};

const IMPORTS: &str = include_str!("data/imports.csv");

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let data = parse_graph(IMPORTS.as_bytes(), "imports.csv", Format::Edges, &ReadOptions::default())?;
    let imports = data.to_graph(device)?;
    // Two modules are as close as the places in which either imports the other.
    let ties = imports.undirected()?.simple(Parallels::Sum)?;

    let packages = leiden(&ties, &LeidenOptions::default())?;
    let cycles = strong_components(&imports, &AnalysisOptions::default())?.parts;
    let depth = cores(&ties, &AnalysisOptions::default())?.cores;
    // Betweenness would take the weights for lengths.
    let bridging = betweenness(&ties.unweighted(), &PathCentralityOptions::default())?.scores;

    let order = packages.parts.labels.argsort(0)?.to_vec()?;
    let (package, depth, bridging) = (packages.parts.labels.to_vec()?, depth.to_vec()?, bridging.to_vec()?);
    let tangles = cycles.sizes.greater(1)?.sum()?.to_scalar()?;
    let mut text =
        format!("{} packages, with a modularity of {:.3}:\n", packages.parts.count(), packages.modularity);
    writeln!(text, "package  module      core  betweenness")?;
    for module in order.into_iter().map(|module| module as usize) {
        writeln!(
            text,
            "{:7}  {:<10}  {:4}  {:11.3}",
            package[module],
            data.ids.name(module),
            depth[module],
            bridging[module]
        )?;
    }
    writeln!(text, "{tangles} groups of modules import each other in a cycle.")?;
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
