//! An edge list's roles, and the other columns that could change an answer.

use super::direction;
use crate::error::{Fault, Result, listing, shown};
use crate::number::{is_numeric, numeral};
use crate::roles::{Columns, Form, Kind, Role, Roles, count_from, is_measure};
use crate::table::{Table, npy};
use crate::{MAX_EDGES, ReadOptions};

/// The names of the two ends go together rank by rank.
pub(crate) const SOURCE: &[&str] =
    &["source from src origin", "u init sender parent follower citing pickup von", "start"];
pub(crate) const TARGET: &[&str] = &[
    "target to dst destination dest",
    "v term receiver recipient child followee cited dropoff nach",
    "end goal",
];

const ROLES: [Role; 4] = [
    Role::new("source", Kind::Id, SOURCE).flag("source-column"),
    Role::new("target", Kind::Id, TARGET).flag("target-column"),
    Role::new("weight", Kind::Number, &["weight cost length distance", "dist w"]).flag("weight").optional(),
    Role::new("label", Kind::Label, &[]).flag("edge-labels").optional(),
];
pub(super) const WEIGHT: usize = 2;
pub(super) const LABEL: usize = 3;

pub(crate) fn roles(options: &ReadOptions) -> Roles<'_> {
    let orders: &[&[usize]] = if options.unweighted { &[&[0, 1]] } else { &[&[0, 1], &[0, 1, WEIGHT]] };
    let mut roles = Roles::new("edges", MAX_EDGES, &ROLES, orders, options);
    roles = roles.given([
        &options.source_column,
        &options.target_column,
        &options.weight_column,
        &options.label_column,
    ]);
    if options.unweighted {
        roles.roles[WEIGHT] = (Role::new("weight", Kind::Label, &[]).optional(), None);
    }
    // The pattern of a match has the graph's flags, and so needs its own for these.
    if !options.flag_prefix.is_empty() {
        roles.roles[..2].iter_mut().for_each(|(role, _)| role.flag = None);
    }
    let reads_all = options.refuses_unused_text || options.oneway_column.is_some();
    Roles {
        form: Form::Open,
        also_reads: if reads_all { |_| true } else { direction::may_tell },
        other_format,
        is_ragged: options.unweighted || options.label_column.is_some(),
        ..roles
    }
}

/// Why text is no edge list, though it might parse as one.
fn other_format(comment: &str, start: &str) -> Option<Fault> {
    let begins =
        |text: &str, mark: &str| text.get(..mark.len()).is_some_and(|head| head.eq_ignore_ascii_case(mark));
    let first =
        start.lines().take(1000).find(|line| !(*line == "c" || line.starts_with("c "))).unwrap_or_default();
    let words: Vec<_> = first.split_whitespace().take(5).collect();
    let (what, format) = match words[..] {
        _ if begins(comment, "%%MatrixMarket") => ("a Matrix Market file", Some("mtx")),
        ["p", _, vertices, edges] if is_numeric(vertices) && is_numeric(edges) => {
            ("a DIMACS file", Some("dimacs"))
        }
        ["t", vertices, edges] if is_numeric(vertices) && is_numeric(edges) && start.contains("\nv ") => {
            ("a labelled graph", Some("labelled"))
        }
        ["type", "octile"] => ("a Moving AI map", Some("map")),
        _ if begins(first, "<NUMBER OF") => ("a TNTP network", Some("tntp")),
        _ if begins(first, "<?xml") || begins(first, "<graphml") => {
            ("XML", start.contains("<graphml").then_some("graphml"))
        }
        _ if begins(first, "<!DOCTYPE") || begins(first, "<html") => ("a web page", None),
        _ if begins(first, "*vertices") || begins(first, "*network") => ("a Pajek file", None),
        ["graph" | "digraph" | "strict", .., "{" | "["] => ("DOT or GML", None),
        _ if first.starts_with("{\"") || first.starts_with("[{") || ["{", "["].contains(&first.trim()) => {
            ("JSON", None)
        }

        _ => return None,
    };
    let advice = format.map_or("save it as a plain edge list, or as GraphML".to_owned(), |format| {
        format!("say --format {format}")
    });
    Some(Fault::format(format!("this is {what}; {advice}")))
}

const ADJACENCY: &str = "an adjacency matrix, which is read only from a sparse .npz or an .mtx";

/// Whether a table is square with zeros on its diagonal, as the adjacency matrix of a graph without loops is.
fn is_hollow_square(table: &Table) -> bool {
    let is_zero = |at: usize| table.texts(at, at..at + 1)[0].parse() == Ok(0.0);
    table.rows() == table.width && table.width > 2 && (0..table.width).all(is_zero)
}

/// An array of edges has one in each row or, as PyTorch Geometric's has, in each column.
pub(super) fn table_of_array(array: npy::Array, file: &str, options: &ReadOptions) -> Result<Table, Fault> {
    let is_stated = options.source_column.is_some() || options.target_column.is_some();
    let (rows, columns) = match array.shape[..] {
        [rows, columns] if !is_stated => (rows, columns),
        _ => return array.into_table(file, options),
    };
    if rows == 2 && columns > 3 {
        let both = array.into_arrow();
        return Ok(npy::table_of_columns(
            file,
            &[both.slice(0, columns), both.slice(columns, columns)],
            options,
        ));
    }
    let table = array.into_table(file, options)?;

    let other = match (rows, columns) {
        (2, 2 | 3) => "an edge in each column, and then needs transposing",
        _ if rows == columns && (rows > 3 || is_hollow_square(&table)) => ADJACENCY,
        _ => return Ok(table),
    };
    Err(Fault::ambiguous(format!(
        "an array of {rows} × {columns} could be {other}; if it has an edge in each row, say --source-column 1"
    )))
}

