//! Running the library without the GIL, and so that Ctrl-C is heard.
//!
//! Python handles a signal only on its main thread, and only between its own instructions. So the work takes a thread of its own,
//! and the caller's wakes often to handle signals and to report progress.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tutte::{Cancel, Control, Progress};

use crate::device::Device;
use crate::error::{Failure, Result, guarded};
use crate::idle::Busy;
use crate::lent::reclaim;
use crate::process::require_unforked;
use crate::value::{Value, plain};

const WAKE_EVERY: Duration = Duration::from_millis(40);

/// How long an interrupted call is waited for. Work that does not poll, such as reading a file, then ends unseen.
const PATIENCE: Duration = Duration::from_millis(200);

/// As much as a main thread has.
const STACK: usize = 8 << 20;

/// What every algorithm is given.
#[derive(Clone)]
pub struct Context {
    pub device: tutte::Device,
    /// Whether answers are downloaded. If not, they are lent by DLPack.
    pub to_host: bool,
    pub memory_budget: Option<u64>,
    control: Control,
}

impl Context {
    pub fn control(&self) -> Control {
        self.control.clone()
    }
}

/// Applies a context's control and budget to any options.
macro_rules! limited {
    ($options:expr, $context:expr) => {
        $crate::names::Maybe::maybe(
            $options.control($context.control()),
            $context.memory_budget,
            |options, bytes| options.memory_budget(bytes),
        )
    };
}
pub(crate) use limited;

/// One call's device, limits and progress callback.
#[pyclass(frozen, module = "tutte._core")]
pub struct Call {
    context: Context,
    cancel: Cancel,
    callback: Option<Py<PyAny>>,
    /// The last progress that the callback has not heard of.
    unheard: Arc<Mutex<Option<Progress>>>,
}

#[pymethods]
impl Call {
    #[new]
    #[pyo3(signature = (device, to_host=true, time_limit=None, memory_budget=None, progress=None))]
    fn new(
        device: &Device,
        to_host: bool,
        time_limit: Option<f64>,
        memory_budget: Option<u64>,
        progress: Option<Py<PyAny>>,
    ) -> Result<Self> {
        let (cancel, unheard) = (Cancel::default(), Arc::<Mutex<_>>::default());
        let mut control = Control::default().cancel(&cancel);
        match time_limit {
            Some(seconds) if seconds >= 0.0 => {
                control = control.time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
            }
            Some(bad) => return Err(Failure::value(format!("time_limit is {bad}, but must be 0 or more"))),
            None => {}
        }
        if progress.is_some() {
            let unheard = unheard.clone();
            control = control
                .progress(move |now| *unheard.lock().unwrap_or_else(PoisonError::into_inner) = Some(now));
        }
        let context = Context { device: device.0.clone(), to_host, memory_budget, control };
        Ok(Self { context, cancel, callback: progress, unheard })
    }
}

impl Call {
    pub fn run(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Context) -> Result<Value> + Send + 'static,
    ) -> Result<Py<PyAny>> {
        let context = self.context.clone();
        let work = move || reclaim(&context.device, false).and_then(|()| work(&context));
        let outcome = supervise(py, Box::new(work), &|| self.report(py), &self.cancel)?;
        Ok(outcome(py)?)
    }

    /// As [`run`](Self::run). Work that `is_brief` gets no thread, and takes one turn on the device's.
    pub fn run_if_brief(
        &self,
        py: Python<'_>,
        is_brief: bool,
        work: impl FnOnce(&Context) -> Result<Value> + Send + 'static,
    ) -> Result<Py<PyAny>> {
        if !is_brief {
            return self.run(py, work);
        }
        require_unforked()?;
        let (_busy, context) = (Busy::new(), &self.context);
        let turn = || reclaim(&context.device, false).and_then(|()| work(context));
        let outcome = py.detach(|| guarded(|| tutte::kernel::exclusive(&context.device, turn)))?;
        self.report(py)?;
        Ok(outcome(py)?)
    }

    pub fn device(&self) -> &tutte::Device {
        &self.context.device
    }

    fn report(&self, py: Python<'_>) -> PyResult<()> {
        let Some(callback) = &self.callback else { return Ok(()) };
        let unheard = self.unheard.lock().unwrap_or_else(PoisonError::into_inner).take();
        unheard.map_or(Ok(()), |now| callback.call1(py, (now.fraction, now.steps)).map(drop))
    }
}

/// Runs work that needs no device, or that cannot be cancelled.
pub fn run(py: Python<'_>, work: impl FnOnce() -> Result<Value> + Send + 'static) -> Result<Py<PyAny>> {
    Ok(supervise(py, Box::new(work), &|| Ok(()), &Cancel::default())?(py)?)
}

/// Calls `report` now and then, and at the end. An exception from it or from a signal's handler cancels the work.
fn supervise(
    py: Python<'_>,
    work: Box<dyn FnOnce() -> Result<Value> + Send>,
    report: &dyn Fn() -> PyResult<()>,
    cancel: &Cancel,
) -> Result<Value> {
    require_unforked()?;
    let (sender, mut receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().name("tutte-call".to_owned()).stack_size(STACK);
    let busy = Busy::new();
    thread.spawn(move || drop((sender.send(guarded(work)), busy))).map_err(PyErr::from)?;
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    loop {
        match wait(WAKE_EVERY) {
            Ok(outcome) => return report().map_err(Failure::from).and(outcome),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("the call was lost").into());
            }
        }
        if let Err(interruption) = py.check_signals().and_then(|()| report()) {
            cancel.cancel();
            drop(wait(PATIENCE));
            return Err(interruption.into());
        }
    }
}

/// Lets the tests see what becomes of a bug on the device's thread.
#[pyfunction]
pub fn panic_in_a_call(py: Python<'_>, call: &Call, is_brief: bool) -> Result<Py<PyAny>> {
    call.run_if_brief(py, is_brief, |context| {
        tutte::kernel::exclusive(&context.device, || assert!(context.device.id().is_empty(), "on purpose"));
        Ok(plain(()))
    })
}
