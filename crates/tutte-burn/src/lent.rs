//! Keeps Tutte from reusing a buffer that burn has dropped while burn's kernels may still read it.

use std::sync::{Mutex, PoisonError};

use crate::Result;

/// Holds a tensor, and says whether burn still has its buffer.
pub(crate) type Hold = Box<dyn Fn() -> bool + Send>;

/// Waits for burn's work on a buffer.
type Wait = Box<dyn FnOnce() -> Result<()> + Send>;

static LENT: Mutex<Vec<(Hold, Wait)>> = Mutex::new(Vec::new());

pub(crate) fn keep(hold: Hold, wait: Wait) {
    LENT.lock().unwrap_or_else(PoisonError::into_inner).push((hold, wait));
}

/// Lets go of the tensors that burn has dropped, once its work is done.
pub(crate) fn sweep() -> Result<()> {
    let mut lent = LENT.lock().unwrap_or_else(PoisonError::into_inner);
    let returned: Vec<_> = lent.extract_if(.., |(is_out, _)| !is_out()).collect();
    drop(lent);
    // Each is waited for, whatever became of the others.
    let waits: Vec<_> = returned.into_iter().map(|(_hold, wait)| wait()).collect();
    waits.into_iter().collect()
}
