//! Filling, copying, gathering and summing buffers, with no checks.

use cubecl::prelude::InputScalar;
use tutte_kernels::ops::{elements, sum};

use crate::device::{Buffer, run};
use crate::tensor::View;
use crate::{Device, Element, ElementType, Result};

pub(crate) fn copy(buffer: &Buffer) -> Result<Buffer> {
    View::vector(buffer).pack()
}

/// A buffer that holds only `buffer[position]`, to read without downloading the rest.
pub(crate) fn read_one(buffer: &Buffer, position: usize) -> Result<Buffer> {
    View::strided(buffer, position, 1, 1).pack()
}

pub(crate) fn read_at<T: Element>(buffer: &Buffer, position: usize) -> Result<T> {
    // Reading a few more saves a launch.
    Ok(if position < 64 {
        buffer.prefix(position + 1).to_vec()?[position]
    } else {
        read_one(buffer, position)?.to_vec()?[0]
    })
}

/// Copies words into `target`, from `start` on.
pub(crate) fn copy_into(words: &Buffer, target: &Buffer, start: usize) -> Result<()> {
    View::vector(words).copy_to(&View::strided(target, start, words.len(), 1))
}

/// Buffers of words, end to end.
pub(crate) fn concat<'a>(device: &Device, parts: impl Iterator<Item = &'a Buffer> + Clone) -> Result<Buffer> {
    let (whole, mut start) = (Buffer::indices(device, parts.clone().map(Buffer::len).sum())?, 0);
    for part in parts {
        copy_into(part, &whole, start)?;
        start += part.len();
    }
    Ok(whole)
}

/// Gives every element of a u32 or u64 buffer this value.
pub(crate) fn fill(buffer: &Buffer, value: u64) -> Result<()> {
    let (device, storage) = (buffer.device(), buffer.storage());
    let value = InputScalar::new(value, storage);
    run!(device, buffer.tiles(), elements::fill(buffer.arg(), value, device.shape(), storage))
}

pub(crate) fn filled(device: &Device, element: ElementType, len: usize, value: u64) -> Result<Buffer> {
    let buffer = Buffer::new(device, element, len)?;
    fill(&buffer, value)?;
    Ok(buffer)
}

pub(crate) fn zeros(device: &Device, element: ElementType, len: usize) -> Result<Buffer> {
    let buffer = Buffer::new(device, element, len)?;
    fill(&buffer.words()?, 0)?;
    Ok(buffer)
}

/// `0, 1, … len − 1`.
pub(crate) fn iota(device: &Device, len: usize) -> Result<Buffer> {
    let buffer = Buffer::indices(device, len)?;
    run!(device, buffer.tiles(), elements::sequence(buffer.arg(), device.shape()))?;
    Ok(buffer)
}

/// `input[indices[i]]` for each `i`.
pub(crate) fn gather(input: &Buffer, indices: &Buffer) -> Result<Buffer> {
    let device = input.device();
    let output = Buffer::new(device, input.element(), indices.len())?;
    run!(
        device,
        output.tiles(),
        elements::gather(input.arg(), indices.arg(), output.arg(), device.shape(), input.storage())
    )?;
    Ok(output)
}

/// `output[places[i]] = values[i]`, for places that differ.
pub(crate) fn put(values: &Buffer, places: &Buffer, output: &Buffer) -> Result<()> {
    let device = values.device();
    run!(
        device,
        values.tiles(),
        elements::put(values.arg(), places.arg(), output.arg(), device.shape(), values.storage())
    )
}

/// The inverse of a permutation.
pub(crate) fn invert(permutation: &Buffer) -> Result<Buffer> {
    let device = permutation.device();
    let inverse = Buffer::indices(device, permutation.len())?;
    run!(device, inverse.tiles(), elements::invert(permutation.arg(), inverse.arg(), device.shape()))?;
    Ok(inverse)
}

/// The sum of non-negative floats, rounded at most three times: once for each level of tiles.
pub(crate) fn total(terms: &Buffer) -> Result<f64> {
    if terms.len() <= 1 {
        return Ok(terms.to_f64()?.iter().sum());
    }
    let device = terms.device();
    let sums = Buffer::new(device, terms.element(), terms.tiles())?;
    run!(device, sums.len(), sum::sum_tiles(terms.arg(), sums.arg(), device.shape(), terms.storage()))?;
    total(&sums)
}
