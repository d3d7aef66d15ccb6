//! NumPy arrays of costs: a matrix, a batch of them, or a sparse matrix of SciPy's.

use super::pairs::Repeat;
use super::{CostData, CostOptions, CostValues, MAX_COSTS, forbids, listed};
use crate::TableFormat;
use crate::error::{ErrorKind, Fault};
use crate::formats::sparse::Parts;
use crate::source::Input;
use crate::table::npy::{self, Array, Elements, size_bound};

/// The costs that are searched at a time.
const PIECE: usize = 1 << 15;

pub(super) fn read(input: Input<'_>, format: TableFormat, options: &CostOptions) -> Result<CostData, Fault> {
    let Array { shape, elements } = match format {
        TableFormat::Npz => match npy::archive(input, options)? {
            archive if npy::is_sparse(&archive) => return sparse(Parts { archive, options }, options),
            archive => Array::only_in(archive, options)?,
        },
        _ => Array::parse(input.reader(), options)?,
    };
    if !(2..=3).contains(&shape.len()) || size_bound(&shape) > MAX_COSTS {
        return Err(Fault::format(format!(
            "the array has the shape {shape:?}, but must have 2 or 3 axes and at most {MAX_COSTS} costs"
        )));
    }
    let position = |place: usize| {
        (0..shape.len())
            .map(|axis| place / shape[axis + 1..].iter().product::<usize>() % shape[axis])
            .collect()
    };
    let data = costs(elements, &position, options)?;
    let data = CostData { shape, ..data };
    listed::refuse_array(&data)?;
    Ok(data)
}

fn sparse(mut parts: Parts<'_>, options: &CostOptions) -> Result<CostData, Fault> {
    let shape = parts.shape()?;
    let (pairs, Array { shape: len, elements }) = (parts.entries(shape)?, parts.array("data")?);
    if len != [pairs.len()] {
        return Err(Fault::malformed("the matrix has not as many values as entries"));
    }
    let data = costs(elements, &|place| pairs[place].map(|index| index as usize).to_vec(), options)?;
    // SciPy adds up the entries of one pair, so even equal ones are in doubt.
    data.into_sparse(shape, &pairs, |_, _| false).map_err(|Repeat { places: [first, _], .. }| {
        Fault::ambiguous(format!(
            "the pair {:?} is stored twice; if its costs add up, call `sum_duplicates` before saving",
            pairs[first]
        ))
    })
}

/// An array's numbers as costs. `position` gives a place's index along each axis.
fn costs(
    mut elements: Elements,
    position: &dyn Fn(usize) -> Vec<usize>,
    options: &CostOptions,
) -> Result<CostData, Fault> {
    let forbidden = match &mut elements {
        Elements::U32(all) => take_greatest(all, u32::MAX),
        Elements::U64(all) => take_greatest(all, u64::MAX),
        _ => Vec::new(),
    };
    let mut data = CostData { forbidden, ..CostData::new(CostValues::of_array(elements)?) };
    match &mut data.values {
        CostValues::F32(all) => data.forbidden = take_forbidden(all, position, options)?,
        CostValues::F64(all) => data.forbidden = take_forbidden(all, position, options)?,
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
    position: &dyn Fn(usize) -> Vec<usize>,
    options: &CostOptions,
) -> Result<Vec<u32>, Fault> {
    let mut forbidden = Vec::new();
    // This test has no early exit, so that it runs on vectors.
    let is_finite = |piece: &[F]| piece.iter().fold(true, |all, &cost| all & cost.into().is_finite());
    let pieces =
        (0usize..).step_by(PIECE).zip(costs.chunks_mut(PIECE)).filter(|(_, piece)| !is_finite(piece));
    for (place, cost) in pieces.flat_map(|(first, piece)| (first..).zip(piece)) {
        let refused =
            |problem| Fault(ErrorKind::Weight, format!("the cost at {:?} {problem}", position(place)));
        if forbids((*cost).into(), options).map_err(refused)? {
            forbidden.push(place as u32);
            *cost = F::default();
        }
    }
    Ok(forbidden)
}
