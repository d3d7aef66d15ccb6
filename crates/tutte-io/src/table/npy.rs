//! NumPy's arrays, alone or in an archive.

use std::fmt::Display;
use std::io::Read;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, Float64Array, Int32Array, Int64Array, UInt32Array, UInt64Array};
use arrow_schema::{Field, Schema};
use ndarray::{ArrayView, ShapeBuilder};
use ndarray_npy::npy::header::{Header, ReadHeaderError};

use super::{BATCH_ROWS, Batch, Cells, Lines, MAX_COLUMNS, Origin, Table};
use crate::error::{ErrorKind, Fault, listing};
use crate::source::{Archive, Input, wrong_format};
use crate::{MAX_TABLE_BYTES, TableFormat, TableOptions};

/// The bytes that are read at a time.
const PIECE_BYTES: usize = 1 << 18;
/// An array of numbers has two in its header, and one of records has more.
const MOST_BRACKETS: usize = 6;

/// An array's numbers, row by row.
pub(crate) enum Elements {
    I32(Vec<i32>),
    U32(Vec<u32>),
    I64(Vec<i64>),
    U64(Vec<u64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub elements: Elements,
}

/// The product of a shape's sides, with no overflow. An empty side counts as one, so that it cannot hide a huge one.
pub(crate) fn size_bound(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &side| count.saturating_mul(side.max(1)))
}

fn unreadable(error: impl Display) -> Fault {
    Fault::malformed(format!("it is not an array that can be read: {:.200}", error.to_string()))
}

fn truncated() -> Fault {
    Fault(ErrorKind::Truncated, "the file is truncated".to_owned())
}

fn wrong_type() -> Fault {
    Fault::format("the array's type must be bool, a whole type, float16, float32 or float64")
}

/// The parser allocates whatever length the file states, and takes twice as long for each nested bracket.
/// So it gets only a header as short and flat as that of an array of numbers.
pub(crate) fn header(input: &mut impl Read, options: &TableOptions) -> Result<Header, Fault> {
    let mut bytes = Vec::new();
    let mut read = |len: u64, bytes: &mut Vec<u8>| input.take(len).read_to_end(bytes).map_err(Fault::from);
    read(10, &mut bytes)?;
    let Some(&[version, _, low, high]) = bytes.strip_prefix(b"\x93NUMPY") else {
        read(1 << 12, &mut bytes)?;
        return Err(wrong_format(&bytes, "a NumPy array", options));
    };
    // From version 2 the length has two more bytes.
    let more = if version > 1 { 2 } else { 0 };
    read(more + u64::from(u16::from_le_bytes([low, high])), &mut bytes)?;
    if bytes[10..].iter().take(more as usize).any(|&byte| byte != 0) {
        return Err(unreadable("its header is longer than 64 KiB"));
    } else if bytes[10..].iter().filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS {
        return Err(wrong_type());
    }
    Header::from_reader(&mut &bytes[..]).map_err(|error| match error {
        ReadHeaderError::Io(_) => truncated(),
        other => unreadable(other),
    })
}

/// The elements row by row, each from its `N` bytes with the least first. Reading in pieces takes no memory on the
/// header's word.
fn elements<const N: usize, T: Copy>(
    input: &mut impl Read,
    header: &Header,
    is_big_endian: bool,
    from_bytes: impl Fn([u8; N]) -> T,
) -> Result<Vec<T>, Fault> {
    let count = size_bound(&header.shape);
    if count.saturating_mul(N) as u64 > MAX_TABLE_BYTES {
        let cause =
            format!("its shape {:?} is past the limit of {} GiB", header.shape, MAX_TABLE_BYTES >> 30);
        return Err(Fault::limit(cause));
    }
    let (count, mut all) = (header.shape.iter().product::<usize>(), Vec::new());
    let mut piece = vec![[0; N]; count.min(PIECE_BYTES / N)];
    while all.len() < count {
        piece.truncate(count - all.len());
        input.read_exact(piece.as_flattened_mut())?;
        if is_big_endian {
            piece.iter_mut().for_each(|bytes| bytes.reverse());
        }
        all.try_reserve(piece.len())?;
        all.extend(piece.iter().map(|&bytes| from_bytes(bytes)));
    }
    if input.read(&mut [0])? > 0 {
        return Err(unreadable("there are bytes after its last element"));
    } else if header.layout.is_fortran() {
        let by_columns = ArrayView::from_shape(header.shape.clone().f(), &all).map_err(unreadable)?;
        all = by_columns.iter().copied().collect();
    }
    Ok(all)
}

/// Opens a `.npz` file.
pub(crate) fn archive(input: Input<'_>, options: &TableOptions) -> Result<Archive, Fault> {
    let bytes = input.whole()?;
    if bytes.starts_with(b"PK") {
        Archive::new(bytes)
    } else {
        Err(wrong_format(&bytes, "a NumPy archive", options))
    }
}

