//! From a file and flags to costs for a device.

use anyhow::{Context, Result, bail};
use ndarray::{Array2, ArrayView3};
use tutte::{Cost, Device, MultiCosts, Total};
use tutte_io::{CostValues, SetData, SetOptions, read_sets};

use super::tracks::Timeline;
use super::{Arguments, Call};
use crate::flags::suits_floats;
use crate::output::{Seconds, timed};
use crate::table_flags::FormatName;
use crate::terminal::printable;

pub enum Costs {
    Whole(MultiCosts<i64>),
    Real(MultiCosts<f64>),
}

/// What the answer is told in.
pub struct Input {
    pub set_names: Option<Vec<String>>,
    pub labels: Option<Vec<Vec<String>>>,
    pub timeline: Option<Timeline>,
    pub notes: Vec<String>,
    pub seconds: Seconds,
}

impl Input {
    pub fn set_name(&self, set: usize) -> String {
        self.set_names.as_ref().map_or_else(|| set.to_string(), |names| names[set].clone())
    }

    pub fn item_name(&self, set: usize, item: usize) -> String {
        self.labels.as_ref().map_or_else(|| item.to_string(), |labels| labels[set][item].clone())
    }

    /// `open` is told how many costs there are.
    pub(super) fn read(call: Call<'_>, open: impl FnOnce(usize) -> Result<Device>) -> Result<(Self, Costs)> {
        let Call { arguments, terminal, .. } = call;
        let (mut seconds, mut options, file) =
            (Seconds::default(), SetOptions::default(), arguments.costs.display());
        (options.points, options.table) = (arguments.points, arguments.table.options());
        (options.set_column, options.label_column) =
            (arguments.set_column.clone(), arguments.label_column.clone());
        options.coordinate_columns.clone_from(&arguments.coordinate_columns);
        let format = FormatName::apply(arguments.format, &mut options);
        terminal.stage(&format!("reading {file}"));
        let mut data = timed(&mut seconds.read, || read_sets(&arguments.costs, format, &options))?;

        let [count, items, _] = data.shape;
        let pairs = if data.are_points { count.saturating_mul(count) / 2 } else { count };
        // With a horizon, an item takes about as long as a dense cost does.
        let cost_count =
            if arguments.horizon.is_some() { count * items } else { pairs.saturating_mul(items * items) };
        let device = timed(&mut seconds.upload, || open(cost_count))?;
        let timeline = arguments.horizon.map(|horizon| Timeline::new(&data, horizon as usize));
        let costs = timed(&mut seconds.upload, || costs(&mut data, arguments, timeline.as_ref(), &device))
            .with_context(|| file.to_string())?;
        let set_names = data.sets.map(|sets| sets.into_iter().map(|(name, _)| name).collect());
        let notes = data.notes.iter().map(|note| format!("{file}: {note}")).collect();
        Ok((Self { set_names, labels: data.labels, timeline, notes, seconds }, costs))
    }
}

fn costs(
    data: &mut SetData,
    arguments: &Arguments,
    timeline: Option<&Timeline>,
    device: &Device,
) -> Result<Costs> {
    let price = arguments.price.as_ref();
    let is_whole = !data.are_points && price.is_none_or(|price| price.parse::<i64>().is_ok());
    let values = std::mem::replace(&mut data.values, CostValues::I32(Vec::new()));
    if let Some(timeline) = timeline {
        return gated(&values.into_reals(), data, arguments, timeline, device).map(Costs::Real);
    }
    Ok(match values {
        CostValues::I32(all) if is_whole => {
            Costs::Whole(sized(stored(data, &all, device)?, data, arguments)?)
        }
        CostValues::I64(all) if is_whole => {
            Costs::Whole(sized(stored(data, &all, device)?, data, arguments)?)
        }
        CostValues::I64(all) if !data.are_points && !all.iter().all(|&cost| suits_floats(cost)) => {
            bail!("these whole costs are too large for floats, so --price must be a whole number")
        }
        other => Costs::Real(sized(stored(data, &other.into_reals(), device)?, data, arguments)?),
    })
}

fn stored<W: Cost>(data: &SetData, values: &[W], device: &Device) -> Result<MultiCosts<W::Total>> {
    let array = ArrayView3::from_shape(data.shape, values)?;
    Ok(match data.are_points {
        true => MultiCosts::euclidean_on_host(device, &array)?,
        false => MultiCosts::pairwise_on_host(device, &array)?,
    })
}

fn gated(
    points: &[f64],
    data: &SetData,
    arguments: &Arguments,
    timeline: &Timeline,
    device: &Device,
) -> Result<MultiCosts<f64>> {
    let ([sets, items, dimensions], price) =
        (data.shape, arguments.price.as_ref().and_then(|price| price.parse().ok()));
    let (true, Some(price), Some(radius)) = (data.are_points, price, arguments.radius) else {
        bail!("--horizon and --radius are for points, and not for pairwise costs");
    };
    let sizes = sizes(data, arguments, sets)?;
    if sizes.len() != sets || sizes.iter().any(|&size| size > items) {
        bail!("--sizes must have a number for each of the {sets} sets, and none above {items}");
    }
    let present = sizes
        .iter()
        .enumerate()
        .flat_map(|(set, size)| &points[set * items * dimensions..][..size * dimensions]);
    let points = Array2::from_shape_vec([sizes.iter().sum(), dimensions], present.copied().collect())?;
    Ok(MultiCosts::euclidean_within(
        device,
        &points,
        &timeline.spread(&sizes),
        radius,
        price,
        timeline.horizon,
    )?)
}

fn sized<D: Total + std::str::FromStr>(
    costs: MultiCosts<D>,
    data: &SetData,
    arguments: &Arguments,
) -> Result<MultiCosts<D>> {
    let sizes = sizes(data, arguments, costs.sets())?;
    let Some(price) = arguments.price.as_ref().and_then(|price| price.parse().ok()) else { return Ok(costs) };
    Ok(arguments.most_groups.into_iter().fold(costs.sizes(&sizes, price)?, MultiCosts::most_groups))
}

/// The items of each of the `count` sets.
fn sizes(data: &SetData, arguments: &Arguments, count: usize) -> Result<Vec<usize>> {
    Ok(match (&data.sets, &arguments.sizes) {
        (Some(_), Some(_)) => bail!("a table gives the sizes of its sets itself, so --sizes does not apply"),
        (Some(sets), None) => {
            if let Some(other) =
                sets.iter().find(|set| set.1 != sets[0].1).filter(|_| arguments.price.is_none())
            {
                let [one, other] =
                    [&sets[0], other].map(|(name, size)| format!("`{:.60}` has {size}", printable(name)));
                bail!(
                    "the sets differ in size ({one} points, {other}); say with --price what leaving an item out costs"
                );
            }
            sets.iter().map(|set| set.1).collect()
        }
        (None, sizes) => sizes.clone().unwrap_or_else(|| vec![data.shape[1]; count]),
    })
}
