//! Taking a turn on the thread that cubecl gives a device.
//!
//! cubecl's own `exclusive` puts the caller to sleep at once, and waking it takes longer than a small kernel runs. Here
//! the caller spins for a while first, as long as that pays. It must not yield: on a busy machine it would lose a whole time slice.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use cubecl::device::{DeviceId, DeviceService, ServerUtilitiesHandle};
use cubecl::device_handle::DeviceHandle;

/// How long the caller spins before it sleeps, if the kernels need its core.
const BRIEF_SPIN: Duration = Duration::from_micros(100);

/// Beside a card it spins on, as CUDA does. A caller that slept comes back so late that cubecl's thread has begun to sleep too.
const LONG_SPIN: Duration = Duration::from_millis(2);

/// The most turns without spinning, after spins that were in vain. They are if turns are long, or if both threads share a core.
const LONGEST_PAUSE: u32 = 64;

thread_local! {
    /// The device whose thread this is, once it has had a turn.
    static SERVED: Cell<Option<DeviceId>> = const { Cell::new(None) };

    /// The turns that this caller is still to sleep through, and how many follow the next spin that is in vain.
    static PAUSE: Cell<[u32; 2]> = const { Cell::new([0, 0]) };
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

pub(super) struct DeviceThread {
    handle: DeviceHandle<NoService>,
    spin: Duration,
    /// Held during each turn.
    turn: Mutex<()>,
}

impl DeviceThread {
    pub fn new(id: DeviceId, is_a_card: bool) -> Self {
        let spin = if is_a_card { LONG_SPIN } else { BRIEF_SPIN };
        Self { handle: DeviceHandle::new(id), spin, turn: Mutex::default() }
    }

    /// Runs `task` there, and waits for it. On that thread itself, it runs at once.
    pub fn run<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        let id = self.handle.device_id();
        if SERVED.get() == Some(id) {
            return task();
        }
        let (mut task, mut outcome) = (Some(task), None);
        self.wait_for(&mut || {
            SERVED.set(Some(id));
            let _turn = self.turn.lock();
            outcome = task.take().map(|task| catch_unwind(AssertUnwindSafe(task)));
        });
        outcome.expect("the task has run").unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Runs `task` on this thread, unless another thread's turn is under way. None starts meanwhile.
    pub fn between_turns<T>(&self, task: impl FnOnce() -> T) -> Option<T> {
        let is_own_turn = SERVED.get() == Some(self.handle.device_id());
        let _turn = if is_own_turn { None } else { Some(self.turn.try_lock().ok()?) };
        Some(task())
    }

    /// `task` must not unwind.
    fn wait_for(&self, task: &mut (dyn FnMut() + Send)) {
        let (is_done, caller) = (Arc::new(AtomicBool::new(false)), thread::current());
        // SAFETY: this returns only once the task is done, and the device's thread lives as long as the process.
        let task = unsafe {
            std::mem::transmute::<&mut (dyn FnMut() + Send), &'static mut (dyn FnMut() + Send)>(task)
        };
        let done = is_done.clone();
        self.handle.submit(move |_| {
            task();
            done.store(true, Release);
            caller.unpark();
        });
        self.handle.flush_queue();
        spin_until(&is_done, self.spin);
        while !is_done.load(Acquire) {
            thread::park();
        }
    }
}

/// May return sooner.
fn spin_until(is_done: &AtomicBool, longest: Duration) {
    let [left, next] = PAUSE.get();
    if left > 0 {
        return PAUSE.set([left - 1, next]);
    }
    let started = Instant::now();
    while !is_done.load(Acquire) {
        if started.elapsed() > longest {
            return PAUSE.set([next, (2 * next + 1).min(LONGEST_PAUSE)]);
        }
        std::hint::spin_loop();
    }
    PAUSE.set([0, 0]);
}