/// Whether an archive is a sparse matrix of SciPy's.
pub(crate) fn is_sparse(archive: &Archive) -> bool {
    ["format.npy", "shape.npy", "data.npy"].iter().all(|part| archive.names().any(|name| name == *part))
}

impl Array {
    /// Reads a `.npy` file, or the one array of a `.npz` file.
    pub fn read(input: Input<'_>, format: TableFormat, options: &TableOptions) -> Result<Self, Fault> {
        match format {
            TableFormat::Npz => Self::only_in(archive(input, options)?, options),
            _ => Self::parse(input.reader(), options),
        }
    }

    pub fn only_in(mut archive: Archive, options: &TableOptions) -> Result<Self, Fault> {
        if is_sparse(&archive) {
            return Err(Fault::format("a sparse matrix is read only as a graph or as costs; save it dense"));
        } else if archive.names().len() != 1 {
            let names = listing(archive.names());
            return Err(Fault::ambiguous(format!(
                "the archive must hold one array, but has: {names}; save one alone, or a sparse matrix with scipy.sparse.save_npz"
            )));
        }
        Self::parse(archive.file(0)?, options)
    }

    pub fn parse(mut input: impl Read, options: &TableOptions) -> Result<Self, Fault> {
        let header = header(&mut input, options)?;
        let stored = header.type_descriptor.as_string().ok_or_else(wrong_type)?;
        macro_rules! read {
            ($kind:ident, $stored:ty) => {
                Elements::$kind(elements(&mut input, &header, stored.starts_with('>'), |bytes| {
                    <$stored>::from_le_bytes(bytes).into()
                })?)
            };
        }
        let elements = match stored.trim_start_matches(['<', '>', '|', '=']) {
            "b1" | "u1" => read!(I32, u8),
            "i1" => read!(I32, i8),
            "u2" => read!(I32, u16),
            "i2" => read!(I32, i16),
            "i4" => read!(I32, i32),
            "u4" => read!(U32, u32),
            "i8" => read!(I64, i64),
            "u8" => read!(U64, u64),
            "f2" => read!(F32, half::f16),
            "f4" => read!(F32, f32),
            "f8" => read!(F64, f64),
            _ => return Err(wrong_type()),
        };
        Ok(Self { shape: header.shape, elements })
    }

    pub fn into_arrow(self) -> ArrayRef {
        match self.elements {
            Elements::I32(all) => Arc::new(Int32Array::from(all)),
            Elements::U32(all) => Arc::new(UInt32Array::from(all)),
            Elements::I64(all) => Arc::new(Int64Array::from(all)),
            Elements::U64(all) => Arc::new(UInt64Array::from(all)),
            Elements::F32(all) => Arc::new(Float32Array::from(all)),
            Elements::F64(all) => Arc::new(Float64Array::from(all)),
        }
    }

    /// A table without a header. An array of one axis is one column.
    pub fn into_table(self, file: &str, options: &TableOptions) -> Result<Table, Fault> {
        let (rows, width) = match self.shape[..] {
            [rows] => (rows, 1),
            [rows, width @ 1..=MAX_COLUMNS] => (rows, width),
            ref shape => {
                let cause = format!(
                    "the array has the shape {shape:?}, but a table has rows of 1 to {MAX_COLUMNS} cells"
                );
                return Err(Fault::format(cause));
            }
        };
        let array = self.into_arrow();
        let batch = |start: usize, rows: usize| Cells::ByRow(array.slice(start * width, rows * width), width);
        Ok(typed_table(file, &vec![array.clone(); width], rows, batch, options))
    }
}

/// A table without a header, of columns that are as long as each other.
pub(crate) fn table_of_columns(file: &str, columns: &[ArrayRef], options: &TableOptions) -> Table {
    let batch =
        |start, rows| Cells::ByColumn(columns.iter().map(|column| column.slice(start, rows)).collect());
    typed_table(file, columns, columns[0].len(), batch, options)
}

/// `like` has the columns' types, and `cells` gives so many rows from a first.
fn typed_table(
    file: &str,
    like: &[ArrayRef],
    rows: usize,
    cells: impl Fn(usize, usize) -> Cells,
    options: &TableOptions,
) -> Table {
    let fields =
        (1..).zip(like).map(|(place, like)| Field::new(format!("{place}"), like.data_type().clone(), true));
    let batch = |start: usize| {
        let rows = BATCH_ROWS.min(rows - start);
        Batch { start, rows, cells: cells(start, rows), lines: Lines::default() }
    };
    let origin = Origin::Typed(Arc::new(Schema::new(fields.collect::<Vec<_>>())));
    Table::new(file, None, like.len(), (0..rows).step_by(BATCH_ROWS).map(batch).collect(), origin, options)
}
