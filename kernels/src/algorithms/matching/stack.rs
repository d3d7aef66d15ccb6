//! The cubes' backtracking stacks, which last from one launch to the next.
//!
//! Frame `f` has a *slot* for each unit: a partial match of the levels up to `f`, kept as its last vertex and its
//! parent's slot. A frame has two *stages*, each with a range of work left. Stage `2 f` filters the slots' words of
//! candidates for level `f + 1`, a chunk to a unit. Stage `2 f + 1` makes the next frame's slots from the surviving
//! candidates, one to a unit.

use cubecl::prelude::*;

use crate::device::tile::CubeShape;

/// The fields of a frame, each with a value for every unit.
pub mod field {
    pub const VERTEX: usize = 0;
    pub const PARENT: usize = 1;
    /// The slot's `CandidateWords`.
    pub const TEST: usize = 2;
    pub const FIRST: usize = 3;
    pub const COUNT: usize = 4;
    pub const LOW: usize = 5;
    pub const PAST: usize = 6;
    /// The slot whose chunk the unit filtered. `BITS` is how many candidates survived.
    pub const FILTERED: usize = 7;
    pub const BITS: usize = 8;
    /// Each stage's range. Every unit keeps its own copy.
    pub const CURSOR: usize = 9;
    pub const END: usize = 11;
    /// The chunk's keys, and then its masks.
    pub const CHUNK: usize = 13;

    /// The fields of a frame whose chunks have so many words.
    pub const fn len(chunk: usize) -> usize {
        CHUNK + 2 * chunk
    }
}

/// The fields that record a stack's state between launches. All zero is an empty stack.
pub mod note {
    /// The stages `FLOOR..TOP` are the stack's own work.
    pub const FLOOR: usize = 0;
    pub const TOP: usize = 1;
    pub const ROLE: usize = 2;
    /// The stack's index among the stacks with the same role.
    pub const RANK: usize = 3;
    /// `CURSOR..END` is the range that the stack offers, from its stage `FLOOR`.
    pub const CURSOR: usize = 4;
    pub const END: usize = 5;
    /// Indexed by an offer's rank: the stack that made the offer.
    pub const GIVER: usize = 6;
    pub const LEN: usize = 8;
}

/// All cubes' stacks. `shape.items` is the words of a chunk.
#[derive(CubeLaunch, CubeType)]
pub struct Stacks {
    pub frames: Array<u32>,
    pub notes: Array<u32>,
    pub count: usize,
    pub stride: usize,
    #[cube(comptime)]
    pub shape: CubeShape,
}

#[cube]
impl Stacks {
    pub fn place(&self, stack: usize, frame: usize, which: usize, unit: usize) -> usize {
        let units = comptime!(self.shape.units);
        let fields = comptime!(field::len(self.shape.items));
        let within = (frame * fields + which) * units;
        if comptime!(units == 1) { stack * self.stride + within } else { stack * self.stride + within + unit }
    }

    pub fn get(&self, frame: usize, which: usize, unit: usize) -> u32 {
        self.frames[self.place(CUBE_POS, frame, which, unit)]
    }

    pub fn own(&self, frame: usize, which: usize) -> u32 {
        self.get(frame, which, UNIT_POS as usize)
    }

    pub fn set(&mut self, frame: usize, which: usize, value: u32) {
        let place = self.place(CUBE_POS, frame, which, UNIT_POS as usize);
        self.frames[place] = value;
    }

    pub fn cursor(&self, stage: u32) -> u32 {
        self.own(stage as usize / 2, field::CURSOR + (stage & 1) as usize)
    }

    pub fn end(&self, stage: u32) -> u32 {
        self.own(stage as usize / 2, field::END + (stage & 1) as usize)
    }

    pub fn set_cursor(&mut self, stage: u32, cursor: u32) {
        self.set(stage as usize / 2, field::CURSOR + (stage & 1) as usize, cursor);
    }

    pub fn set_range(&mut self, stage: u32, cursor: u32, end: u32) {
        self.set_cursor(stage, cursor);
        self.set(stage as usize / 2, field::END + (stage & 1) as usize, end);
    }

    pub fn note(&self, stack: usize, #[comptime] which: usize) -> u32 {
        self.notes[stack * note::LEN + which]
    }

    pub fn set_note(&mut self, stack: usize, #[comptime] which: usize, value: u32) {
        self.notes[stack * note::LEN + which] = value;
    }
}

/// A partial match, read from its last vertex back to its first.
#[derive(CubeType)]
pub struct PartialMatch {
    pub level: usize,
    pub vertex: u32,
    pub parent: u32,
}

#[cube]
impl PartialMatch {
    pub fn from_slot(stacks: &Stacks, frame: usize, slot: usize) -> PartialMatch {
        PartialMatch {
            level: frame,
            vertex: stacks.get(frame, field::VERTEX, slot),
            parent: stacks.get(frame, field::PARENT, slot),
        }
    }

    #[allow(unused_mut)]
    pub fn copy(&self) -> PartialMatch {
        // Without `mut`, cubecl would alias the fields instead of copying them.
        let mut level = self.level;
        let mut vertex = self.vertex;
        let mut parent = self.parent;
        PartialMatch { level, vertex, parent }
    }

    /// The vertex of `level`, which is no later than the last one asked for.
    pub fn back_to(&mut self, stacks: &Stacks, level: usize) -> u32 {
        while self.level > level {
            // With one slot to a frame, there is no chain to follow.
            self.level = if comptime!(stacks.shape.units == 1) { level } else { self.level - 1 };
            self.vertex = stacks.get(self.level, field::VERTEX, self.parent as usize);
            self.parent = stacks.get(self.level, field::PARENT, self.parent as usize);
        }
        self.vertex
    }
}
