//! The host's own work, shared between threads.

/// Has up to eight threads take `pieces` in turn, and returns what each made of its own.
///
/// These are plain threads: callers may be waiting for the device on every thread of rayon's pool.
pub(crate) fn share_out<P, T: Send>(
    pieces: impl ExactSizeIterator<Item = P> + Send,
    work: impl Fn(&mut dyn Iterator<Item = P>) -> T + Sync,
) -> Vec<T> {
    let threads = match pieces.len() {
        0 | 1 => 1,
        many => many.min(std::thread::available_parallelism().map_or(1, usize::from)).min(8),
    };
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

/// The results of `work` on all items at once, in their order, for work that waits rather than computes.
pub(crate) fn each<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    if let [only] = items {
        return vec![work(only)];
    }
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| work(item))).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.map(|made| made.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
