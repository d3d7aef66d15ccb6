//! NumPy arrays of costs.

use std::io::Read;

use ndarray::ArrayViewD;
use ndarray_npy::{ViewElement, ViewNpyError, ViewNpyExt};

use super::{CostData, CostOptions, CostValues, MAX_COSTS, forbids};
use crate::error::{ErrorKind, Fault};

/// A shape, and the elements row by row.
type Shaped<T> = (Vec<usize>, Vec<T>);

/// The array, if its elements are of type `T`. Viewing the bytes, and not
/// reading by the header, takes no memory on the header's word.
fn elements<T: ViewElement + Copy, U>(
    bytes: &[u8],
    convert: impl Fn(T) -> U,
) -> Result<Option<Shaped<U>>, Fault> {
    match ArrayViewD::<T>::view_npy(bytes) {
        Ok(array) => {
            let by_rows = array.as_standard_layout();
            let all = by_rows.as_slice().expect("the standard layout is one slice");
            Ok(Some((array.shape().to_vec(), all.iter().copied().map(convert).collect())))
        }
        Err(ViewNpyError::WrongDescriptor(_)) => Ok(None),
        Err(error @ ViewNpyError::MissingBytes(_)) => {
            Err(Fault(ErrorKind::Truncated, format!("the file is truncated: {error}")))
        }
        Err(error) => {
            Err(Fault::malformed(format!("it is not an array that can be read: {:.200}", error.to_string())))
        }
    }
}

/// The shape, of two or three axes, and the numbers as they are.
pub(crate) fn array(input: impl Read) -> Result<(Vec<usize>, CostValues), Fault> {
    let mut bytes = Vec::new();
    input
        .take(8 * MAX_COSTS as u64 + (1 << 16))
        .read_to_end(&mut bytes)
        .map_err(|error| Fault(ErrorKind::Io, error.to_string()))?;
    let mut found = None;
    macro_rules! try_types {
        ($($stored:ty => $kind:ident),*) => {$(
            if let Some((shape, all)) = elements(&bytes, |cost: $stored| cost.into())? {
                found = Some((shape, CostValues::$kind(all)));
            }
        )*};
    }
    try_types!(f32 => F32, f64 => F64, i32 => I32, i64 => I64, u32 => I64, i16 => I32, u16 => I32, i8 => I32, u8 => I32, bool => I32);
    let Some((shape, values)) = found else {
        return Err(Fault(
            ErrorKind::Format,
            "the array's type must be float32, float64, bool, or a whole type but uint64".to_owned(),
        ));
    };
    if !(2..=3).contains(&shape.len())
        || shape.iter().fold(1usize, |count, &side| count.saturating_mul(side.max(1))) > MAX_COSTS
    {
        let cause = format!(
            "the array has the shape {shape:?}, but must have 2 or 3 axes and at most {MAX_COSTS} costs"
        );
        return Err(Fault(ErrorKind::Format, cause));
    }
    Ok((shape, values))
}

pub(super) fn read(input: impl Read, options: &CostOptions) -> Result<CostData, Fault> {
    let (shape, values) = array(input)?;
    let mut data = CostData { shape, ..CostData::new(values) };
    match &mut data.values {
        CostValues::F32(all) => data.forbidden = take_forbidden(all, &data.shape, options)?,
        CostValues::F64(all) => data.forbidden = take_forbidden(all, &data.shape, options)?,
        _ => {}
    }
    Ok(data)
}

fn take_forbidden<F: Copy + Default + Into<f64>>(
    costs: &mut [F],
    shape: &[usize],
    options: &CostOptions,
) -> Result<Vec<u32>, Fault> {
    let mut forbidden = Vec::new();
    for (place, cost) in costs.iter_mut().enumerate().filter(|(_, cost)| !(**cost).into().is_finite()) {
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