/// Whether these look like Unix times from 1985 to 2033, in seconds or in a finer unit.
fn are_times(cells: &[String]) -> bool {
    let values: Vec<f64> = cells.iter().filter_map(|cell| cell.parse().ok()).collect();
    let are_in = |unit: f64| {
        values.iter().all(|value| (5e8..2e9).contains(&(value / unit)))
            && values.iter().any(|value| (value / unit - 1e9).abs() > 1e3)
    };
    values.len() == cells.len() && [1.0, 1e3, 1e6, 1e9].into_iter().any(are_in)
}

pub(super) fn refuse_doubts(table: &Table, columns: &Columns, options: &ReadOptions) -> Result<()> {
    let [sources, targets] = [0, 1].map(|end| table.sample(columns.required(end)));
    let ends_are_placed = columns.is_by_position[0] && columns.is_by_position[1];
    let name_ends = || {
        let roles = roles(options);
        format!(
            "name the ends with {} and {}",
            roles.roles[0].0.advice(options),
            roles.roles[1].0.advice(options)
        )
    };
    let placed_weight = columns.of[WEIGHT].filter(|_| columns.is_by_position[WEIGHT]);
    let third = placed_weight.or(columns.others.first().copied()).filter(|_| ends_are_placed);
    if let Some((column, cells)) = third.map(|column| (column, table.sample(column))) {
        let is_word = |cell: &&String| !cell.is_empty() && !is_numeric(cell);
        let is_an_end = |cell: &String| sources.contains(cell) || targets.contains(cell);
        let is_arrow =
            !targets[0].contains(char::is_alphanumeric) && targets.iter().all(|target| *target == targets[0]);
        let is_ragged = || (column..table.width).any(|column| table.sample(column).contains(&String::new()));
        // pandas writes its index first when it writes no header.
        let is_index = sources.len() > 2
            && count_from(&sources) == Some(0)
            && table.delimiter().is_some_and(|mark| mark != ' ');
        if table.delimiter() == Some(' ') && cells.iter().any(|cell| is_word(&cell)) && is_ragged() {
            let row = cells.iter().position(|cell| is_word(&cell)).unwrap_or(0);
            let cause = format!(
                "the rows have different numbers of cells, and the third here is {}; quote ids that have spaces",
                shown(&cells[row])
            );
            return Err(table.fault_at(row, Fault::ambiguous(cause)));
        } else if is_arrow {
            let cause = format!("the second cell, {}, is no vertex; {}", shown(&targets[0]), name_ends());
            return Err(table.fault_at(0, Fault::ambiguous(cause)));
        } else if !table.has_header && is_hollow_square(table) {
            return Err(
                table.fault(Fault::ambiguous(format!("the table could be {ADJACENCY}; {}", name_ends())))
            );
        } else if cells.iter().filter(is_word).any(is_an_end) {
            Columns::refuse(table, &[column], "an end of each edge", |_| name_ends())?;
        } else if is_index && !targets.iter().any(|target| sources.contains(target)) {
            return Err(table.fault(Fault::ambiguous(format!(
                "the first column counts from 0, so it could number the rows; {}",
                name_ends()
            ))));
        }
    }
    let weigh = |column: &str| format!("say --weight {column} or --unweighted");
    if let Some(column) = placed_weight.filter(|&column| are_times(&table.sample(column))) {
        Columns::refuse(table, &[column], "Unix times", weigh)?;
    } else if columns.of[WEIGHT].is_none() && !options.unweighted {
        Columns::refuse(table, &columns.other_numbers(table), "the weights", weigh)?;
        let has_units = |&column: &usize| {
            let cells = table.sample(column);
            2 * cells.iter().filter(|cell| is_measure(cell)).count() > cells.len()
        };
        let measures: Vec<_> = columns.others.iter().copied().filter(has_units).collect();
        Columns::refuse(table, &measures, "the weights", |_| "write it as plain numbers".to_owned())?;
    }
    if options.refuses_unused_text && columns.of[LABEL].is_none() {
        let texts: Vec<_> = columns
            .others
            .iter()
            .copied()
            .filter(|&column| table.is_numeric(column) == Some(false))
            .collect();
        Columns::refuse(table, &texts, "the edges' labels", |column| format!("say --edge-labels {column}"))?;
    }
    // Otherwise a row of units or of further names would be an edge.
    let is_odd = |cells: &[String]| {
        cells.len() > 3
            && numeral(&cells[0]).is_none()
            && cells[1..].iter().all(|cell| numeral(cell).is_some())
    };
    if table.has_header
        && options.compare.is_none()
        && is_odd(&sources)
        && is_odd(&targets)
        && !is_numeric(&sources[0])
    {
        let cause = format!(
            "{} could be a second row of the header; remove it or, if it is an edge, say --compare text",
            listing([&sources[0], &targets[0]])
        );
        return Err(table.fault_at(0, Fault::ambiguous(cause)));
    }
    Ok(())
}
