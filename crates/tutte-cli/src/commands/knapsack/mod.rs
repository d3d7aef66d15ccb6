//! `tutte knapsack`

pub mod items;
pub mod report;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use tutte::{KnapsackMethod, KnapsackOptions, KnapsackStatus, Tensor, knapsack};
use tutte_io::{ItemFormat, ItemOptions};

use self::items::{Flags, Items};
use self::report::{Answer, Chosen};
use crate::Common;
use crate::output::{Seconds, print_json_after, timed};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// The items' file; .gz is unpacked, and - is standard input
    items: PathBuf,
    /// The most weight to take, in place of the file's own
    #[arg(long, value_name = "C")]
    capacity: Option<String>,
    /// How to solve; all methods give the same profit
    #[arg(long, default_value = "auto")]
    method: Method,
    /// csv, pisinger, jooken or numbers, where the extension does not say
    #[arg(long, value_name = "NAME", value_parser = format)]
    format: Option<ItemFormat>,
    /// The name of a table's column of profits
    #[arg(long, value_name = "COLUMN")]
    profit: Option<String>,
    /// The name of its column of weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn format(name: &str) -> Result<ItemFormat, String> {
    name.parse::<ItemFormat>().map_err(|error| error.cause)
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Auto,
    TwoList,
    Table,
    States,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { flags, .. } = arguments;
    let (mut reading, mut seconds) = (ItemOptions::default(), Seconds::default());
    (reading.profit_column, reading.weight_column) = (arguments.profit.clone(), arguments.weight.clone());
    let items = timed(&mut seconds.read, || {
        Items::read(&arguments.items, arguments.format, reading, flags, terminal)
    })?;
    let (profits, weights) = (&items.data.profits, &items.data.weights);
    let capacity = arguments.capacity.as_deref().map(|text| items.amount(text, "--capacity")).transpose()?;
    let capacity = capacity.or(items.data.capacity).with_context(|| {
        format!(
            "{}: a table has no capacity; give one with --capacity, or name another --format",
            arguments.items.display()
        )
    })?;
    // Weights are whole units, so a fraction of one holds nothing.
    let (room, _) = capacity.in_units(weights.decimals);

    let device = timed(&mut seconds.upload, || items.open_device(&common.device, room, terminal))?;
    let [profit_tensor, weight_tensor] = timed(&mut seconds.upload, || {
        [profits, weights].map(|column| Tensor::from_slice(&device, &column.units))
    });
    let mut options =
        flags.memory_budget.into_iter().fold(KnapsackOptions::default(), KnapsackOptions::memory_budget);
    options = match arguments.method {
        Method::Auto => options,
        Method::TwoList => options.method(KnapsackMethod::TwoList),
        Method::Table => options.method(KnapsackMethod::Table),
        Method::States => options.method(KnapsackMethod::States),
    };
    let best = timed(&mut seconds.solve, || {
        terminal.solve("packing", flags.time_limit, |control| {
            knapsack(&profit_tensor?, &weight_tensor?, room, &options.control(control))
        })
    })
    .map_err(|error| items.explain(error))?;

    let chosen = Chosen::new(&items, best.items.to_vec()?, &[("profit", profits), ("weight", weights)]);
    chosen.write(flags, terminal)?;
    let [profit, bound] = [best.profit, best.upper_bound].map(|units| profits.amount(units.into()));
    let weight = weights.amount(best.weight.into());
    let (status, ending) = match best.status {
        KnapsackStatus::Optimal => ("optimal", "That is optimal".to_owned()),
        KnapsackStatus::TimeLimit => {
            ("time_limit", format!("The time limit passed; no choice brings more than {bound}"))
        }
        _ => ("cancelled", format!("Ctrl-C stopped the search; no choice brings more than {bound}")),
    };
    let method = match best.method {
        None => "presolve",
        Some(KnapsackMethod::TwoList) => "two-list",
        Some(KnapsackMethod::Table) => "table",
        Some(_) => "states",
    };
    if common.json {
        let amounts =
            format!(r#"{{"profit":{profit},"weight":{weight},"upper_bound":{bound},"capacity":{capacity},"#);
        return print_json_after(
            &amounts,
            &Answer { status, chosen: &chosen, method, device: device.id(), seconds },
        );
    }
    let (count, all, device) = (chosen.items.len(), items.data.lines.len(), device.id());
    chosen.print(&format!(
        "{count} of {all} items bring {profit} and weigh {weight} of {capacity}. {ending} ({method}, on {device})."
    ))
}
