//! Lanczos' method (1950) for the first eigenvector of a symmetric matrix that has no negative entry.
//!
//! It needs about the square root of a power iteration's steps. Its vectors are not kept. A first pass finds the tridiagonal
//! matrix that stands for the product among them, and a second makes them again and adds them up by that matrix's first eigenvector.

use super::vector::{Product, Real, Steps, dot, length, unit_or};
use crate::call::Outcome;
use crate::{IterationStatus, Result, Tensor};

/// The last two of the vectors, and the factor that joins them.
struct Recurrence<'a, F> {
    product: Product<'a, F>,
    last: Tensor<F>,
    before: Option<(Tensor<F>, f64)>,
}

impl<F: Real> Recurrence<'_, F> {
    /// Makes the next vector, and gives a row of the tridiagonal matrix: its diagonal, and the entry after that.
    fn step(&mut self) -> Result<[f64; 2]> {
        self.last.device().clone().exclusive(|| {
            let mut next = (self.product)(&self.last)?;
            if let Some((before, beside)) = self.before.take() {
                next = next.sub(&before.mul(F::of(beside))?)?;
            }
            let diagonal = dot(&next, &self.last)?;
            next = next.sub(&self.last.mul(F::of(diagonal))?)?;
            let beside = length(&next)?;
            if beside > 0.0 {
                self.before = Some((std::mem::replace(&mut self.last, next.div(F::of(beside))?), beside));
            }
            Ok([diagonal, beside])
        })
    }
}

/// Starts from `scores`, which have length 1, and leaves its answer there. A stopped call leaves them as they were.
pub(super) fn iterate<F: Real>(
    product: Product<'_, F>,
    scores: &mut Tensor<F>,
    steps: &mut Steps,
) -> Outcome<IterationStatus> {
    let start = || Recurrence { product, last: scores.clone(), before: None };
    let (mut vectors, mut rows, mut status) = (start(), Vec::new(), IterationStatus::IterationLimit);
    while steps.may_go_on()? {
        let [diagonal, beside] = vectors.step()?;
        rows.push([diagonal, beside]);
        // Past convergence rounding makes a copy of the eigenvalue, but only after about as many steps again.
        if rows.len() % (1 + rows.len() / 32) == 0 || beside <= steps.tolerance * diagonal {
            let (value, shares) = first_eigenpair(&rows);
            if steps.has_converged(if beside == 0.0 { 0.0 } else { beside * shares[rows.len() - 1] / value })
            {
                status = IterationStatus::Converged;
                break;
            }
        }
    }
    let (mut vectors, mut sum) = (start(), scores.mul(F::of(0.0))?);
    for share in first_eigenpair(&rows).1 {
        steps.check()?;
        sum = sum.add(&vectors.last.mul(F::of(share))?)?;
        vectors.step()?;
    }
    // Rounding leaves scores of zero on either side of it.
    *scores = unit_or(&sum.abs()?, scores)?;
    Ok(status)
}

/// The greatest eigenvalue of a tridiagonal matrix, by bisection, and its eigenvector of length 1, by inverse iteration.
fn first_eigenpair(rows: &[[f64; 2]]) -> (f64, Vec<f64>) {
    // The pivots of `shift` minus the matrix, which are all positive if the shift is above every eigenvalue.
    let pivots = |shift: f64| {
        rows.iter().scan(0.0, move |carried, &[diagonal, beside]| {
            let pivot = shift - diagonal - *carried;
            *carried = beside * beside / pivot;
            Some(pivot)
        })
    };
    let mut bounds =
        [0.0, 3.0 * rows.as_flattened().iter().fold(1e-100, |most, entry| entry.abs().max(most))];
    for _ in 0..60 {
        let middle = bounds[0].midpoint(bounds[1]);
        bounds[usize::from(pivots(middle).all(|pivot| pivot > 0.0))] = middle;
    }
    let (pivots, mut vector) = (Vec::from_iter(pivots(bounds[1])), vec![1.0; rows.len()]);
    for _ in 0..3 {
        for row in 1..rows.len() {
            vector[row] += rows[row - 1][1] / pivots[row - 1] * vector[row - 1];
        }
        for row in (0..rows.len()).rev() {
            vector[row] = (vector[row] + rows[row][1] * vector.get(row + 1).unwrap_or(&0.0)) / pivots[row];
        }
        let length = vector.iter().fold(0.0, |length, share| share.hypot(length));
        vector.iter_mut().for_each(|share| *share /= length);
    }
    (bounds[1], vector)
}
