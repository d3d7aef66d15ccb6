//! Binary search.

use cubecl::prelude::*;

/// A search for the first of `low..high` at which a test fails that holds before it. It ends with that in `low`:
/// `while search.is_open() { search.narrow(test(search.middle())) }`.
#[derive(CubeType)]
pub struct Bisection {
    pub low: usize,
    pub high: usize,
}

#[cube]
impl Bisection {
    pub fn new(low: usize, high: usize) -> Bisection {
        Bisection { low, high }
    }

    pub fn is_open(&self) -> bool {
        self.low < self.high
    }

    pub fn middle(&self) -> usize {
        self.low + (self.high - self.low) / 2
    }

    /// `is_before` says whether the test holds at the middle.
    pub fn narrow(&mut self, is_before: bool) {
        let middle = self.middle();
        self.low = select(is_before, middle + 1, self.low);
        self.high = select(is_before, self.high, middle);
    }
}

/// The first place in the ascending `list[start..end]` whose value is at least `least`, or `end`.
#[cube]
pub fn lower_bound<T: Numeric>(list: &Array<T>, start: usize, end: usize, least: T) -> usize {
    let mut search = Bisection::new(start, end);
    while search.is_open() {
        search.narrow(list[search.middle()] < least);
    }
    search.low
}
