//! Devices, and choosing one.

use pyo3::prelude::*;
use tutte::{Backend, ElementType, Rate};

use crate::call::run;
use crate::error::{Failure, Result};
use crate::names::choose;
use crate::value::{Value, list, plain, record};

/// An open device.
#[pyclass(frozen, module = "tutte._core")]
pub struct Device(pub tutte::Device);

fn opened(device: tutte::Device) -> Value {
    crate::idle::watch(&device);
    plain(Device(device))
}

/// The N of `cuda:N`.
pub fn card_number(device: &tutte::Device) -> i32 {
    device.id().rsplit(':').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

#[pymethods]
impl Device {
    #[staticmethod]
    fn open(py: Python<'_>, name: String) -> Result<Py<PyAny>> {
        run(py, move || Ok(opened(tutte::Device::open(&name)?)))
    }

    #[getter]
    fn id(&self) -> &str {
        self.0.id()
    }

    #[getter]
    fn has_f64(&self) -> bool {
        self.0.supports(ElementType::F64)
    }

    fn memory_use(&self) -> (u64, u64) {
        let used = self.0.memory_use();
        (used.live, used.peak)
    }

    fn release_memory(&self, py: Python<'_>) -> Result<Py<PyAny>> {
        let device = self.0.clone();
        run(py, move || {
            crate::lent::reclaim(&device, true)?;
            Ok(plain(device.release_memory()?))
        })
    }
}

/// The devices of one back end, or of all. Only the former says why there are none.
#[pyfunction]
pub fn find_devices(py: Python<'_>, backend: Option<&str>) -> Result<Py<PyAny>> {
    let backend = backend.map(|backend| choose("backend", backend, Backend::ALL)).transpose()?;
    run(py, move || {
        let found = backend.map_or_else(|| Ok(tutte::Device::list()), Backend::devices)?;
        Ok(list(found.into_iter().map(|info| {
            record!(
                id: plain(info.id),
                name: plain(info.name),
                backend: plain(info.backend.to_string()),
                driver: plain(info.driver),
                software: plain(info.software),
            )
        })))
    })
}

/// An estimate of a call's work, by which `auto` chooses.
#[pyclass(frozen, module = "tutte._core")]
pub struct Work(tutte::Work);

#[pymethods]
impl Work {
    #[new]
    fn new(kind: &str, sizes: Vec<usize>) -> Result<Self> {
        use tutte::Work;
        Ok(Self(match (kind, &sizes[..]) {
            ("assigning", shape) => Work::assigning(shape),
            ("assigning_sparse", &[pairs]) => Work::assigning_sparse(pairs),
            ("transporting", shape) => Work::transporting(shape, None),
            ("grouping", &[costs]) => Work::grouping(costs),
            ("packing", &[items, capacity]) => Work::packing(items, capacity as u64),
            ("joining", &[rows]) => Work::joining(rows),
            ("searching", &[edges, searches]) => Work::searching(edges, searches),
            ("counting_paths", &[edges, sources]) => Work::counting_paths(edges, sources),
            // A graph is kept for any number of calls, so it counts as the dearest single one.
            ("analysing", &[edges]) => Work::on_edges(edges, Rate::CLIQUES),
            _ => return Err(Failure::value(format!("`{kind}` of {sizes:?} is no work"))),
        }))
    }

    fn repays_a_gpu(&self) -> bool {
        self.0.repays_a_gpu()
    }

    fn device(&self, py: Python<'_>, needs_f64: bool) -> Result<Py<PyAny>> {
        let (work, suits) = (self.0, move |gpu: &tutte::Device| !needs_f64 || gpu.supports(ElementType::F64));
        run(py, move || Ok(opened(tutte::Device::auto_for(work, suits)?)))
    }
}
