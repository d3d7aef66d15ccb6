//! NumPy arrays of costs: a matrix, or a batch of them.

use super::{CostData, CostOptions, CostValues, MAX_COSTS, forbids};
use crate::error::{ErrorKind, Fault};
use crate::table::npy::{Array, Elements, size_bound};

/// The costs that are searched at a time.
const PIECE: usize = 1 << 15;

pub(super) fn read(Array { shape, mut elements }: Array, options: &CostOptions) -> Result<CostData, Fault> {
    if !(2..=3).contains(&shape.len()) || size_bound(&shape) > MAX_COSTS {
        return Err(Fault::format(format!(
            "the array has the shape {shape:?}, but must have 2 or 3 axes and at most {MAX_COSTS} costs"
        )));
    }
    let forbidden = match &mut elements {
        Elements::U32(all) => take_greatest(all, u32::MAX),
        Elements::U64(all) => take_greatest(all, u64::MAX),
        _ => Vec::new(),
    };
    let mut data = CostData { shape, forbidden, ..CostData::new(CostValues::of_array(elements)?) };
    match &mut data.values {
        CostValues::F32(all) => data.forbidden = take_forbidden(all, &data.shape, options)?,
        CostValues::F64(all) => data.forbidden = take_forbidden(all, &data.shape, options)?,
        _ => {}
    }
    Ok(data)
}

/// An unsigned type's greatest value is its infinity, as in a matrix of distances.
fn take_greatest<U: Default + PartialEq>(costs: &mut [U], greatest: U) -> Vec<u32> {
    let mut forbidden = Vec::new();
    for (place, cost) in (0..).zip(costs).filter(|(_, cost)| **cost == greatest) {
        forbidden.push(place);
        *cost = U::default();
    }
    forbidden
}

fn take_forbidden<F: Copy + Default + Into<f64>>(
    costs: &mut [F],
    shape: &[usize],
    options: &CostOptions,
) -> Result<Vec<u32>, Fault> {
    let mut forbidden = Vec::new();
    // This test has no early exit, so that it runs on vectors.
    let is_finite = |piece: &[F]| piece.iter().fold(true, |all, &cost| all & cost.into().is_finite());
    let pieces =
        (0usize..).step_by(PIECE).zip(costs.chunks_mut(PIECE)).filter(|(_, piece)| !is_finite(piece));
    for (place, cost) in pieces.flat_map(|(first, piece)| (first..).zip(piece)) {
        let refused = |problem| {
            let position: Vec<_> = (0..shape.len())
                .map(|axis| place / shape[axis + 1..].iter().product::<usize>() % shape[axis])
                .collect();
            Fault(ErrorKind::Weight, format!("the cost at {position:?} {problem}"))
        };
        if forbids((*cost).into(), options).map_err(refused)? {
            forbidden.push(place as u32);
            *cost = F::default();
        }
    }
    Ok(forbidden)
}
