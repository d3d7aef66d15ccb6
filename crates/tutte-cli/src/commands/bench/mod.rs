//! `tutte bench`

mod chart;
mod compare;
mod report;
mod stored;

use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use tutte::{Backend, Work};
use tutte_bench::{Bench, Measurement, Size, WORKLOADS, Workload};
use tutte_io::{ItemFormat, ItemOptions, read_items};

use self::report::{Omission, Report, Table};
use crate::file::OutputFile;
use crate::output::{print, print_json, timed};
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Arguments {
    #[command(subcommand)]
    other: Option<Other>,
    /// The workloads to run; by default all but the extra ones
    #[arg(value_name = "WORKLOAD", value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|workload| workload.name)))]
    workloads: Vec<String>,
    /// Run the extra workloads too: other methods, harder cases and studies
    #[arg(long, conflicts_with = "workloads")]
    extras: bool,
    /// The inputs' size; by default full on a GPU and small on the CPU
    #[arg(long, value_parser = PossibleValuesParser::new(Size::NAMED.iter().map(|(name, _)| name)).try_map(|name| Size::named(&name).ok_or("no such size")))]
    size: Option<Size>,
    /// Give each workload N times less work, to see how time and memory grow
    #[arg(long, value_name = "N", default_value = "1")]
    shrink: NonZeroU32,
    /// Time at least N runs of each; by default 5 at the full size and 3 below it
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// Time these knapsack files, which state their capacities, and of the workloads only those named
    #[arg(long, value_name = "FILE", num_args = 1..)]
    knapsack: Vec<PathBuf>,
    /// pisinger or jooken, where their extension does not say
    #[arg(long, value_name = "NAME", requires = "knapsack", value_parser = crate::table_flags::parsed::<ItemFormat>)]
    format: Option<ItemFormat>,
    /// Write the report to a .json file, to compare or to send
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(&[("json", ())]))]
    output: Option<OutputFile<()>>,
}

#[derive(Subcommand)]
enum Other {
    /// Print the ratios of the times in some reports, and draw them
    Compare(compare::Arguments),
}

type Task<'a> = (String, Box<dyn Fn(&Bench) -> tutte_bench::Result<Measurement> + 'a>);

impl Arguments {
    fn asks_for(&self, workload: &Workload) -> bool {
        let by_default = self.workloads.is_empty() && self.knapsack.is_empty() && !workload.is_extra;
        by_default || self.extras || self.workloads.iter().any(|name| name == workload.name)
    }

