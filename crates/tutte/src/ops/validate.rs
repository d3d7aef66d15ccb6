//! Checks of input that is already on the device. Each names the first offending element.

use cubecl::prelude::{ArrayArg, InputScalar};
use tutte_kernels::ops::{order, validate};

use super::number::encoding;
use super::{read_at, read_one, zeros};
use crate::device::{Buffer, Portable, run};
use crate::tensor::{View, position};
use crate::{Device, ElementType, Error, Index, Result, Tensor};

/// Where checking kernels [report](validate).
pub(super) struct Findings {
    words: Buffer,
}

impl Findings {
    /// Findings that are not `is_needed` cost no launch and no read, and borrow any `other` buffer of the device.
    pub fn new(is_needed: bool, other: &Buffer) -> Result<Self> {
        Ok(Self {
            words: if is_needed { zeros(other.device(), ElementType::U32, 2)? } else { other.prefix(0) },
        })
    }

    pub fn arg(&self) -> ArrayArg<Portable> {
        self.words.arg()
    }

    pub fn first_bad(&self) -> Result<Option<usize>> {
        Ok(if self.words.len() == 0 { None } else { Found::read(&self.words)?.first_bad })
    }
}

/// What a checking kernel found.
struct Found {
    first_bad: Option<usize>,
    greatest: u32,
}

impl Found {
    fn read(findings: &Buffer) -> Result<Self> {
        let found = findings.to_vec::<u32>()?;
        Ok(Self { first_bad: (found[0] != 0).then_some(!found[0] as usize), greatest: found[1] })
    }
}

fn inspect(device: &Device, check: impl FnOnce(&Buffer) -> Result<()> + Send) -> Result<Found> {
    device.exclusive(|| {
        let findings = zeros(device, ElementType::U32, 2)?;
        check(&findings)?;
        Found::read(&findings)
    })
}

/// The first position that a checking kernel reports.
pub(crate) fn first_bad(
    device: &Device,
    check: impl FnOnce(&Buffer) -> Result<()> + Send,
) -> Result<Option<usize>> {
    Ok(inspect(device, check)?.first_bad)
}

/// As [`first_bad`] for a kernel that writes `output`, and reports only if `is_checked`.
pub(super) fn first_bad_if(
    is_checked: bool,
    output: &Buffer,
    launch: impl FnOnce(ArrayArg<Portable>) -> Result<()>,
) -> Result<Option<usize>> {
    let findings = Findings::new(is_checked, output)?;
    launch(findings.arg())?;
    findings.first_bad()
}

/// The first position of `value` in a u32 or u64 buffer.
pub(crate) fn find(values: &Buffer, value: u64) -> Result<Option<usize>> {
    let (device, storage) = (values.device(), values.storage());
    let value = InputScalar::new(value, storage);
    first_bad(device, |findings| {
        run!(
            device,
            values.tiles(),
            validate::find_value(values.arg(), value, findings.arg(), device.shape(), storage)
        )
    })
}

/// The first element that is less than the one before it.
pub(crate) fn first_descent(values: &Buffer) -> Result<Option<usize>> {
    let (device, element) = (values.device(), values.element());
    first_bad(device, |findings| {
        run!(
            device,
            values.tiles(),
            order::find_descent(
                values.arg(),
                encoding(element),
                findings.arg(),
                device.shape(),
                element.bits().storage()
            )
        )
    })
}

/// The first row of a table, whose rows are `stride` apart, that is not zero in its one of `columns`.
pub(crate) fn first_not_zero_at(table: &Buffer, stride: usize, columns: &Buffer) -> Result<Option<usize>> {
    let (device, storage) = (table.device(), table.storage());
    first_bad(device, |findings| {
        run!(
            device,
            columns.tiles(),
            validate::check_zero_at(
                table.arg(),
                stride,
                columns.arg(),
                findings.arg(),
                device.shape(),
                storage
            )
        )
    })
}

/// The f32 whose bits a kernel reports the complement of, or 1 if it had nothing to check at.
pub(crate) fn least_of(device: &Device, check: impl FnOnce(&Buffer) -> Result<()> + Send) -> Result<f32> {
    let complement = inspect(device, check)?.greatest;
    Ok(if complement == 0 { 1.0 } else { f32::from_bits(!complement) })
}

pub(crate) fn least_positive(values: &Buffer) -> Result<f32> {
    let (device, storage) = (values.device(), values.storage());
    least_of(device, |findings| {
        run!(
            device,
            values.tiles(),
            validate::least_positive(values.arg(), findings.arg(), device.shape(), storage)
        )
    })
}

