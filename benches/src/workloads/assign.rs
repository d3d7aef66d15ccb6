//! Assignments, from a tensor of costs to the answer on the device. The check of the costs is timed too.

use std::collections::BTreeMap;

use tutte::{AssignOptions, Assignment, Cost, CostMatrix, Device, Tensor, assign, check_assignment};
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
