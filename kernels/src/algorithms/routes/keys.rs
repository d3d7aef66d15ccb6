//! The keys (tentative distances) of a wave's searches: how a cube lowers one, and how they are reset for the next
//! wave.

use cubecl::prelude::*;

use crate::device::cube::sync_memory;
use crate::device::tile::{CubeShape, unit_items};

/// The keys that share a `touched` flag. A short search sets few flags, so its reset does not scale with the graph.
pub const BLOCK: usize = 256;

/// How a cube's units avoid losing each other's writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MinUpdate {
    /// There is one unit.
    Alone,
    /// By an atomic minimum.
    Atomic,
    /// By taking turns, for keys wider than the device's atomics.
    Turns,
}

/// The keys of all the searches of a wave.
#[derive(CubeLaunch, CubeType)]
pub struct SlotKeys<K: Int, A: Int> {
    /// A key read here may be stale, but then only too high.
    pub plain: Array<K>,
    /// The same memory, for [`MinUpdate::Atomic`], where `A` is `K`.
    pub atomic: Array<Atomic<A>>,
    /// Not zero for each block that holds a reached vertex's key.
    pub touched: Array<u32>,
    #[cube(comptime)]
    pub min_update: MinUpdate,
}

/// What [`MinUpdate::Turns`] keeps in shared memory.
#[derive(CubeType)]
pub struct TurnTable {
    /// For each hash class of key indices, the last turn in which a key of that class was written.
    claims: SharedMemory<Atomic<u32>>,
    /// The last turn in which any unit had a key to write.
    wanted: SharedMemory<Atomic<u32>>,
    agreed: SharedMemory<u32>,
    /// The turns so far.
    pub taken: u32,
    #[cube(comptime)]
    classes: usize,
}

#[cube]
impl TurnTable {
    /// Makes an empty table. All units must call it, and pass a barrier before they use the table.
    pub fn new(#[comptime] min_update: MinUpdate, #[comptime] shape: CubeShape) -> TurnTable {
        let classes = comptime!(if min_update == MinUpdate::Turns { 8 * shape.units } else { 1 });
        let claims = SharedMemory::<Atomic<u32>>::new(classes);
        let wanted = SharedMemory::<Atomic<u32>>::new(1usize);
        for class in range_stepped(UNIT_POS as usize, classes, shape.units) {
            claims[class].store(0u32);
        }
        wanted[0].store(0u32);
        TurnTable { claims, wanted, agreed: SharedMemory::<u32>::new(1usize), taken: 0u32, classes }
    }
}

#[cube]
impl<K: Int, A: Int> SlotKeys<K, A> {
    /// A key that is not stale.
    pub fn current(&self, place: usize) -> K {
        if comptime!(self.min_update == MinUpdate::Atomic) {
            K::cast_from(self.atomic[place].load())
        } else {
            self.plain[place]
        }
    }

    /// If `is_active` is set and `key` is lower, stores it at `place` and returns the old key. Otherwise returns zero. All
    /// units must call it together, each with a valid place.
    #[allow(clippy::collapsible_if, reason = "`&&` would run both sides")]
    pub fn lower(&mut self, is_active: bool, place: usize, key: K, too_far: K, turns: &mut TurnTable) -> K {
        let mut lowered = K::new(0);
        let mut earlier = self.plain[place];
        if comptime!(self.min_update == MinUpdate::Turns) {
            // Reads and writes alternate, and of the units that want one place only the first writes.
            loop {
                let wants = is_active && key < earlier;
                turns.taken += 1;
                if wants {
                    turns.wanted[0].store(turns.taken);
                }
                sync_memory();
                if UNIT_POS == 0 {
                    turns.agreed[0] = turns.wanted[0].load();
                }
                if wants {
                    let class = (place ^ (place >> 6) ^ (place >> 12)) & comptime!(turns.classes - 1);
                    if turns.claims[class].swap(turns.taken) != turns.taken {
                        self.plain[place] = key;
                        self.touch(place, earlier, too_far);
                        lowered = earlier;
                    }
                }
                sync_memory();
                if turns.agreed[0] != turns.taken {
                    break;
                }
                earlier = self.plain[place];
            }
        } else if is_active && key < earlier {
            if comptime!(self.min_update == MinUpdate::Atomic) {
                earlier = K::cast_from(self.atomic[place].fetch_min(A::cast_from(key)));
            } else {
                self.plain[place] = key;
            }
            self.touch(place, earlier, too_far);
            lowered = select(key < earlier, earlier, lowered);
        }
        lowered
    }

    fn touch(&mut self, place: usize, earlier: K, too_far: K) {
        if earlier > too_far {
            // Units that race here write the same word.
            self.touched[place / BLOCK] = 1u32;
        }
    }
}

/// Lowers the keys of each row to its cap.
#[cube(launch_unchecked)]
pub fn cap_rows<K: Int>(
    caps: &Array<K>,
    stride: usize,
    keys: &mut Array<K>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for place in unit_items(keys.len(), shape) {
        keys[place] = min(keys[place], caps[place / stride]);
    }
}

/// Resets the keys of each touched block to `unreached`, and clears its flag. A cube reads one flag per unit at a time,
/// and its units clear each flagged block together.
#[cube(launch_unchecked)]
pub fn clear_touched<K: Int>(
    touched: &mut Array<u32>,
    keys: &mut Array<K>,
    unreached: InputScalar,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    let mut flags = SharedMemory::<u32>::new(shape.units);
    let value = unreached.get::<K>();
    for item in 0..shape.items {
        let first = (CUBE_POS * shape.items + item) * shape.units;
        let mine = first + UNIT_POS as usize;
        let mut flag = 0u32;
        if mine < touched.len() {
            flag = touched[mine];
        }
        flags[UNIT_POS as usize] = flag;
        sync_cube();
        for block in 0..shape.units {
            if flags[block] != 0 {
                for place in range_stepped(UNIT_POS as usize, BLOCK, shape.units) {
                    keys[(first + block) * BLOCK + place] = value;
                }
            }
        }
        sync_cube();
        if flag != 0 {
            touched[mine] = 0u32;
        }
    }
}