    fn knapsack_task(&self, path: &Path) -> Result<Task<'static>> {
        let items = read_items(path, self.format, &ItemOptions::default())?;
        let capacity =
            items.capacity.with_context(|| format!("{}: it states no capacity", path.display()))?;
        let (room, _) = capacity.in_units(items.weights.decimals);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok((
            name.clone(),
            Box::new(move |bench| {
                bench.measure_knapsack(&name, &items.profits.units, &items.weights.units, room)
            }),
        ))
    }

    /// The bench for a device, and the seconds that the device took to start.
    fn bench(&self, name: &str, terminal: &Terminal) -> Result<(Bench, f64)> {
        terminal.stage(name);
        let mut start = 0.0;
        let device = timed(&mut start, || devices::open(name, Work::ENDLESS, terminal))?;
        let size = self.size.unwrap_or_else(|| Size::suiting(&device));
        Ok((self.runs.into_iter().fold(Bench::new(&device, size.shrunk(self.shrink))?, Bench::runs), start))
    }

    /// With `all`, a device that fails does not keep the others from being measured.
    fn benches(&self, name: &str, terminal: &Terminal) -> Result<(Report, Vec<Bench>)> {
        if name != devices::ALL {
            let (bench, start) = self.bench(name, terminal)?;
            let mut report = Report::new(bench.device().id());
            report.describe(&bench, start);
            return Ok((report, vec![bench]));
        }
        let (mut report, mut benches) = (Report::new(name), Vec::new());
        let found = Backend::ALL.iter().flat_map(|backend| {
            let mut loading = 0.0;
            let infos = timed(&mut loading, || backend.devices().unwrap_or_default());
            infos.into_iter().map(move |info| (info, loading))
        });
        for (info, loading) in found {
            let omission = |reason| Omission { workload: None, device: info.id.clone(), reason };
            match (!info.software).then(|| self.bench(&info.id, terminal)) {
                None => {
                    report.skipped.push(omission("it is a software adapter; name it to run it".to_owned()))
                }
                Some(Err(error)) => report.failed.push(omission(format!("{error:#}"))),
                Some(Ok((bench, start))) => {
                    report.describe(&bench, loading + start);
                    benches.push(bench);
                }
            }
        }
        Ok((report, benches))
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    if let Some(Other::Compare(arguments)) = &arguments.other {
        return compare::run(arguments, common, terminal);
    }
    arguments.output.iter().try_for_each(OutputFile::require_writable)?;
    let mut tasks =
        arguments.knapsack.iter().map(|path| arguments.knapsack_task(path)).collect::<Result<Vec<_>>>()?;
    for workload in WORKLOADS.iter().filter(|workload| arguments.asks_for(workload)) {
        tasks.push((workload.name.to_owned(), Box::new(|bench| bench.measure(workload))));
    }

    let (mut report, benches) = arguments.benches(&common.device, terminal)?;
    let mut table = None;
    if !common.json {
        let names = tasks.iter().map(|(name, _)| name.as_str());
        terminal.print(|output| Table::start(&report, names, output).map(|started| table = Some(started)))?;
    }
    let save = |file: &OutputFile<()>, report: &Report| {
        file.write(|output| Ok(writeln!(output, "{}", serde_json::to_string_pretty(report)?)?))
    };
    // Devices of one size take each workload in turn, and so share its generated graph.
    let turns = benches
        .chunk_by(|first, second| first.size() == second.size())
        .flat_map(|alike| tasks.iter().flat_map(move |task| alike.iter().map(move |bench| (task, bench))));
    // A file and a table keep up with the results, but standard output can take the report only once.
    let file = arguments.output.as_ref().filter(|file| !file.is_standard_output());
    let must_finish_turn = common.json || (file.is_none() && arguments.output.is_some());
    let (mut turns, mut done) = (turns.peekable(), 0);
    let stopped = |done: usize| {
        let kept = match (file, done) {
            (None, _) => "",
            (Some(_), 0) => "; the output file was not written",
            (Some(_), _) => "; the output file has their results",
        };
        format!("stopped after {done} of {} workloads{kept}", tasks.len() * benches.len())
    };
    terminal.warn_if_ended(&stopped(done));
    while let Some(((name, measure), bench)) = turns.next_if(|_| !terminal.was_interrupted()) {
        terminal.stage(&format!("{name} on {}", bench.device().id()));
        report.record(
            name,
            bench.device().id(),
            terminal.deferring_interrupt(must_finish_turn, || measure(bench)),
        );
        file.iter().try_for_each(|file| save(file, &report))?;
        done += 1;
        terminal.warn_if_ended(&stopped(done));
        terminal.print(|output| table.iter_mut().try_for_each(|table| table.update(&report, output)))?;
    }

    report.complete = turns.peek().is_none();
    if !report.complete {
        terminal.warn(&stopped(done));
    }
    terminal.clear();
    arguments.output.iter().try_for_each(|file| save(file, &report))?;
    match table {
        Some(table) => print(|output| table.finish(&report, output))?,
        None => print_json(&report)?,
    }
    match report.first_fault() {
        Some(fault) => bail!(fault),
        None if report.results.is_empty() => {
            bail!("no workload fits {}; try a smaller --size", report.device)
        }
        None => Ok(()),
    }
}
