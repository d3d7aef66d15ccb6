//! Sparse assignments, from a sparse matrix on the device to the answer there. Making the matrix is timed once.

use std::collections::BTreeMap;

use tutte::{
    AssignOptions, AssignStatus, Assignment, CostMatrix, Device, Tensor, Total, assign, check_assignment,
};

use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::{random, require_host_memory};
use crate::measure::timed;

/// The logarithm of the number of rows at each size.
const ROW_BITS: [u32; 3] = [8, 16, 20];
/// The random columns of each row.
const DEGREE: usize = 16;
/// With one point to a unit of area: how far a copy moves along each axis at most, and the radius that gives it about five candidates.
const NOISE: f32 = 0.5;
const RADIUS: f32 = 1.13;

struct Solve<D: Total> {
    costs: CostMatrix<D>,
    answer: Option<Assignment<D>>,
}

impl<D: Total> Job for Solve<D> {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(assign(&self.costs, &AssignOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else { return Ok(false) };
        Ok(answer.statuses()? == [AssignStatus::Optimal]
            && check_assignment(&self.costs, &AssignOptions::default(), answer)?.is_none())
    }
}

fn prepare<D: Total>(
    device: &Device,
    kind: &str,
    make: impl FnOnce() -> Result<CostMatrix<D>>,
) -> Result<Prepared> {
    let (costs, build) = timed(device, make)?;
    let (rows, pairs) = (costs.shape()[0], costs.to_pairs()?.costs.len() as u64);
    let words = format!("{rows} × {rows}, {pairs} pairs, {kind}");
    let input = Input { words, bytes: pairs * (8 + size_of::<D>() as u64), work: (pairs, "pairs") };
    Ok(Prepared {
        once: BTreeMap::from([("build", build)]),
        ..Prepared::new(device, Solve { costs, answer: None }, input)
    })
}

/// A random permutation.
fn shuffled(len: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..len);
    order.sort_by_cached_key(|&place| random(SEED + 1, place as u64));
    order
}

/// Each row has random columns, and one of a planted permutation. Costs are whole, and below a million.
pub(super) fn planted(device: &Device, size: Size) -> Result<Prepared> {
    let side = 1 << size.bits(ROW_BITS);
    require_host_memory((12 * (DEGREE + 1) * side) as u64)?;
    let (mut pairs, mut costs) = (Vec::new(), Vec::new());
    for (row, own) in shuffled(side).into_iter().enumerate() {
        let drawn = (0..DEGREE).map(|at| random(SEED, (row * DEGREE + at) as u64) as usize % side);
        for column in drawn.chain([own]) {
            pairs.extend([row as u32, column as u32]);
            costs.push((random(SEED + 2, (row * side + column) as u64) % 1_000_000) as i32);
        }
    }
    let (pairs, costs) = (
        Tensor::from_shape(device, &[costs.len(), 2], &pairs)?.transposed(),
        Tensor::from_slice(device, &costs)?,
    );
    prepare(device, "random", || Ok(CostMatrix::from_pairs(&pairs, &costs, &[side; 2])?))
}

/// Points in a square, and their noisy copies in another order.
pub(super) fn gated(device: &Device, size: Size) -> Result<Prepared> {
    let count = 1usize << size.bits(ROW_BITS);
    let unit =
        |stream: u64, place: usize| (random(SEED + stream, place as u64) >> 40) as f32 / (1 << 24) as f32;
    let points: Vec<f32> = (0..2 * count).map(|place| unit(0, place) * (count as f32).sqrt()).collect();
    let copy = |place: usize| points[place] + NOISE * (2.0 * unit(2, place) - 1.0);
    let copies: Vec<f32> =
        shuffled(count).into_iter().flat_map(|point| [copy(2 * point), copy(2 * point + 1)]).collect();
    let (from, to) = (
        Tensor::from_shape(device, &[count, 2], &points)?,
        Tensor::from_shape(device, &[count, 2], &copies)?,
    );
    prepare(device, "gated", || Ok(CostMatrix::euclidean_within(&from, &to, RADIUS)?))
}
