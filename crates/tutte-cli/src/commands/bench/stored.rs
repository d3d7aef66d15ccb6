//! Reads what a comparison needs from a saved report.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::Value;

/// The version of a report's layout. New fields do not change it.
pub const VERSION: u32 = 1;

/// A report of every workload takes about 50 kB for each device.
const MOST_BYTES: u64 = 16 << 20;

/// Times outside these seconds were never measured, and their ratios could overflow.
const SECONDS: std::ops::RangeInclusive<f64> = 1e-12..=1e9;

#[derive(Deserialize)]
pub struct Stored {
    pub complete: Option<bool>,
    pub devices: Vec<Named>,
    pub results: Vec<Timing>,
}

#[derive(Deserialize)]
pub struct Named {
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
pub struct Timing {
    pub workload: String,
    pub device: String,
    pub input: String,
    pub seconds: f64,
    pub checked: bool,
}

pub fn read(path: &Path) -> Result<Stored> {
    parse(path).with_context(|| path.display().to_string())
}

fn parse(path: &Path) -> Result<Stored> {
    const WANTED: &str = "it is not a report from `tutte bench --output`";
    // PowerShell's `>` writes UTF-16.
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
    let mut text = BufReader::new(text).take(MOST_BYTES);
    let whole = serde_json::from_reader::<_, Value>(&mut text);
    ensure!(text.limit() > 0, "a report has at most {} MiB", MOST_BYTES >> 20);
    let whole = whole.context(WANTED)?;
    match whole["version"].as_u64() {
        Some(version) if version == u64::from(VERSION) => {}
        Some(version) => bail!("its version is {version}, and this Tutte reads {VERSION}; use a newer one"),
        None => bail!("{WANTED}: it has no version"),
    }
    let stored = Stored::deserialize(whole).context(WANTED)?;
    for Timing { workload, device, seconds, .. } in &stored.results {
        ensure!(SECONDS.contains(seconds), "{workload} cannot have taken {seconds:?} seconds");
        ensure!(
            stored.devices.iter().any(|named| named.id == *device),
            "{workload} ran on {device}, which is not among its devices"
        );
    }
    Ok(stored)
}
