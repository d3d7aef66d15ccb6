//! Binary splitting: equal items become bundles of 1, 2, 4, … copies, which can make up any number of them.

use std::ops::Range;

use super::items::Item;

/// The sizes of the bundles that `copies` are split into.
pub(super) fn bundle_sizes(copies: u64) -> impl Iterator<Item = u64> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let size = (done < copies).then(|| (done + 1).min(copies - done))?;
        done += size;
        Some(size)
    })
}

pub(crate) struct Bundles {
    /// The bundles, ascending in weight. Each one's `index` is its position in `members`.
    pub items: Vec<Item>,
    members: Vec<Range<usize>>,
    /// The items themselves, with equal ones together.
    copies: Vec<Item>,
}

impl Bundles {
    /// Leaves out the copies that could never fit `capacity`. Weights are positive.
    pub fn new(mut copies: Vec<Item>, capacity: i64) -> Self {
        copies.sort_by_key(|item| (item.weight, item.profit));
        let (mut items, mut members, mut first) = (Vec::new(), Vec::new(), 0);
        for equal in copies.chunk_by(|a, b| (a.weight, a.profit) == (b.weight, b.profit)) {
            let Item { weight, profit, .. } = equal[0];
            let (useful, mut done) = (equal.len().min((capacity.max(0) / weight) as usize), 0);
            for count in bundle_sizes(useful as u64).map(|size| size as usize) {
                items.push(Item {
                    index: members.len() as u32,
                    weight: weight * count as i64,
                    profit: profit * count as i64,
                });
                members.push(first + done..first + done + count);
                done += count;
            }
            first += equal.len();
        }
        items.sort_by_key(|item| item.weight);
        Self { items, members, copies }
    }

    /// The items in these bundles.
    pub fn unpack(&self, bundles: &[Item]) -> Vec<Item> {
        bundles
            .iter()
            .flat_map(|bundle| &self.copies[self.members[bundle.index as usize].clone()])
            .copied()
            .collect()
    }
}
