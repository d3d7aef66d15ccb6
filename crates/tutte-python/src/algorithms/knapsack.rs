//! Knapsacks and subset sums. Their amounts go to the device as i64.

use pyo3::prelude::*;
use tutte::{KnapsackMethod, KnapsackOptions, KnapsackTableOptions, SubsetSumMethod, SubsetSumOptions};

use crate::array::Array;
use crate::call::{Call, limited};
use crate::error::Result;
use crate::names::{Maybe, choose_any, name};
use crate::value::{plain, record};

#[pyfunction]
pub fn knapsack(
    py: Python<'_>,
    call: &Call,
    profits: Array,
    weights: Array,
    capacity: u64,
    quantities: Option<Array>,
    method: Option<&str>,
) -> Result<Py<PyAny>> {
    let method = choose_any(
        "method",
        method,
        &[KnapsackMethod::TwoList, KnapsackMethod::Table, KnapsackMethod::States],
    )?;
    call.run(py, move |context| {
        let options = limited!(KnapsackOptions::default(), context).maybe(method, KnapsackOptions::method);
        let (profits, weights) = (profits.cast::<i64>(&context.device)?, weights.cast(&context.device)?);
        let found = match quantities {
            Some(copies) => tutte::bounded_knapsack(
                &profits,
                &weights,
                &copies.cast(&context.device)?,
                capacity,
                &options,
            ),
            None => tutte::knapsack(&profits, &weights, capacity, &options),
        }?;
        Ok(record!(
            items: context.array(&found.items)?,
            counts: context.array(&found.counts)?,
            profit: plain(found.profit),
            weight: plain(found.weight),
            upper_bound: plain(found.upper_bound),
            status: plain(name(found.status)),
        ))
    })
}

#[pyfunction]
pub fn knapsack_batch(
    py: Python<'_>,
    call: &Call,
    profits: Array,
    weights: Array,
    capacities: Array,
) -> Result<Py<PyAny>> {
    call.run(py, move |context| {
        let [profits, weights, capacities] =
            [profits, weights, capacities].map(|all| all.cast::<i64>(&context.device));
        let options = limited!(KnapsackTableOptions::default(), context);
        let found = tutte::knapsack_batch(&profits?, &weights?, &capacities?, &options)?;
        Ok(record!(
            taken: context.array(&found.taken)?,
            profits: context.array(&found.profits)?,
            weights: context.array(&found.weights)?,
            solved: plain(found.solved),
            status: plain(name(found.status)),
        ))
    })
}

#[pyfunction]
pub fn best_profits(
    py: Python<'_>,
    call: &Call,
    profits: Array,
    weights: Array,
    capacity: u64,
) -> Result<Py<PyAny>> {
    call.run(py, move |context| {
        let [profits, weights] = [profits, weights].map(|all| all.cast::<i64>(&context.device));
        let options = limited!(KnapsackTableOptions::default(), context);
        let found = tutte::best_profits(&profits?, &weights?, capacity, &options)?;
        Ok(record!(profits: context.array(&found.profits)?, status: plain(name(found.status))))
    })
}

#[pyfunction]
pub fn subset_sum(
    py: Python<'_>,
    call: &Call,
    numbers: Array,
    target: i64,
    method: Option<&str>,
) -> Result<Py<PyAny>> {
    use SubsetSumMethod::{FourList, States, Table, TwoList};
    let method = choose_any("method", method, &[TwoList, FourList, Table, States])?;
    call.run(py, move |context| {
        let options = limited!(SubsetSumOptions::default(), context).maybe(method, SubsetSumOptions::method);
        let found = tutte::signed_subset_sum(&numbers.cast::<i64>(&context.device)?, target, &options)?;
        Ok(record!(items: context.array(&found.items)?, status: plain(name(found.status))))
    })
}
