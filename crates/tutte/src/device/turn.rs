//! Taking a turn on the thread that cubecl gives a device.
//!
//! cubecl's own `exclusive` puts the caller to sleep at once, and waking it takes longer than a small kernel runs. Here
//! the caller stays awake for a while first.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::thread;
use std::time::{Duration, Instant};

use cubecl::device::{DeviceId, DeviceService, ServerUtilitiesHandle};
use cubecl::device_handle::DeviceHandle;

/// How long the caller offers its core to others before it sleeps.
const AWAKE: Duration = Duration::from_micros(100);

thread_local! {
    /// The device whose thread this is, once it has had a turn.
    static SERVED: Cell<Option<DeviceId>> = const { Cell::new(None) };
}

/// cubecl lends each task a service, and a turn must leave the real ones free.
struct NoService;

impl DeviceService for NoService {
    fn init(_: DeviceId) -> Self {
        Self
    }

    fn utilities(&self) -> ServerUtilitiesHandle {
        Arc::new(())
    }
}

pub(super) struct DeviceThread(DeviceHandle<NoService>);

impl DeviceThread {
    pub fn new(id: DeviceId) -> Self {
        Self(DeviceHandle::new(id))
    }

    /// Runs `task` there, and waits for it. On that thread itself, it runs at once.
    pub fn run<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        let id = self.0.device_id();
        if SERVED.get() == Some(id) {
            return task();
        }
        let (mut task, mut outcome) = (Some(task), None);
        self.wait_for(&mut || {
            SERVED.set(Some(id));
            outcome = task.take().map(|task| catch_unwind(AssertUnwindSafe(task)));
        });
        outcome.expect("the task has run").unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// `task` must not unwind.
    fn wait_for(&self, task: &mut (dyn FnMut() + Send)) {
        let (is_done, caller) = (Arc::new(AtomicBool::new(false)), thread::current());
        // SAFETY: this returns only once the task is done, and the device's thread lives as long as the process.
        let task = unsafe {
            std::mem::transmute::<&mut (dyn FnMut() + Send), &'static mut (dyn FnMut() + Send)>(task)
        };
        let done = is_done.clone();
        self.0.submit(move |_| {
            task();
            done.store(true, Release);
            caller.unpark();
        });
        self.0.flush_queue();
        let started = Instant::now();
        while !is_done.load(Acquire) {
            if started.elapsed() < AWAKE { thread::yield_now() } else { thread::park() }
        }
    }
}
