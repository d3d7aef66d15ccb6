//! A member's part of a graph's edges, with vertices that all members number alike.

use std::path::Path;
use std::sync::Arc;

use arrow_array::ArrayRef;
use rayon::prelude::*;
use tutte::Team;

use super::members::Members;
use super::spellings::{spellings, table_of};
use super::table::{Cut, own_rows, require_shared};
use crate::error::Result;
use crate::ids::{Coded, Purpose, Side};
use crate::roles::{Columns, Roles};
use crate::source::{Input, Part};
use crate::table::{Cells, Table};
use crate::{Format, GraphData, Ids, ReadOptions, Weights, edges, format, read_graph, stored};

/// As [`read_graph`], for a member of a team: it gets all the vertices, numbered as one reader would, and its part of the edges. No labels are kept.
///
/// Each member reads only its part of an edge list in plain text or Parquet, and of a graph stored as Parquet. Any other file is read whole
/// by every member. The call is [collective](tutte::team).
pub fn read_graph_part(
    team: &mut dyn Team,
    path: &Path,
    format: Option<Format>,
    options: &ReadOptions,
) -> Result<GraphData> {
    if team.size() == 1 {
        return read_graph(path, format, options);
    }
    Members::run(team, &path.to_string_lossy(), |members| {
        require_shared(members, path)?;
        let is_table = format::GRAPH_FORMATS.choose(format, Format::Edges, &Input::open(path)?, options)?
            == Format::Edges;
        let mut graph = match is_table.then(|| read_cut(members, path, options)).transpose()?.flatten() {
            Some(graph) => graph.finished(options).map_err(|fault| members.fault(fault))?,
            None => {
                let mut whole = read_graph(path, format, options)?;
                let weights = whole.weights.as_ref().map(Weights::emptied);
                whole.select(&Vec::from_iter(own_rows(members.part(), whole.edges.len())));
                whole.weights = whole.weights.zip(weights).map(|both| Weights::concat(&<[_; 2]>::from(both)));
                whole
            }
        };
        (graph.labels, graph.edge_labels) = (None, None);
        graph.directed = !members.all(!graph.directed)?;
        widen_weights(members, &mut graph).map(|()| graph)
    })
}

/// Gives the weights the type that holds those of all members.
fn widen_weights(members: &mut Members<'_>, graph: &mut GraphData) -> Result<()> {
    let types = [Weights::U32(Vec::new()), Weights::I64(Vec::new()), Weights::F64(Vec::new())];
    let own = types.iter().position(|none| graph.weights.as_ref().is_some_and(|own| own.emptied() == *none));
    let widest = members.each(own.unwrap_or(0) as u64)?.into_iter().max().unwrap_or(0) as usize;
    if let Some(wider) = types.into_iter().nth(widest).filter(|_| own != Some(widest)) {
        graph.weights = graph.weights.take().map(|own| Weights::concat(&[own, wider]));
    }
    Ok(())
}

fn read_cut(members: &mut Members<'_>, path: &Path, options: &ReadOptions) -> Result<Option<GraphData>> {
    let (listed, roles) = (edges::listed_vertices(path, options)?, edges::roles(options));
    let Some(cut) = Cut::read(members, path, &roles, options)? else { return Ok(None) };
    if stored::is_stored(&cut.table) {
        return read_stored(members, &cut.into_own(), options).map(Some);
    }
    let Some((columns, plan)) = agreed_plan(members, &cut, &roles, options)? else { return Ok(None) };
    if cut.may_end_in_totals(members, &roles, &columns)? {
        return Ok(None);
    }
    let mut table = cut.into_own();
    let ends = [(columns.required(0), "source"), (columns.required(1), "target")];
    let (ids, edges) = match &listed {
        Some((vertices, column)) => {
            edges::number_ends(Some(Side::new(vertices, &[(*column, "vertex")])), Side::new(&table, &ends))?
        }
        None => number_ends(members, Side::new(&table, &ends))?,
    };
    // The mark that the weights show says nothing of the ids.
    Arc::make_mut(&mut table.options).decimal_mark =
        plan.spelling.map(|(mark, _)| mark).or(options.decimal_mark);
    let mut graph = GraphData { edges, notes: table.notes.clone(), ..GraphData::new(ids, false) };
    plan.direction.apply(&mut graph, &table, plan.weight, options)?;
    Ok(Some(graph))
}

