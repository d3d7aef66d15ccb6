//! Threads that join a task while it runs.
//!
//! Launches often take microseconds and follow each other closely, which is less than it takes to wake a thread. So
//! helpers stay awake for a while after each task, as OpenMP's do. The caller waits only for those that have joined.

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// How long a waiting thread spins, and how long it then offers its core to others before it sleeps.
const SPINNING: Duration = Duration::from_micros(20);
const YIELDING: Duration = Duration::from_micros(300);

/// How long a caller sleeps at a time, while it waits for a helper's long cube.
const NAP: Duration = Duration::from_micros(50);

/// The helpers that each one wakes.
const FAN_OUT: usize = 4;

/// The bit of the gate that lets helpers in. The lower bits count those that are inside.
const OPEN: usize = 1 << (usize::BITS - 1);

/// A thread's shared memory and local arrays.
pub(crate) type Scratch = Vec<u128>;

type Task<'a> = dyn Fn(&mut Scratch) + Sync + 'a;

/// A value with its own cache lines.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Padded<T>(pub T);

#[derive(Default)]
struct Shared {
    /// The number of tasks so far, which idle helpers watch.
    epoch: Padded<AtomicUsize>,
    gate: Padded<AtomicUsize>,
    sleepers: Padded<AtomicUsize>,
    task: UnsafeCell<Option<&'static Task<'static>>>,
    helpers: OnceLock<Vec<Thread>>,
}

// SAFETY: `task` is written only while the gate is shut, and read only by helpers that entered while it was open.
unsafe impl Sync for Shared {}

/// Helpers, which live as long as the process.
pub(crate) struct Pool(Arc<Shared>);

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pool({} helpers)", self.helpers())
    }
}

impl Pool {
    /// Starts as many of the `helpers` as the system allows.
    pub fn new(helpers: usize) -> Self {
        let shared = Arc::new(Shared::default());
        let start = |number: usize| {
            let (shared, builder) =
                (shared.clone(), thread::Builder::new().name(format!("tutte-cpu-{number}")));
            Some(builder.spawn(move || shared.help(number)).ok()?.thread().clone())
        };
        shared.helpers.get_or_init(|| (0..helpers).map_while(start).collect());
        Self(shared)
    }

    pub fn helpers(&self) -> usize {
        self.0.helpers.get().map_or(0, Vec::len)
    }

    /// Runs `own`. Once that has called its argument, helpers run `task`, each any number of times. When this returns, none does.
    pub fn share(&mut self, task: &Task<'_>, own: impl FnOnce(&dyn Fn())) {
        let opening = Opening { shared: &self.0, is_open: Cell::new(false) };
        own(&|| {
            if !opening.is_open.replace(true) {
                // SAFETY: the gate is shut, so no helper reads the task. Dropping `opening` shuts it again and waits for
                // all that have entered, so none has the task after its lifetime.
                unsafe {
                    *self.0.task.get() = Some(std::mem::transmute::<&Task<'_>, &'static Task<'static>>(task))
                };
                self.0.gate.0.fetch_add(OPEN, Release);
                self.0.epoch.0.fetch_add(1, SeqCst);
                self.0.wake(0..1);
            }
        });
    }
}

/// Shuts the gate when it is dropped, and waits for the helpers that are inside.
struct Opening<'a> {
    shared: &'a Shared,
    is_open: Cell<bool>,
}

impl Drop for Opening<'_> {
    fn drop(&mut self) {
        let gate = &self.shared.gate.0;
        if self.is_open.get() {
            gate.fetch_sub(OPEN, Relaxed);
            wait_until(|| gate.load(Acquire) == 0, || thread::sleep(NAP));
        }
    }
}

impl Shared {
    fn help(&self, number: usize) {
        let (mut scratch, mut seen) = (Scratch::new(), 0);
        loop {
            let has_news = || self.epoch.0.load(SeqCst) != seen;
            wait_until(has_news, || {
                self.sleepers.0.fetch_add(1, SeqCst);
                if !has_news() {
                    thread::park();
                }
                self.sleepers.0.fetch_sub(1, Relaxed);
            });
            seen = self.epoch.0.load(Relaxed);
            self.wake(FAN_OUT * number + 1..FAN_OUT * (number + 1) + 1);
            if self.gate.0.fetch_add(1, Acquire) & OPEN != 0 {
                // SAFETY: the gate was open, so the task is set, and stays so until this helper leaves.
                unsafe { *self.task.get() }.into_iter().for_each(|task| task(&mut scratch));
            }
            self.gate.0.fetch_sub(1, Release);
        }
    }

    fn wake(&self, numbers: std::ops::Range<usize>) {
        if self.sleepers.0.load(SeqCst) > 0 {
            self.helpers
                .get()
                .into_iter()
                .flatten()
                .skip(numbers.start)
                .take(numbers.len())
                .for_each(Thread::unpark);
        }
    }
}

fn wait_until(holds: impl Fn() -> bool, sleep: impl Fn()) {
    let started = Instant::now();
    while !holds() {
        match started.elapsed() {
            waited if waited < SPINNING => std::hint::spin_loop(),
            waited if waited < YIELDING => thread::yield_now(),
            _ => sleep(),
        }
    }
}
