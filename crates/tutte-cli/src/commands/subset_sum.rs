//! `tutte subset-sum`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use tutte::{SubsetSumMethod, SubsetSumOptions, SubsetSumStatus, Tensor, signed_subset_sum};
use tutte_io::{ItemFormat, ItemOptions};

use super::knapsack::items::{Flags, Items};
use super::knapsack::report::{Answer, Chosen};
use crate::Common;
use crate::output::{Seconds, print_json, timed};
use crate::table_flags::{FormatName, parsed};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A file with a number on each line, or a table; a packed one is unpacked, and - is standard input
    numbers: PathBuf,
    /// What the chosen numbers must add up to
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    target: String,
    /// How to search; all methods agree on whether there is a subset
    #[arg(long, default_value = "auto")]
    method: Method,
    /// A table's column of numbers, by name or by position from 1
    #[arg(long, value_name = "COLUMN")]
    column: Option<String>,
    /// csv, parquet, arrow, xlsx, npy or npz, where the extension does not say; numbers is a list or a table of text
    #[arg(long, value_name = "NAME", value_parser = format)]
    format: Option<FormatName<ItemFormat>>,
    #[command(flatten)]
    flags: Flags,
}

fn format(name: &str) -> Result<FormatName<ItemFormat>, String> {
    if name.eq_ignore_ascii_case("numbers") {
        Ok(FormatName::Own(ItemFormat::Numbers))
    } else {
        parsed(name).map(FormatName::Table)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Auto,
    TwoList,
    FourList,
    Table,
    States,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { numbers: path, flags, .. } = arguments;
    let (mut reading, mut seconds) = (ItemOptions::default(), Seconds::default());
    reading.weight_column.clone_from(&arguments.column);
    let items =
        timed(&mut seconds.read, || Items::read(path, arguments.format, true, reading, flags, terminal))?;
    let numbers = &items.data.weights;
    let target = items.amount(&arguments.target, "--target")?;
    let units = target.exact_units(numbers.decimals);
    // A search starts with every negative number taken.
    let span =
        numbers.units.iter().fold(units.unwrap_or(0), |span, number| span.saturating_sub(*number.min(&0)));

    let device =
        timed(&mut seconds.upload, || items.open_device(&common.device, span.max(0) as u64, terminal))?;
    let tensor = timed(&mut seconds.upload, || Tensor::from_slice(&device, &numbers.units))?;
    let mut options =
        flags.memory_budget.into_iter().fold(SubsetSumOptions::default(), SubsetSumOptions::memory_budget);
    options = match arguments.method {
        Method::Auto => options,
        Method::TwoList => options.method(SubsetSumMethod::TwoList),
        Method::FourList => options.method(SubsetSumMethod::FourList),
        Method::Table => options.method(SubsetSumMethod::Table),
        Method::States => options.method(SubsetSumMethod::States),
    };
    // No sum has more decimals than the numbers have. For a target past 63 bits the library finds none, or refuses the numbers.
    let is_huge = target > numbers.amount(i64::MAX.into()) || target < numbers.amount(i64::MIN.into());
    let units = units.or(is_huge.then(|| if target > numbers.amount(0) { i64::MAX } else { i64::MIN }));
    let (status, places, method) = if let Some(units) = units {
        let search = |control| signed_subset_sum(&tensor, units, &options.control(control));
        let found = timed(&mut seconds.solve, || terminal.solve("searching", flags.time_limit, search));
        let found = found.map_err(|error| items.explain(error))?;
        (found.status, found.items.to_vec()?, found.method)
    } else {
        device.synchronize()?;
        (SubsetSumStatus::None, Vec::new(), None)
    };

    let chosen = Chosen::new(&items, places, None, &[("number", numbers)]);
    chosen.write(flags, terminal)?;
    let (count, all) = (chosen.items.len(), numbers.units.len());
    let summary = match status {
        SubsetSumStatus::Found if count == 0 => {
            format!("Only the empty subset of the {all} numbers adds up to {target}, leaving zeros aside")
        }
        SubsetSumStatus::Found => {
            format!("{count} of {all} numbers add up to {target}; other subsets may too")
        }
        SubsetSumStatus::None => format!("No subset of the {all} numbers adds up to {target}"),
        SubsetSumStatus::TimeLimit => "The time limit passed; there may still be a subset".to_owned(),
        SubsetSumStatus::Cancelled => "Ctrl-C stopped the search; there may still be a subset".to_owned(),
        other => format!("The search stopped ({other}); there may still be a subset"),
    };
    let method = match method {
        None => "presolve",
        Some(SubsetSumMethod::TwoList) => "two-list",
        Some(SubsetSumMethod::FourList) => "four-list",
        Some(SubsetSumMethod::Table) => "table",
        Some(_) => "states",
    };
    if common.json {
        return print_json(&Answer {
            status: status.to_string(),
            chosen: &chosen,
            method,
            device: device.id(),
            seconds,
        });
    }
    chosen.print(&format!("{summary} ({method}, on {}).", device.id()))
}
