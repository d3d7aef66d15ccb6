//! A flat array on a device, with its element type as a value.

use std::sync::Arc;

use cubecl::ir::StorageType;
use cubecl::prelude::ArrayArg;
use cubecl::server::Handle;

use crate::device::{Allocation, Portable, argument};
use crate::{Device, Element, ElementType, Error, Result};

/// The most elements of a buffer. Kernels index with 32 bits, and a launch rounds up to whole tiles and rows.
pub(crate) const MAX_ELEMENTS: usize = 4_000_000_000;

/// A typed array in device memory. Clones share the memory.
#[derive(Clone)]
pub(crate) struct Buffer {
    device: Device,
    allocation: Arc<Allocation>,
    element: ElementType,
    len: usize,
}

impl Buffer {
    /// A buffer whose contents are undefined.
    pub fn new(device: &Device, element: ElementType, len: usize) -> Result<Self> {
        // Whole words, for the kernels and copies that see any buffer as words.
        Self::holding(device, element, len, || {
            device.allocate((len as u64 * element.size() as u64).next_multiple_of(4))
        })
    }

    /// A u32 buffer whose contents are undefined.
    pub fn indices(device: &Device, len: usize) -> Result<Self> {
        Self::new(device, ElementType::U32, len)
    }

    pub fn from_slice<T: Element>(device: &Device, values: &[T]) -> Result<Self> {
        Self::holding(device, T::TYPE, values.len(), || device.upload(bytemuck::cast_slice(values)))
    }

    /// Elements of 4 or 8 bytes, from their words.
    pub fn from_words(device: &Device, element: ElementType, words: &[u32]) -> Result<Self> {
        let len = size_of_val(words) / element.size();
        Self::holding(device, element, len, || device.upload(bytemuck::cast_slice(words)))
    }

    /// Reads it into as many words as it has.
    pub fn read_words(&self, words: &mut [u32]) -> Result<()> {
        assert_eq!(size_of_val(words) as u64, self.bytes());
        self.device.download(&self.allocation, bytemuck::cast_slice_mut(words))
    }

    /// This buffer if it is on `device`, and else a copy there, by way of the host.
    pub fn moved_to(&self, device: &Device) -> Result<Self> {
        if self.device == *device {
            return Ok(self.clone());
        }
        let bytes = self.to_bytes()?;
        Self::holding(device, self.element, self.len, || device.upload(&bytes))
    }

    /// The first `len` elements of a buffer that another user of the device's client made.
    pub fn borrowed(device: &Device, handle: Handle, element: ElementType, len: usize) -> Result<Self> {
        // A checked kernel may touch the padding of an empty buffer, so that must be our own.
        Self::holding(device, element, len, || {
            if len == 0 { device.allocate(0) } else { Ok(device.borrow(handle)) }
        })
    }

    fn holding(
        device: &Device,
        element: ElementType,
        len: usize,
        memory: impl FnOnce() -> Result<Allocation>,
    ) -> Result<Self> {
        device.require(element)?;
        Error::at_most("elements", len, MAX_ELEMENTS)?;
        Ok(Self { device: device.clone(), allocation: Arc::new(memory()?), element, len })
    }

    pub fn handle(&self) -> &Handle {
        &self.allocation.handle
    }

    /// Reads a buffer that holds `T`.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.require_type::<T>("the elements")?;
        let mut values = bytemuck::zeroed_vec(self.len);
        self.device.download(&self.allocation, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.bytes() as usize];
        self.device.download(&self.allocation, &mut bytes)?;
        Ok(bytes)
    }

    /// Reads a buffer of any type as f64.
    pub fn to_f64(&self) -> Result<Vec<f64>> {
        Ok(self
            .to_bytes()?
            .chunks_exact(self.element.size())
            .map(|bytes| self.element.decode(bytes))
            .collect())
    }

    pub fn require_type<T: Element>(&self, what: &'static str) -> Result<()> {
        if self.element != T::TYPE {
            return Err(Error::WrongType { what, expected: T::TYPE, found: self.element });
        }
        Ok(())
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn element(&self) -> ElementType {
        self.element
    }

    pub fn storage(&self) -> StorageType {
        self.element.storage()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        self.len as u64 * self.element.size() as u64
    }

    /// The cubes that cover this buffer, a tile each.
    pub fn tiles(&self) -> usize {
        self.device.shape().tiles(self.len)
    }

    pub fn arg(&self) -> ArrayArg<Portable> {
        self.prefix_arg(self.len)
    }

    /// An argument for a user's kernel, which the launch checks, and refuses if it `is_strided`.
    pub fn checked_arg(&self, is_strided: bool) -> ArrayArg<Portable> {
        let handle = argument::tagged(self.allocation.handle.clone(), self.element, is_strided);
        // SAFETY: the allocation holds `self.len` elements.
        unsafe { ArrayArg::from_raw_parts(handle, self.len) }
    }

    /// An argument of length zero, for an array that a kernel can do without.
    pub fn empty_arg(&self) -> ArrayArg<Portable> {
        self.prefix_arg(0)
    }

    /// An argument for an array of vectors, which is empty if the memory is not aligned for them.
    pub fn vector_arg(&self) -> ArrayArg<Portable> {
        let aligned = self.allocation.handle.offset_start.unwrap_or(0).is_multiple_of(32);
        self.prefix_arg(if aligned { self.len } else { 0 })
    }

    /// The same bits as another type of the same size.
    pub fn reinterpreted(self, element: ElementType) -> Self {
        assert_eq!(element.size(), self.element.size());
        Self { element, ..self }
    }

    /// Its first `len` elements, in the same memory.
    pub fn prefix(&self, len: usize) -> Self {
        assert!(len <= self.len);
        Self { len, ..self.clone() }
    }

    /// The same memory as u32 words.
    pub fn words(&self) -> Result<Self> {
        let len = self.bytes().div_ceil(4) as usize;
        Error::at_most("32-bit words", len, MAX_ELEMENTS)?;
        Ok(Self { element: ElementType::U32, len, ..self.clone() })
    }

    fn prefix_arg(&self, len: usize) -> ArrayArg<Portable> {
        // SAFETY: the allocation holds `self.len` elements, and `len` is no more.
        unsafe { ArrayArg::from_raw_parts(self.allocation.handle.clone(), len) }
    }
}
