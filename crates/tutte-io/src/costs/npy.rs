//! NumPy arrays of costs.

use std::fmt::Display;
use std::io::Read;

use ndarray::{ArrayView, ShapeBuilder};
use ndarray_npy::npy::header::{Header, ReadHeaderError};
use ndarray_npy::{ReadDataError, ReadableElement};

use super::{CostData, CostOptions, CostValues, MAX_COSTS, forbids};
use crate::error::{ErrorKind, Fault};

/// The elements that are read, or searched, at a time.
const PIECE: usize = 1 << 15;

/// An array of numbers has two in its header, and one of records has more.
const MOST_BRACKETS: usize = 6;

fn unreadable(error: impl Display) -> Fault {
    Fault::malformed(format!("it is not an array that can be read: {:.200}", error.to_string()))
}

fn truncated() -> Fault {
    Fault(ErrorKind::Truncated, "the file is truncated".to_owned())
}

fn wrong_type() -> Fault {
    let cause = "the array's type must be float32, float64, bool, or a whole type but uint64";
    Fault(ErrorKind::Format, cause.to_owned())
}

/// The parser allocates whatever length the file states, and takes twice as long for each nested bracket.
/// So it gets only a header as short and flat as that of an array of numbers.
fn header(input: &mut impl Read) -> Result<Header, Fault> {
    let mut bytes = Vec::new();
    let mut read = |len: u64, bytes: &mut Vec<u8>| input.take(len).read_to_end(bytes).map_err(Fault::from);
    read(10, &mut bytes)?;
    if let Some(&[version, _, low, high]) = bytes.strip_prefix(b"\x93NUMPY") {
        // From version 2 the length has two more bytes.
        let more = if version > 1 { 2 } else { 0 };
        read(more + u64::from(u16::from_le_bytes([low, high])), &mut bytes)?;
        if bytes[10..].iter().take(more as usize).any(|&byte| byte != 0) {
            return Err(unreadable("its header is longer than 64 KiB"));
        } else if bytes[10..].iter().filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS {
            return Err(wrong_type());
        }
    }
    Header::from_reader(&mut &bytes[..]).map_err(|error| match error {
        ReadHeaderError::Io(_) => truncated(),
        other => unreadable(other),
    })
}

/// The elements row by row, if they are of type `T`. Reading in pieces takes no memory on the header's word.
fn elements<T: ReadableElement, U: Copy + From<T>>(
    input: &mut impl Read,
    header: &Header,
) -> Result<Option<Vec<U>>, Fault> {
    let (count, mut all) = (header.shape.iter().product::<usize>(), Vec::new());
    loop {
        // The last piece is read to the end, where further bytes are an error.
        let len = PIECE.min(count - all.len());
        let is_last = all.len() + len == count;
        let piece = input.take((len * size_of::<T>() + usize::from(is_last)) as u64);
        let piece = match T::read_to_end_exact_vec(piece, &header.type_descriptor, len) {
            Ok(piece) => piece,
            Err(ReadDataError::WrongDescriptor(_)) => return Ok(None),
            Err(ReadDataError::MissingData) => return Err(truncated()),
            Err(ReadDataError::Io(error)) => return Err(error.into()),
            Err(ReadDataError::ExtraBytes(_)) => {
                return Err(unreadable("there are bytes after its last element"));
            }
            Err(error) => return Err(unreadable(error)),
        };
        all.try_reserve(len)?;
        all.extend(piece.into_iter().map(U::from));
        if is_last {
            break;
        }
    }
    if header.layout.is_fortran() {
        let by_columns = ArrayView::from_shape(header.shape.clone().f(), &all).map_err(unreadable)?;
        all = by_columns.iter().copied().collect();
    }
    Ok(Some(all))
}

/// The shape, of two or three axes, and the numbers as they are.
pub(crate) fn array(mut input: impl Read) -> Result<(Vec<usize>, CostValues), Fault> {
    let header = header(&mut input)?;
    let shape = &header.shape;
    if !(2..=3).contains(&shape.len())
        || shape.iter().fold(1usize, |count, &side| count.saturating_mul(side.max(1))) > MAX_COSTS
    {
        let cause = format!(
            "the array has the shape {shape:?}, but must have 2 or 3 axes and at most {MAX_COSTS} costs"
        );
        return Err(Fault(ErrorKind::Format, cause));
    }
    macro_rules! try_types {
        ($($stored:ty => $kind:ident),*) => {$(
            if let Some(all) = elements::<$stored, _>(&mut input, &header)? {
                return Ok((header.shape, CostValues::$kind(all)));
            }
        )*};
    }
    try_types!(f32 => F32, f64 => F64, i32 => I32, i64 => I64, u32 => I64, i16 => I32, u16 => I32, i8 => I32, u8 => I32, bool => I32);
    Err(wrong_type())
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
