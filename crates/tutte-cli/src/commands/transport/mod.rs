//! `tutte transport`

mod amounts;
mod report;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use tutte::{Cost, Device, ElementType, Priced, Tensor, TransportOptions, Work, transport};
use tutte_io::{CostData, CostValues, read_demand, read_supply};

use self::amounts::Amounts;
use self::report::Plans;
use super::assign::input::{Amount, Input};
use crate::cost_input::{CostFlags, narrow, suits, upload};
use crate::file::{KINDS, Kind, OutputFile};
use crate::flags::seconds;
use crate::output::{Seconds, timed};
use crate::table_flags::{file_flags, further_flags};
use crate::terminal::Terminal;
use crate::{Common, devices};

file_flags!(SupplyFlags, "supply");
file_flags!(DemandFlags, "demand");

#[derive(Args)]
#[command(after_help = further_flags(&["supply", "demand"]))]
pub struct Arguments {
    /// The file of each pair's cost for one unit; a packed one is unpacked, and - is standard input
    costs: PathBuf,
    /// Each row's amount: a number on each line, or a table of names and amounts
    #[arg(long, value_name = "FILE")]
    supply: PathBuf,
    /// Each column's amount. The smaller total is moved in full, and the other side's numbers are capacities
    #[arg(long, value_name = "FILE")]
    demand: PathBuf,
    /// Seek the greatest total
    #[arg(long)]
    maximize: bool,
    /// Stop solving after this long, with the plan so far if it is a whole one
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Write the flows to a .csv or .parquet file
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(&KINDS[..2]))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    supply_flags: SupplyFlags,
    #[command(flatten)]
    demand_flags: DemandFlags,
    #[command(flatten)]
    reading: CostFlags,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { costs, supply, demand, reading, .. } = arguments;
    arguments.output.as_ref().map(OutputFile::require_writable).transpose()?;
    let mut seconds = Seconds::default();
    let (mut data, amounts) = timed(&mut seconds.read, || -> Result<_> {
        let mut data = reading.read(costs, arguments.maximize, terminal)?;
        let of_rows = read_supply(supply, &mut data, &arguments.supply_flags.over(reading.table.shared()))?;
        let of_columns =
            read_demand(demand, &mut data, &arguments.demand_flags.over(reading.table.shared()))?;
        terminal.warn_of(supply, &of_rows.notes);
        terminal.warn_of(demand, &of_columns.notes);
        Ok((data, Amounts::new([of_rows.data, of_columns.data])))
    })?;

    let needs_f64 = matches!(data.values, CostValues::F64(_)) || matches!(amounts, Amounts::Double(_));
    let work = Work::transporting(&data.shape, data.pairs.as_ref().map(Vec::len));
    let device = timed(&mut seconds.upload, || {
        devices::open_precise(common, work, |_| needs_f64, |gpu| suits(gpu, &data.values), terminal)
    })?;
    let values = std::mem::replace(&mut data.values, CostValues::I32(Vec::new()));
    let mut job =
        TransportJob { arguments, terminal, device: &device, data: &data, amounts: &amounts, seconds };
    let narrowed = |all: Vec<f64>| all.into_iter().map(narrow).collect::<Result<Vec<_>>>();
    let plans = match values {
        CostValues::I32(all) => job.with_amounts(&all),
        CostValues::I64(all) => job.with_amounts(&all),
        CostValues::F32(all) => job.with_amounts(&all),
        other if device.supports(ElementType::F64) => job.with_amounts(&other.into_reals()),
        other => narrowed(other.into_reals()).and_then(|all| job.with_amounts(&all)),
    };
    let plans = plans.with_context(|| costs.display().to_string())?;

    if arguments.output.is_some() && plans.unsolved() > 0 {
        let count = plans.unsolved();
        terminal.warn(&format!(
            "the output file does not say that {count} of the problems are infeasible or unfinished"
        ));
    }
    terminal.unless_interrupted(arguments.output.as_ref()).map(|file| plans.write(file)).transpose()?;
    terminal.clear();
    if common.json { plans.print_json(&device, job.seconds) } else { plans.print_table(&device) }
}

struct TransportJob<'a> {
    arguments: &'a Arguments,
    terminal: &'a Terminal,
    device: &'a Device,
    data: &'a CostData,
    amounts: &'a Amounts,
    seconds: Seconds,
}

impl<'a> TransportJob<'a> {
    fn with_amounts<W>(&mut self, values: &[W]) -> Result<Plans<'a>>
    where
        W: Amount + Cost<Total: Amount + Priced<i64> + Priced<f32> + Priced<f64>>,
    {
        match self.amounts {
            Amounts::Whole { units, .. } => self.solve(values, units),
            Amounts::Double(sides) if self.device.supports(ElementType::F64) => self.solve(values, sides),
            Amounts::Single(sides) | Amounts::Double(sides) => self.solve(
                values,
                &sides.each_ref().map(|side| side.iter().map(|&amount| amount as f32).collect()),
            ),
        }
    }

    fn solve<W, A>(&mut self, values: &[W], amounts: &[Vec<A>; 2]) -> Result<Plans<'a>>
    where
        W: Amount + Cost<Total: Amount + Priced<A::Total>>,
        A: Cost<Total: Amount>,
    {
        let Self { arguments, terminal, device, data, .. } = *self;
        let input = Input { data, values };
        let side = |side: usize| match input.sides()[side] {
            len if amounts[side].len() == len => Tensor::from_slice(device, &amounts[side]),
            len => Tensor::from_shape(device, &[data.shape[0], len], &amounts[side]),
        };
        let (costs, supply, demand) = timed(&mut self.seconds.upload, || -> tutte::Result<_> {
            Ok((upload(device, data, values)?, side(0)?, side(1)?))
        })?;
        // The report adds the total up again, in a wider type.
        let options = TransportOptions::default().maximize(arguments.maximize).saturate(true);
        timed(&mut self.seconds.solve, || {
            let solve = |control| transport(&costs, &supply, &demand, &options.control(control));
            Ok(Plans::new(
                &terminal.solve("transporting", arguments.time_limit, solve)?,
                data,
                values,
                self.amounts.decimals(),
            )?)
        })
    }
}
