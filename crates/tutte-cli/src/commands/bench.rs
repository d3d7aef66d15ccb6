//! `tutte bench`

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use serde_json::json;
use tutte::{Backend, Error};
use tutte_bench::{Measurement, Size, WORKLOADS, measure, measure_knapsack};
use tutte_io::{ItemFormat, ItemOptions, read_items};

use crate::output::{print, print_json, table};
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
pub struct Arguments {
    /// The workloads to run; all by default
    #[arg(value_name = "WORKLOAD", value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|workload| workload.name)))]
    workloads: Vec<String>,
    /// The inputs' size; by default full on a GPU and small on the CPU
    #[arg(long)]
    size: Option<SizeName>,
    /// Time these knapsack files, which state their capacities, in place of the workloads
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "workloads")]
    knapsack: Vec<PathBuf>,
    /// pisinger or jooken, where their extension does not say
    #[arg(long, value_name = "NAME", requires = "knapsack", value_parser = super::knapsack::format)]
    format: Option<ItemFormat>,
}

#[derive(Clone, Copy, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum SizeName {
    Tiny,
    Small,
    Full,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let device = devices::open(&common.device, usize::MAX, terminal)?;
    let modest = device.info().backend == Backend::Cpu || device.info().software;
    let size_name = arguments.size.unwrap_or(if modest { SizeName::Small } else { SizeName::Full });
    let size = match size_name {
        SizeName::Tiny => Size::Tiny,
        SizeName::Small => Size::Small,
        SizeName::Full => Size::Full,
    };
    let (mut results, mut skipped) = (Vec::new(), Vec::new());
    for path in &arguments.knapsack {
        terminal.stage(&path.to_string_lossy());
        let items = read_items(path, arguments.format, &ItemOptions::default())?;
        let capacity =
            items.capacity.with_context(|| format!("{}: it states no capacity", path.display()))?;
        let (room, _) = capacity.in_units(items.weights.decimals);
        results.push(measure_knapsack(&items.profits.units, &items.weights.units, room, &device, size)?);
    }
    for workload in WORKLOADS.iter().filter(|_| arguments.knapsack.is_empty()) {
        if !arguments.workloads.is_empty() && !arguments.workloads.iter().any(|name| name == workload.name) {
            continue;
        }
        terminal.stage(workload.name);
        match measure(workload, &device, size) {
            Ok(result) => results.push(result),
            Err(tutte_bench::Error::Library(
                error @ (Error::OutOfMemory { .. } | Error::BufferTooLarge { .. }),
            )) => {
                skipped.push((workload.name, error.to_string()));
            }
            Err(error) => return Err(error.into()),
        }
    }

    terminal.clear();
    if common.json {
        let skipped: Vec<_> = skipped
            .iter()
            .map(|(workload, reason)| json!({"workload": workload, "reason": reason}))
            .collect();
        let name = &device.info().name;
        print_json(
            &json!({"device": device.id(), "name": name, "size": size_name, "results": results, "skipped": skipped}),
        )?;
    } else {
        print(|output| {
            writeln!(output, "{}: {}", device.id(), device.info().name)?;
            let header = ["workload", "input", "ms", "per", "spread", "checked", "once, ms"]
                .map(str::to_owned)
                .to_vec();
            table(
                output,
                "llrlrll",
                &[header].into_iter().chain(results.iter().map(row)).collect::<Vec<_>>(),
            )?;
            for result in results.iter().filter(|result| !result.quality.is_empty()) {
                let parts =
                    result.quality.iter().map(|(name, part)| format!("{name} {:.2}%, ", 100.0 * part));
                let peak = result.bytes.get("solving").map_or(0, |bytes| bytes >> 20);
                writeln!(output, "{}: {}peak memory {peak} MiB", result.workload, parts.collect::<String>())?;
            }
            for (result, (way, seconds)) in
                results.iter().flat_map(|result| result.beside.iter().map(move |way| (result, way)))
            {
                writeln!(output, "{}, {way}: {:.3} ms", result.workload, 1e3 * seconds)?;
            }
            skipped
                .iter()
                .try_for_each(|(workload, reason)| writeln!(output, "{workload} was skipped: {reason}"))
        })?;
    }
    match results.iter().find(|result| !result.checked) {
        Some(wrong) => bail!("{} gave a wrong answer", wrong.workload),
        None if results.is_empty() => bail!("no workload fits {}; try a smaller --size", device.id()),
        None => Ok(()),
    }
}

fn row(result: &Measurement) -> Vec<String> {
    let once: Vec<_> =
        result.once.iter().map(|(cost, seconds)| format!("{cost} {:.0}", 1e3 * seconds)).collect();
    vec![
        result.workload.to_owned(),
        result.input.clone(),
        format!("{:.3}", 1e3 * result.seconds),
        result.unit.to_owned(),
        format!("{:.0}%", 100.0 * (result.slowest - result.fastest) / result.seconds),
        if result.checked { "yes" } else { "NO" }.to_owned(),
        once.join(", "),
    ]
}
