//! Data frames: Arrow tables that are in memory. **This module shows the types of arrow 60.**
//!
//! A program made them, so nothing is guessed, and text is taken exactly as it is: `7`, `07`, ` 7` and the empty text are four ids.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::Schema;

use super::Decoded;
use crate::error::{Fault, Result};
use crate::table::{Batch, Cells, Lines, Origin};
use crate::{Compare, GraphData, ReadOptions, Table, TableOptions, edges};

impl Table {
    /// The table of a data frame, which errors call `name`.
    pub fn from_frame(name: &str, schema: &Schema, batches: &[RecordBatch]) -> Result<Self> {
        let all = |schema: &Schema| (0..schema.fields().len()).collect();
        let Decoded { schema, columns, batches, .. } =
            Decoded::of_batches("Arrow", schema, batches, all).map_err(|fault| fault.at(name, None))?;
        let batch = |decoded: RecordBatch| Batch {
            start: 0,
            rows: decoded.num_rows(),
            cells: Cells::ByColumn(decoded.columns().to_vec()),
            lines: Lines::default(),
        };
        let names = schema.fields().iter().map(|field| field.name().clone()).collect();
        let (batches, origin) = (batches.into_iter().map(batch).collect(), Origin::Typed(Arc::new(schema)));
        let options = TableOptions { compare: Some(Compare::Text), ..TableOptions::default() };
        Ok(Self { is_frame: true, ..Self::new(name, Some(names), columns.len(), batches, origin, &options) })
    }

    /// The whole table as one batch. A column that was read from text is text.
    pub fn to_frame(&self) -> Result<RecordBatch> {
        let columns = (0..self.width).map(|place| self.whole_column(place)).collect::<Result<Vec<_>>>()?;
        let (fields, arrays): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let rows = RecordBatchOptions::new().with_row_count(Some(self.rows()));
        RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), arrays, &rows)
            .map_err(|error| self.fault(Fault::malformed(error.to_string())))
    }
}

/// The graph of a table whose columns are the sources, the targets and, if there is a third, the weights. Of the
/// options, `undirected`, `infinite` and `negative_weights` apply.
pub fn graph_of_columns(table: &Table, options: &ReadOptions) -> Result<GraphData> {
    if !(2..=3).contains(&table.width) {
        return Err(table.fault(Fault::format(format!("edges have 2 or 3 columns, not {}", table.width))));
    }
    edges::of_columns(table, options)?.finished(options).map_err(|fault| table.fault(fault))
}
