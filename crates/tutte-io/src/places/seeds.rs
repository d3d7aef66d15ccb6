//! Seeds for personalised PageRank: a table of sets, vertices and weights.

use std::path::Path;

use super::{Noted, Places};
use crate::error::{Fault, Result};
use crate::ids::{Coded, Purpose, Side};
use crate::number::WeightRule;
use crate::roles::{Columns, Kind, Role, count_from, is_row_number};
use crate::source::Input;
use crate::table::Numbers;
use crate::{Ids, Labelling, TableOptions};

const ROLES: [Role; 3] = [
    Role::new("set", Kind::Id, &["set", "seedset", "group", "query", "user", "topic"]).optional(),
    Role::new("vertex", Kind::Vertex, &["vertex", "node", "seed", "item", "id", "name", "cell"]),
    Role::new("weight", Kind::Number, &["weight", "score"]).optional(),
];

/// Seeds as a file gave them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SeedData {
    /// Each seed's vertex and weight.
    pub seeds: Vec<(u32, f64)>,
    /// Each seed's set, unless they are all one set.
    pub sets: Option<Labelling>,
}

/// Reads `[set] vertex [weight]` on each line, or a table whose header names those columns.
pub fn read_seeds(path: &Path, ids: &Ids, options: &TableOptions) -> Result<Noted<SeedData>> {
    let places = Places::Graph(ids);
    let (table, columns) =
        places.read(Input::open(path)?, "seeds", &ROLES, &[&[1], &[1, 2], &[0, 1], &[0, 1, 2]], options)?;
    let give =
        |role: &'static str| move |column: &str| format!("say {} {role}={column}", options.flag("column"));
    // pandas writes a series of weights as an index of vertices and a column.
    let is_meant = |&index: &usize| {
        let cells = table.sample(index);
        count_from(&cells) != Some(0) && cells.iter().all(|cell| ids.may_name(cell))
    };
    if let Some(index) = table.index.first().copied().filter(is_meant)
        && columns.is_by_position[1]
        && columns.of[1] != Some(index)
    {
        let [index, own] =
            [index, columns.required(1)].map(|column| give("vertex")(&(column + 1).to_string()));
        let cause = format!("the index could be the vertices; if so {index}, and else {own}");
        return Err(table.fault(Fault::ambiguous(cause)));
    }
    if columns.of[2].is_none() {
        Columns::refuse(&table, &columns.other_numbers(&table), "the weights", give("weight"))?;
    }
    if columns.of[0].is_none() {
        // Sets have several seeds, so a column whose cells all differ only describes its vertices.
        let repeats = |cells: Vec<String>| cells.iter().collect::<foldhash::HashSet<_>>().len() < cells.len();
        let is_first = |column: usize| column < columns.required(1) && !is_row_number(&table.name(column));
        let may_be_sets = |&column: &usize| {
            !table.is_empty(column)
                && (is_first(column)
                    || (table.is_numeric(column) != Some(true) && repeats(table.sample(column))))
        };
        Columns::refuse(
            &table,
            &Vec::from_iter(columns.others.iter().copied().filter(may_be_sets)),
            "the sets",
            give("set"),
        )?;
    }
    let vertices = places.in_columns(&table, &[columns.required(1)])?;
    let mut seeds: Vec<(u32, f64)> = vertices.into_iter().map(|vertex| (vertex, 1.0)).collect();
    if let Some(column) = columns.of[2] {
        let numbers = Numbers::of(&table, &[column])?;
        let weights = table.map_rows(&[column], |view, row| {
            let cell = view.cell(row, 0);
            WeightRule::default().check(numbers.require(cell, "weight")?, || cell.text().into_owned())
        })?;
        seeds.iter_mut().zip(weights).for_each(|(seed, weight)| seed.1 = weight.real());
    }
    let sets = columns.of[0].map(|column| {
        let column = [(column, "set")];
        let sets = Coded::of(&[Side::new(&table, &column)], Purpose::Shown)?;
        sets.require_all().map(|()| sets.into_labelling())
    });
    Ok(Noted { data: SeedData { seeds, sets: sets.transpose()? }, notes: table.notes })
}
