//! The merge path (Odeh and others, 2012): two ascending lists are cut where each tile of their merge starts.
//! So a cube meets only the pair of blocks that overlap, and no two units write to one place.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::search::Bisection;

/// Two ascending lists of keys. The first is `first`. The second is `shift + second` or, if `mirrored`,
/// `shift − second` from its end. Of equal keys, the first list's come first.
#[derive(CubeLaunch, CubeType)]
pub struct Lists {
    pub first: Array<i64>,
    pub second: Array<i64>,
    pub shift: i64,
    /// A value above every key.
    pub beyond: i64,
    #[cube(comptime)]
    pub mirrored: bool,
}

#[cube]
impl Lists {
    pub fn second_key(&self, place: usize) -> i64 {
        if comptime!(self.mirrored) {
            self.shift - self.second[self.second.len() - 1 - place]
        } else {
            self.shift + self.second[place]
        }
    }

    pub fn total(&self) -> usize {
        self.first.len() + self.second.len()
    }

    /// How many of the first `keys` of the merge are the first list's.
    fn cut(&self, keys: usize) -> usize {
        let before = min(keys, self.total());
        let mut path = Bisection::new(before - min(before, self.second.len()), min(before, self.first.len()));
        while path.is_open() {
            path.narrow(self.first[path.middle()] <= self.second_key(before - 1 - path.middle()));
        }
        path.low
    }
}

/// Writes how many keys of the first list come before each tile of `tile` keys, and before the end.
#[cube(launch_unchecked)]
pub fn cut_lists(lists: &Lists, tile: usize, cuts: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for cut in unit_items(cuts.len(), shape) {
        cuts[cut] = lists.cut(cut * tile) as u32;
    }
}

/// The parts of the two lists that make this cube's tile.
#[derive(CubeType)]
pub struct Blocks {
    pub first: usize,
    pub first_len: usize,
    pub second: usize,
    pub len: usize,
}

#[cube]
impl Blocks {
    pub fn of_cube(lists: &Lists, cuts: &Array<u32>, #[comptime] shape: CubeShape) -> Blocks {
        Blocks::between(lists, cuts[CUBE_POS] as usize, cuts[CUBE_POS + 1] as usize, shape)
    }

    /// As [`of_cube`](Self::of_cube), but if `cuts` is empty the cube finds its own. That costs every tile a barrier.
    pub fn cut_if_needed(lists: &Lists, cuts: &Array<u32>, #[comptime] shape: CubeShape) -> Blocks {
        let tile = comptime!(shape.tile());
        let mut ends = SharedMemory::<u32>::new(2usize);
        for end in range_stepped(UNIT_POS as usize, 2usize, shape.units) {
            if cuts.len() > 0 {
                ends[end] = cuts[CUBE_POS + end];
            } else {
                ends[end] = lists.cut((CUBE_POS + end) * tile) as u32;
            }
        }
        sync_cube();
        Blocks::between(lists, ends[0] as usize, ends[1] as usize, shape)
    }

    fn between(lists: &Lists, first: usize, first_end: usize, #[comptime] shape: CubeShape) -> Blocks {
        let tile = comptime!(shape.tile());
        Blocks {
            first,
            first_len: first_end - first,
            second: CUBE_POS * tile - first,
            len: min(tile, lists.total() - CUBE_POS * tile),
        }
    }

    /// Copies both blocks to shared memory, each between its two neighbours in its list, where it has
    /// them. `missing` stands before a list, and `lists.beyond` after it. A barrier must follow.
    pub fn stage(&self, lists: &Lists, missing: i64, #[comptime] shape: CubeShape) -> SharedMemory<i64> {
        let mut staged = SharedMemory::<i64>::new(comptime!(shape.tile() + 4));
        let unit = UNIT_POS as usize;
        if comptime!(shape.units == 1) {
            for i in 0..self.first_len {
                staged[i + 1] = lists.first[self.first + i];
            }
            for i in self.first_len..self.len {
                staged[i + 3] = lists.second_key(self.second + i - self.first_len);
            }
        } else {
            // All loads are asked for before any is stored.
            let mut keys = Array::<i64>::new(shape.items);
            #[unroll]
            for item in 0..shape.items {
                let i = min(item * shape.units + unit, self.len - 1);
                if i < self.first_len {
                    keys[item] = lists.first[self.first + i];
                } else {
                    keys[item] = lists.second_key(self.second + i - self.first_len);
                }
            }
            #[unroll]
            for item in 0..shape.items {
                let i = item * shape.units + unit;
                if i < self.len {
                    staged[select(i < self.first_len, i + 1, i + 3)] = keys[item];
                }
            }
        }
        if unit == 0 {
            let first_end = self.first + self.first_len;
            let second_end = self.second + self.len - self.first_len;
            let first_last = lists.first.len() - 1;
            let second_last = lists.second.len() - 1;
            staged[0] = select(self.first > 0, lists.first[max(self.first, 1) - 1], missing);
            staged[self.first_len + 1] =
                select(first_end <= first_last, lists.first[min(first_end, first_last)], lists.beyond);
            staged[self.first_len + 2] =
                select(self.second > 0, lists.second_key(max(self.second, 1) - 1), missing);
            staged[self.len + 3] = select(
                second_end <= second_last,
                lists.second_key(min(second_end, second_last)),
                lists.beyond,
            );
        }
        staged
    }
}