/// What the columns are, if every member finds the same and no row's meaning depends on another row.
fn agreed_plan(
    members: &mut Members<'_>,
    cut: &Cut,
    roles: &Roles<'_>,
    options: &ReadOptions,
) -> Result<Option<(Columns, edges::RowWise)>> {
    let found = roles.columns_of(&cut.table).and_then(|mut columns| {
        Ok(edges::RowWise::of(&cut.table, &mut columns, options)?.map(|plan| (columns, plan)))
    });
    let finding = found.as_ref().map(|found| found.as_ref().map(|(columns, plan)| (&columns.of, plan)));
    if members.are_unanimous(finding)? { found } else { Ok(None) }
}

/// Numbers the ends of this member's edges in the order in which they first appear in the whole file.
///
/// The members' lists of ids are merged up a binomial tree and passed down again, so that none holds more than two.
fn number_ends(members: &mut Members<'_>, ends: Side<'_>) -> Result<(Ids, Vec<[u32; 2]>)> {
    let (Part { rank, size }, column) = (members.part(), [(0, "vertex")]);
    let all_of = |coded: &Coded<'_>| spellings(coded, &Vec::from_iter(0..coded.len() as u32));
    let mut local = Coded::spelled(&[ends])?;
    local.require_all()?;
    let own = table_of(all_of(&local), ends.table);

    let distances: Vec<usize> = (0..size.next_power_of_two().ilog2()).map(|step| 1 << step).collect();
    let mut pass = |list: &[ArrayRef], to: Option<usize>| {
        let arrays_for = |member| Ok(if to == Some(member) { list.to_vec() } else { Vec::new() });
        members.exchange_arrays(arrays_for).map(|received| received.concat())
    };
    let mut list = first_column(&own);
    for &distance in &distances {
        let later = pass(&list, (rank % (2 * distance) == distance).then(|| rank - distance))?;
        if !later.is_empty() {
            let both = table_of(list.into_iter().chain(later), ends.table);
            list = all_of(&Coded::spelled(&[Side::new(&both, &column)])?);
        }
    }
    for &distance in distances.iter().rev() {
        let whole = pass(&list, (rank % (2 * distance) == 0).then_some(rank + distance))?;
        if rank % (2 * distance) == distance {
            list = whole;
        }
    }

    let whole = table_of(list, ends.table);
    let [listed, known] = [&whole, &own].map(|table| Side { compared: 0, ..Side::new(table, &column) });
    let numbered =
        Coded::of(&[listed, known], Purpose::Ids).and_then(|coded| Ok((coded.ids()?, coded.codes)));
    if !members.all(numbered.is_ok())? {
        // The list has no lines, so each member seeks the fault among its own rows.
        let placed = Coded::of(&[Side { compared: 0, ..ends }, listed], Purpose::Ids)
            .and_then(|coded| coded.require_all());
        let placed = placed.err().filter(|error| error.line.is_some());
        let first = members.each(placed.is_some().into())?.iter().position(|&has_line| has_line > 0);
        match (first, placed) {
            (Some(first), Some(error)) if first == rank => return Err(error),
            (Some(_), _) => members.hear_failure()?,
            (None, _) => {}
        }
    }
    let ((ids, codes), mut edges) = (numbered?, local.codes.remove(0));
    edges.par_iter_mut().for_each(|end| *end = codes[1][*end as usize]);
    Ok((ids, bytemuck::cast_vec(edges)))
}

fn first_column(table: &Table) -> Vec<ArrayRef> {
    let first =
        |cells: &Cells| if let Cells::ByColumn(arrays) = cells { arrays.first().cloned() } else { None };
    table.batches.iter().filter_map(|batch| first(&batch.cells)).collect()
}

/// A stored graph has a row for each vertex, so its ids are the members' first columns end to end.
fn read_stored(members: &mut Members<'_>, table: &Table, options: &ReadOptions) -> Result<GraphData> {
    let ids = table_of(members.exchange_arrays(|_| Ok(first_column(table)))?.concat(), table);
    let edges = members.each(stored::edge_count(table) as u64)?.iter().sum::<u64>();
    stored::read_rows(table, &ids, edges as usize, options)
}
