//! Arrays on their way in. Each is copied to the device before anything reads it, so a later change to it is harmless.

use std::any::Any;

use dlpark::ffi::{DLDataType, DLDeviceType};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyWeakrefReference};
use tutte::ndarray::{ArrayViewD, IxDyn, ShapeBuilder};
use tutte::{Backend, Device, Element, ElementType, Tensor};

use crate::device::card_number;
use crate::error::{Failure, Result};

/// The types that the package brings every array to: each one's kind in NumPy, and its code in DLPack.
const TYPES: [(ElementType, u8, DLDataType); 6] = [
    (ElementType::F64, b'f', DLDataType::of::<f64>()),
    (ElementType::F32, b'f', DLDataType::of::<f32>()),
    (ElementType::I64, b'i', DLDataType::of::<i64>()),
    (ElementType::I32, b'i', DLDataType::of::<i32>()),
    (ElementType::U64, b'u', DLDataType::of::<u64>()),
    (ElementType::U32, b'u', DLDataType::of::<u32>()),
];

/// A NumPy array that is stored by rows or by columns, a DLPack capsule of a CUDA array that is stored by rows, or a tuple of
/// like arrays to be stacked.
pub struct Array {
    pub element: ElementType,
    pub shape: Vec<usize>,
    place: Place,
    /// Keeps the memory where it is.
    _owner: Box<dyn Any + Send + Sync>,
}

#[derive(FromPyObject)]
struct Exported<'py> {
    capsule: Bound<'py, PyAny>,
    stream: usize,
}

enum Place {
    Host {
        address: usize,
        is_by_columns: bool,
    },
    /// It is written by the work that is queued on the stream.
    Card {
        address: u64,
        number: i32,
        stream: usize,
    },
    Rows(Vec<Array>),
}

impl FromPyObject<'_, '_> for Array {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(array) = object.cast::<PyUntypedArray>() {
            Self::of_numpy(&array)
        } else if object.is_exact_instance_of::<PyTuple>() {
            Self::of_rows(object.extract()?)
        } else {
            Self::of_capsule(object.extract()?)
        }
    }
}