/// A unit's run of a staged tile: the places of the two lists' next keys, and those keys.
#[derive(CubeType)]
pub struct Run {
    pub first: usize,
    pub second: usize,
    pub first_key: i64,
    pub second_key: i64,
}

#[cube]
impl Run {
    pub fn of_unit(blocks: &Blocks, staged: &SharedMemory<i64>, #[comptime] shape: CubeShape) -> Run {
        let before = min(UNIT_POS as usize * shape.items, blocks.len);
        let second = blocks.first_len + 3;
        let mut path = Bisection::new(
            before - min(before, blocks.len - blocks.first_len),
            min(before, blocks.first_len),
        );
        while path.is_open() {
            path.narrow(staged[path.middle() + 1] <= staged[second + before - 1 - path.middle()]);
        }
        let first = path.low + 1;
        let second = second + before - path.low;
        Run { first, second, first_key: staged[first], second_key: staged[second] }
    }

    /// The keys in this unit's run.
    pub fn steps(blocks: &Blocks, #[comptime] shape: CubeShape) -> usize {
        min(blocks.len - min(UNIT_POS as usize * shape.items, blocks.len), shape.items)
    }

    pub fn is_at_second(&self) -> bool {
        self.second_key < self.first_key
    }

    pub fn advance(&mut self, staged: &SharedMemory<i64>) {
        let is_second = self.is_at_second();
        self.first += usize::cast_from(!is_second);
        self.second += usize::cast_from(is_second);
        let key = staged[select(is_second, self.second, self.first)];
        self.first_key = select(is_second, self.first_key, key);
        self.second_key = select(is_second, key, self.second_key);
    }

    /// The place of the first list's next key in that list.
    pub fn first_place(&self, blocks: &Blocks) -> usize {
        blocks.first + self.first - 1
    }

    pub fn second_place(&self, blocks: &Blocks) -> usize {
        blocks.second + self.second - blocks.first_len - 3
    }
}

/// Writes the merge of two lists, neither of which is empty.
#[cube(launch_unchecked)]
pub fn merge_lists(lists: &Lists, cuts: &Array<u32>, merged: &mut Array<i64>, #[comptime] shape: CubeShape) {
    if CUBE_POS + 1 >= cuts.len() {
        terminate!();
    }
    let blocks = Blocks::of_cube(lists, cuts, shape);
    let mut staged = blocks.stage(lists, lists.beyond, shape);
    sync_cube();
    let mut run = Run::of_unit(&blocks, &staged, shape);
    let start = CUBE_POS * comptime!(shape.tile());
    if comptime!(shape.units == 1) {
        for step in 0..blocks.len {
            merged[start + step] = min(run.first_key, run.second_key);
            run.advance(&staged);
        }
    } else {
        // Back through shared memory, so that a plane's stores coalesce.
        let steps = Run::steps(&blocks, shape);
        let mut keys = Array::<i64>::new(shape.items);
        #[unroll]
        for step in 0..shape.items {
            keys[step] = min(run.first_key, run.second_key);
            if step + 1 < steps {
                run.advance(&staged);
            }
        }
        sync_cube();
        #[unroll]
        for step in 0..shape.items {
            staged[UNIT_POS as usize * shape.items + step] = keys[step];
        }
        sync_cube();
        #[unroll]
        for item in 0..shape.items {
            let i = item * shape.units + UNIT_POS as usize;
            if i < blocks.len {
                merged[start + i] = staged[i];
            }
        }
    }
}
