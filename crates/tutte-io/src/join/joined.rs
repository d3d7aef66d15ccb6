//! Writes the rows of a join as they come, with every cell as it was.

use std::io::{self, Write};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, UInt32Array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::Field;
use arrow_select::take::take;
use arrow_select::zip::zip;
use rayon::prelude::*;

use crate::columnar::{Period, Sink, io_error, textual};
use crate::{Result, Table};

/// The most rows, and about the most bytes of text, that are gathered at a time.
const BATCH_ROWS: usize = 1 << 13;
const BATCH_BYTES: usize = 256 << 20;

pub(crate) struct Column {
    pub field: Field,
    pub side: usize,
    pub values: ArrayRef,
    /// The right table's key, where it shares this column with the left's.
    pub shared: Option<ArrayRef>,
}

/// The columns of a join's output: the left table's, and then the right's.
pub struct JoinedColumns {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: [usize; 2],
    has_header: bool,
}

impl JoinedColumns {
    /// Without `right` there are only the left columns. An index of numbers is left out. A right column whose name is taken gets `_right`.
    /// Each pair in `shared` that has one type becomes one column, which has the left cell where there is a left row.
    pub fn new(left: &Table, right: Option<&Table>, shared: &[[usize; 2]]) -> Result<Self> {
        for &[own, other] in shared {
            left.require_column(own)?;
            right.map(|right| right.require_column(other)).transpose()?;
        }
        let of_table = |table: &Table, side: usize| {
            // An index that only numbers the rows is no data.
            let is_key = |place: usize| shared.iter().any(|pair| pair[side] == place);
            let is_data = |&place: &usize| is_key(place) || !table.index.contains(&place);
            let ignored = table.ignored_columns().map_err(|fault| table.fault(fault))?;
            let places: Vec<usize> = (0..table.width)
                .filter(is_data)
                .filter(|&place| is_key(place) || !ignored.contains(&place))
                .collect();
            let column = |place: usize| {
                table
                    .whole_column(place)
                    .map(|(field, values)| (place, Column { field, side, values, shared: None }))
            };
            places.into_par_iter().map(column).collect::<Result<Vec<_>>>()
        };
        let (places, mut columns): (Vec<_>, Vec<_>) = of_table(left, 0)?.into_iter().unzip();
        let mut names: foldhash::HashSet<String> =
            columns.iter().map(|column| column.field.name().clone()).collect();
        let rights: foldhash::HashSet<_> = right.iter().flat_map(|right| &right.names).collect();
        let mut tried = foldhash::HashMap::<String, usize>::default();
        for (place, column) in right.map(|right| of_table(right, 1)).transpose()?.unwrap_or_default() {
            let lefts = shared
                .iter()
                .filter(|pair| pair[1] == place)
                .filter_map(|pair| places.binary_search(&pair[0]).ok());
            let is_alike = |own: &Field| {
                own.data_type() == column.field.data_type() && Period::of(own) == Period::of(&column.field)
            };
            if let Some(own) = lefts.into_iter().find(|&own| is_alike(&columns[own].field)) {
                columns[own].shared = Some(column.values);
                continue;
            }
            let wanted = column.field.name();
            let tries = tried.entry(wanted.clone()).or_default();
            let name = loop {
                *tries += 1;
                let name = match *tries {
                    1 => wanted.clone(),
                    2 => format!("{wanted}_right"),
                    later => format!("{wanted}_right{}", later - 1),
                };
                if (name == *wanted || !rights.contains(&name)) && names.insert(name.clone()) {
                    break name;
                }
            };
            columns.push(Column { field: column.field.with_name(name), ..column });
        }
        let has_header = left.has_header || right.is_some_and(|right| right.has_header);
        Ok(Self { columns, rows: [left.rows(), right.map_or(0, Table::rows)], has_header })
    }

    fn batch_rows(&self) -> usize {
        let longest = |values: &ArrayRef| {
            let offsets = values.as_string_opt::<i64>().map(|texts| texts.offsets());
            offsets.or(values.as_binary_opt::<i64>().map(|bytes| bytes.offsets()))?.lengths().max()
        };
        let row_bytes: usize =
            self.columns.iter().map(|column| 8 + longest(&column.values).unwrap_or(0)).sum();
        (BATCH_BYTES / row_bytes.max(1)).clamp(1, BATCH_ROWS)
    }

