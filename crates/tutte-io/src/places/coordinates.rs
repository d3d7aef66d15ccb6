//! Vertices' positions: DIMACS's `v id x y`, or a table of ids and two numbers.

use std::path::Path;

use super::{Noted, Places, VERTEX};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::roles::{Kind, Role};
use crate::source::Input;
use crate::table::{Cell, Numbers};
use crate::text::Text;
use crate::{DecimalMark, Ids, TableOptions};

/// A table may list other vertices too, so its ids need not be known.
const ROLES: [Role; 3] = [
    VERTEX,
    Role::new("x", Kind::Number, &["lon lng long longitude", "x"]),
    Role::new("y", Kind::Number, &["lat latitude", "y"]),
];

/// Where a graph's vertices are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Positions {
    /// Each vertex's x and y, or longitude and latitude.
    pub points: Vec<[f64; 2]>,
    /// Whether the file's header calls them longitudes and latitudes.
    pub lon_lat: bool,
}

/// Reads a position for every vertex: from a DIMACS `.co` file, from `id x y` on each line, or from a
/// table whose header names those columns. A table may list other vertices too.
pub fn read_coordinates(path: &Path, ids: &Ids, options: &TableOptions) -> Result<Noted<Positions>> {
    let mut input = Input::open(path)?;
    let is_dimacs = input.extension == "co"
        || input.first_words(200)?.iter().any(|words| words.starts_with(&["p", "aux"].map(String::from)));
    let (name, mut found) = (input.name.clone(), Found { ids, points: vec![None; ids.len()] });
    let (lon_lat, notes) = match is_dimacs {
        true => dimacs(&mut Text::new(input, options), &mut found).map(|()| (false, Vec::new()))?,
        false => table(input, &mut found, options)?,
    };
    let missing = |vertex| {
        Fault(ErrorKind::Truncated, format!("vertex {} has no coordinates", shown(ids.name(vertex))))
            .at(&name, None)
    };
    let points =
        found.points.into_iter().enumerate().map(|(vertex, point)| point.ok_or_else(|| missing(vertex)));
    Ok(Noted { data: Positions { points: points.collect::<Result<_>>()?, lon_lat }, notes })
}

struct Found<'a> {
    ids: &'a Ids,
    points: Vec<Option<[f64; 2]>>,
}

impl Found<'_> {
    fn add(&mut self, vertex: u32, position: [f64; 2]) -> Result<(), Fault> {
        match self.points[vertex as usize].replace(position) {
            Some(earlier) if earlier != position => Err(Fault::malformed(format!(
                "vertex {} has two positions",
                shown(self.ids.name(vertex as usize))
            ))),
            _ => Ok(()),
        }
    }
}

fn dimacs(text: &mut Text<'_>, found: &mut Found<'_>) -> Result<()> {
    while let Some(mut line) = text.content(b"cC#%")? {
        match line.required("the kind of line")? {
            b"p" | b"P" => {
                (0..3).try_for_each(|_| line.required("part of `p aux sp co VERTICES`").map(drop))?;
                let (declared, vertices) = (line.vertex_count()?, found.ids.len());
                if declared != vertices {
                    return Err(line
                        .malformed(format!("it is for {declared} vertices, but the graph has {vertices}")));
                }
            }
            b"v" | b"V" => {
                let (id, position) = (line.required("a vertex")?, [line.required("x")?, line.required("y")?]);
                let [id, x, y] = [id, position[0], position[1]].map(String::from_utf8_lossy);
                let number =
                    |word: &str| Numbers { mark: DecimalMark::Point }.finite(Cell::Text(word), "coordinate");
                let mut add = || {
                    found.add(
                        Places::Graph(found.ids).of_cell(Cell::Text(&id), None)?,
                        [number(&x)?, number(&y)?],
                    )
                };
                add().map_err(|fault| line.place(fault))?;
            }
            other => {
                return Err(
                    line.malformed(format!("the line must start with `p`, `v` or `c`, not {}", shown(other)))
                );
            }
        }
        line.finish()?;
    }
    Ok(())
}

/// Returns whether the header names longitudes and latitudes, and the notes.
fn table(input: Input<'_>, found: &mut Found<'_>, options: &TableOptions) -> Result<(bool, Vec<String>)> {
    let (table, columns) =
        Places::Graph(found.ids).read(input, "coordinates", &ROLES, &[&[0, 1, 2]], options)?;
    let own = [0, 1, 2].map(|role| columns.required(role));
    let (numbers, ids) = (Numbers::of(&table, &own[1..])?, found.ids);
    let points = table.map_rows(&own, |view, row| {
        let coordinate = |axis: usize| numbers.finite(view.cell(row, axis), "coordinate");
        // An edge list cannot name a vertex that has no edges.
        ids.look_up(view.cell(row, 0), options.compare)?
            .map(|vertex| Ok((vertex as u32, [coordinate(1)?, coordinate(2)?])))
            .transpose()
    })?;
    for (row, (vertex, point)) in
        points.into_iter().enumerate().filter_map(|(row, point)| Some((row, point?)))
    {
        found.add(vertex, point).map_err(|fault| table.fault_at(row, fault))?;
    }
    let is_angle = |axis: usize| {
        ROLES[axis].names[0]
            .split(' ')
            .any(|name| crate::roles::plain(&table.name(own[axis])).starts_with(name))
    };
    Ok((is_angle(1) && is_angle(2), table.notes))
}
