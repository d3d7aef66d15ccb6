//! Answers that stay on a CUDA card, lent to another library by DLPack with no copy.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dlpark::ffi::{DLDataType, DLDevice};
use dlpark::metadata::Dynamic;
use dlpark::python::ExportRequest;
use dlpark::{DlpackElement, DlpackFlags, Managed, ManagedTensorBase};
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;
use tutte::{Backend, Device, Tensor};

use crate::device::card_number;
use crate::error::Result;
use crate::process::Resident;

/// Returned memory is reclaimed once there is this much, as that waits for all work on the card. A small buffer counts as a page.
const RECLAIMED_BYTES: usize = 8 << 20;
const PAGE: usize = 4096;

struct Memory {
    device: Device,
    bytes: usize,
    _tensor: Box<dyn Any + Send + Sync>,
}

/// What borrowers have let go of. Work that they queued may still use it, on streams that we do not know.
static RETURNED: Mutex<Vec<Arc<Memory>>> = Mutex::new(Vec::new());

fn returned() -> MutexGuard<'static, Vec<Arc<Memory>>> {
    RETURNED.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Loan(Arc<Memory>);

impl Drop for Loan {
    fn drop(&mut self) {
        returned().push(self.0.clone());
    }
}

/// Lets the pool reuse the device's returned memory, if there is much of it or `is_urgent`.
pub fn reclaim(device: &Device, is_urgent: bool) -> Result<()> {
    if device.info().backend != Backend::Cuda {
        return Ok(());
    }
    let mut all = returned();
    let bytes: usize = all.iter().filter(|memory| memory.device == *device).map(|memory| memory.bytes).sum();
    if is_urgent || bytes >= RECLAIMED_BYTES {
        let taken = Vec::from_iter(all.extract_if(.., |memory| memory.device == *device));
        drop(all);
        tutte::cuda::synchronize_all(device)?;
        drop(taken);
    }
    Ok(())
}

/// A finished array on a card.
#[pyclass(frozen, module = "tutte._core")]
pub struct Lent {
    loan: Arc<Resident<Loan>>,
    address: u64,
    shape: Vec<usize>,
    element: DLDataType,
    place: DLDevice,
}

impl Lent {
    /// Shows the tensor's bits as `Shown`, which has the same size.
    pub fn new<T: tutte::Element, Shown: DlpackElement>(tensor: &Tensor<T>) -> Result<Self> {
        let (tensor, device) = (tensor.contiguous()?, tensor.device().clone());
        let (address, shape) = (tutte::cuda::address(&tensor)?, tensor.shape().to_vec());
        let (bytes, place) =
            ((tensor.len() * size_of::<T>()).max(PAGE), DLDevice::cuda(card_number(&device)));
        let loan =
            Arc::new(Resident::new(Loan(Arc::new(Memory { device, bytes, _tensor: Box::new(tensor) }))));
        Ok(Self { loan, address, shape, element: DLDataType::of::<Shown>(), place })
    }

    fn managed<M: ManagedTensorBase>(&self) -> PyResult<Managed<M>> {
        let header = Dynamic::compact(&self.shape[..]).initialize_as::<M>(self.loan.clone());
        let mut header = header.map_err(|error| PyBufferError::new_err(error.to_string()))?;
        header.set_data(self.address as *mut _).set_device(self.place).set_dtype(self.element);
        // SAFETY: the header owns a share of the loan, which keeps this many elements at the address.
        Ok(unsafe { header.finish() })
    }
}

#[pymethods]
impl Lent {
    /// The array is finished, so no stream has to wait for it.
    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<&Bound<'py, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Py<PyAny>> {
        let request = ExportRequest::parse(stream, max_version, dl_device, copy)?;
        request.export_zero_copy(py, self.place, DlpackFlags::empty(), || self.managed(), || self.managed())
    }

    fn __dlpack_device__(&self) -> (u32, i32) {
        (self.place.device_type.0, self.place.device_id)
    }
}
