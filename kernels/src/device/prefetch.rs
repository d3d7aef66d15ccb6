//! Prefetching for the CPU, by loads that nothing waits for. cubecl has no instruction for it.

use cubecl::prelude::*;

/// The 32-bit words in a line of the cache.
pub(crate) const LINE: usize = 16;

/// Stores a value where nothing reads it, so that its load is not optimised away. Only for cubes of one unit.
#[cube]
pub(crate) fn touch<T: Numeric>(value: T) {
    let mut sink = SharedMemory::<T>::new(1usize);
    sink[0] = value;
}

/// Brings the words `start..end` into the cache, as far as there are any.
#[cube]
pub(crate) fn prefetch(words: &Array<u32>, start: usize, end: usize) {
    for place in range_stepped(start, min(end, words.len()), LINE) {
        touch::<u32>(words[place]);
    }
}