/// Copies integers in `0..limit` as u32, row by row, and returns one more than the greatest.
pub(crate) fn read_indices(what: &'static str, view: &View, limit: usize) -> Result<(Buffer, usize)> {
    let buffer = &view.buffer;
    let (device, element) = (buffer.device(), buffer.element());
    let output = Buffer::indices(device, view.len())?;
    if output.len() == 0 {
        return Ok((output, 0));
    }
    let most = limit.saturating_sub(1) as f64;
    let most = element.scalar(if element == ElementType::I32 { most.min(i32::MAX.into()) } else { most });
    let found = inspect(device, |findings| {
        run!(
            device,
            output.tiles(),
            validate::read_indices(
                buffer.arg(),
                view.layout(),
                most,
                output.arg(),
                findings.arg(),
                device.shape(),
                buffer.storage()
            )
        )
    })?;
    let Some(position) = (limit == 0).then_some(0).or(found.first_bad) else {
        return Ok((output, found.greatest as usize + 1));
    };
    let bad = view.element_at(position).pack()?;
    let value = element.format(&bad.to_bytes()?).parse().expect("an index is a whole number");
    Err(Error::OutOfRange { what, position, value, limit: limit as u64 })
}

/// The same for the few that the host needs, in one read and no launch.
pub(crate) fn indices_on_host<I: Index>(
    what: &'static str,
    indices: &Tensor<I>,
    limit: usize,
) -> Result<Vec<u32>> {
    let checked = |(position, index): (usize, I)| match index.into() {
        value if (0..limit as i128).contains(&value) => Ok(value as u32),
        value => Err(Error::OutOfRange { what, position, value, limit: limit as u64 }),
    };
    indices.to_vec()?.into_iter().enumerate().map(checked).collect()
}

/// Copies a vector or a matrix of weights, none of which may be negative, infinite or NaN.
pub(crate) fn read_weights(what: &'static str, view: &View) -> Result<Buffer> {
    read_numbers(what, view, Allowed::Weights)
}

/// As [`read_weights`], but they may be infinite.
pub(crate) fn read_bounds(what: &'static str, view: &View) -> Result<Buffer> {
    read_numbers(what, view, Allowed::Bounds)
}

/// Copies numbers, none of which may be infinite or NaN.
pub(crate) fn read_finite(what: &'static str, view: &View) -> Result<Buffer> {
    read_numbers(what, view, Allowed::Finite)
}

#[derive(Clone, Copy, PartialEq)]
enum Allowed {
    Weights,
    Bounds,
    Finite,
}

fn read_numbers(what: &'static str, view: &View, allowed: Allowed) -> Result<Buffer> {
    const SIGN: u32 = 1 << 31;
    let values = view.pack()?;
    let (device, element, words) = (values.device(), values.element(), values.words()?);
    let limit = match (element, element.infinite_word()) {
        (_, Some(infinite)) => infinite,
        (ElementType::I32 | ElementType::I64, _) if allowed != Allowed::Finite => SIGN,
        _ => return Ok(values),
    };
    let mask = if allowed == Allowed::Finite { !SIGN } else { u32::MAX };
    let or_infinite = u32::from(allowed == Allowed::Bounds);
    let found = first_bad(device, |findings| {
        run!(
            device,
            values.tiles(),
            validate::check_magnitudes(
                words.arg(),
                element.size() / 4,
                mask,
                limit,
                or_infinite,
                findings.arg(),
                device.shape()
            )
        )
    })?;
    let Some(index) = found else {
        return Ok(values);
    };
    let (position, value) = (position(&view.shape, index), read_one(&values, index)?.to_f64()?[0]);
    Err(match allowed {
        Allowed::Finite => Error::NotFinite { what, position, value },
        _ => Error::Weight { what, position, value },
    })
}

/// Checks that u32 offsets start at zero, never fall and end at `edges`.
pub(crate) fn check_offsets(offsets: &Buffer, edges: usize) -> Result<()> {
    let device = offsets.device();
    let found = inspect(device, |findings| {
        run!(
            device,
            offsets.tiles(),
            validate::check_offsets(offsets.arg(), edges as u32, findings.arg(), device.shape())
        )
    })?;
    let Some(position) = found.first_bad else {
        return Ok(());
    };
    Err(Error::Offset { position, value: read_at::<u32>(offsets, position)?.into(), edges })
}
