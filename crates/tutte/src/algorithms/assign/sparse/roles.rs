//! Which rows and columns must be matched. Those become the rows of the graph that is solved, so one method serves any shape.

use tutte_kernels::algorithms::assign::sparse;

use super::Bipartite;
use crate::costs::{self, Number, Pairs};
use crate::device::{Buffer, run};
use crate::ops::{concat, copy, first_descent, iota, sort_pairs};
use crate::tensor::View;
use crate::{ElementType, NO_VERTEX, Result, Tensor};

/// The part that a row or a column plays.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Required,
    Optional,
    /// It is padding, or its problem is infeasible.
    Absent,
}

/// The roles of a batch's *places*: all its rows, and then all its columns. The smaller side of each problem is required.
pub(super) fn by_size(pairs: &Pairs) -> Vec<Role> {
    let [problems, rows, columns] = pairs.stacked();
    let of_side = |(side, len): (usize, usize)| {
        (0..problems).flat_map(move |problem| {
            let size = pairs.size(problem);
            let role = if side == usize::from(size[0] > size[1]) { Role::Required } else { Role::Optional };
            (0..len).map(move |place| if place < size[side] { role } else { Role::Absent })
        })
    };
    [rows, columns].into_iter().enumerate().flat_map(of_side).collect()
}

/// The pairs of a required and an optional place, as a graph.
pub(in super::super) struct OrientedPairs {
    pub graph: Bipartite,
    pub costs: Buffer,
    /// The place of each vertex. Any further vertices are exits.
    pub places: Vec<u32>,
    /// The vertex of each place, or [`NO_VERTEX`].
    pub vertices: Vec<u32>,
}

impl OrientedPairs {
    /// With an `exit`, each required place gets a column of its own at that cost, which stands for staying unmatched.
    pub(super) fn new(pairs: &Pairs, roles: &[Role], exit: Option<Number>) -> Result<Self> {
        let (device, [problems, rows, _]) = (pairs.device(), pairs.stacked());
        let with = |role: Role| (0..roles.len() as u32).filter(move |&place| roles[place as usize] == role);
        let (row_count, places) =
            (with(Role::Required).count(), Vec::from_iter(with(Role::Required).chain(with(Role::Optional))));
        let mut vertices = vec![NO_VERTEX; roles.len()];
        (0..).zip(&places).for_each(|(vertex, &place)| vertices[place as usize] = vertex);
        let (on_device, flags) =
            (Buffer::from_slice(device, &vertices)?, Buffer::indices(device, pairs.rows.len())?);
        let listed = Pairs { rows: copy(&pairs.rows)?, columns: copy(&pairs.columns)?, ..pairs.clone() };
        let [lesser, greater] = [listed.rows.arg(), listed.columns.arg()];
        run!(
            device,
            flags.tiles(),
            sparse::orient_pairs(
                on_device.arg(),
                problems * rows,
                row_count as u32,
                lesser,
                greater,
                flags.arg(),
                device.shape()
            )
        )?;
        let (mut listed, mut column_count) = (listed.filtered(&flags)?, places.len() - row_count);
        if let Some(cost) = exit {
            let (takers, len) = (iota(device, row_count)?, listed.values.len());
            let exits = Tensor::<u32>::vector(takers.clone()).add(places.len() as u32)?;
            let values = Buffer::new(device, listed.values.element(), len + row_count)?;
            View::vector(&listed.values).copy_to(&View::strided(&values, 0, len, 1))?;
            View::strided(&exit_cost(pairs, cost)?, 0, row_count, 0)
                .copy_to(&View::strided(&values, len, row_count, 1))?;
            listed.rows = concat(device, [&listed.rows, &takers].into_iter())?;
            listed.columns = concat(device, [&listed.columns, exits.buffer()].into_iter())?;
            (listed.values, column_count) = (values, column_count + row_count);
        }
        if first_descent(&listed.rows)?.is_some() {
            let keys = copy(&listed.rows)?;
            listed =
                listed.taken(&sort_pairs(keys, iota(device, listed.rows.len())?, row_count as u32)?.1)?;
        }
        Ok(Self {
            graph: Bipartite { row_count, column_count, rows: listed.rows, columns: listed.columns },
            costs: listed.values,
            places,
            vertices,
        })
    }
}

/// The cost on the device. A whole one must have a negative.
fn exit_cost(pairs: &Pairs, cost: Number) -> Result<Buffer> {
    let element = pairs.values.element();
    let cost =
        if element == ElementType::I64 { Number::Whole(cost.whole().max((-i64::MAX).into())) } else { cost };
    costs::upload(pairs.device(), element, &[cost])
}
