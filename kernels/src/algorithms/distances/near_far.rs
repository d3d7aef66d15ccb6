//! Near-far SSSP (Davidson and others, 2014), a form of delta-stepping. With unit lengths it is a BFS.
//!
//! Each launch reads the state and does whichever step is due, so the host just queues launches.
//!
//! - *Relax* the near queue. A cube shares its vertices' edges evenly among its units, and follows newly near vertices
//!   through its own ring buffer for many hops, which is what makes roads and grids cheap.
//! - *Split* the far pile at a higher threshold, once the near queue is empty. Delta, the rise, adapts to the work.
//! - *Pull*, instead of splitting, when a breadth-first frontier has many edges: each unreached
//!   vertex looks for a neighbour in it (Beamer, Asanović and Patterson, 2012).
//!
//! With a [heuristic](super::heuristic), the threshold applies to f-scores and not to keys, which makes the search A*.
//!
//! Keys are read through a plain view, which may be stale. A stale key is only ever too high, so it
//! lets a candidate through to the atomic, whose result decides.

use cubecl::prelude::*;

use super::frontier::{NearFarFrontier, PIECE, Ring, state};
use super::heuristic::{Estimate, aim_at, f_score, is_past};
use super::pull::pull;
use super::relax_state::{PushBuffer, RelaxState, flush, push_near, push_to_far_pile};
use super::{Length, SearchInputs, extend, halved};
use crate::device::cube::{cube_max, cube_sum};
use crate::device::prefetch::{LINE, touch};
use crate::device::tile::{CubeShape, unit_items, unit_share};
use crate::ops::csr::Csr;
use crate::ops::expand::{Expansion, Task};
use crate::ops::queue::device::DeviceQueue;

/// A BFS keeps delta at one level for this many buckets, so as not to step past the few levels of a small-world graph
/// that are worth pulling.
const SINGLE_LEVELS: i64 = 16;

/// The tuning constants for a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SearchShape {
    pub cube: CubeShape,
    /// Whether vertices have keys from an earlier search, so that a key does not tell who has been in the far pile.
    pub is_resumed: bool,
    /// The entries of a cube's ring: a power of two.
    pub ring: usize,
    /// The edges that a unit may visit before its cube leaves the ring to the next launch.
    pub ring_work: u32,
    /// The fewest entries of a queue that a cube takes.
    pub least_share: usize,
    /// Delta doubles after a bucket with fewer edges than the first number, and halves after one with more than the
    /// second.
    pub bucket_edges: (u32, u32),
    /// Whether delta stays while the far pile grows quickly. Its passes then add up to little, and a wider bucket would soon hold
    /// most of the graph, whose edges are then visited many times.
    pub heeds_growth: bool,
    /// The entries of the queue whose rows a cube of one unit fetches at a time, so that their misses in the cache overlap.
    pub fetched: usize,
    /// The capacity of a cube's buffer of vertices for the far pile.
    pub far_buffer: usize,
    /// The in-edges that a unit checks at a time, so that their loads overlap: at the start of a row, and in the rest.
    pub pulled_at_once: (usize, usize),
}

/// The reversed edges. If there are none, the search never pulls.
#[derive(CubeLaunch, CubeType)]
pub struct Incoming {
    pub csr: Csr<u32>,
    /// A level is pulled if more edges than this leave it.
    pub pull_threshold: u32,
}

/// The vertex to stop at, or an out-of-range number for none, and its pair's row in the heuristic's table.
#[derive(CubeLaunch, CubeType)]
pub struct Goal {
    pub vertex: u32,
    pub pair: u32,
}

/// How far two f-scores of one vertex may differ, if the compiler rounds differently at two call sites.
#[cube]
fn rounding_slack<K: Int>(inputs: &SearchInputs<K>, score: K) -> K {
    if comptime!(inputs.heuristic.estimate == Estimate::None) {
        K::new(0)
    } else if comptime!(inputs.edges.length == Length::Real) {
        K::new(64)
    } else {
        score / K::new(262_144) + K::new(1)
    }
}

