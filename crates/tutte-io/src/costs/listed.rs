//! Tables that are no matrix of costs, though they would parse as one. Most list a pair and its cost on each row.

use foldhash::HashSet;

use super::table::costs;
use super::{CostData, CostOptions};
use crate::MAX_EDGES;
use crate::error::{Fault, Result, shown};
use crate::ids::{Coded, Id, Purpose, Side};
use crate::number::numeral;
use crate::roles::{Columns, Kind, Role, Roles, SAY_LABELS, is_id_name, is_label, plain};
use crate::source::Input;
use crate::table::Table;

const PAIR: [Role; 3] = [
    Role::new("row", Kind::Id, &["row", "i source from"]).flag("row-column"),
    Role::new("column", Kind::Id, &["column col", "j target to"]).flag("column-column"),
    Role::new("cost", Kind::Number, &["cost", "weight distance value score"]).flag("cost-column"),
];

/// The first rows, in which a list shows that its pairs repeat their members.
const SAMPLED: usize = 10_000;

const COULD_LIST: &str =
    "the table could list a pair and its cost on each row; if so, say --row-column 1 --column-column 2";

/// OR-Library's format starts with a lone size above a row of costs.
pub(super) fn other_format(_: &str, start: &str) -> Option<Fault> {
    let mut lines =
        start.lines().map(|line| line.split_whitespace().take(2).map(numeral).collect::<Vec<_>>());
    matches!((&lines.next()?[..], &lines.next()?[..]), ([Some(_)], [Some(_), Some(_)])).then(|| {
        Fault::format("it starts with one number above its costs; if that is their size, say --format orlib")
    })
}

/// Whether the names of these columns say that the table lists pairs. One that only looks like such a list is refused.
pub(super) fn is_list(table: &Table, columns: &[usize]) -> Result<bool> {
    let names: Vec<String> = columns.iter().take(5).map(|&column| plain(&table.name(column))).collect();
    let advice = "say --row-column, --column-column and --cost-column";
    let is_text = |at: usize| table.is_numeric(columns[at]) == Some(false);
    // One word alone may be a mark for a forbidden pair.
    let has_words = |at: usize| {
        let cells = table.sample(columns[at]);
        cells.iter().all(|cell| is_label(cell)) && cells.iter().any(|cell| *cell != cells[0])
    };
    let cause = match Vec::from_iter(names.iter().map(String::as_str))[..] {
        [_, _, "cost"]
        | ["row" | "i", "col" | "column" | "j", _]
        | ["source" | "from", "target" | "to", _] => return Ok(true),
        [_, _, _]
            if columns.iter().map(|&column| is_id_name(&table.name(column))).eq([true, true, false]) =>
        {
            return Ok(true);
        }
        ["problem", "row", "column", "cost"] => {
            "the table lists the pairs of several problems; give each a file of its own".to_owned()
        }
        [_, _, _, ..] if columns.iter().any(|&column| plain(&table.name(column)) == "cost") => {
            format!("with a column `cost`, the table could list a pair on each row; if so, {advice}")
        }
        [_, _, _] if (0..2).all(has_words) && !is_text(2) => return Ok(true),
        ["row" | "i", "col" | "column" | "j"] | ["source" | "from", "target" | "to"] => {
            "the table could list pairs, and lacks their costs; if so, add a column `cost`".to_owned()
        }
        [_, _, "weight" | "distance" | "value" | "score"] => COULD_LIST.to_owned(),
        [_, _, _]
            if (is_text(1) && !is_text(2))
                || are_pairs([0, 1, 2].map(|at| table.texts(columns[at], 0..SAMPLED))) =>
        {
            COULD_LIST.to_owned()
        }
        _ => return Ok(false),
    };
    Err(table.fault(doubt(&cause)))
}

fn doubt(cause: &str) -> Fault {
    Fault::ambiguous(format!("{cause} or, if it is a matrix, {SAY_LABELS}"))
}

/// Refuses an array of three columns that looks like a list.
pub(super) fn refuse_array(data: &CostData) -> Result<(), Fault> {
    let [rows, 3] = data.shape[..] else { return Ok(()) };
    let column = |at: usize| {
        (0..rows.min(SAMPLED)).map(|row| data.values.get(3 * row + at).real().to_string()).collect()
    };
    if data.forbidden.iter().all(|place| place % 3 == 2) && are_pairs([0, 1, 2].map(column)) {
        Err(doubt(COULD_LIST))
    } else {
        Ok(())
    }
}

