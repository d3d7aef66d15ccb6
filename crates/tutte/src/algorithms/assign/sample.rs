//! A multiscale start (Mérigot, 2011) for square problems in which many rows want the same columns, as on costs i × j or between
//! clouds that are apart. Their augmenting paths are long. The duals of a sample, solved first, leave only short ones.

use tutte_kernels::algorithms::assign::{Exit, sample};

use super::range::WorkingRange;
use super::solve::{SolveOptions, solve};
use super::tuning::{CONTESTED_SHARE, LEAST_SAMPLED_SIDE, PROBED_SIDE, SAMPLE_STEP, usual_method};
use crate::Result;
use crate::call::Call;
use crate::costs::{CostView, Stack};
use crate::device::{Buffer, run};
use crate::tensor::View;

/// The question with a warm start from a sample, if that is likely to pay.
pub(super) fn with_sampled_start(
    stack: &Stack,
    question: &SolveOptions,
    terms: &WorkingRange,
    call: &Call,
) -> Result<Option<SolveOptions>> {
    let (device, [problems, rows, columns]) = (stack.device(), stack.shape());
    let is_plain = terms.exit == Exit::Never && !terms.is_sparse && !stack.is_ragged();
    let is_large = problems > 0 && rows == columns && rows >= LEAST_SAMPLED_SIDE;
    if !(is_plain && is_large && question.warm_start.is_none() && is_contested(stack, question.maximize)?) {
        return Ok(None);
    }
    let side = rows.div_ceil(SAMPLE_STEP);
    let (sample, method) =
        (every(&stack.view, SAMPLE_STEP, side), usual_method([problems, side, side], device));
    let sampled = solve(
        &Stack::new(View::new(sample.pack()?, &sample.shape), stack.computed),
        &SolveOptions { saturate: true, warm_start: None, method, ..*question },
        &call.silent(),
    )?;
    let extended = |side: usize| {
        let (duals, shape) = (Buffer::new(device, question.total, problems * rows)?, device.uneven_shape());
        run!(
            device,
            shape.tiles(duals.len()),
            sample::extend_duals(
                1,
                stack.arg(CostView { negated: question.maximize, ..CostView::default() }),
                sampled.duals[1 - side].arg(),
                SAMPLE_STEP,
                side as u32,
                duals.arg(),
                shape,
                [stack.view.buffer.storage(), duals.storage()]
            )
        )?;
        Result::Ok(View::new(duals, &stack.side_shapes()[side]))
    };
    Ok(Some(SolveOptions { warm_start: Some([extended(0)?, extended(1)?]), ..*question }))
}

/// So many rows and columns of each problem, `step` apart.
fn every(costs: &View, step: usize, count: usize) -> View {
    let mut sample = costs.clone();
    for axis in costs.shape.len() - 2..costs.shape.len() {
        (sample.shape[axis], sample.strides[axis]) = (count, step * costs.strides[axis]);
    }
    sample
}

/// Whether, in a small sample of the first problem, few rows could keep a column that is their best after row and column reduction.
fn is_contested(stack: &Stack, maximize: bool) -> Result<bool> {
    let mut probe = every(&stack.view, stack.shape()[1] / PROBED_SIDE, PROBED_SIDE);
    if probe.shape.len() == 3 {
        probe = probe.narrow(0, 0, 1);
    }
    let mut costs = stack.device().exclusive(|| probe.pack()?.to_f64())?;
    let mut prices = [f64::INFINITY; PROBED_SIDE];
    for row in costs.chunks_mut(PROBED_SIDE) {
        row.iter_mut().filter(|_| maximize).for_each(|cost| *cost = -*cost);
        let least = row.iter().copied().fold(f64::INFINITY, f64::min);
        for (cost, price) in row.iter_mut().zip(&mut prices) {
            *cost -= least;
            *price = price.min(*cost);
        }
    }
    // A column that is taken gets a price that no cost has.
    let keeps_one = |row: &&[f64]| {
        prices
            .iter_mut()
            .zip(*row)
            .find(|(price, cost)| **price == **cost)
            .map(|(price, _)| *price = -1.0)
            .is_some()
    };
    let kept = costs.chunks(PROBED_SIDE).filter(keeps_one).count();
    Ok((kept as f64) < CONTESTED_SHARE * PROBED_SIDE as f64)
}
