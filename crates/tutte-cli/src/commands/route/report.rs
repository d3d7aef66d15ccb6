//! Routes as a table, as JSON and as a file.

use anyhow::Result;
use ndarray::ArrayView1;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{Device, Paths, RouteMethod, Routes, SearchStatus};
use tutte_io::CellType::Text;
use tutte_io::Places;

use crate::file::{Kind, OutputFile};
use crate::method::Method;
use crate::output::{Seconds, Streamed, print, print_json, table};
use crate::per_vertex::TABLE_ROWS;
use crate::rows::{cell_type, write_rows};
use crate::search::Cost;
use crate::terminal::printable;

/// The vertices that a table of several routes shows at each end of a long path.
const PATH_ENDS: usize = 3;

pub struct Found<'a, D> {
    /// Those that were answered, of so many asked.
    pub pairs: &'a [[u32; 2]],
    asked: usize,
    costs: Vec<D>,
    pub paths: Option<Vec<Vec<u32>>>,
    places: Places<'a>,
    status: SearchStatus,
    method: RouteMethod,
}

#[derive(Serialize)]
struct Row<D, Path> {
    from: String,
    to: String,
    cost: Option<D>,
    path: Option<Path>,
}

#[derive(Serialize)]
struct Answer<'a, Rows> {
    status: String,
    method: &'static str,
    asked: usize,
    device: &'a str,
    seconds: Seconds,
    routes: Rows,
}

const COLUMNS: [&str; 4] = ["from", "to", "cost", "path"];

impl<'a, D: Cost> Found<'a, D> {
    pub fn new(answer: &Routes<D>, pairs: &'a [[u32; 2]], places: Places<'a>) -> tutte::Result<Self> {
        let mut costs = answer.costs.to_vec()?;
        costs.truncate(answer.finished);
        let paths = answer.paths.as_ref().map(Paths::to_vecs).transpose()?;
        let Routes { finished, status, method, .. } = *answer;
        Ok(Self { pairs: &pairs[..finished], asked: pairs.len(), costs, paths, places, status, method })
    }

    fn rows<Path>(&self, spell: impl Fn(Vec<String>) -> Path) -> impl Iterator<Item = Row<D, Path>> {
        self.pairs.iter().enumerate().map(move |(number, &[from, to])| {
            let path = self.paths.as_ref().map(|paths| &paths[number]).filter(|path| !path.is_empty());
            Row {
                from: self.places.name(from),
                to: self.places.name(to),
                cost: self.costs[number].reached(),
                path: path.map(|path| spell(path.iter().map(|&vertex| self.places.name(vertex)).collect())),
            }
        })
    }

    pub fn print_json(&self, device: &Device, seconds: Seconds) -> Result<()> {
        print_json(&Answer {
            status: self.status.to_string(),
            method: self.method.name(),
            asked: self.asked,
            device: device.id(),
            seconds,
            routes: Streamed(|| self.rows(|path| path)),
        })
    }

    pub fn print_table(&self, device: &Device) -> Result<()> {
        let spell = |mut path: Vec<String>| {
            if self.asked > 1 && path.len() > 2 * PATH_ENDS + 1 {
                let left_out = PATH_ENDS..path.len() - PATH_ENDS;
                path.splice(left_out.clone(), [format!("({} more)", left_out.len())]);
            }
            printable(&path.join(" → "))
        };
        let cells = |(row, cost): (Row<D, String>, &D)| {
            vec![printable(&row.from), printable(&row.to), cost.shown(), row.path.unwrap_or_default()]
        };
        let rows = self.rows(spell).zip(&self.costs).take(TABLE_ROWS).map(cells);
        let lines: Vec<_> = [COLUMNS.map(str::to_owned).to_vec()].into_iter().chain(rows).collect();
        print(|output| {
            table(output, if self.paths.is_some() { "llrl" } else { "llr" }, &lines)?;
            let (answered, found) =
                (self.pairs.len(), self.costs.iter().filter_map(|cost| cost.reached()).count());
            write!(output, "\npairs with a route: {found} of {answered}; on {}", device.id())?;
            if answered > TABLE_ROWS {
                write!(output, "; --json and --output give all")?;
            }
            if self.status != SearchStatus::Complete {
                write!(
                    output,
                    "\nThe search stopped early, with {} of {} pairs unanswered.",
                    self.asked - answered,
                    self.asked
                )?;
            }
            writeln!(output)
        })
    }

    pub fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        // An id may hold any separator, so a path is a JSON array.
        let spell = |path: Vec<String>| serde_json::Value::from(path).to_string();
        file.write(|output| match file.kind {
            Kind::Npy => Ok(ArrayView1::from(&self.costs).write_npy(output)?),
            kind => {
                let columns: Vec<_> = COLUMNS.into_iter().zip([Text, Text, cell_type::<D>(), Text]).collect();
                write_rows(
                    kind,
                    output,
                    &columns,
                    self.rows(spell).map(|row| (row.from, row.to, row.cost, row.path)),
                )
            }
        })
    }
}