/// Queues a vertex for the next round, unless it is already.
#[cube]
fn queue_once<K: Int>(vertex: u32, frontier: &mut NearFarFrontier<K>, relaxing: &mut RelaxState<K>) {
    if frontier.admits(vertex) {
        push_near::<K>(&mut relaxing.buffer, vertex, &mut frontier.queue);
    }
}

/// Relaxes `edge` from the key `from`. If the target's key falls, queues the target as near or far.
#[cube]
#[allow(clippy::collapsible_if, reason = "`&&` would run both sides")]
fn relax_edge<K: Int, F: Float>(
    edge: u32,
    from: K,
    inputs: &SearchInputs<K>,
    frontier: &mut NearFarFrontier<K>,
    relaxing: &mut RelaxState<K>,
    ring: &mut Ring<K>,
    #[comptime] is_resumed: bool,
) {
    let step = inputs.edges.step(edge);
    let vertex = step.vertex;
    let key = extend::<K, F>(from, step.weight, relaxing.too_far, inputs.edges.length);
    if key < frontier.keys[vertex as usize] && key <= relaxing.limit {
        let earlier = frontier.atomic_keys[vertex as usize].fetch_min(key);
        if key < earlier {
            let score = f_score::<K, F>(
                &inputs.heuristic,
                &relaxing.aim,
                vertex,
                key,
                relaxing.too_far,
                inputs.edges.length,
            );
            // A vertex reached before may have been dropped from the far pile on an f-score that was rounded down.
            let slack =
                select(earlier > relaxing.too_far, K::new(0), min(rounding_slack::<K>(inputs, score), score));
            if score - slack < relaxing.threshold {
                if !ring.push(vertex, key) {
                    queue_once::<K>(vertex, frontier, relaxing);
                }
            } else {
                relaxing.far_least = max(relaxing.far_least, !score);
                let is_first =
                    if is_resumed { frontier.joins_far_pile(vertex) } else { earlier > relaxing.too_far };
                if is_first {
                    push_to_far_pile::<K>(vertex, &inputs.edges, &mut frontier.queue, relaxing);
                }
            }
        }
    }
}

/// Relaxes the edges of the cube's tasks, an equal number for each unit, and returns the number of edges.
#[cube]
fn visit<K: Int, F: Float>(
    task: &Task<K>,
    inputs: &SearchInputs<K>,
    frontier: &mut NearFarFrontier<K>,
    relaxing: &mut RelaxState<K>,
    ring: &mut Ring<K>,
    #[comptime] shape: SearchShape,
) -> u32 {
    if comptime!(shape.cube.units == 1) {
        // A first pass has no branch, so that its loads of keys overlap.
        let mut lowering = Array::<u32>::new(PIECE);
        let mut count = 0usize;
        for edge in task.first..task.first + task.count {
            let step = inputs.edges.step(edge);
            let key = extend::<K, F>(task.key, step.weight, relaxing.too_far, inputs.edges.length);
            lowering[count] = edge;
            count += usize::cast_from(key < frontier.keys[step.vertex as usize]);
        }
        for index in 0..count {
            relax_edge::<K, F>(lowering[index], task.key, inputs, frontier, relaxing, ring, shape.is_resumed);
        }
        task.count
    } else {
        let all = Expansion::<K>::new(task, shape.cube);
        for place in range_stepped(UNIT_POS, all.total, CUBE_DIM) {
            let owner = all.owner(place);
            relax_edge::<K, F>(
                all.edge(owner, place),
                all.key(owner),
                inputs,
                frontier,
                relaxing,
                ring,
                shape.is_resumed,
            );
        }
        all.total
    }
}

