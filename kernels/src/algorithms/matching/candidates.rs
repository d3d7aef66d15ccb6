//! Candidate generation and filtering: the vertices that can extend a partial match.

use cubecl::prelude::*;

use super::plan::{Space, level, test};
use super::stack::{PartialMatch, Stacks, field};
use super::{NONE, bits_before, bits_from, nth_bit};

/// The words that hold a partial match's candidates, all of which are among `low..past`.
#[derive(CubeType)]
pub struct CandidateWords {
    /// The test whose row supplies the words `first..first + count`. If `NONE`, that range holds keys of full words.
    pub test: u32,
    pub first: u32,
    pub count: u32,
    pub low: u32,
    pub past: u32,
}

#[cube]
impl CandidateWords {
    /// The shortest row that the next level must be in, cut to the vertices that it may take.
    pub fn find(space: &Space, stacks: &Stacks, walk: &mut PartialMatch) -> CandidateWords {
        let next = walk.level + 1;
        CandidateWords::find_for(space, stacks, walk, next)
    }

    /// Like [`find`](Self::find), but for any later level `next` whose tests refer only to levels that `walk` has.
    pub fn find_for(space: &Space, stacks: &Stacks, walk: &mut PartialMatch, next: usize) -> CandidateWords {
        let low = space.of(next, level::LOW);
        let mut source =
            CandidateWords { test: NONE, first: 0u32, count: NONE, low, past: space.of(next, level::PAST) };
        let tests_end = space.of(next, level::TESTS_END) as usize;
        for at in range_stepped(space.of(next, level::TESTS) as usize, tests_end, test::LEN) {
            let kind = space.table[at + test::KIND];
            if kind == test::JOINED {
                let vertex = walk.back_to(stacks, space.table[at + test::LEVEL] as usize);
                let row = (vertex + space.table[at + test::ROW]) as usize;
                let start = space.rows.offsets[row];
                let len = space.rows.offsets[row + 1] - start;
                if len < source.count {
                    source.test = at as u32;
                    source.first = start;
                    source.count = len;
                }
            } else if kind == test::BELOW {
                source.past = min(source.past, walk.back_to(stacks, space.table[at + test::LEVEL] as usize));
            }
        }
        let past_key = (source.past + 31) >> 5;
        if source.past <= low {
            source.count = 0u32;
        } else if source.test == NONE {
            source.first = low >> 5;
            source.count = past_key - source.first;
        } else {
            let shift = space.table[source.test as usize + test::SHIFT];
            let end = source.first + source.count;
            source.first = space.rows.seek(source.first, end, shift + (low >> 5));
            let reach = min(end, source.first + past_key - (low >> 5));
            source.count = space.rows.seek(source.first, reach, shift + past_key) - source.first;
        }
        source.leave_spare(space, next);
        source
    }

    /// Skips the least candidates, which later levels need. Without this, a star or a clique that only just fits would
    /// try every subset.
    fn leave_spare(&mut self, space: &Space, next: usize) {
        let mut wanted = space.of(next, level::SPARE);
        let mut words_left = wanted;
        while wanted > 0 && words_left > 0 && self.count > 0 {
            let word = Chunk::of(self, space, space.of(next, level::SET), 1usize);
            let bits = word.bits();
            if bits > wanted {
                self.low = word.keys[0] * 32 + nth_bit(word.masks[0], wanted);
                wanted = 0u32;
            } else {
                wanted -= bits;
                self.first += 1;
                self.count -= 1;
            }
            words_left -= 1;
        }
    }

    pub fn store(&self, stacks: &mut Stacks, frame: usize) {
        stacks.set(frame, field::TEST, self.test);
        stacks.set(frame, field::FIRST, self.first);
        stacks.set(frame, field::COUNT, self.count);
        stacks.set(frame, field::LOW, self.low);
        stacks.set(frame, field::PAST, self.past);
    }
}

/// The words that a unit tests at a time.
#[derive(CubeType)]
pub struct Chunk {
    pub keys: Array<u32>,
    pub masks: Array<u32>,
    #[cube(comptime)]
    pub len: usize,
}

