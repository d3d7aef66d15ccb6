//! Assignments, from a tensor of costs to the answer on the device. The check of the costs is timed too.

use std::collections::{BTreeMap, BTreeSet};

use tutte::{
    AssignOptions, Assignment, BestAssignments, Cost, CostMatrix, Device, Tensor, assign, best_assignments,
    check_assignment,
};
use tutte_io::CostValues;

use super::{Input, Job, Prepared, SEED, Size};
use crate::measure::timed;
use crate::{CostKind, Result, costs};

struct Solve<W: Cost> {
    costs: Tensor<W>,
    answer: Option<Assignment<W::Total>>,
}

impl<W: Cost> Job for Solve<W> {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(assign(&CostMatrix::new(&self.costs)?, &AssignOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        Ok(check_assignment(&CostMatrix::new(&self.costs)?, &AssignOptions::default(), answer)?.is_none())
    }
}

fn load<W: Cost>(device: &Device, shape: [usize; 3], values: &[W], kind: CostKind) -> Result<Prepared> {
    let (costs, upload) = timed(device, || Ok(Tensor::from_shape(device, &shape, values)?))?;
    let once = BTreeMap::from([("upload", upload)]);
    let words = format!("{} × {} × {}, {kind:?}", shape[0], shape[1], shape[2]).to_lowercase();
    let input = Input { words, bytes: size_of_val(values) as u64, work: (values.len() as u64, "costs") };
    Ok(Prepared { once, ..Prepared::new(device, Solve { costs, answer: None }, input) })
}

fn prepare(device: &Device, kind: CostKind, shape: [usize; 3]) -> Result<Prepared> {
    device.require_memory(4 * shape.iter().product::<usize>() as u64)?;
    match costs(kind, shape, SEED)? {
        CostValues::I32(all) => load(device, shape, &all, kind),
        CostValues::F32(all) => load(device, shape, &all, kind),
        other => load(device, shape, &other.into_reals(), kind),
    }
}

pub(super) fn batch(device: &Device, size: Size, [problems, rows, columns]: [usize; 3]) -> Result<Prepared> {
    let (problems, part) = (size.root(1, [2, problems / 2, problems]), size.pick(8, 1, 1));
    prepare(device, CostKind::Uniform, [problems, rows / part, columns / part])
}

pub(super) fn single(
    device: &Device,
    size: Size,
    kind: CostKind,
    small: usize,
    full: usize,
) -> Result<Prepared> {
    let side = size.root(2, [24, small, full]);
    prepare(device, kind, [1, side, side])
}

fn uniform_costs(shape: [usize; 3]) -> Result<Vec<f32>> {
    Ok(costs(CostKind::Uniform, shape, SEED)?.into_reals().into_iter().map(|cost| cost as f32).collect())
}

/// The calls of one run of [`small_calls`], each on other costs, and their rows.
const CALLS: u32 = 200;
const SMALL_SIDE: usize = 30;

struct SmallCalls {
    device: Device,
    costs: Vec<f32>,
    pairs: Vec<Vec<[usize; 2]>>,
}

impl Job for SmallCalls {
    fn run(&mut self) -> Result<()> {
        self.pairs.clear();
        for own in self.costs.chunks(SMALL_SIDE * SMALL_SIDE) {
            let costs = CostMatrix::new(&Tensor::from_shape(&self.device, &[SMALL_SIDE; 2], own)?)?;
            self.pairs.extend(assign(&costs, &AssignOptions::default())?.pairs()?);
        }
        Ok(())
    }

    /// Random floats have one best matching, so the pairs must be those of the whole batch, which its duals prove.
    fn check(&self) -> Result<bool> {
        let shape = [CALLS as usize, SMALL_SIDE, SMALL_SIDE];
        let costs = CostMatrix::new(&Tensor::from_shape(&self.device, &shape, &self.costs)?)?;
        let batch = assign(&costs, &AssignOptions::default())?;
        Ok(check_assignment(&costs, &AssignOptions::default(), &batch)?.is_none()
            && batch.pairs()? == self.pairs)
    }
}

/// As a tracker calls for each frame: costs from the host, and the pairs back.
pub(super) fn small_calls(device: &Device, _: Size) -> Result<Prepared> {
    let costs = uniform_costs([CALLS as usize, SMALL_SIDE, SMALL_SIDE])?;
    let count = (SMALL_SIDE * SMALL_SIDE) as u64;
    let input = Input {
        words: format!("{SMALL_SIDE} × {SMALL_SIDE}, uniform"),
        bytes: 4 * count,
        work: (count, "costs"),
    };
    let job = SmallCalls { device: device.clone(), costs, pairs: Vec::new() };
    Ok(Prepared { units: CALLS, ..Prepared::new(device, job, input) })
}

/// The solutions that [`best`] asks for.
const RANKED: usize = 200;

struct Rank {
    costs: Tensor<f32>,
    answer: Option<BestAssignments<f32>>,
}

impl Job for Rank {
    fn run(&mut self) -> Result<()> {
        self.answer =
            Some(best_assignments(&CostMatrix::new(&self.costs)?, RANKED, &AssignOptions::default())?);
        Ok(())
    }

    /// The solutions must differ, ascend from the optimum, and hold every cheaper matching that is one swap from any of them.
    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else { return Ok(false) };
        let (costs, mates, side) =
            (self.costs.to_vec()?, answer.column_of_row.to_vec()?, self.costs.shape()[0]);
        let cost = |row: usize, column: i32| f64::from(costs[row * side + column as usize]);
        let totals = Vec::from_iter(
            mates.chunks(side).map(|own| (0..side).map(|row| cost(row, own[row])).sum::<f64>()),
        );
        let listed = BTreeSet::from_iter(mates.chunks(side));
        let has_its_swaps = |(own, total): (&[i32], &f64)| {
            (0..side).flat_map(|one| (0..one).map(move |other| (one, other))).all(|(one, other)| {
                let gain = cost(one, own[one]) + cost(other, own[other])
                    - cost(one, own[other])
                    - cost(other, own[one]);
                total - gain >= totals[totals.len() - 1] || {
                    let mut swapped = own.to_vec();
                    swapped.swap(one, other);
                    listed.contains(&swapped[..])
                }
            })
        };
        let least =
            f64::from(assign(&CostMatrix::new(&self.costs)?, &AssignOptions::default())?.costs.to_scalar()?);
        Ok(listed.len() == RANKED
            && listed.iter().all(|own| BTreeSet::from_iter(*own).len() == side)
            && totals.is_sorted()
            && (totals[0] - least).abs() <= 1e-5 * least
            && mates.chunks(side).zip(&totals).all(has_its_swaps))
    }
}

/// The best solutions of one matrix of uniform costs.
pub(super) fn best(device: &Device, size: Size) -> Result<Prepared> {
    let side = size.pick(12, 100, 100);
    let values = uniform_costs([1, side, side])?;
    let words = format!("the {RANKED} best of {side} × {side}, uniform");
    let input = Input { words, bytes: size_of_val(&values[..]) as u64, work: (RANKED as u64, "solutions") };
    Ok(Prepared::new(
        device,
        Rank { costs: Tensor::from_shape(device, &[side; 2], &values)?, answer: None },
        input,
    ))
}
