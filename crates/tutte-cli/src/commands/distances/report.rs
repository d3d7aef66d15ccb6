//! Distances as a table, as JSON and as a file.

use std::fmt::Display;

use anyhow::Result;
use ndarray_npy::{WritableElement, WriteNpyExt};
use serde::Serialize;
use tutte::{Device, Element, NO_VERTEX, SearchStatus, Tensor};
use tutte_io::CellType::Text;
use tutte_io::Ids;

use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, Streamed, print, print_json, table};
use crate::per_vertex::by_ascending_id;
use crate::ranks::Share;
use crate::rows::{cell_type, write_rows};
use crate::terminal::printable;

/// A type of distances, signed or not.
pub trait Length: Element + PartialEq + Display + Serialize + WritableElement {}

impl<D: Element + PartialEq + Display + Serialize + WritableElement> Length for D {}

pub struct Reached<D> {
    distances: Vec<D>,
    predecessors: Option<Vec<u32>>,
    /// The vertices that were reached, nearest first. Equal distances keep the graph's order.
    order: Vec<u32>,
    status: SearchStatus,
    method: &'static str,
}

#[derive(Serialize)]
struct Row<D> {
    vertex: String,
    distance: D,
    predecessor: Option<String>,
}

#[derive(Serialize)]
struct Answer<'a, Rows> {
    status: String,
    method: &'static str,
    reached: usize,
    device: &'a str,
    seconds: Seconds,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    shares: &'a [Share],
    vertices: Rows,
}

const COLUMNS: [&str; 3] = ["vertex", "distance", "predecessor"];

impl<D: Length> Reached<D> {
    pub fn new(
        found: &Tensor<D>,
        predecessors: Option<&Tensor<u32>>,
        unreached: D,
        status: SearchStatus,
        method: &'static str,
    ) -> tutte::Result<Self> {
        let (distances, mut order) = (found.to_vec()?, found.argsort(0)?.to_vec()?);
        order.truncate(order.partition_point(|&vertex| distances[vertex as usize] != unreached));
        Ok(Self {
            distances,
            predecessors: predecessors.map(Tensor::to_vec).transpose()?,
            order,
            status,
            method,
        })
    }

    fn rows(&self, ids: &Ids, most: usize) -> impl Iterator<Item = Row<D>> {
        self.order.iter().take(most).map(|&vertex| {
            let before = self
                .predecessors
                .as_ref()
                .map(|all| all[vertex as usize])
                .filter(|&before| before != NO_VERTEX);
            Row {
                vertex: ids.name(vertex as usize),
                distance: self.distances[vertex as usize],
                predecessor: before.map(|before| ids.name(before as usize)),
            }
        })
    }

    pub fn print_json(
        &self,
        device: &Device,
        ids: &Ids,
        most: usize,
        seconds: Seconds,
        shares: &[Share],
    ) -> Result<()> {
        print_json(&Answer {
            status: self.status.to_string(),
            method: self.method,
            reached: self.order.len(),
            device: device.id(),
            seconds,
            shares,
            vertices: Streamed(|| self.rows(ids, most)),
        })
    }

    pub fn print_table(&self, device: &Device, ids: &Ids, most: usize) -> Result<()> {
        let cells = |row: Row<D>| {
            vec![
                printable(&row.vertex),
                row.distance.to_string(),
                printable(&row.predecessor.unwrap_or_default()),
            ]
        };
        let lines: Vec<_> = [COLUMNS.map(str::to_owned).to_vec()]
            .into_iter()
            .chain(self.rows(ids, most).map(cells))
            .collect();
        print(|output| {
            table(output, "lrl", &lines)?;
            let (reached, vertices, device) = (self.order.len(), ids.len(), device.id());
            writeln!(
                output,
                "\nthe nearest {} of {reached} reached, of {vertices} vertices; on {device}",
                lines.len() - 1
            )?;
            if self.status != SearchStatus::Complete {
                writeln!(
                    output,
                    "The search stopped early: distances may be too long, vertices missing, and there are no predecessors."
                )?;
            }
            Ok(())
        })
    }

    pub fn write(&self, file: &OutputFile<Kind>, ids: &Ids) -> Result<()> {
        file.write(|output| match file.kind {
            Kind::Npy => Ok(by_ascending_id(&self.distances, ids).write_npy(output)?),
            kind => {
                let columns: Vec<_> = COLUMNS.into_iter().zip([Text, cell_type::<D>(), Text]).collect();
                let rows = self.rows(ids, usize::MAX).map(|row| (row.vertex, row.distance, row.predecessor));
                write_rows(kind, output, &columns, rows)
            }
        })
    }
}
