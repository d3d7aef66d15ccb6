//! `tutte knapsack`

pub mod items;
pub mod report;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use tutte::{KnapsackMethod, KnapsackOptions, KnapsackStatus, Tensor, bounded_knapsack, knapsack};
use tutte_io::{ItemData, ItemFormat, ItemOptions};

use self::items::{Flags, Items};
use self::report::{Answer, Chosen};
use crate::Common;
use crate::output::{Seconds, print_json_after, timed};
use crate::table_flags::FormatName;
use crate::terminal::Terminal;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// The items' file; a packed one is unpacked, and - is standard input
    items: PathBuf,
    /// The most weight to take, in place of the file's own
    #[arg(long, value_name = "C")]
    capacity: Option<String>,
    /// How to solve; all methods give the same profit
    #[arg(long, default_value = "auto")]
    method: Method,
    /// csv, parquet, arrow, xlsx, npy, npz, pisinger, jooken or numbers, where the extension does not say
    #[arg(long, value_name = "NAME", value_parser = FormatName::<ItemFormat>::parse)]
    format: Option<FormatName<ItemFormat>>,
    /// A table's column of profits, by name or by position from 1
    #[arg(long, value_name = "COLUMN")]
    profit: Option<String>,
    /// Its column of weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Its column of quantities, which are whole numbers or inf
    #[arg(long, value_name = "COLUMN")]
    quantity: Option<String>,
    /// Take any number of copies of each item
    #[arg(long, conflicts_with = "quantity")]
    unbounded: bool,
    #[command(flatten)]
    flags: Flags,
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
    reading.quantity_column.clone_from(&arguments.quantity);
    let mut items = timed(&mut seconds.read, || {
        Items::read(&arguments.items, arguments.format, false, reading, flags, terminal)
    })?;
    let capacity = arguments.capacity.as_deref().map(|text| items.amount(text, "--capacity")).transpose()?;
    let capacity = capacity.or(items.data.capacity).with_context(|| {
        format!(
            "{}: a table has no capacity; give one with --capacity, or name another --format",
            arguments.items.display()
        )
    })?;
    if arguments.unbounded {
        if items.data.quantities.is_some() {
            bail!(
                "{}: the table has quantities; leave out --unbounded, or leave them out with --ignore-column",
                arguments.items.display()
            );
        }
        items.data.quantities = Some(vec![i64::MAX; items.data.lines.len()]);
    }
    items.data.fit_quantities(capacity)?;
    let ItemData { profits, weights, quantities, .. } = &items.data;
    // Weights are whole units, so a fraction of one holds nothing.
    let (room, _) = capacity.in_units(weights.decimals);

    let device = timed(&mut seconds.upload, || items.open_device(&common.device, room, terminal))?;

    let mut options =
        flags.memory_budget.into_iter().fold(KnapsackOptions::default(), KnapsackOptions::memory_budget);
    options = match arguments.method {
        Method::Auto => options,
        Method::TwoList => options.method(KnapsackMethod::TwoList),
        Method::Table => options.method(KnapsackMethod::Table),
        Method::States => options.method(KnapsackMethod::States),
    };
    let mut pack = |units: &[i64]| {
        let [profits, weights] = timed(&mut seconds.upload, || {
            [&profits.units, units].map(|units| Tensor::from_slice(&device, units))
        });
        let time_left =
            flags.time_limit.map(|limit| limit.saturating_sub(Duration::from_secs_f64(seconds.solve)));
        let best = timed(&mut seconds.solve, || {
            terminal.solve("packing", time_left, |control| {
                let (profits, weights, options) = (profits?, weights?, options.clone().control(control));
                match quantities {
                    Some(quantities) => bounded_knapsack(
                        &profits,
                        &weights,
                        &Tensor::from_slice(&device, quantities)?,
                        room,
                        &options,
                    ),
                    None => knapsack(&profits, &weights, room, &options),
                }
            })
        });
        best.and_then(|best| Ok((best.items.to_vec()?, best.counts.to_vec()?, best)))
            .map_err(|error| items.explain(error))
    };
    // Rounded down, the weights allow every choice that really fits, so this bound holds for the exact ones. If the
    // choice itself does not really fit, one with the weights rounded up does.
    let (mut places, mut counts, mut best) = pack(&weights.floors())?;
    let upper_bound = best.upper_bound;
    if weights.sum_of_copies(&places, &counts) > capacity {
        (places, counts, best) = pack(&weights.units)?;
    }
    let (profit, weight, bound) = (
        profits.sum_of_copies(&places, &counts),
        weights.sum_of_copies(&places, &counts),
        profits.amount(upper_bound.into()),
    );
    let copies = quantities.as_ref().map(|_| match counts.iter().map(|&count| u128::from(count)).sum() {
        1u128 => "1 copy of ".to_owned(),
        copies => format!("{copies} copies of "),
    });
    let counts = quantities.as_ref().map(|_| counts);
    let chosen = Chosen::new(&items, places, counts, &[("profit", profits), ("weight", weights)]);
    chosen.write(flags, terminal)?;
    let rounded =
        [("profit", profits), ("weight", weights)].into_iter().filter(|(_, column)| column.is_rounded());
    let is_unproven = best.status == KnapsackStatus::Optimal && best.profit < upper_bound;
    let status = if is_unproven { "feasible".to_owned() } else { best.status.to_string() };
    let ending = match best.status {
        _ if is_unproven => format!("No choice brings more than {bound}"),
        KnapsackStatus::Optimal => "That is optimal".to_owned(),
        KnapsackStatus::TimeLimit => format!("The time limit passed; no choice brings more than {bound}"),
        KnapsackStatus::MemoryLimit => {
            format!("The search needs a larger --memory-budget; no choice brings more than {bound}")
        }
        KnapsackStatus::Cancelled => format!("Ctrl-C stopped the search; no choice brings more than {bound}"),
        other => format!("The search stopped ({other}); no choice brings more than {bound}"),
    };
    let method = match best.method {
        None => "presolve",
        Some(KnapsackMethod::TwoList) => "two-list",
        Some(KnapsackMethod::Table) => "table",
        Some(_) => "states",
    };
    if common.json {
        let scales: String =
            rounded.map(|(what, column)| format!(r#""{what}_decimals":{},"#, column.decimals)).collect();
        let amounts = format!(
            r#"{{"profit":{profit},"weight":{weight},"upper_bound":{bound},"capacity":{capacity},{scales}"#
        );
        return print_json_after(
            &amounts,
            &Answer { status, chosen: &chosen, method, device: device.id(), seconds },
        );
    }
    let (count, all, device) = (chosen.items.len(), items.data.lines.len(), device.id());
    let scales: String = rounded
        .map(|(what, column)| format!(", with the {what}s rounded to {} decimals", column.decimals))
        .collect();
    chosen.print(&format!(
        "{}{count} of {all} items bring {profit} and weigh {weight} of {capacity}. {ending}{scales} ({method}, on {device}).", copies.unwrap_or_default()
    ))
}
