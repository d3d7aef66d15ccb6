//! Letting an idle device's thread sleep.
//!
//! cubecl's thread looks for work every 150 µs, which costs a notebook that does nothing a twelfth of a core. This module has its
//! own copy of cubecl, so all work passes through [`Busy`], and between calls the thread can be kept waiting.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tutte::Device;

/// How long there must have been no call.
const QUIET: Duration = Duration::from_millis(250);

struct State {
    running: usize,
    started: u64,
    sleepers: usize,
    watched: Vec<Device>,
}

static STATE: Mutex<State> = Mutex::new(State { running: 0, started: 0, sleepers: 0, watched: Vec::new() });
static STARTED: Condvar = Condvar::new();

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps all devices awake while it lives.
pub struct Busy(());

impl Busy {
    pub fn new() -> Self {
        let mut state = state();
        (state.running, state.started) = (state.running + 1, state.started + 1);
        if state.sleepers > 0 {
            STARTED.notify_all();
        }
        Self(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        state().running -= 1;
    }
}

/// Lets this device sleep from now on, whenever no call runs.
pub fn watch(device: &Device) {
    let mut all = state();
    if all.watched.contains(device) {
        return;
    }
    all.watched.push(device.clone());
    let device = device.clone();
    // Without this thread, the device only stays awake.
    drop(std::thread::Builder::new().name("tutte-idle".to_owned()).spawn(move || {
        loop {
            let seen = state().started;
            std::thread::sleep(QUIET);
            let is_quiet = |state: &mut State| state.running == 0 && state.started == seen;
            if is_quiet(&mut state()) {
                tutte::kernel::exclusive(&device, || {
                    let mut state = state();
                    state.sleepers += 1;
                    STARTED.wait_while(state, is_quiet).unwrap_or_else(PoisonError::into_inner).sleepers -= 1;
                });
            }
        }
    }));
}
