//! What an edge list says of its edges' directions: Gephi's `Type`, KONECT's first comment, pgRouting's
//! `reverse_cost` and OpenStreetMap's `oneway`.

use rayon::prelude::*;

use super::columns::WEIGHT;
use super::{WeightReader, weights};
use crate::error::{Fault, Result, shown};
use crate::number::Number;
use crate::roles::{Columns, plain};
use crate::table::{Cell, Numbers, Origin, Table};
use crate::{GraphData, ReadOptions, Weights};

/// The names of a column that is true for an edge that goes one way only, and of one that is true for the others.
const ONE_WAY: [&str; 2] = ["oneway", "directed"];
const TWO_WAY: [&str; 2] = ["twoway", "bidirectional"];

/// What stands before or after a weight's name in that of the weight the other way, as in `reverse_cost` and `cost_back`.
const BACKWARDS: [&str; 5] = ["reverse", "rev", "back", "backward", "backwards"];

/// Whether a column with this plain name may tell of directions.
pub(super) fn may_tell(name: &str) -> bool {
    matches!(name, "type" | "direction")
        || ONE_WAY.contains(&name)
        || TWO_WAY.contains(&name)
        || name.starts_with("cost")
        || BACKWARDS.iter().any(|word| name.starts_with(word) || name.ends_with(word))
        || name == "rcost"
}

#[derive(Debug, Default)]
pub(crate) struct Direction {
    /// Whether every edge goes both ways, and whether its two ends have ids of their own.
    is_symmetric: bool,
    pub is_bipartite: bool,
    /// The columns that say whether an edge is directed, and whether it is one-way.
    kind: Option<usize>,
    pub(super) oneway: Option<usize>,
    /// The columns of the cost forwards and backwards. A negative one is no edge.
    pub(super) costs: Option<[usize; 2]>,
}

/// Whether Gephi's word for an edge says that it is undirected.
fn is_undirected(cell: Cell<'_>) -> Option<bool> {
    let Cell::Text(word) = cell else { return (cell == Cell::Missing).then_some(false) };
    ["directed", "undirected", "mutual"]
        .iter()
        .position(|kind| word.eq_ignore_ascii_case(kind))
        .map(|kind| kind > 0)
}

impl Direction {
    /// Takes the columns that tell of directions from the `others`.
    pub fn find(table: &Table, columns: &mut Columns, options: &ReadOptions) -> Result<Self> {
        let mut found = Self::default();
        if let Origin::Delimited { comments, .. } = &table.origin
            && let Some(first) = comments.first().and_then(|comment| comment.strip_prefix('%'))
        {
            let kind = first.split_whitespace().next();
            (found.is_symmetric, found.is_bipartite) =
                (matches!(kind, Some("sym" | "bip")), kind == Some("bip"));
        }
        let among = |columns: &[usize], name: &str| {
            columns.iter().copied().find(|&column| table.has_header && plain(&table.names[column]) == name)
        };
        let is_kind = |&column: &usize| {
            table
                .sample(column)
                .iter()
                .any(|word| !word.is_empty() && is_undirected(Cell::Text(word)).is_some())
        };
        let with = |role: usize| [&columns.others[..], columns.of[role].as_slice()].concat();
        found.kind = columns
            .others
            .iter()
            .copied()
            .find(|&column| among(&[column], "type").is_some() && is_kind(&column));
        let stated = options
            .oneway_column
            .as_ref()
            .map(|name| table.column_called(name).map_err(|fault| table.fault(fault)));
        let says_both =
            |&column: &usize| table.sample(column).iter().any(|word| word.eq_ignore_ascii_case("both"));
        found.oneway = stated
            .transpose()?
            .or_else(|| ONE_WAY.iter().chain(&TWO_WAY).find_map(|name| among(&columns.others, name)))
            .or_else(|| among(&columns.others, "direction").filter(says_both));
        let with_reverse = |ahead: usize| {
            let name = plain(&table.name(ahead));
            let mut names =
                BACKWARDS.iter().flat_map(|word| [format!("{word}{name}"), format!("{name}{word}")]);
            let back = names.find_map(|name| among(&columns.others, &name));
            Some([ahead, back.or(among(&columns.others, "rcost").filter(|_| name == "cost"))?])
        };
        found.costs =
            columns.of[WEIGHT].and_then(with_reverse).or_else(|| with_reverse(among(&with(WEIGHT), "cost")?));
        let told =
            [found.kind.as_slice(), found.oneway.as_slice(), found.costs.as_slice().as_flattened()].concat();
        columns.others.retain(|column| !told.contains(column));
        Ok(found)
    }

