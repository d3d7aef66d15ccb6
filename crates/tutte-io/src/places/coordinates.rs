//! Vertices' positions: DIMACS's `v id x y`, or a table of ids and two numbers.

use std::path::Path;

use super::{Noted, Places, VERTEX, partial_sense};
use crate::Ids;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::format::extension;
use crate::table::{Cell, Comments, Delimiter, WHOLE_SENSE, each_row, listing, names, open_table, sample};
use crate::text::Text;

const LONGITUDE: &[&str] = &["lon", "lng", "long", "longitude"];
const LATITUDE: &[&str] = &["lat", "latitude"];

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
pub fn read_coordinates(path: &Path, ids: &Ids) -> Result<Noted<Positions>> {
    let mut text = Text::open(path)?;
    let is_problem = |cells: &[Cell<'_>]| matches!(cells, [p, aux, ..] if **p == *b"p" && **aux == *b"aux");
    let declares = sample(text.block()?, Delimiter::Spaces).iter().any(|row| is_problem(&row.cells));
    let mut found = Found { ids, points: vec![None; ids.len()] };
    let lon_lat = match declares || extension(&text.name) == "co" {
        true => dimacs(&mut text, &mut found).map(|()| false)?,
        false => table(&mut text, &mut found)?,
    };
    let missing = |vertex| format!("vertex {} has no coordinates", shown(ids.name(vertex).as_bytes()));
    let point = |(vertex, point): (usize, Option<_>)| {
        point.ok_or_else(|| text.file_error(ErrorKind::Truncated, missing(vertex)))
    };
    let points = found.points.into_iter().enumerate().map(point).collect::<Result<_>>()?;
    Ok(Noted::new(Positions { points, lon_lat }, text))
}

struct Found<'a> {
    ids: &'a Ids,
    points: Vec<Option<[f64; 2]>>,
}

impl Found<'_> {
    fn add(&mut self, id: &[u8], position: [&[u8]; 2]) -> Result<(), Fault> {
        let position = [coordinate(position[0])?, coordinate(position[1])?];
        let vertex = Places::Graph(self.ids).of_cell(id)?;
        match self.points[vertex as usize].replace(position) {
            Some(earlier) if earlier != position => {
                Err(Fault::malformed(format!("vertex {} has two positions", shown(id))))
            }
            _ => Ok(()),
        }
    }
}

/// Its decimal mark is a point or a comma.
fn coordinate(cell: &[u8]) -> Result<f64, Fault> {
    let number = String::from_utf8_lossy(cell).trim().replace(',', ".").parse::<f64>().ok();
    let wrong = || Fault::malformed(format!("the coordinate {} is not a finite number", shown(cell)));
    number.filter(|number| number.is_finite()).ok_or_else(wrong)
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
                found.add(id, position).map_err(|fault| line.place(fault))?;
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

/// The columns of the id and the two coordinates, and whether those are longitudes and latitudes.
fn header(cells: &[Cell<'_>]) -> Option<([usize; 3], bool)> {
    let first = |names: &[&str]| names::first(cells, names);
    let (x, y, lon_lat) = match (first(LONGITUDE), first(LATITUDE)) {
        (Some(x), Some(y)) => (x, y, true),
        _ => (first(&["x"])?, first(&["y"])?, false),
    };
    let id = first(VERTEX).or_else(|| (0..cells.len()).find(|at| ![x, y].contains(at)))?;
    Some(([id, x, y], lon_lat))
}

fn table(text: &mut Text<'_>, found: &mut Found<'_>) -> Result<bool> {
    let sense = |cells: &[Cell<'_>]| match cells {
        [_, x, y] if coordinate(x).and(coordinate(y)).is_ok() => WHOLE_SENSE,
        _ => partial_sense(cells, Places::Graph(found.ids)),
    };
    let is_vertex = Places::Graph(found.ids).knows();
    let (dialect, named) =
        open_table(text, Comments::Unless(&is_vertex), sense, |cells| Some((header(cells)?, cells.len())))?;
    let (named, width) = named.unzip();
    each_row(text, dialect, |cells, _| {
        if let Some(width) = width.filter(|&width| cells.len() > width) {
            return Err(Fault::malformed(format!(
                "the header has {width} cells; this is {}",
                listing(cells)
            )));
        }
        let columns = named.map(|(columns, _)| columns).or((cells.len() == 3).then_some([0, 1, 2]));
        let Some([Some(id), Some(x), Some(y)]) =
            columns.map(|columns| columns.map(|column| cells.get(column)))
        else {
            let cause =
                "a line must have three cells, the vertex's id, x and y, unless a header names those three";
            return Err(Fault::malformed(format!("{cause}; this is {}", listing(cells))));
        };
        match found.add(id, [x, y]) {
            // An edge list cannot name a vertex that has no edges.
            Err(Fault(ErrorKind::OutOfRange, _)) => Ok(()),
            added => added,
        }
    })?;
    Ok(named.is_some_and(|(_, lon_lat)| lon_lat))
}
