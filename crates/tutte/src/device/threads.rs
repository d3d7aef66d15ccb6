//! The host's own work, shared between threads.

use std::cell::Cell;

use crate::{Error, Result};

/// Has up to eight threads take `pieces` from a shared queue, and returns each thread's result.
///
/// These are plain threads: callers may be waiting for the device on every thread of rayon's pool.
pub(crate) fn share_out<P, T: Send>(
    pieces: impl ExactSizeIterator<Item = P> + Send,
    work: impl Fn(&mut dyn Iterator<Item = P>) -> T + Sync,
) -> Vec<T> {
    if pieces.len() <= 1 {
        return vec![work(&mut { pieces })];
    }
    let threads = pieces.len().min(std::thread::available_parallelism().map_or(1, usize::from)).min(8);
    let pieces = std::sync::Mutex::new(pieces);
    let work = || work(&mut std::iter::from_fn(|| pieces.lock().ok()?.next()));
    std::thread::scope(|scope| {
        // A thread that cannot start leaves its pieces to the others.
        let helpers: Vec<_> =
            (1..threads).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, work)).collect();
        let own = work();
        let joined = helpers.into_iter().map(|helper| helper.join());
        joined
            .map(|made| made.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain([own])
            .collect()
    })
}

/// `value` of each number below `len`. A long list is shared between threads.
pub(crate) fn tabulate<T: bytemuck::Zeroable + Send>(
    len: usize,
    value: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    const PIECE: usize = 1 << 15;
    let mut all = bytemuck::zeroed_vec(len);
    share_out(all.chunks_mut(PIECE).enumerate(), |pieces| {
        for (number, piece) in pieces {
            (number * PIECE..).zip(piece).for_each(|(place, own)| *own = value(place));
        }
    });
    all
}

/// Runs `work` on each item in a thread of its own, for work that waits rather than computes. Results are in order.
pub(crate) fn each<I: Send, T: Send>(items: Vec<I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    if items.len() == 1 {
        return items.into_iter().map(work).collect();
    }
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.map(|made| made.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

thread_local! {
    static HOLDS_A_DEVICE: Cell<bool> = const { Cell::new(false) };
}

/// Runs a caller's `task`, with this thread marked as holding a device exclusively.
pub(crate) fn holding_a_device<T>(task: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            HOLDS_A_DEVICE.set(self.0);
        }
    }
    let _restore = Restore(HOLDS_A_DEVICE.replace(true));
    task()
}

/// Refuses to share work between devices while this thread holds one, since that could deadlock.
pub(crate) fn require_no_device_held() -> Result<()> {
    if HOLDS_A_DEVICE.get() {
        return Err(Error::Conflict {
            what: "work cannot be shared between devices inside `kernel::exclusive`",
        });
    }
    Ok(())
}
