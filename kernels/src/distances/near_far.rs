//! Near-far search (Davidson and others, 2014), and breadth-first search as its case of unit lengths.
//!
//! Each launch reads the state and does whichever step is due, so the host just queues launches.
//!
//! - *Relax* the near queue. A cube shares its vertices' edges evenly among its units, and follows
//!   what comes near through its own ring for many hops, which is what makes roads and grids cheap.
//! - *Split* the far pile at a higher threshold, once nothing is near. The step adapts to the work.
//! - *Pull*, instead of splitting, when a breadth-first frontier has many edges: each unreached
//!   vertex looks for a neighbour in it (Beamer, Asanović and Patterson, 2012).
//!
//! Keys are read through a plain view, which may be stale. A stale key is only ever too high, so it
//! lets a candidate through to the atomic, whose result decides.

use cubecl::prelude::*;

use super::queues::{
    PIECE, Queues, Ring, far_start, near_start, pieces_start, push_far, push_near, push_pieces, state,
};
use super::{Ceilings, Edges, Length, across, extend};
use crate::cube::{cube_exclusive_sum, cube_max, cube_sum};
use crate::tile::{CubeShape, unit_items};

/// A breadth-first search takes one level at a time for this long, so as not to step past the
/// few levels of a small-world graph that are worth pulling.
const SINGLE_LEVELS: i64 = 16;

/// The constants that a device is tuned by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SearchShape {
    pub cube: CubeShape,
    /// The entries of a cube's ring: a power of two.
    pub ring: usize,
    /// The edges that a unit may visit before its cube leaves the ring to the next launch.
    pub ring_work: u32,
    /// The fewest entries of a queue that a cube takes.
    pub least_share: usize,
    /// The threshold's step doubles after a bucket with fewer edges than the first, and halves
    /// after one with more than the second.
    pub bucket_edges: (u32, u32),
}

/// Two views of one buffer.
#[derive(CubeLaunch, CubeType)]
pub struct Keys<K: Int> {
    pub plain: Array<K>,
    pub atomic: Array<Atomic<K>>,
}

/// The reversed edges. Without `targets`, the search never pulls.
#[derive(CubeLaunch, CubeType)]
pub struct Incoming {
    pub offsets: Array<u32>,
    pub targets: Array<u32>,
}

/// What a unit needs to file a vertex, and what it has seen of the far pile.
#[derive(CubeType)]
struct Filing<K: Int> {
    threshold: K,
    too_far: K,
    limit: K,
    far_end: usize,
    far_least: K,
    far_edges: u32,
}

#[cube]
fn file_far<K: Int>(
    filing: &mut Filing<K>,
    queues: &mut Queues<K>,
    edges: &Edges<K>,
    vertex: u32,
    #[comptime] length: Length,
) {
    push_far::<K>(queues, filing.far_end, vertex);
    if comptime!(length == Length::Hop) {
        filing.far_edges += edges.offsets[vertex as usize + 1] - edges.offsets[vertex as usize];
    }
}

/// Lowers a vertex's key to `key`, if that is lower, and files the vertex as near or far.
#[cube]
#[allow(clippy::too_many_arguments, clippy::collapsible_if, reason = "`&&` would run both sides")]
fn offer<K: Int>(
    vertex: u32,
    key: K,
    keys: &mut Keys<K>,
    filing: &mut Filing<K>,
    ring: &mut Ring<K>,
    queues: &mut Queues<K>,
    edges: &Edges<K>,
    #[comptime] length: Length,
) {
    if key < keys.plain[vertex as usize] && key <= filing.limit {
        let earlier = keys.atomic[vertex as usize].fetch_min(key);
        if key < earlier {
            if key < filing.threshold {
                if !ring.push(vertex, key) {
                    push_near::<K>(queues, vertex);
                }
            } else {
                filing.far_least = max(filing.far_least, !key);
                if earlier > filing.too_far {
                    file_far::<K>(filing, queues, edges, vertex, length);
                }
            }
        }
    }
}

/// A unit's edges `first..first + count`, which leave a vertex of this key.
#[derive(CubeType)]
struct Task<K: Int> {
    first: u32,
    count: u32,
    key: K,
}

