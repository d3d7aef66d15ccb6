//! Lists of ids as they are spelled, which members send each other in place of whole columns.

use arrow_array::ArrayRef;
use rayon::prelude::*;

use crate::ids::Coded;
use crate::table::{BATCH_ROWS, Batch, Builder, Cells, Lines, Origin, Table};

/// The first cells of some codes.
pub(super) fn spellings(coded: &Coded<'_>, codes: &[u32]) -> Vec<ArrayRef> {
    let array = |codes: &[u32]| {
        let mut cells = Builder::new(codes.len());
        codes.iter().for_each(|&code| cells.push_cell(coded.first(code as usize)));
        cells.finish()
    };
    codes.par_chunks(BATCH_ROWS).map(array).collect()
}

/// Such arrays as a table of one column, which is read as its `source` is. Its rows have no place in the file.
pub(super) fn table_of(arrays: impl IntoIterator<Item = ArrayRef>, source: &Table) -> Table {
    let batch = |array: ArrayRef| Batch {
        start: 0,
        rows: array.len(),
        cells: Cells::ByColumn(vec![array]),
        lines: Lines::default(),
    };
    let origin = if source.is_delimited() { source.origin.clone() } else { Origin::Fields };
    let batches = arrays.into_iter().map(batch).collect();
    Table { rows_before: None, ..Table::new(&source.file, None, 1, batches, origin, &source.options) }
}