    fn gather(&self, rows: [&[u32]; 2]) -> io::Result<Vec<ArrayRef>> {
        let [left, right]: [UInt32Array; 2] = [0, 1].map(|side| {
            let row = |at: usize| rows[side].get(at).copied().filter(|&row| (row as usize) < self.rows[side]);
            (0..rows[0].len()).map(row).collect()
        });
        let column = |column: &Column| {
            let taken = take(&column.values, [&left, &right][column.side], None)?;
            match column.shared.as_ref().zip(left.nulls()) {
                None => Ok(taken),
                Some((other, has_left)) => zip(
                    &BooleanArray::new(has_left.inner().clone(), None),
                    &taken,
                    &take(other, &right, None)?,
                ),
            }
        };
        self.columns.iter().map(column).collect::<Result<_, _>>().map_err(io_error)
    }
}

enum Output<W: Write + Send> {
    Csv { writer: csv::Writer<W>, null: String },
    Parquet(Sink<W>),
}

/// Writes a join's rows as CSV or Parquet.
pub struct JoinedWriter<W: Write + Send> {
    columns: JoinedColumns,
    batch_rows: usize,
    output: Box<Output<W>>,
}

/// Keeps the kind of a failed write, such as a closed pipe.
fn csv_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io_error(format!("{other:?}")),
    }
}

impl<W: Write + Send> JoinedWriter<W> {
    /// Writes `null` for a null, and a header unless neither table had one.
    pub fn csv(output: W, mut columns: JoinedColumns, null: &str) -> io::Result<Self> {
        for Column { field, values, shared, .. } in &mut columns.columns {
            let spelled = (textual(field, values), shared.as_ref().map(|shared| textual(field, shared)));
            if spelled.1.as_ref().is_none_or(|shared| shared.data_type() == spelled.0.data_type()) {
                (*values, *shared) = spelled;
            }
        }
        let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(output);
        if columns.has_header {
            let names = columns.columns.iter().map(|column| column.field.name());
            writer.write_record(names).map_err(csv_error)?;
        }
        Ok(Self::new(columns, Output::Csv { writer, null: null.to_owned() }))
    }

    /// Columns keep their types, but for categories, which become their values. A CSV's are text.
    pub fn parquet(output: W, columns: JoinedColumns) -> io::Result<Self> {
        let sink = Sink::new(output, columns.columns.iter().map(|column| column.field.clone()).collect())?;
        Ok(Self::new(columns, Output::Parquet(sink)))
    }

    fn new(columns: JoinedColumns, output: Output<W>) -> Self {
        Self { batch_rows: columns.batch_rows(), columns, output: Box::new(output) }
    }

    /// Adds a row for each of `left`, beside the one of `right` at its place. A row that its table lacks is all null.
    pub fn write(&mut self, left: &[u32], right: &[u32]) -> io::Result<()> {
        let mut rights = right.chunks(self.batch_rows);
        for left in left.chunks(self.batch_rows) {
            let batch = self.columns.gather([left, rights.next().unwrap_or_default()])?;
            match &mut *self.output {
                Output::Parquet(sink) => sink.write(batch)?,
                Output::Csv { writer, null } => write_csv(writer, &self.columns, &batch, null)?,
            }
        }
        Ok(())
    }

    /// Ends the file.
    pub fn finish(self) -> io::Result<()> {
        match *self.output {
            Output::Csv { mut writer, .. } => writer.flush(),
            Output::Parquet(sink) => sink.finish(),
        }
    }
}

fn write_csv(
    writer: &mut csv::Writer<impl Write>,
    named: &JoinedColumns,
    batch: &[ArrayRef],
    null: &str,
) -> io::Result<()> {
    let style = FormatOptions::default().with_null(null);
    let columns = batch.iter().map(|values| ArrayFormatter::try_new(values, &style));
    let (columns, mut cell) = (columns.collect::<Result<Vec<_>, _>>().map_err(io_error)?, String::new());
    for row in 0..batch.first().map_or(0, |values| values.len()) {
        for (column, Column { field, .. }) in columns.iter().zip(&named.columns) {
            cell.clear();
            column.value(row).write(&mut cell).map_err(|error| {
                io_error(format!("a cell of `{}` cannot be written as text: {error}", field.name()))
            })?;
            writer.write_field(&cell).map_err(csv_error)?;
        }
        writer.write_record(None::<&[u8]>).map_err(csv_error)?;
    }
    Ok(())
}
