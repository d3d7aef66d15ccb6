//! SciPy's sparse matrices, as `save_npz` writes them. Entry (i, j) is an edge from i to j, even if it stores zero.

use std::io::Read;

use crate::error::{ErrorKind, Fault, Result, shown};
use crate::source::Archive;
use crate::table::npy::{self, Array, Elements};
use crate::{GraphData, Ids, MAX_EDGES, MAX_VERTICES, ReadOptions, TableOptions, edges};

/// The arrays of a sparse matrix.
pub(crate) struct Parts<'a> {
    pub archive: Archive,
    pub options: &'a TableOptions,
}

impl Parts<'_> {
    fn place(&self, name: &str) -> Result<usize, Fault> {
        let place = self.archive.names().position(|own| own.strip_suffix(".npy") == Some(name));
        place.ok_or_else(|| Fault::malformed(format!("the sparse matrix lacks its array `{name}`")))
    }

    pub fn array(&mut self, name: &str) -> Result<Array, Fault> {
        Array::parse(self.archive.file(self.place(name)?)?, self.options)
    }

    /// An array of whole numbers below `limit`.
    fn indices(&mut self, name: &str, limit: usize) -> Result<Vec<u32>, Fault> {
        fn below<T: TryInto<u32>>(all: Vec<T>, limit: usize) -> Option<Vec<u32>> {
            all.into_iter()
                .map(|index| index.try_into().ok().filter(|&index: &u32| (index as usize) < limit))
                .collect()
        }
        let indices = match self.array(name)?.elements {
            Elements::I32(all) => below(all, limit),
            Elements::U32(all) => below(all, limit),
            Elements::I64(all) => below(all, limit),
            Elements::U64(all) => below(all, limit),
            Elements::F32(_) | Elements::F64(_) => None,
        };
        indices.ok_or_else(|| {
            Fault(
                ErrorKind::OutOfRange,
                format!("the array `{name}` must have whole numbers from 0 and below {limit}"),
            )
        })
    }

    /// The layout's name, which is an array of one string, in bytes or in UTF-32.
    fn layout(&mut self) -> Result<Vec<u8>, Fault> {
        let (place, mut name) = (self.place("format")?, Vec::new());
        let mut file = self.archive.file(place)?;
        npy::header(&mut file, self.options)?;
        file.take(64).read_to_end(&mut name)?;
        name.retain(|&byte| byte != 0);
        Ok(name)
    }

    /// The numbers of rows and of columns.
    pub fn shape(&mut self) -> Result<[usize; 2], Fault> {
        match self.indices("shape", MAX_VERTICES + 1)?[..] {
            [rows, columns] => Ok([rows as usize, columns as usize]),
            ref other => {
                Err(Fault::format(format!("the sparse array has {} axes, but a matrix has two", other.len())))
            }
        }
    }

    /// Each entry's row and column.
    pub fn entries(&mut self, [rows, columns]: [usize; 2]) -> Result<Vec<[u32; 2]>, Fault> {
        let (rows, columns) = match &self.layout()?[..] {
            layout @ (b"csr" | b"csc") => {
                let (lines, width) = if layout == b"csr" { (rows, columns) } else { (columns, rows) };
                let (offsets, inner) =
                    (self.indices("indptr", MAX_EDGES + 1)?, self.indices("indices", width)?);
                if offsets.len() != lines + 1
                    || !offsets.is_sorted()
                    || [offsets[0], offsets[lines]] != [0, inner.len() as u32]
                {
                    return Err(Fault::malformed("the array `indptr` does not fit the matrix"));
                }
                let outer = (0..)
                    .zip(offsets.windows(2))
                    .flat_map(|(line, ends)| (ends[0]..ends[1]).map(move |_| line))
                    .collect();
                if layout == b"csr" { (outer, inner) } else { (inner, outer) }
            }
            b"coo" if self.place("coords").is_ok() => {
                let mut both = self.indices("coords", rows.max(columns))?;
                let later = both.split_off(both.len() / 2);
                if [(&both, rows), (&later, columns)]
                    .iter()
                    .any(|(all, limit)| all.iter().any(|&index| index as usize >= *limit))
                {
                    return Err(Fault(
                        ErrorKind::OutOfRange,
                        "the array `coords` does not fit the matrix".to_owned(),
                    ));
                }
                (both, later)
            }
            b"coo" => (self.indices("row", rows)?, self.indices("col", columns)?),
            other => {
                return Err(Fault::format(format!(
                    "a matrix in {} layout is not read; save it after `.tocsr()`",
                    shown(other)
                )));
            }
        };
        if rows.len() != columns.len() || rows.len() > MAX_EDGES {
            return Err(Fault::malformed(
                "the matrix has not as many rows as columns of entries, or has too many",
            ));
        }
        Ok(rows.into_iter().zip(columns).map(Into::into).collect())
    }
}

pub(crate) fn read(archive: Archive, name: &str, options: &ReadOptions) -> Result<GraphData> {
    let (mut parts, in_file) = (Parts { archive, options }, |fault: Fault| fault.at(name, None));
    if options.names_columns() {
        return Err(in_file(Fault::format(
            "options about columns and cells do not apply to a sparse matrix",
        )));
    }
    let shape @ [vertices, columns] = parts.shape().map_err(in_file)?;
    if vertices != columns {
        return Err(in_file(Fault::format(format!(
            "the matrix has the shape {shape:?}, but a graph's must be square"
        ))));
    }
    let edges = parts.entries(shape).map_err(in_file)?;
    let mut graph = GraphData { edges, ..GraphData::new(Ids::range(0, vertices), false) };
    if !options.unweighted {
        let values = parts
            .array("data")
            .map_err(|fault| in_file(fault.advising(crate::number::UNWEIGHTED)))?
            .into_arrow();
        if values.len() != graph.edges.len() {
            return Err(in_file(Fault::malformed("the matrix has not as many values as entries")));
        }
        graph.weights = Some(edges::weights(&npy::table_of_columns(name, &[values], options), 0, options)?);
    }
    Ok(graph)
}