    /// Gives the graph, which has an edge for each row, its weights and its edges the other way.
    pub fn apply(
        &self,
        graph: &mut GraphData,
        table: &Table,
        weight: Option<usize>,
        options: &ReadOptions,
    ) -> Result<()> {
        let in_file = |fault| table.fault(fault);
        if let Some(costs) = self.costs {
            return both_costs(graph, table, costs, weight, options);
        }
        graph.weights = weight.map(|column| weights(table, column, options)).transpose()?;
        let kind_of = |cell: Cell<'_>| {
            is_undirected(cell).ok_or_else(|| {
                Fault::malformed(format!(
                    "the type {} is neither directed nor undirected; if types are not directions, say {} type",
                    shown(&*cell.text()),
                    options.flag("ignore-column")
                ))
            })
        };
        let kinds = self
            .kind
            .map(|column| table.map_rows(&[column], |view, row| kind_of(view.cell(row, 0))))
            .transpose()?;
        if self.is_symmetric
            || options.undirected
            || kinds.as_ref().is_some_and(|kinds| !kinds.contains(&false))
        {
            return graph.mirror().map_err(in_file);
        }
        let mut lacks_reverse = kinds.unwrap_or_default();
        if let Some(column) = self.oneway {
            lacks_reverse.resize(table.rows(), false);
            add_two_way_rows(&mut lacks_reverse, &graph.edges, table, column, options)?;
        }
        if lacks_reverse.contains(&true) {
            graph.add_reverses(|edge| lacks_reverse[edge]).map_err(in_file)
        } else {
            Ok(())
        }
    }
}

/// Marks the rows whose `oneway` is false and whose opposite is not listed. Some exporters list both directions of
/// such a road and some one, so those rows are refused unless the user named the column.
fn add_two_way_rows(
    lacks_reverse: &mut [bool],
    edges: &[[u32; 2]],
    table: &Table,
    column: usize,
    options: &ReadOptions,
) -> Result<()> {
    let (name, ignore) = (table.argument(column), options.flag("ignore-column"));
    let means_two_way = TWO_WAY.contains(&&*plain(&table.name(column)));
    let is_two_way = table.map_rows(&[column], |view, row| {
        Ok(match &*view.cell(row, 0).text().to_lowercase() {
            "both" => Some(true),
            "forward" => Some(false),
            "true" | "yes" | "t" | "y" | "1" => Some(means_two_way),
            "false" | "no" | "f" | "n" | "0" | "" => Some(!means_two_way),
            _ => None,
        })
    })?;
    let mut listed = edges.to_vec();
    listed.par_sort_unstable();
    let lacks_opposite = |&row: &usize| listed.binary_search(&[edges[row][1], edges[row][0]]).is_err();
    for row in (0..edges.len()).filter(|&row| is_two_way[row] != Some(false)).filter(lacks_opposite) {
        let problem = match is_two_way[row] {
            None => format!(
                "{} does not say whether the edge is one-way; write true or false, or say",
                shown(&table.texts(column, row..row + 1)[0])
            ),
            _ if options.oneway_column.is_none() => format!(
                "this edge is not one-way, but its opposite is not listed; say --oneway-column {name} to add such edges, or"
            ),
            _ => {
                lacks_reverse[row] = true;
                continue;
            }
        };
        let cause = format!("{problem} {ignore} {name} to read each row as one edge");
        return Err(table.fault_at(row, Fault::ambiguous(cause)));
    }
    Ok(())
}

/// Gives each row an edge in each direction whose cost is not negative.
fn both_costs(
    graph: &mut GraphData,
    table: &Table,
    costs: [usize; 2],
    weight: Option<usize>,
    options: &ReadOptions,
) -> Result<()> {
    let weight_columns = weight.map(|column| if column == costs[0] { costs } else { [column; 2] });
    let columns = [costs, weight_columns.unwrap_or(costs)].concat();
    let (numbers, reader) = (Numbers::of(table, &costs)?, WeightReader::of(table, &columns[2..], options)?);
    let ways = table.map_rows(&columns, |view, row| {
        let way =
            |way: usize| match numbers.require(view.cell(row, way), ["cost", "reverse cost"][way])?.real()
                < 0.0
            {
                true => Ok(None),
                false if weight.is_none() => Ok(Some(Number::Whole(1))),
                false => reader.read(view.cell(row, 2 + way)).map(Some),
            };
        Ok([way(0)?, way(1)?])
    })?;
    let (mut arcs, mut all) = (Vec::new(), Weights::new());
    for (row, [ahead, back]) in ways.into_iter().enumerate() {
        // A loop is one edge, and so is a road that costs the same both ways once every edge is to be mirrored.
        let is_one = ahead == back && (options.undirected || graph.edges[row][0] == graph.edges[row][1]);
        for (weight, is_back) in [(ahead, false), (back.filter(|_| !is_one), true)] {
            arcs.extend(weight.inspect(|&weight| all.push(weight)).map(|_| (row, is_back)));
        }
    }
    graph.select(&Vec::from_iter(arcs.iter().map(|&(row, _)| row)));
    graph.edges.iter_mut().zip(&arcs).filter(|(_, arc)| arc.1).for_each(|(edge, _)| edge.reverse());
    graph.weights = weight.map(|_| all);
    Ok(())
}