/// Reads a data frame whose index has two levels, and whose one column is the costs.
pub(super) fn of_series(table: Table, columns: [usize; 3], options: &CostOptions) -> Result<CostData> {
    let [row_column, column_column, cost_column] = columns.map(|column| Some((column + 1).to_string()));
    of_table(table, &CostOptions { row_column, column_column, cost_column, ..options.clone() })
}

fn roles(options: &CostOptions) -> Roles<'_> {
    Roles::new("pairs", MAX_EDGES, &PAIR, &[&[0, 1, 2]], options).given(options.list_columns())
}

/// Reads a table that is known to list pairs.
pub(super) fn read(input: Input<'_>, options: &CostOptions) -> Result<CostData> {
    if options.labels.is_some() {
        return Err(
            Fault::format("--labels is for a matrix, and not for a list of pairs").at(&input.name, None)
        );
    }
    of_table(Table::read(input, &roles(options), options)?, options)
}

pub(super) fn of_table(table: Table, options: &CostOptions) -> Result<CostData> {
    let (table, columns) = roles(options).apply(table)?;
    if !columns.is_sure[2] {
        Columns::refuse(&table, &columns.other_numbers(&table), "the costs", |column| {
            format!("say --cost-column {column}")
        })?;
    }
    let [rows, of_columns] = [0, 1].map(|side| numbered(&table, columns.required(side), PAIR[side].name));
    let ((row_labels, rows), (column_labels, of_columns)) = (rows?, of_columns?);
    let pairs: Vec<[u32; 2]> = rows.into_iter().zip(of_columns).map(Into::into).collect();
    let (values, forbidden) = costs(&table, &[columns.required(2)], options, |_| None)?;
    let data = CostData { forbidden, notes: table.notes.clone(), ..CostData::new(values) };
    let data = data.into_sparse([row_labels.len(), column_labels.len()], &pairs, PartialEq::eq).map_err(
        |repeat| {
            let ([earlier, later], [row, column]) =
                (repeat.places, pairs[repeat.places[0]].map(|index| index as usize));
            let pair = format!("of {} and {}", shown(&row_labels[row]), shown(&column_labels[column]));
            let earlier = table
                .line(earlier)
                .map_or_else(|| format!("row {}", earlier + 1), |line| format!("line {line}"));
            table.fault_at(later, repeat.fault(&pair, &earlier))
        },
    )?;
    Ok(CostData { labels: [Some(row_labels), Some(column_labels)], ..data })
}

/// A column's different ids, and each cell's place among them. Whole numbers ascend, and other ids stand as they first appear.
fn numbered(table: &Table, column: usize, what: &'static str) -> Result<(Vec<String>, Vec<u32>)> {
    let columns = [(column, what)];
    let coded = Coded::of(&[Side::new(table, &columns)], Purpose::Ids)?;
    let (ids, mut order) = (coded.ids()?, Vec::from_iter(0..coded.len()));
    let whole = |code: usize| if let Id::Whole(whole) = ids.id(code) { Some(whole) } else { None };
    if order.iter().all(|&code| whole(code).is_some()) {
        order.sort_by_cached_key(|&code| whole(code));
    }
    let mut places = vec![0; order.len()];
    (0..).zip(&order).for_each(|(place, &code)| places[code] = place);
    Ok((
        order.iter().map(|&code| ids.name(code)).collect(),
        coded.codes[0].iter().map(|&code| places[code as usize]).collect(),
    ))
}

/// Whether the first two columns repeat their cells, no pair of them is there twice, and a matrix would hardly be so by chance.
fn are_pairs([first, second, third]: [Vec<String>; 3]) -> bool {
    let (rows, sides) = (first.len(), [&first, &second]);
    let distinct = sides.map(|side| HashSet::from_iter(side).len());
    let numbers = |cells: &[String]| Vec::from_iter(cells.iter().filter_map(|cell| cell.parse::<f64>().ok()));
    let (ids, costs) = ([numbers(&first), numbers(&second)].concat(), numbers(&third));
    let greatest = |numbers: &[f64]| numbers.iter().copied().fold(0.0, f64::max);
    let has_runs = sides.iter().zip(distinct).any(|(side, count)| side.chunk_by(String::eq).count() == count);
    let are_costs_unlike = costs.iter().any(|cost| cost.fract() != 0.0)
        || !(greatest(&ids) / 3.0..=greatest(&ids) * 3.0).contains(&greatest(&costs));
    rows > 3
        && ids.iter().all(|id| id.fract() == 0.0)
        && distinct.iter().all(|&count| count < rows)
        && (distinct.iter().all(|&count| 3 * count <= 2 * rows) && (has_runs || are_costs_unlike)
            || rows * rows >= 12 * distinct[0] * distinct[1])
        && first.iter().zip(&second).collect::<HashSet<_>>().len() == rows
}
