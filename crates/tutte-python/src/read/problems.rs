//! Files of costs, of items and of sets.

use std::path::PathBuf;

use pyo3::prelude::*;
use tutte_io::{CostOptions, CostValues, ItemOptions, Scaled, SetOptions};

use super::TableKeywords;
use crate::call::run;
use crate::error::{Failure, Result};
use crate::value::{Value, host, optional, plain, record, vector};

/// A vector. The package gives it its shape.
fn numbers(values: CostValues) -> Value {
    match values {
        CostValues::I32(all) => vector(all),
        CostValues::I64(all) => vector(all),
        CostValues::F32(all) => vector(all),
        other => vector(other.into_reals()),
    }
}

/// `columns` are those of a list's rows, columns and costs. `amounts` are the files of the supply and the demand.
#[pyfunction]
pub fn read_costs(
    py: Python<'_>,
    path: PathBuf,
    columns: [Option<String>; 3],
    labels: Option<[bool; 2]>,
    maximize: bool,
    amounts: [Option<(PathBuf, TableKeywords)>; 2],
    table: TableKeywords,
) -> Result<Py<PyAny>> {
    let (mut options, (table, format)) = (CostOptions::default(), table.parse()?);
    options.table = table;
    [options.row_column, options.column_column, options.cost_column] = columns;
    (options.labels, options.maximize) = (labels, maximize);
    run(py, move || {
        let mut data = tutte_io::read_costs(&path, format, &options)?;
        let mut side = |file: Option<(PathBuf, TableKeywords)>, is_supply: bool| -> Result<Value> {
            let Some((path, table)) = file else { return Ok(optional(None)) };
            let mut options = table.of_table()?;
            options.flag_prefix = if is_supply { "supply-" } else { "demand-" };
            let read = if is_supply { tutte_io::read_supply } else { tutte_io::read_demand };
            let noted = read(&path, &mut data, &options)?;
            data.notes.extend(noted.notes);
            Ok(numbers(noted.data))
        };
        let [supply, demand] = amounts;
        let (supply, demand) = (side(supply, true)?, side(demand, false)?);
        Ok(record!(
            shape: plain(data.shape),
            values: numbers(data.values),
            pairs: optional(data.pairs.map(|pairs| host(&[pairs.len(), 2], pairs.into_flattened()))),
            forbidden: vector(data.forbidden),
            labels: plain(data.labels),
            supply: supply,
            demand: demand,
            notes: plain(data.notes),
        ))
    })
}

/// `columns` are those of the profits, the weights, the quantities and the names.
#[pyfunction]
pub fn read_items(
    py: Python<'_>,
    path: PathBuf,
    columns: [Option<String>; 4],
    table: TableKeywords,
) -> Result<Py<PyAny>> {
    let (mut options, (table, format)) = (ItemOptions::default(), table.parse()?);
    options.table = table;
    [options.profit_column, options.weight_column, options.quantity_column, options.name_column] = columns;
    run(py, move || {
        let data = tutte_io::read_items(&path, format, &options)?;
        if [&data.profits, &data.weights].into_iter().any(Scaled::is_rounded) {
            let cause = "the amounts have too many digits to add up exactly in 63 bits; round them first";
            return Err(Failure::value(format!("{}: {cause}", path.display())));
        }
        Ok(record!(
            capacity: plain(data.capacity.map(|capacity| capacity.in_units(data.weights.decimals).0)),
            profit_decimals: plain(data.profits.decimals),
            weight_decimals: plain(data.weights.decimals),
            profits: vector(data.profits.units),
            weights: vector(data.weights.units),
            quantities: optional(data.quantities.map(vector)),
            names: plain(data.names),
            notes: plain(data.notes),
        ))
    })
}

#[pyfunction]
pub fn read_sets(
    py: Python<'_>,
    path: PathBuf,
    points: bool,
    set_column: Option<String>,
    label_column: Option<String>,
    coordinate_columns: Vec<String>,
    table: TableKeywords,
) -> Result<Py<PyAny>> {
    let (mut options, (table, format)) = (SetOptions::default(), table.parse()?);
    options.table = table;
    (options.points, options.set_column, options.label_column) = (points, set_column, label_column);
    options.coordinate_columns = coordinate_columns;
    run(py, move || {
        let data = tutte_io::read_sets(&path, format, &options)?;
        Ok(record!(
            are_points: plain(data.are_points),
            shape: plain(data.shape),
            values: numbers(data.values),
            sets: plain(data.sets),
            labels: plain(data.labels),
            notes: plain(data.notes),
        ))
    })
}
