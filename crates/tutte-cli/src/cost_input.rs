//! Reading a cost matrix, and putting it on a device.

use std::path::Path;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use tutte::{Cost, CostMatrix, Device, ElementType, Tensor};
use tutte_io::{CostData, CostFormat, CostOptions, CostValues, read_costs};

use crate::table_flags::{FormatName, TableFlags};
use crate::terminal::Terminal;

#[derive(Args)]
pub struct CostFlags {
    /// csv, parquet, arrow, xlsx, npy, npz, mtx or orlib, where the extension does not say
    #[arg(long, value_name = "NAME", value_parser = FormatName::<CostFormat>::parse)]
    format: Option<FormatName<CostFormat>>,
    /// What a table has labels for, where they are numbers
    #[arg(long)]
    labels: Option<Labels>,
    /// For a table with a pair on each row: its column of rows, by name or by position from 1
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    row_column: Option<String>,
    /// Its column of columns
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    column_column: Option<String>,
    /// Its column of costs
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    cost_column: Option<String>,
    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Labels {
    None,
    Rows,
    Columns,
    Both,
}

impl CostFlags {
    pub fn read(&self, path: &Path, maximize: bool, terminal: &Terminal) -> Result<CostData> {
        let mut options = CostOptions::default();
        options.maximize = maximize;
        options.labels = self
            .labels
            .map(|given| [Labels::Rows, Labels::Columns].map(|side| [side, Labels::Both].contains(&given)));
        [options.row_column, options.column_column, options.cost_column] =
            [&self.row_column, &self.column_column, &self.cost_column].map(Clone::clone);
        options.table = self.table.options();
        let format = FormatName::apply(self.format, &mut options);
        terminal.stage(&format!("reading {}", path.display()));
        let data = read_costs(path, format, &options)?;
        terminal.warn_of(path, &data.notes);
        Ok(data)
    }
}

/// Whether a GPU can hold the costs, if need be rounded.
pub fn suits(gpu: &Device, values: &CostValues) -> bool {
    match values {
        CostValues::F64(all) => {
            gpu.supports(ElementType::F64) || all.iter().all(|&cost| narrow(cost).is_ok())
        }
        _ => true,
    }
}

/// The cost in f32, if that only rounds it. A cost that forbids its pair still does.
pub fn narrow(cost: f64) -> Result<f32> {
    let near = cost as f32;
    match cost.abs() {
        f64::MAX => Ok(f32::MAX.copysign(near)),
        _ if !cost.is_finite() || cost == 0.0 || (near.is_normal() && near.abs() < f32::MAX) => Ok(near),
        _ => bail!("the cost {cost:e} is outside f32's range, and this device has no f64; use --device cpu"),
    }
}

/// The matrix that `data` describes, with these `values`.
pub fn upload<W: Cost>(
    device: &Device,
    data: &CostData,
    values: &[W],
) -> tutte::Result<CostMatrix<W::Total>> {
    if let Some(pairs) = &data.pairs {
        let pairs = Tensor::from_shape(device, &[pairs.len(), 2], pairs.as_flattened())?.transposed();
        return CostMatrix::from_pairs(&pairs, &Tensor::from_slice(device, values)?, &data.shape);
    }
    let matrix = CostMatrix::new(&Tensor::from_shape(device, &data.shape, values)?)?;
    if data.forbidden.is_empty() {
        return Ok(matrix);
    }
    let mut flags = vec![0u32; values.len()];
    data.forbidden.iter().for_each(|&place| flags[place as usize] = 1);
    matrix.forbid(&Tensor::from_shape(device, &data.shape, &flags)?)
}