impl Array {
    fn of_numpy(array: &Bound<'_, PyUntypedArray>) -> PyResult<Self> {
        // NumPy does not resize an array that has a weak reference, even with `refcheck=False`.
        let mut root = array.clone();
        while let Ok(base) = root.getattr(intern!(array.py(), "base"))?.cast_into() {
            root = base;
        }
        let owner = Box::new((array.clone().unbind(), PyWeakrefReference::new(&root)?.unbind()));
        let stored = array.dtype();
        let is_stored = |(element, kind, _): &&(ElementType, u8, _)| {
            (*kind, element.size(), Some(true))
                == (stored.kind(), stored.itemsize(), stored.is_native_byteorder())
        };
        // SAFETY: the array is live, and the GIL is held.
        let address = unsafe { (*numpy::npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data } as usize;
        let Some(&(element, ..)) = TYPES.iter().find(is_stored) else {
            return Err(PyTypeError::new_err(format!("an array of {stored} cannot be used here")));
        };
        if !array.is_contiguous() || !(array.is_empty() || address.is_multiple_of(element.size())) {
            return Err(PyValueError::new_err("the array is not contiguous and aligned"));
        }
        let place = Place::Host { address, is_by_columns: !array.is_c_contiguous() };
        Ok(Self { element, shape: array.shape().to_vec(), place, _owner: owner })
    }

    fn of_rows(rows: Vec<Self>) -> PyResult<Self> {
        let first = rows.first().filter(|first| rows.iter().all(|row| row.element == first.element));
        let first = first.ok_or_else(|| PyTypeError::new_err("the rows must have one type"))?;
        let (element, shape) = (first.element, [&[rows.len()], &first.shape[..]].concat());
        Ok(Self { element, shape, place: Place::Rows(rows), _owner: Box::new(()) })
    }

    fn of_capsule(Exported { capsule, stream }: Exported<'_>) -> PyResult<Self> {
        let imported = dlpark::python::from_dlpack(capsule.as_borrowed(), None, None)?;
        let invalid = |error: dlpark::tensor::Error| PyValueError::new_err(error.to_string());
        let tensor = imported.validate().map_err(invalid)?;
        let Some(&(element, ..)) = TYPES.iter().find(|(.., code)| tensor.dtype().matches(*code)) else {
            return Err(PyTypeError::new_err(format!(
                "an array of {:?} cannot be used here",
                tensor.dtype()
            )));
        };
        let is_packed = tensor.num_elements() == 0 || tensor.is_compact().map_err(invalid)?;
        if tensor.device().device_type != DLDeviceType::CUDA || !is_packed {
            return Err(PyValueError::new_err("the array is not contiguous on a CUDA card"));
        }
        Ok(Self {
            element,
            shape: tensor.shape().iter().map(|&size| size as usize).collect(),
            place: Place::Card {
                address: tensor.data_ptr() as u64 + tensor.byte_offset(),
                number: tensor.device().device_id,
                stream,
            },
            _owner: Box::new(imported.into_deleter()),
        })
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Copies it to the device. `T` is its own type, as [`typed`] gives it.
    pub fn upload<T: Element>(&self, device: &Device) -> Result<Tensor<T>> {
        assert_eq!(T::TYPE, self.element);
        Ok(match self.place {
            Place::Host { .. } => Tensor::from_ndarray(device, &self.view()?)?,
            Place::Card { address, number, stream }
                if device.info().backend == Backend::Cuda && number == card_number(device) =>
            {
                // SAFETY: the capsule keeps these elements allocated on this card, and the stream is its library's.
                unsafe { tutte::cuda::copy_from(device, address, &self.shape, stream) }?
            }
            Place::Card { number, .. } => {
                return Err(Failure::value(format!(
                    "an array is on cuda:{number}, but this call runs on {}",
                    device.id()
                )));
            }
            Place::Rows(ref rows) => Tensor::stack(
                0,
                &rows.iter().map(|row| row.upload::<T>(device)).collect::<Result<Vec<_>>>()?,
            )?,
        })
    }

    /// Copies it to the device as `T`. A value that would change is an error.
    pub fn cast<T: Element>(&self, device: &Device) -> Result<Tensor<T>> {
        if T::TYPE == self.element {
            return self.upload(device);
        }
        typed!(self.element, |Own| Ok(self.upload::<Own>(device)?.cast()?))
    }

    /// An array on the host. Another thread may write to it, so it is only to be copied.
    pub fn view<T: Element>(&self) -> Result<ArrayViewD<'_, T>> {
        let (&Place::Host { address, is_by_columns }, true) = (&self.place, T::TYPE == self.element) else {
            return Err(Failure::of_type(format!("this takes an array of {} on the host", T::TYPE)));
        };
        let values = match self.len() {
            0 => &[],
            // SAFETY: the owner keeps this many aligned elements at the address, and any bits are a `T`.
            len => unsafe { std::slice::from_raw_parts(address as *const T, len) },
        };
        ArrayViewD::from_shape(IxDyn(&self.shape).set_f(is_by_columns), values)
            .map_err(|error| Failure::value(error.to_string()))
    }
}

/// Evaluates `body` with `T` as the Rust type of an element type: any of [`TYPES`], or only the `whole` ones.
macro_rules! typed {
    ($element:expr, |$T:ident| $body:expr) => {
        $crate::array::typed!($element, "numbers", |$T| $body, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64)
    };
    (whole $element:expr, |$T:ident| $body:expr) => {
        $crate::array::typed!($element, "whole numbers", |$T| $body, U32 u32, I32 i32, U64 u64, I64 i64)
    };
    ($element:expr, $wanted:literal, |$T:ident| $body:expr, $($name:ident $rust:ty),*) => {
        match $element {
            $(tutte::ElementType::$name => {
                type $T = $rust;
                $body
            })*
            other => return Err($crate::error::Failure::of_type(format!("this takes {}, not {other}", $wanted))),
        }
    };
}
pub(crate) use typed;

/// A number from Python, which keeps all its digits if it is whole.
#[derive(Clone, Copy, FromPyObject)]
pub enum Number {
    Whole(i64),
    Real(f64),
}

/// A type that a [`Number`] can be given in.
pub trait FromNumber: Sized {
    fn from_number(number: Number) -> Self;
}

macro_rules! from_numbers {
    ($($own:ty),*) => {$(
        impl FromNumber for $own {
            /// The nearest, or for a whole type the next toward zero.
            fn from_number(number: Number) -> Self {
                match number {
                    Number::Whole(whole) => i128::from(whole).clamp(Self::MIN as i128, Self::MAX as i128) as Self,
                    Number::Real(real) => real as Self,
                }
            }
        }
    )*};
}

from_numbers!(u32, u64, i64, f32, f64);