/// Brings the keys and the first edges of the queue's entries `first..end` into the cache.
#[cube]
fn fetch_rows<K: Int>(first: usize, end: usize, inputs: &SearchInputs<K>, frontier: &NearFarFrontier<K>) {
    for entry in first..end {
        let vertex = frontier.queue.item(entry);
        touch::<K>(frontier.keys[vertex as usize] | K::cast_from(inputs.edges.row(vertex).first));
    }
    for entry in first..end {
        let row = inputs.edges.row(frontier.queue.item(entry));
        if row.count > 0 {
            #[unroll]
            for line in 0..3usize {
                let step = inputs.edges.step(row.first + min((line * LINE) as u32, row.count - 1));
                touch::<K>(step.weight | K::cast_from(step.vertex));
            }
        }
    }
}

#[cube]
#[allow(clippy::collapsible_if, reason = "the outer test is made while compiling")]
fn relax<K: Int, F: Float>(
    near: usize,
    pieces: usize,
    inputs: &SearchInputs<K>,
    frontier: &mut NearFarFrontier<K>,
    relaxing: &mut RelaxState<K>,
    #[comptime] shape: SearchShape,
) {
    let entries = near + pieces;
    // A large frontier skips the ring: it already fills the device, and the queue's stamps prevent repeated work.
    let few = entries <= CUBE_COUNT * comptime!(shape.ring / 16);
    let mut ring = Ring::<K>::new(select(few, comptime!(shape.ring as u32), 0u32), shape.ring);
    let share = max((entries - 1) / CUBE_COUNT + 1, shape.least_share);
    let mut cursor = CUBE_POS * share;
    let end = min(cursor + share, entries);
    let mut visited = 0u32;
    let mut spent = 0u32;
    while cursor < end || ring.head < ring.tail {
        let mut task = Task::<K> { first: 0u32, count: 0u32, key: K::new(0) };
        if cursor < end {
            let entry = cursor + UNIT_POS as usize;
            if comptime!(shape.fetched > 0) {
                if entry.is_multiple_of(shape.fetched) {
                    fetch_rows::<K>(entry, min(entry + shape.fetched, min(near, end)), inputs, frontier);
                }
            }
            if entry < min(near, end) {
                let vertex = frontier.queue.item(entry);
                let row = inputs.edges.row(vertex);
                task.first = row.first;
                task.count = min(row.count, PIECE as u32);
                task.key = frontier.keys[vertex as usize];
                if row.count > PIECE as u32 {
                    frontier.push_pieces(
                        vertex,
                        row.first as usize + PIECE,
                        (row.first + row.count) as usize,
                    );
                }
            } else if entry < end {
                let place = frontier.pieces_start(frontier.queue.round) + 2 * (entry - near);
                let vertex = frontier.queue.items[place];
                let row = inputs.edges.row(vertex);
                task.first = frontier.queue.items[place + 1];
                task.count = min(row.first + row.count - task.first, PIECE as u32);
                task.key = frontier.keys[vertex as usize];
            }
            cursor += CUBE_DIM as usize;
        } else {
            if ring.head + UNIT_POS < ring.tail {
                let place = ((ring.head + UNIT_POS) & (ring.room - 1)) as usize;
                let vertex = ring.vertices[place];
                let row = inputs.edges.row(vertex);
                task.key = ring.keys[place];
                task.first = row.first;
                // Skip a stale entry: the unit that lowered the key further has queued the vertex again.
                if frontier.keys[vertex as usize] >= task.key {
                    if row.count > PIECE as u32 || spent > shape.ring_work {
                        queue_once::<K>(vertex, frontier, relaxing);
                    } else {
                        task.count = row.count;
                    }
                }
            }
            ring.head = min(ring.head + CUBE_DIM, ring.tail);
        }
        let count = visit::<K, F>(&task, inputs, frontier, relaxing, &mut ring, shape);
        visited += count;
        spent += count / CUBE_DIM + 1;
        ring.publish();
    }
    if UNIT_POS == 0 && visited > 0 {
        frontier.queue.next[state::WORK].fetch_add(K::cast_from(visited));
    }
}