#[cube]
impl Chunk {
    /// The first words of a source that has at least one.
    pub fn of(source: &CandidateWords, space: &Space, set: u32, #[comptime] len: usize) -> Chunk {
        let mut keys = Array::<u32>::new(len);
        let mut masks = Array::<u32>::new(len);
        let last = source.count - 1;
        if source.test == NONE {
            #[unroll]
            for i in 0..len {
                keys[i] = source.first + min(i as u32, last);
                masks[i] = NONE;
            }
        } else {
            let shift = space.table[source.test as usize + test::SHIFT];
            #[unroll]
            for i in 0..len {
                let word = (source.first + min(i as u32, last)) as usize;
                keys[i] = space.rows.keys[word] - shift;
                masks[i] = space.rows.masks[word];
            }
        }
        #[unroll]
        for i in 0..len {
            let allowed = space.sets[(set + keys[i]) as usize] & bits_before(keys[i], source.past);
            masks[i] = select(i as u32 <= last, masks[i] & allowed, 0u32);
        }
        masks[0] &= bits_from(keys[0], source.low);
        Chunk { keys, masks, len }
    }

    pub fn bits(&self) -> u32 {
        let mut bits = 0u32;
        #[unroll]
        for i in 0..comptime!(self.len) {
            bits += self.masks[i].count_ones();
        }
        bits
    }

    /// Clears the candidates that fail a test of the level after `walk`'s. Skips `source_test`, which all pass.
    pub fn filter(&mut self, space: &Space, stacks: &Stacks, walk: &mut PartialMatch, source_test: u32) {
        let next = walk.level + 1;
        self.filter_for(space, stacks, walk, source_test, next);
    }

    /// Like [`filter`](Self::filter), but for any later level `next` whose tests refer only to levels that `walk` has.
    pub fn filter_for(
        &mut self,
        space: &Space,
        stacks: &Stacks,
        walk: &mut PartialMatch,
        source_test: u32,
        next: usize,
    ) {
        let len = comptime!(self.len);
        let tests_end = space.of(next, level::TESTS_END) as usize;
        for at in range_stepped(space.of(next, level::TESTS) as usize, tests_end, test::LEN) {
            let kind = space.table[at + test::KIND];
            if at as u32 != source_test && kind != test::BELOW {
                let mut left = 0u32;
                #[unroll]
                for i in 0..len {
                    left |= self.masks[i];
                }
                if left == 0 {
                    break;
                }
                let vertex = walk.back_to(stacks, space.table[at + test::LEVEL] as usize);
                if kind != test::JOINED {
                    #[unroll]
                    for i in 0..len {
                        self.masks[i] &=
                            NONE ^ select(self.keys[i] == vertex >> 5, 1u32 << (vertex & 31), 0u32);
                    }
                }
                if kind != test::OTHER {
                    let row = vertex + space.table[at + test::ROW];
                    let shift = space.table[at + test::SHIFT];
                    let found = space.rows.look_up(row, shift, &self.keys, &self.masks, len);
                    let flip = select(kind == test::APART, NONE, 0u32);
                    #[unroll]
                    for i in 0..len {
                        self.masks[i] &= found[i] ^ flip;
                    }
                }
            }
        }
    }

    pub fn store(&self, stacks: &mut Stacks, frame: usize) {
        let len = comptime!(self.len);
        #[unroll]
        for i in 0..len {
            stacks.set(frame, field::CHUNK + i, self.keys[i]);
            stacks.set(frame, field::CHUNK + len + i, self.masks[i]);
        }
    }
}

/// The vertex of the `nth` bit of the chunk that `unit` stored.
#[cube]
pub fn stored_vertex(stacks: &Stacks, frame: usize, unit: usize, nth: u32) -> u32 {
    let len = comptime!(stacks.shape.items);
    let mut word = 0usize;
    let mut skipped = 0u32;
    let mut through = 0u32;
    #[unroll]
    for i in 0..comptime!(len - 1) {
        through += stacks.get(frame, field::CHUNK + len + i, unit).count_ones();
        word += usize::cast_from(through <= nth);
        skipped = select(through <= nth, through, skipped);
    }
    let mask = stacks.get(frame, field::CHUNK + len + word, unit);
    stacks.get(frame, field::CHUNK + word, unit) * 32 + nth_bit(mask, nth - skipped)
}
