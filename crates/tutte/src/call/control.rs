//! Time limits, cancellation and progress for long calls.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Stops calls from another thread or a signal handler. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks every call that watches this flag to return its best answer so far.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How far a call has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// An estimate of the share of the work that is done, from 0 to 1.
    pub fraction: f64,
    /// The steps taken so far, such as iterations.
    pub steps: u64,
}

type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// What may end a long call early, and who hears of its progress. The call polls between batches
/// of launches, some tens of milliseconds apart, but not while it prepares a graph.
///
/// ```
/// use tutte::{Cancel, Control, Device, Graph, PageRankOptions, PageRankStatus, Tensor, pagerank};
///
/// let graph = Graph::from_edges(&Tensor::from_shape(&Device::auto()?, &[2, 1], &[0u32, 1])?, None)?;
/// let cancel = Cancel::default();
/// let control = Control::default().cancel(&cancel).progress(move |_| cancel.cancel());
/// let ranks = pagerank(&graph, &PageRankOptions::default().iterations(u64::MAX).control(control))?;
/// assert_eq!(ranks.status, PageRankStatus::Cancelled);
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Control {
    pub(super) time_limit: Option<Duration>,
    pub(super) cancel: Cancel,
    pub(super) progress: Option<Callback>,
}

impl Control {
    /// Returns the best answer so far once the call has run this long.
    #[must_use]
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Returns the best answer so far once `cancel` is set.
    #[must_use]
    pub fn cancel(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// Calls `callback`, on the caller's thread, after each batch of work.
    #[must_use]
    pub fn progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(callback));
        self
    }

    pub(crate) fn without_progress(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Control");
        fields.field("time_limit", &self.time_limit).field("cancel", &self.cancel).finish_non_exhaustive()
    }
}