/// Moves far vertices whose f-score is below the new threshold to the near queue. Those below the old threshold have
/// already been near, and are dropped.
#[cube]
fn split<K: Int, F: Float>(
    inputs: &SearchInputs<K>,
    frontier: &mut NearFarFrontier<K>,
    relaxing: &mut RelaxState<K>,
) {
    let before = frontier.queue.threshold();
    let settled = before - min(rounding_slack::<K>(inputs, before), before);
    let start = frontier.queue.waiting_start();
    for entry in unit_share(frontier.queue.waiting()) {
        let vertex = frontier.queue.items[start + entry];
        let key = frontier.keys[vertex as usize];
        let score = f_score::<K, F>(
            &inputs.heuristic,
            &relaxing.aim,
            vertex,
            key,
            relaxing.too_far,
            inputs.edges.length,
        );
        if score >= relaxing.threshold {
            relaxing.far_least = max(relaxing.far_least, !score);
            push_to_far_pile::<K>(vertex, &inputs.edges, &mut frontier.queue, relaxing);
        } else if score >= settled {
            // The far pile has no vertex twice.
            push_near::<K>(&mut relaxing.buffer, vertex, &mut frontier.queue);
        }
    }
}

#[cube]
fn adapted<K: Int, F: Float>(
    queue: &DeviceQueue<K>,
    too_far: K,
    #[comptime] length: Length,
    #[comptime] shape: SearchShape,
) -> K {
    let mut delta = queue.now[state::DELTA];
    let patience = comptime!(if length == Length::Hop { SINGLE_LEVELS } else { 0 });
    if queue.now[state::BUCKETS] > K::new(patience) {
        // Each bucket also pays for a pass over the far pile, so its work must outweigh that.
        let work = queue.now[state::WORK];
        let far = K::cast_from(queue.waiting());
        if work < K::cast_from(comptime!(shape.bucket_edges.0)) || work / K::new(4) < far {
            let earlier = queue.now[state::EARLIER_PILE];
            if comptime!(!shape.heeds_growth) || far <= earlier + earlier / K::new(8) {
                delta = extend::<K, F>(delta, delta, too_far, length);
            }
        } else if work > K::cast_from(comptime!(shape.bucket_edges.1)) && work / K::new(16) > far {
            delta = halved::<K, F>(delta, length);
        }
    }
    delta
}

