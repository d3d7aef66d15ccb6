//! Edge lists: a table with an edge on each row.

mod beside;
mod columns;
mod direction;

use std::path::Path;

use self::columns::{LABEL, WEIGHT};
pub(crate) use self::columns::{SOURCE, TARGET, roles};
use self::direction::Direction;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::formats::sparse;
use crate::ids::{Coded, Id, Purpose, Side};
use crate::number::{Number, WeightRule};
use crate::roles::Columns;
use crate::source::{Input, extension};
use crate::table::{Cell, Numbers, Table, View, npy};
use crate::{DecimalMark, GraphData, Ids, ReadOptions, TableFormat, Weights, stored};

pub(crate) fn read(input: Input<'_>, path: Option<&Path>, options: &ReadOptions) -> Result<GraphData> {
    let (name, format) = (input.name.clone(), TableFormat::of_table(&input, options));
    let in_file = |fault: Fault| fault.at(&name, None);
    let vertices = path.filter(|_| input.extension == "e").map(|path| beside::read(path, options));
    let vertices = vertices.transpose()?.flatten();
    let mut roles = roles(options);
    roles.allows_empty = vertices.is_some();
    let array = match format {
        TableFormat::Npy => npy::Array::parse(input.reader(), options),
        TableFormat::Npz => match npy::archive(input, options).map_err(in_file)? {
            matrix if npy::is_sparse(&matrix) => return sparse::read(matrix, &name, options),
            archive => npy::Array::only_in(archive, options),
        },
        _ => {
            let table = Table::read(input, &roles, options)?;
            return if stored::is_stored(&table) {
                stored::read(&table, options)
            } else {
                of_table(table, vertices.as_ref(), options)
            };
        }
    };
    of_table(
        array.and_then(|array| columns::table_of_array(array, &name, options)).map_err(in_file)?,
        None,
        options,
    )
}

/// The graph of a table of edges. `vertices` lists all its vertices, in the column of that number.
pub(crate) fn of_table(
    table: Table,
    vertices: Option<&(Table, usize)>,
    options: &ReadOptions,
) -> Result<GraphData> {
    let listed = vertices.map(|(table, column)| (table, [(*column, "vertex")]));
    let listed = listed.as_ref().map(|(table, column)| Side::new(table, column));
    if let Some(listed) = listed.filter(|_| table.rows() == 0) {
        return Ok(GraphData::new(Coded::of(&[listed], Purpose::Ids)?.ids()?, false));
    }
    let (table, mut columns) = roles(options).apply(table)?;
    let direction = Direction::find(&table, &mut columns, options)?;
    columns::refuse_doubts(&table, &columns, options)?;
    let ends = [(columns.required(0), "source"), (columns.required(1), "target")];
    let (ids, edges) = match listed {
        None if direction.is_bipartite => bipartite(&table, &ends)?,
        listed => number_ends(listed, Side::new(&table, &ends))?,
    };
    let mut graph = GraphData { edges, notes: table.notes.clone(), ..GraphData::new(ids, false) };
    if let Some(column) = columns.of[LABEL] {
        graph.edge_labels =
            Some(Coded::of(&[Side::new(&table, &[(column, "label")])], Purpose::Ids)?.into_labelling());
    }
    direction.apply(&mut graph, &table, columns.of[WEIGHT].filter(|_| !options.unweighted), options)?;
    Ok(graph)
}

/// The table that lists the vertices of an edge list, if it has one, and its column of them.
pub(crate) fn listed_vertices(path: &Path, options: &ReadOptions) -> Result<Option<(Table, usize)>> {
    if extension(&path.to_string_lossy()) == "e" { beside::read(path, options) } else { Ok(None) }
}

/// How to read an edge list in which each row means what it does whatever the others are.
#[derive(Debug)]
pub(crate) struct RowWise {
    pub direction: Direction,
    pub weight: Option<usize>,
    /// The decimal mark of the weights, and their currency.
    pub spelling: Option<(DecimalMark, Option<String>)>,
}

impl RowWise {
    /// It is none if the table is not of that kind.
    pub fn of(table: &Table, columns: &mut Columns, options: &ReadOptions) -> Result<Option<Self>> {
        let direction = Direction::find(table, columns, options)?;
        columns::refuse_doubts(table, columns, options)?;
        let weight = columns.of[WEIGHT].filter(|_| !options.unweighted);
        let numbers = [weight.as_slice(), direction.costs.as_slice().as_flattened()].concat();
        let spelling = (!numbers.is_empty()).then(|| Numbers::with_currency(table, &numbers)).transpose()?;
        let spelling = spelling.map(|(numbers, currency)| (numbers.mark, currency));
        Ok((direction.oneway.is_none() && !direction.is_bipartite).then_some(Self {
            direction,
            weight,
            spelling,
        }))
    }
}

