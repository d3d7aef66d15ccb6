//! `tutte assign`

pub(super) mod input;
mod ranked;
pub(super) mod report;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use tutte::{AssignOptions, Cost, Device, ElementType, Work, assign, best_assignments};
use tutte_io::{CostData, CostValues};

use self::input::{Amount, Input};
use self::ranked::Ranked;
use self::report::{Matched, Report};
use crate::cost_input::{CostFlags, narrow, suits, upload};
use crate::file::{KINDS, Kind, OutputFile};
use crate::flags::{number, seconds, suits_floats};
use crate::method::MethodFlag;
use crate::output::{Seconds, timed};
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// The matrix's file; a packed one is unpacked, and - is standard input
    costs: PathBuf,
    /// Seek the greatest total
    #[arg(long)]
    maximize: bool,
    /// Let rows and columns stay unmatched, and seek the best sum of (cost − X)
    #[arg(long, value_name = "X", allow_hyphen_values = true, value_parser = |text: &str| number(|_| true, "and finite")(text).map(|_| text.to_owned()))]
    cost_limit: Option<String>,
    /// If forbidden pairs rule out a full matching, make as many pairs as possible, and then the best
    #[arg(long, conflicts_with = "cost_limit")]
    partial: bool,
    /// List the K best matchings in order, or all if there are fewer
    #[arg(long, value_name = "K", conflicts_with = "method", value_parser = clap::value_parser!(u32).range(1..))]
    best: Option<u32>,
    /// How to use the device; all methods give a best matching, and sparse costs always take the whole device
    #[arg(long, default_value = "auto")]
    method: MethodFlag,
    /// Stop solving after this long, with the pairs made or the solutions proved so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Write the pairs to a .csv or .parquet file, or each row's column to a .npy file, where -1 is none
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    reading: CostFlags,
}

impl Arguments {
    fn has_whole_limit(&self) -> bool {
        self.cost_limit.as_ref().is_none_or(|limit| limit.parse::<i64>().is_ok())
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    arguments.output.as_ref().map(OutputFile::require_writable).transpose()?;
    let mut seconds = Seconds::default();
    let mut data =
        timed(&mut seconds.read, || arguments.reading.read(&arguments.costs, arguments.maximize, terminal))?;

    let needs_f64 = match data.values {
        CostValues::I32(_) | CostValues::I64(_) => !arguments.has_whole_limit(),
        CostValues::F32(_) => false,
        _ => true,
    };
    let (work, count) = match &data.pairs {
        Some(pairs) => (Work::assigning_sparse(pairs.len()), 3 * pairs.len()),
        None => (Work::assigning(&data.shape), data.shape.iter().product()),
    };
    let work = match data.values {
        CostValues::I32(_) | CostValues::F32(_) if !needs_f64 => work.uploading::<f32>(count),
        _ => work.uploading::<f64>(count),
    };
    let suits = |gpu: &Device| suits(gpu, &data.values);
    let device =
        timed(&mut seconds.upload, || devices::open_precise(common, work, |_| needs_f64, suits, terminal))?;
    let values = std::mem::replace(&mut data.values, CostValues::I32(Vec::new()));
    let job = Job { arguments, common, terminal, device: &device, data: &data, seconds };
    job.in_its_type(values).with_context(|| arguments.costs.display().to_string())?
}

struct Job<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    terminal: &'a Terminal,
    device: &'a Device,
    data: &'a CostData,
    seconds: Seconds,
}

impl Job<'_> {
    /// The inner result is that of writing the answer.
    fn in_its_type(self, values: CostValues) -> Result<Result<()>> {
        let whole_limit = self.arguments.has_whole_limit();
        match values {
            CostValues::I32(all) if whole_limit => self.solve(&all),
            CostValues::I64(all) if whole_limit => self.solve(&all),
            CostValues::I64(all) if !all.iter().all(|&cost| suits_floats(cost)) => {
                bail!("these whole costs are too large for floats, so --cost-limit must be a whole number")
            }
            CostValues::F32(all) => self.solve(&all),
            other if self.device.supports(ElementType::F64) => self.solve(&other.into_reals()),
            other => self.solve(&other.into_reals().into_iter().map(narrow).collect::<Result<Vec<_>>>()?),
        }
    }

    fn solve<W: Cost<Total: Amount> + Amount>(mut self, values: &[W]) -> Result<Result<()>> {
        let Self { arguments, terminal, device, data, .. } = self;
        let matrix = timed(&mut self.seconds.upload, || upload(device, data, values))?;
        // The report adds up a saturated total again, in a wider type.
        let mut options =
            AssignOptions::default().maximize(arguments.maximize).partial(arguments.partial).saturate(true);
        if let Some(limit) = arguments.cost_limit.as_ref().and_then(|limit| limit.parse().ok()) {
            options = options.cost_limit(limit);
        }
        if let Some(method) = arguments.method.chosen() {
            options = options.method(method);
        }
        let input = Input { data, values };
        let matched = timed(&mut self.seconds.solve, || -> tutte::Result<Box<dyn Report>> {
            let Some(count) = arguments.best.map(|count| count as usize) else {
                let answer = terminal.solve("assigning", arguments.time_limit, |control| {
                    assign(&matrix, &options.control(control))
                })?;
                return Ok(Box::new(Matched::new(&answer, input)?));
            };
            let answer = terminal.solve("ranking", arguments.time_limit, |control| {
                best_assignments(&matrix, count, &options.control(control))
            })?;
            Ok(Box::new(Ranked::new(&answer, count, input)?))
        })?;

        let give = || {
            if arguments.output.is_some() && matched.unsolved() > 0 {
                terminal.warn(&format!(
                    "the output file does not say that {} of the problems are infeasible or unfinished",
                    matched.unsolved()
                ));
            }
            terminal
                .unless_interrupted(arguments.output.as_ref())
                .map(|file| matched.write(file))
                .transpose()?;
            terminal.clear();
            if self.common.json {
                matched.print_json(device, self.seconds)
            } else {
                matched.print_table(device)
            }
        };
        Ok(give())
    }
}
