//! A table with a point on each row: its set, its coordinates, and perhaps its label.

use super::{MAX_COORDINATES, SetData, SetOptions};
use crate::CostValues;
use crate::error::{ErrorKind, Fault, Result};
use crate::ids::{Coded, Id, Purpose, Side, Sort};
use crate::number::is_numeric;
use crate::roles::{Columns, Form, Kind, Role, Roles, are_generated};
use crate::source::Input;
use crate::table::{Numbers, Table};

const fn axis(name: &'static str, names: &'static [&'static str]) -> Role {
    Role::new(name, Kind::Number, names).flag("coordinate-columns").optional()
}

const ROLES: [Role; 5] = [
    Role::new("set", Kind::Id, &["set", "frame", "view", "sensor", "camera", "scan", "time"])
        .flag("set-column"),
    Role::new("label", Kind::Label, &["id", "name", "label", "item"]).flag("label-column").optional(),
    axis("x", &["x", "cx east easting"]),
    axis("y", &["y", "cy north northing"]),
    axis("z", &["z", "cz"]),
];
const LABEL: usize = 1;
const X: usize = 2;

fn roles(options: &SetOptions) -> Roles<'_> {
    let is_stated = !options.coordinate_columns.is_empty();
    let orders: &[&[usize]] =
        if is_stated { &[&[0]] } else { &[&[0, X], &[0, X, X + 1], &[0, X, X + 1, X + 2]] };
    let mut roles = Roles::new(
        "points",
        MAX_COORDINATES,
        &ROLES[..if is_stated { X } else { ROLES.len() }],
        orders,
        options,
    );
    let stated = options.coordinate_columns.iter().filter(|_| options.coordinate_columns != ["rest"]);
    roles.roles.extend(stated.map(|column| (axis("coordinate", &[]), Some(column.as_str()))));
    let other_format = |_: &str, start: &str| {
        let mut lines = start.lines().map(|line| line.split_whitespace().take(9).collect::<Vec<_>>());
        let is_sizes =
            |words: &Vec<&str>| words.len() == 1 && is_numeric(words[0]) && !words[0].contains(',');
        lines.next().filter(is_sizes).map(|_| {
            Fault::format(
                "it starts with one number, which is no point; for pairwise costs, say --format pairwise",
            )
        })
    };
    Roles {
        form: Form::Open,
        also_reads: |_| true,
        other_format,
        ..roles.given([&options.set_column, &options.label_column])
    }
}

pub(super) fn read(input: Input<'_>, options: &SetOptions) -> Result<SetData> {
    of_table(Table::read(input, &roles(options), options)?, options)
}

pub(super) fn of_table(table: Table, options: &SetOptions) -> Result<SetData> {
    let (table, columns) = roles(options).apply(table)?;
    let axes = axes(&table, &columns, options)?;
    let set_column = [(columns.required(0), "set")];
    let sets = Coded::of(&[Side::new(&table, &set_column)], Purpose::Ids)?;
    sets.require_all()?;
    let mut members = vec![Vec::new(); sets.len()];
    sets.codes[0].iter().enumerate().for_each(|(row, &set)| members[set as usize].push(row));
    let mut members: Vec<(Id<'_>, Vec<usize>)> =
        (0..sets.len()).map(|set| sets.id(set)).zip(members).collect();
    if sets.sort == Sort::Number || members.iter().all(|(name, _)| name.cell().text().parse::<f64>().is_ok())
    {
        // Times in nanoseconds may round to one float.
        let key = |name: &Id<'_>| {
            (
                name.cell().text().parse::<f64>().unwrap_or(0.0),
                if let Id::Whole(whole) = name { *whole } else { 0 },
            )
        };
        members.sort_by(|(one, _), (other, _)| {
            key(one).0.total_cmp(&key(other).0).then(key(one).1.cmp(&key(other).1))
        });
    }
    let longest = members.iter().map(|(_, rows)| rows.len()).max().unwrap_or(0);
    if members.len() < 2 {
        return Err(table.fault(Fault(
            ErrorKind::Truncated,
            "there must be points of at least two sets, but the file has 1".to_owned(),
        )));
    } else if members.len().saturating_mul(longest).saturating_mul(axes.len()) > MAX_COORDINATES {
        let cause =
            format!("padded to one size, the sets have more than the limit of {MAX_COORDINATES} coordinates");
        return Err(table.fault(Fault::limit(cause)));
    }
    let numbers = Numbers::of(&table, &axes)?;
    let points = table.map_batches(&axes, |view| {
        let coordinate =
            |(at, cell)| numbers.finite(cell, "coordinate").map_err(|fault| (at / view.width, fault));
        view.cells().enumerate().map(coordinate).collect::<Result<Vec<_>, _>>()
    })?;
    let (points, dimensions) = (points.concat(), axes.len());
    let padded = members.iter().flat_map(|(_, rows)| {
        let own = rows.iter().flat_map(|&row| &points[row * dimensions..][..dimensions]);
        own.copied().chain(std::iter::repeat(0.0)).take(longest * dimensions)
    });
    let mut data =
        SetData::new(true, [members.len(), longest, dimensions], CostValues::F64(padded.collect()));
    let labels = columns.of[LABEL].map(|column| table.texts(column, 0..table.rows()));
    data.labels = labels.map(|labels| {
        members.iter().map(|(_, rows)| rows.iter().map(|&row| labels[row].clone()).collect()).collect()
    });
    data.sets =
        Some(members.into_iter().map(|(name, rows)| (name.into_text().into_owned(), rows.len())).collect());
    data.notes.clone_from(&table.notes);
    Ok(data)
}

/// The columns of the coordinates. Another column of numbers could be a further one.
fn axes(table: &Table, columns: &Columns, options: &SetOptions) -> Result<Vec<usize>> {
    let (named, others) =
        (Vec::from_iter(columns.of[X..].iter().flatten().copied()), columns.other_numbers(table));
    let are_counted = || {
        table.has_header && are_generated(&Vec::from_iter(others.iter().map(|&column| &table.names[column])))
    };
    let axes = match &options.coordinate_columns[..] {
        [rest] if rest == "rest" => columns.others.clone(),
        [_, ..] => named,
        [] if named.is_empty() && (others.len() == 1 || (are_counted() && !columns.is_by_position[0])) => {
            others
        }
        [] => {
            let all: Vec<_> =
                named.iter().chain(&others).take(20).map(|&column| table.argument(column)).collect();
            let advice = format!(
                "name the coordinates, as in --coordinate-columns {}, or say --coordinate-columns rest for all",
                all.join(",")
            );
            if named.is_empty() && !others.is_empty() {
                return Err(table.fault(Fault::ambiguous(format!(
                    "nothing says which columns are the coordinates; {advice}"
                ))));
            }
            Columns::refuse(table, &others, "one of the coordinates", |_| advice.clone())?;
            named
        }
    };
    if axes.is_empty() {
        Err(table.fault(Fault::malformed("there is no column of coordinates")))
    } else {
        Ok(axes)
    }
}
