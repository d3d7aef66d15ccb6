//! The load-balanced expansion of a frontier within a cube: each unit brings a run of edges, and all
//! units then take equal numbers of them.

use cubecl::prelude::*;

use crate::device::cube::cube_exclusive_sum;
use crate::device::tile::CubeShape;

/// The edges `first..first + count`, which leave a vertex of this key.
#[derive(CubeType)]
pub struct Task<K: Int> {
    pub first: u32,
    pub count: u32,
    pub key: K,
}

/// The edges of a cube's tasks, end to end, at the places `0..total`.
#[derive(CubeType)]
pub struct Expansion<K: Int> {
    pub total: u32,
    starts: SharedMemory<u32>,
    firsts: SharedMemory<u32>,
    keys: SharedMemory<K>,
    #[cube(comptime)]
    shape: CubeShape,
}

#[cube]
impl<K: Int> Expansion<K> {
    /// All units call it, and must pass a barrier after their last use of it before they call it again.
    pub fn new(task: &Task<K>, #[comptime] shape: CubeShape) -> Expansion<K> {
        let unit = UNIT_POS as usize;
        let mut starts = SharedMemory::<u32>::new(comptime!(shape.units + 1));
        let mut firsts = SharedMemory::<u32>::new(shape.units);
        let mut keys = SharedMemory::<K>::new(shape.units);
        let start = cube_exclusive_sum(task.count, shape);
        starts[unit] = start;
        firsts[unit] = task.first;
        keys[unit] = task.key;
        if UNIT_POS == CUBE_DIM - 1 {
            starts[unit + 1] = start + task.count;
        }
        sync_cube();
        Expansion::<K> { total: starts[shape.units], starts, firsts, keys, shape }
    }

    /// The unit whose task has `place`.
    pub fn owner(&self, place: u32) -> usize {
        let units = comptime!(self.shape.units);
        let mut owner = 0usize;
        #[unroll]
        for step in 0..comptime!(units.ilog2() as usize) {
            let later = owner + comptime!(units >> (step + 1));
            owner = select(self.starts[later] <= place, later, owner);
        }
        owner
    }

    /// How many edges of its owner's task come before `place`.
    pub fn before(&self, owner: usize, place: u32) -> u32 {
        place - self.starts[owner]
    }

    pub fn first(&self, owner: usize) -> u32 {
        self.firsts[owner]
    }

    pub fn edge(&self, owner: usize, place: u32) -> u32 {
        self.first(owner) + self.before(owner, place)
    }

    pub fn key(&self, owner: usize) -> K {
        self.keys[owner]
    }
}