/// Visits the edges of the cube's tasks, an equal number for each unit, and returns how many they were.
#[cube]
#[allow(clippy::too_many_arguments)]
fn visit<K: Int, F: Float>(
    task: &Task<K>,
    keys: &mut Keys<K>,
    filing: &mut Filing<K>,
    ring: &mut Ring<K>,
    queues: &mut Queues<K>,
    edges: &Edges<K>,
    #[comptime] length: Length,
    #[comptime] shape: CubeShape,
) -> u32 {
    if comptime!(shape.units == 1) {
        for edge in task.first as usize..(task.first + task.count) as usize {
            let key = across::<K, F>(edges, edge, task.key, filing.too_far, length);
            offer::<K>(edges.targets[edge], key, keys, filing, ring, queues, edges, length);
        }
        task.count
    } else {
        let unit = UNIT_POS as usize;
        let mut starts = SharedMemory::<u32>::new(comptime!(shape.units + 1));
        let mut firsts = SharedMemory::<u32>::new(shape.units);
        let mut owners_keys = SharedMemory::<K>::new(shape.units);
        let start = cube_exclusive_sum(task.count, shape);
        starts[unit] = start;
        firsts[unit] = task.first;
        owners_keys[unit] = task.key;
        if UNIT_POS == CUBE_DIM - 1 {
            starts[unit + 1] = start + task.count;
        }
        sync_cube();
        let total = starts[shape.units];
        for place in range_stepped(UNIT_POS, total, CUBE_DIM) {
            let mut owner = 0usize;
            #[unroll]
            for step in 0..comptime!(shape.units.ilog2() as usize) {
                let later = owner + comptime!(shape.units >> (step + 1));
                owner = select(starts[later] <= place, later, owner);
            }
            let edge = (firsts[owner] + (place - starts[owner])) as usize;
            let key = across::<K, F>(edges, edge, owners_keys[owner], filing.too_far, length);
            offer::<K>(edges.targets[edge], key, keys, filing, ring, queues, edges, length);
        }
        total
    }
}

#[cube]
#[allow(clippy::too_many_arguments)]
fn relax<K: Int, F: Float>(
    near: usize,
    pieces: usize,
    keys: &mut Keys<K>,
    filing: &mut Filing<K>,
    ring: &mut Ring<K>,
    queues: &mut Queues<K>,
    edges: &Edges<K>,
    #[comptime] length: Length,
    #[comptime] shape: SearchShape,
) {
    let entries = near + pieces;
    let share = max((entries - 1) / CUBE_COUNT + 1, shape.least_share);
    let mut cursor = CUBE_POS * share;
    let end = min(cursor + share, entries);
    let mut visited = 0u32;
    let mut spent = 0u32;
    while cursor < end || ring.head < ring.tail {
        let mut task = Task::<K> { first: 0u32, count: 0u32, key: K::new(0) };
        if cursor < end {
            let entry = cursor + UNIT_POS as usize;
            if entry < min(near, end) {
                let start = near_start::<K>(queues, queues.round);
                let vertex = queues.slots[start + entry];
                let first = edges.offsets[vertex as usize];
                let last = edges.offsets[vertex as usize + 1];
                task.first = first;
                task.count = min(last - first, PIECE as u32);
                task.key = keys.plain[vertex as usize];
                if last - first > PIECE as u32 {
                    push_pieces::<K>(queues, vertex, first as usize + PIECE, last as usize);
                }
            } else if entry < end {
                let slot = pieces_start::<K>(queues, queues.round) + 2 * (entry - near);
                let vertex = queues.slots[slot] as usize;
                task.first = queues.slots[slot + 1];
                task.count = min(edges.offsets[vertex + 1] - task.first, PIECE as u32);
                task.key = keys.plain[vertex];
            }
            cursor += CUBE_DIM as usize;
        } else {
            if ring.head + UNIT_POS < ring.tail {
                let place = ((ring.head + UNIT_POS) & (ring.room - 1)) as usize;
                let vertex = ring.vertices[place];
                task.key = ring.keys[place];
                task.first = edges.offsets[vertex as usize];
                let degree = edges.offsets[vertex as usize + 1] - task.first;
                // Whoever lowered the key further has filed the vertex again.
                if keys.plain[vertex as usize] >= task.key {
                    if degree > PIECE as u32 || spent > shape.ring_work {
                        push_near::<K>(queues, vertex);
                    } else {
                        task.count = degree;
                    }
                }
            }
            ring.head = min(ring.head + CUBE_DIM, ring.tail);
        }
        let count = visit::<K, F>(&task, keys, filing, ring, queues, edges, length, shape.cube);
        visited += count;
        spent += count / CUBE_DIM + 1;
        ring.publish();
    }
    if UNIT_POS == 0 && visited > 0 {
        queues.next[state::WORK].fetch_add(K::cast_from(visited));
    }
}

