//! Filling, copying, gathering and summing.

use cubecl::prelude::InputScalar;
use tutte_kernels::ops::{elements, sum};

use crate::device::{Buffer, Portable, run};
use crate::{Device, Element, ElementType, Error, Result};

/// Part of a buffer, seen as an array. Its type is a value, so that callers are compiled once.
#[derive(Clone)]
pub(crate) struct View {
    pub buffer: Buffer,
    pub start: usize,
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
}

impl View {
    /// `len` elements, `stride` apart.
    pub fn strided(buffer: &Buffer, start: usize, len: usize, stride: usize) -> Self {
        Self { buffer: buffer.clone(), start, shape: vec![len], strides: vec![stride] }
    }

    /// One row of a matrix.
    pub fn row(&self, row: usize) -> Self {
        Self::strided(&self.buffer, self.start + row * self.strides[0], self.shape[1], self.strides[1])
    }

    /// Refuses anything but a vector of `len` elements on `device`.
    pub fn require_vector(&self, what: &'static str, device: &Device, len: usize) -> Result<()> {
        device.require_same(self.buffer.device())?;
        if self.shape != [len] {
            return Err(Error::Shape { what, expected: format!("[{len}]"), found: self.shape.clone() });
        }
        Ok(())
    }

    /// The sizes and strides of a view with up to three axes, as if it had three.
    pub fn stacked(&self) -> ([usize; 3], [usize; 3]) {
        let padded = |values: &[usize], filler: usize| {
            std::array::from_fn(|axis| (axis + values.len()).checked_sub(3).map_or(filler, |own| values[own]))
        };
        (padded(&self.shape, 1), padded(&self.strides, 0))
    }

    pub fn layout(&self) -> elements::StridedLaunch<Portable> {
        let ([_, rows, columns], strides) = self.stacked();
        elements::StridedLaunch::new(self.start, rows, columns, strides[0], strides[1], strides[2])
    }

    /// The index along each axis of element `index`, counted row by row.
    pub fn position(&self, mut index: usize) -> Vec<usize> {
        let mut position = self.shape.clone();
        for size in position.iter_mut().rev() {
            (*size, index) = (index % *size, index / *size);
        }
        position
    }

    /// Copies up to three axes row by row into a new buffer, widening f16 and bf16.
    pub fn pack(&self) -> Result<Buffer> {
        self.pack_as(self.buffer.element().widened())
    }

    pub fn pack_as(&self, element: ElementType) -> Result<Buffer> {
        let (device, layout) = (self.buffer.device(), self.layout());
        let output = Buffer::new(device, element, self.shape.iter().product())?;
        let types = [self.buffer.storage(), output.storage()];
        run!(
            device,
            output.tiles(),
            elements::pack(self.buffer.arg(), layout, output.arg(), device.shape(), types)
        )?;
        Ok(output)
    }
}

pub(crate) fn copy(buffer: &Buffer) -> Result<Buffer> {
    View::strided(buffer, 0, buffer.len(), 1).pack()
}

/// A buffer that holds only `buffer[position]`, to read without downloading the rest.
pub(crate) fn read_one(buffer: &Buffer, position: usize) -> Result<Buffer> {
    View::strided(buffer, position, 1, 1).pack()
}

pub(crate) fn read_at<T: Element>(buffer: &Buffer, position: usize) -> Result<T> {
    Ok(read_one(buffer, position)?.to_vec()?[0])
}

/// Copies words into `target`, from `start` on.
pub(crate) fn copy_into(words: &Buffer, target: &Buffer, start: usize) -> Result<()> {
    let device = words.device();
    run!(device, words.tiles(), elements::copy_to(words.arg(), target.arg(), start, device.shape()))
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