/// One round of the search: relaxes, splits or pulls, as the queue's state calls for, or does nothing.
#[cube(launch_unchecked)]
pub fn search_step<K: Int, F: Float>(
    inputs: &SearchInputs<K>,
    incoming: &Incoming,
    goal: &Goal,
    frontier: &mut NearFarFrontier<K>,
    #[comptime] shape: SearchShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let length = comptime!(inputs.edges.length);
    let one = K::new(1);
    let too_far = inputs.ceilings.too_far.get::<K>();
    let limit = inputs.ceilings.limit.get::<K>();
    let arrived = frontier.queue.now[state::ARRIVED] != K::new(0);
    let near = select(arrived, 0usize, frontier.queue.batch_len());
    let pieces = select(arrived, 0usize, usize::cast_from(frontier.queue.now[state::PIECES]));
    let settled = frontier.queue.threshold();
    let resumes_pull = pieces > 0 && frontier.queue.now[state::PULLING] != K::new(0);
    let relaxes = near + pieces > 0 && !resumes_pull;
    let rises = near + pieces == 0 && frontier.queue.waiting() > 0 && !arrived;
    // With unit lengths the far pile is exactly the level at the threshold.
    let pulls = rises
        && incoming.csr.targets.len() > 0
        && settled < limit
        && frontier.queue.now[state::FAR_EDGES] > K::cast_from(incoming.pull_threshold);
    if CUBE_POS > 0 && !rises && !resumes_pull && CUBE_POS * shape.least_share >= near + pieces {
        terminate!();
    }

    let least = min(max(frontier.queue.least_waiting(), settled), too_far);
    let mut delta = frontier.queue.now[state::DELTA];
    let mut relaxing = RelaxState::<K> {
        threshold: frontier.queue.threshold(),
        too_far: inputs.ceilings.too_far.get::<K>(),
        limit: inputs.ceilings.limit.get::<K>(),
        aim: aim_at(&inputs.heuristic, goal.pair, goal.vertex),
        pile: frontier.queue.pile(rises),
        buffer: PushBuffer::new(shape.far_buffer, comptime!(shape.cube.units == 1)),
        far_least: K::new(0),
        far_edges: 0u32,
    };
    if pulls {
        relaxing.threshold = settled + one;
    } else if rises {
        delta = adapted::<K, F>(&frontier.queue, too_far, length, shape);
        relaxing.threshold = max(extend::<K, F>(least, delta, too_far, length), least + one);
    }

    if relaxes {
        relax::<K, F>(near, pieces, inputs, frontier, &mut relaxing, shape);
    } else if pulls || resumes_pull {
        if comptime!(length == Length::Hop) {
            pull::<K>(pieces, incoming, &inputs.edges, frontier, &mut relaxing, shape);
        }
    } else if rises {
        split::<K, F>(inputs, frontier, &mut relaxing);
    }

    flush::<K>(&relaxing.buffer, &mut frontier.queue, &relaxing.pile);
    let far_least = cube_max::<K>(relaxing.far_least, shape.cube);
    if UNIT_POS == 0 && far_least > K::new(0) {
        frontier.queue.note_waiting(!far_least);
    }
    if comptime!(length == Length::Hop) {
        let far_edges = cube_sum::<u32>(relaxing.far_edges, shape.cube);
        if UNIT_POS == 0 && far_edges > 0 {
            frontier.queue.next[state::FAR_EDGES].fetch_add(K::cast_from(far_edges));
        }
    }
    if ABSOLUTE_POS == 0 {
        let mut done = arrived;
        if rises && (goal.vertex as usize) < frontier.keys.len() {
            let cost = min(frontier.keys[goal.vertex as usize], limit);
            done = is_past::<K, F>(&inputs.heuristic, least, cost, length);
        }
        frontier.queue.carry(rises, relaxing.threshold);
        frontier.queue.next[state::DELTA].store(delta);
        frontier.queue.next[state::BUCKETS].store(frontier.queue.now[state::BUCKETS] + K::cast_from(rises));
        let pile =
            select(rises, K::cast_from(frontier.queue.waiting()), frontier.queue.now[state::EARLIER_PILE]);
        frontier.queue.next[state::EARLIER_PILE].store(pile);
        frontier.queue.next[state::PULLING].store(K::cast_from(pulls));
        frontier.queue.next[state::ARRIVED].store(K::cast_from(done));
        if !rises {
            frontier.queue.next[state::FAR_EDGES].fetch_add(frontier.queue.now[state::FAR_EDGES]);
            frontier.queue.next[state::WORK].fetch_add(frontier.queue.now[state::WORK]);
        }
    }
}

/// Puts the sources, each once, in the far pile: at key zero, or with the keys that they have if the search `is_resumed`.
#[cube(launch_unchecked)]
pub fn seed_search<K: Int>(
    sources: &Array<u32>,
    delta: InputScalar,
    frontier: &mut NearFarFrontier<K>,
    #[comptime] is_resumed: bool,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    let pile = frontier.queue.pile(false);
    for i in unit_items(sources.len(), shape) {
        let source = sources[i];
        let is_first = if is_resumed {
            frontier.joins_far_pile(source)
        } else {
            frontier.atomic_keys[source as usize].fetch_min(K::new(0)) > K::new(0)
        };
        if is_first {
            frontier.queue.push_far(&pile, K::new(0), source);
        }
    }
    if ABSOLUTE_POS == 0 {
        frontier.queue.next[state::DELTA].store(delta.get::<K>());
        frontier.queue.note_waiting(frontier.queue.threshold());
    }
}