/// Moves what is now below the threshold from the far pile to the near queue.
#[cube]
#[allow(clippy::too_many_arguments)]
fn split<K: Int>(
    start: usize,
    far: usize,
    settled: K,
    keys: &Keys<K>,
    filing: &mut Filing<K>,
    queues: &mut Queues<K>,
    edges: &Edges<K>,
    #[comptime] length: Length,
) {
    let share = (far - 1) / CUBE_COUNT + 1;
    for entry in range_stepped(
        CUBE_POS * share + UNIT_POS as usize,
        min(CUBE_POS * share + share, far),
        CUBE_DIM as usize,
    ) {
        let vertex = queues.slots[start + entry];
        let key = keys.plain[vertex as usize];
        if key >= filing.threshold {
            filing.far_least = max(filing.far_least, !key);
            file_far::<K>(filing, queues, edges, vertex, length);
        } else if key >= settled {
            push_near::<K>(queues, vertex);
        }
    }
}

/// Gives `vertex` the threshold as its key if one of its in-edges `first..end` comes from the level
/// before, and says whether one does. Keys of that level were all written by earlier launches.
#[cube]
#[allow(clippy::too_many_arguments)]
fn adopt<K: Int>(
    vertex: u32,
    first: usize,
    end: usize,
    incoming: &Incoming,
    keys: &mut Keys<K>,
    filing: &mut Filing<K>,
    queues: &mut Queues<K>,
    edges: &Edges<K>,
) -> bool {
    let mut found = false;
    for edge in first..end {
        if keys.plain[incoming.targets[edge] as usize] < filing.threshold {
            found = true;
            break;
        }
    }
    if found {
        let earlier = keys.atomic[vertex as usize].fetch_min(filing.threshold);
        if earlier > filing.too_far {
            filing.far_least = !filing.threshold;
            file_far::<K>(filing, queues, edges, vertex, Length::Hop);
        }
    }
    found
}

/// A bottom-up step, or the `pieces` of long rows that one left.
#[cube]
fn pull<K: Int>(
    pieces: usize,
    incoming: &Incoming,
    keys: &mut Keys<K>,
    filing: &mut Filing<K>,
    queues: &mut Queues<K>,
    edges: &Edges<K>,
) {
    let entries = select(pieces > 0, pieces, keys.plain.len());
    let share = (entries - 1) / CUBE_COUNT + 1;
    for entry in range_stepped(
        CUBE_POS * share + UNIT_POS as usize,
        min(CUBE_POS * share + share, entries),
        CUBE_DIM as usize,
    ) {
        let mut vertex = entry as u32;
        let slot = pieces_start::<K>(queues, queues.round) + 2 * entry;
        if pieces > 0 {
            vertex = queues.slots[slot];
        }
        if keys.plain[vertex as usize] > filing.too_far {
            let mut first = incoming.offsets[vertex as usize] as usize;
            if pieces > 0 {
                first = queues.slots[slot + 1] as usize;
            }
            let end = incoming.offsets[vertex as usize + 1] as usize;
            let found =
                adopt::<K>(vertex, first, min(first + PIECE, end), incoming, keys, filing, queues, edges);
            if !found && pieces == 0 && end > first + PIECE {
                push_pieces::<K>(queues, vertex, first + PIECE, end);
            }
        }
    }
}

#[cube]
fn adapted<K: Int, F: Float>(
    now: &Array<K>,
    too_far: K,
    #[comptime] length: Length,
    #[comptime] shape: SearchShape,
) -> K {
    let mut delta = now[state::DELTA];
    let patience = comptime!(if length == Length::Hop { SINGLE_LEVELS } else { 0 });
    if now[state::BUCKETS] > K::new(patience) {
        // Each bucket also pays for a pass over the far pile, so its work must outweigh that.
        let work = now[state::WORK];
        let far = now[state::FAR_KEPT] + now[state::FAR_ADDED];
        if work < K::cast_from(comptime!(shape.bucket_edges.0)) || work / K::new(4) < far {
            delta = extend::<K, F>(delta, delta, too_far, length);
        } else if work > K::cast_from(comptime!(shape.bucket_edges.1)) && work / K::new(16) > far {
            if comptime!(length == Length::Real) {
                delta = K::reinterpret(F::reinterpret(delta) * F::new(0.5));
            } else {
                delta = max(delta / K::new(2), K::new(1));
            }
        }
    }
    delta
}