/// The graph of a table whose columns are the sources, the targets and perhaps the weights.
#[cfg(feature = "frame")]
pub(crate) fn of_columns(table: &Table, options: &ReadOptions) -> Result<GraphData> {
    let (ids, edges) = number_ends(None, Side::new(table, &[(0, "source"), (1, "target")]))?;
    let weights = (table.width > 2).then(|| weights(table, 2, options)).transpose()?;
    Ok(GraphData { edges, weights, ..GraphData::new(ids, false) })
}

/// The vertices, and each edge's ends.
pub(crate) fn number_ends(listed: Option<Side<'_>>, ends: Side<'_>) -> Result<(Ids, Vec<[u32; 2]>)> {
    let mut coded = Coded::of(&Vec::from_iter(listed.into_iter().chain([ends])), Purpose::Ids)?;
    let ids = coded.ids()?;
    if let Some(listed) = listed {
        let id = |code: usize| shown(&*coded.id(code).into_text());
        if let Some(row) = (0..).zip(&coded.codes[0]).position(|(row, &code)| code != row) {
            let cause = format!("vertex {} is listed twice", id(coded.codes[0][row] as usize));
            return Err(listed.table.fault_at(row, Fault::malformed(cause)));
        } else if coded.len() > listed.table.rows() {
            let cause = format!("vertex {} is not among those that are listed", id(listed.table.rows()));
            return Err(coded.fault_at(listed.table.rows(), |_| Fault(ErrorKind::OutOfRange, cause)));
        }
    }
    Ok((ids, bytemuck::cast_vec(coded.codes.pop().unwrap_or_default())))
}

/// The same where each end has ids of its own.
fn bipartite(table: &Table, ends: &[(usize, &'static str); 2]) -> Result<(Ids, Vec<[u32; 2]>)> {
    let [left, right] = [&ends[..1], &ends[1..]].map(|end| Coded::of(&[Side::new(table, end)], Purpose::Ids));
    let (left, right) = (left?, right?);
    left.require_all().and_then(|()| right.require_all())?;
    let named = |side: &str, coded: &Coded<'_>, code: usize| {
        Id::Text(format!("{side}:{}", coded.id(code).into_text()).into())
    };
    let ids = (0..left.len())
        .map(|code| named("left", &left, code))
        .chain((0..right.len()).map(|code| named("right", &right, code)));
    let edges = left.codes[0].iter().zip(&right.codes[0]).map(|(&from, &to)| [from, left.len() as u32 + to]);
    Ok((Ids::listed(ids).map_err(|fault| table.fault(fault))?, edges.collect()))
}

/// Reads cells as weights.
#[derive(Clone, Copy)]
pub(crate) struct WeightReader {
    numbers: Numbers,
    rule: WeightRule,
}

impl WeightReader {
    pub fn of(table: &Table, columns: &[usize], options: &ReadOptions) -> Result<Self> {
        Ok(Self { numbers: Numbers::of(table, columns)?, rule: options.weight_rule() })
    }

    #[inline]
    fn read(self, cell: Cell<'_>) -> Result<Number, Fault> {
        self.rule.check_edge(self.numbers.require(cell, "weight"), || cell.text().into_owned())
    }
}

/// A column of weights.
pub(crate) fn weights(table: &Table, column: usize, options: &ReadOptions) -> Result<Weights> {
    let reader = WeightReader::of(table, &[column], options)?;
    let of_batch = |view: &View<'_>| {
        if let Some(wholes) =
            view.narrow_wholes(0).filter(|wholes| wholes.iter().fold(0, |signs, whole| signs | whole) >= 0)
        {
            return Ok(Weights::U32(wholes.iter().map(|&whole| whole as u32).collect()));
        }
        let mut weights = Weights::U32(Vec::with_capacity(view.rows));
        (0..view.rows).try_for_each(|row| {
            reader.read(view.cell(row, 0)).map(|weight| weights.push(weight)).map_err(|fault| (row, fault))
        })?;
        Ok(weights)
    };
    Ok(Weights::concat(&table.map_batches(&[column], of_batch)?))
}