/// Does the step that the state `now` calls for, if any. It clears `spare` for the launch after next.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn search_step<K: Int, F: Float>(
    edges: &Edges<K>,
    incoming: &Incoming,
    ceilings: &Ceilings,
    pull_edges: u32,
    now: &Array<K>,
    spare: &mut Array<K>,
    keys: &mut Keys<K>,
    queues: &mut Queues<K>,
    #[comptime] length: Length,
    #[comptime] shape: SearchShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let one = K::new(1);
    let too_far = ceilings.too_far.get::<K>();
    let limit = ceilings.limit.get::<K>();
    let near = usize::cast_from(now[state::NEAR]);
    let pieces = usize::cast_from(now[state::PIECES]);
    let far = usize::cast_from(now[state::FAR_KEPT] + now[state::FAR_ADDED]);
    let side = usize::cast_from(now[state::FAR_SIDE]);
    let settled = now[state::THRESHOLD];
    let resumes_pull = pieces > 0 && now[state::PULLING] != K::new(0);
    let relaxes = near + pieces > 0 && !resumes_pull;
    let rises = near + pieces == 0 && far > 0;
    // With unit lengths the far pile is exactly the level at the threshold.
    let pulls = rises
        && incoming.targets.len() > 0
        && settled < limit
        && now[state::FAR_EDGES] > K::cast_from(pull_edges);
    if CUBE_POS > 0 && !rises && !resumes_pull && CUBE_POS * shape.least_share >= near + pieces {
        terminate!();
    }

    let mut delta = now[state::DELTA];
    let next_side = select(rises, 1 - side, side);
    let kept = select(rises, 0usize, far);
    let mut filing = Filing::<K> {
        threshold: now[state::THRESHOLD],
        too_far: ceilings.too_far.get::<K>(),
        limit: ceilings.limit.get::<K>(),
        far_end: far_start::<K>(queues, next_side) + kept,
        far_least: K::new(0),
        far_edges: 0u32,
    };
    if pulls {
        filing.threshold = settled + one;
    } else if rises {
        delta = adapted::<K, F>(now, too_far, length, shape);
        let least = min(max(!now[state::FAR_LEAST], settled), too_far);
        filing.threshold = max(extend::<K, F>(least, delta, too_far, length), least + one);
    }

    if relaxes {
        // A large frontier fills the device as it is, and the near queue spares it repeated work.
        let few = near + pieces <= CUBE_COUNT * comptime!(shape.ring / 16);
        let mut ring = Ring::<K>::new(select(few, comptime!(shape.ring as u32), 0u32), shape.ring);
        relax::<K, F>(near, pieces, keys, &mut filing, &mut ring, queues, edges, length, shape);
    } else if pulls || resumes_pull {
        if comptime!(length == Length::Hop) {
            pull::<K>(pieces, incoming, keys, &mut filing, queues, edges);
        }
    } else if rises {
        split::<K>(far_start::<K>(queues, side), far, settled, keys, &mut filing, queues, edges, length);
    }

    let far_least = cube_max::<K>(filing.far_least, shape.cube);
    if UNIT_POS == 0 && far_least > K::new(0) {
        queues.next[state::FAR_LEAST].fetch_max(far_least);
    }
    if comptime!(length == Length::Hop) {
        let far_edges = cube_sum::<u32>(filing.far_edges, shape.cube);
        if UNIT_POS == 0 && far_edges > 0 {
            queues.next[state::FAR_EDGES].fetch_add(K::cast_from(far_edges));
        }
    }
    if ABSOLUTE_POS == 0 {
        queues.next[state::FAR_KEPT].store(K::cast_from(kept));
        queues.next[state::FAR_SIDE].store(K::cast_from(next_side));
        queues.next[state::THRESHOLD].store(filing.threshold);
        queues.next[state::DELTA].store(delta);
        queues.next[state::BUCKETS].store(now[state::BUCKETS] + K::cast_from(rises));
        queues.next[state::PULLING].store(K::cast_from(pulls));
        if !rises {
            queues.next[state::FAR_LEAST].fetch_max(now[state::FAR_LEAST]);
            queues.next[state::FAR_EDGES].fetch_add(now[state::FAR_EDGES]);
            queues.next[state::WORK].fetch_add(now[state::WORK]);
        }
        #[unroll]
        for place in 0..state::LEN {
            spare[place] = K::new(0);
        }
    }
}

/// Puts the sources, each once, in the far pile at key zero.
#[cube(launch_unchecked)]
pub fn seed_search<K: Int>(
    sources: &Array<u32>,
    delta: InputScalar,
    keys: &mut Array<Atomic<K>>,
    queues: &mut Queues<K>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    let start = far_start::<K>(queues, 0usize);
    for i in unit_items(sources.len(), shape) {
        let source = sources[i];
        let earlier = keys[source as usize].fetch_min(K::new(0));
        if earlier > K::new(0) {
            push_far::<K>(queues, start, source);
        }
    }
    if ABSOLUTE_POS == 0 {
        queues.next[state::DELTA].store(delta.get::<K>());
        queues.next[state::FAR_LEAST].store(!queues.next[state::THRESHOLD].load());
    }
}
