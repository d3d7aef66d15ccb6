//! Jonker-Volgenant (1987) shortest augmenting paths, with a cube for each problem.
//!
//! For each free row, Dijkstra's search scans one row a step and takes the nearest column that is left,
//! a free one if there is a tie. Each unit owns some vectors of columns, so a step needs one reduction
//! and no atomics. A row's dual is not stored: it is its cost less its column's price, which keeps
//! matched pairs exactly tight however floats round.
//!
//! With [`Exit::LastResort`], a search that reaches no free column has found columns that only their present rows can
//! use. Those columns are *dead*: each price stands for its stored value minus infinity. So a search turns to them, and
//! to leaving a row unmatched, only when nothing else is left.

use cubecl::prelude::*;

use super::columns::{Columns, DEAD, DONE, NUMBER, Scratch, TAKEN, load, price, write_duals};
use super::start::{FEW_ROWS, FLAT_ROWS, REDUCED_ROWS, is_flat, reduce, vote};
use super::{DROPPED, Exit, FREE, Matching, Pass, report, status};
use crate::costs::view::{Costs, Problem, cost, cost_vector, lane};
use crate::device::cube::{Least, cube_least, sync_memory};
use crate::device::tile::CubeShape;

mod stage {
    pub const NEW: i32 = 0;
    /// Finding the prices to start from.
    pub const REDUCING: i32 = 1;
    pub const SEEKING: i32 = 2;
    pub const SEARCHING: i32 = 3;
    /// Searching with the dead columns included.
    pub const SEARCHING_DEAD: i32 = 4;
    pub const SOLVED: i32 = 5;
    pub const STUCK: i32 = 6;
    pub const COARSE: i32 = 7;
}

/// How many integers and how many costs a problem saves for the next launch.
pub const SAVED: (usize, usize) = (5, 2);

/// Each problem's search, between the launches of a pass.
#[derive(CubeLaunch, CubeType)]
pub struct Saved<T: Numeric> {
    pub numbers: Array<i32>,
    pub costs: Array<T>,
    /// Zero in a pass's first launch, when the arrays hold nothing yet.
    pub is_filled: u32,
}

/// The state of one Dijkstra search. Every unit holds an identical copy.
#[derive(CubeType)]
struct Search<T: Numeric> {
    stage: i32,
    root: usize,
    /// The row to scan, the column that it is matched to, if it is not the root, and their distance.
    row: usize,
    via: i32,
    distance: T,
    /// The scanned row that is cheapest to leave unmatched, and the distance of doing so.
    dropped_row: usize,
    leaving: T,
}

/// Whether to store a vector. A GPU writes through to its last cache, so there it pays to branch around a store that
/// changes nothing. The CPU always stores.
#[cube]
fn is_worth_storing<N: Size>(changed: Vector<bool, N>, #[comptime] shape: CubeShape) -> bool {
    let mut worth = comptime!(shape.units == 1).runtime();
    #[unroll]
    for lane in 0..N::value() {
        if comptime!(shape.units > 1) {
            worth = worth || changed[lane];
        }
    }
    worth
}

/// Relaxes every open column from the search's row, and returns the nearest column with a tag below `bound`.
#[cube]
#[allow(clippy::too_many_arguments)]
fn scan<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    columns: &Columns,
    pass: &Pass,
    search: &mut Search<T>,
    bound: i32,
    scratch: &mut Scratch<T, N>,
    #[comptime] shape: CubeShape,
) -> Least<T> {
    let far = pass.far.get::<T>();
    let fars = Vector::<T, N>::new(far);
    // A GPU waits at the first use of a load, so the row's dual and a unit's first costs are asked for
    // together.
    let via = max(search.via, 0i32) as usize;
    let matched = cost::<W, T, N>(costs, problem, search.row, via, far);
    let mut ahead = Vector::<T, N>::new(far);
    if comptime!(shape.units > 1) {
        ahead = cost_vector::<W, T, N>(
            costs,
            problem,
            search.row,
            min(UNIT_POS as usize, columns.vectors - 1),
            far,
        );
    }
    let shift = select(
        search.via >= 0,
        search.distance - (matched - price::<T, N>(scratch, columns, via)),
        T::from_int(0),
    );
    if comptime!(pass.exit != Exit::Never) {
        let leaving = pass.limit.get::<T>() + shift;
        search.dropped_row = select(leaving < search.leaving, search.row, search.dropped_row);
        search.leaving = min(leaving, search.leaving);
    }

    let offset = Vector::<T, N>::new(shift);
    let row = Vector::<i32, N>::new(search.row as i32);
    let mut nearest = Vector::<T, N>::new(far);
    let mut nearest_tags = Vector::<i32, N>::new(DONE);
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let place = columns.first + index;
        let mut costs_here = ahead;
        if comptime!(shape.units == 1) || index >= shape.units {
            costs_here = cost_vector::<W, T, N>(costs, problem, search.row, index, far);
        }
        let tags = scratch.tags[place];
        let before = scratch.distances[place];
        let mut offered = costs_here - scratch.prices[place] + offset;
        if comptime!(costs.masked || costs.gated) {
            offered = select_many(costs_here.less_than(fars), offered, fars);
        }
        let open = tags.less_than(Vector::new(DONE));
        let lowers = offered.less_than(before).and(open);
        let distances = select_many(lowers, offered, before);
        if is_worth_storing::<N>(lowers, shape) {
            scratch.distances[place] = distances;
            scratch.origins[place] = select_many(lowers, row, scratch.origins[place]);
        }

        // Only `Exit::LastResort` has dead columns, so otherwise the bound selects exactly the open ones.
        let counts =
            if comptime!(pass.exit == Exit::LastResort) { tags.less_than(Vector::new(bound)) } else { open };
        let wins_tie = distances.equal(nearest).and(tags.less_than(nearest_tags));
        let wins = distances.less_than(nearest).or(wins_tie).and(counts);
        nearest = select_many(wins, distances, nearest);
        nearest_tags = select_many(wins, tags, nearest_tags);
    }
    let mut least = Least::<T> { value: nearest[0], tag: nearest_tags[0] };
    #[unroll]
    for other in 1..N::value() {
        least.take(nearest[other], nearest_tags[other]);
    }
    cube_least::<T>(&least, shape)
}

/// Ends a search at `distance`: in the free column `sink` or, if that is `FREE`, by leaving a row unmatched. Updates
/// the prices of the done columns, which makes the path tight, and then flips the path's edges.
#[cube]
#[allow(clippy::too_many_arguments)]
fn augment<T: Numeric, N: Size>(
    problem: &Problem,
    columns: &Columns,
    search: &Search<T>,
    sink: i32,
    distance: T,
    far: T,
    matching: &mut Matching<T>,
    scratch: &mut Scratch<T, N>,
    #[comptime] shape: CubeShape,
) {
    let kept = Vector::<i32, N>::new(DONE - 1);
    let dies = Vector::<i32, N>::new(select(search.stage == stage::SEARCHING_DEAD, DEAD, 0i32));
    sync_memory();
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let place = columns.first + index;
        let tags = scratch.tags[place];
        let prices = scratch.prices[place];
        // Padding is done, but never taken.
        let done = tags.greater_equal(Vector::new(DONE | TAKEN));
        let is_sink = tags.equal(Vector::new(sink));
        if is_worth_storing::<N>(done.or(is_sink), shape) {
            let gain = scratch.distances[place] - Vector::new(distance);
            scratch.prices[place] = select_many(done, prices + gain, prices);
            let others = select_many(is_sink, tags | Vector::new(TAKEN), tags);
            scratch.tags[place] = select_many(done, (tags & kept) | dies, others);
        }
        scratch.distances[place] = Vector::new(far);
    }
    if UNIT_POS == 0 {
        let mut column = sink;
        if sink == FREE {
            column = matching.mates[problem.first_row + search.dropped_row];
            matching.mates[problem.first_row + search.dropped_row] = DROPPED;
        }
        while column >= 0 {
            let taken = column as usize;
            let row = lane::<i32, N>(scratch.origins[columns.first + taken / N::value()], taken % N::value());
            matching.mates[problem.first_column + taken] = row;
            column = matching.mates[problem.first_row + row as usize];
            matching.mates[problem.first_row + row as usize] = taken as i32;
        }
    }
    sync_memory();
}

/// One step of a search.
#[cube]
#[allow(clippy::too_many_arguments)]
fn step<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    columns: &Columns,
    pass: &Pass,
    search: &mut Search<T>,
    matching: &mut Matching<T>,
    scratch: &mut Scratch<T, N>,
    #[comptime] shape: CubeShape,
) {
    let exit = comptime!(pass.exit);
    let far = pass.far.get::<T>();
    let among_dead = comptime!(exit == Exit::LastResort) && search.stage == stage::SEARCHING_DEAD;
    let nearest = scan::<W, T, N>(
        costs,
        problem,
        columns,
        pass,
        search,
        select(among_dead, DONE, DEAD),
        scratch,
        shape,
    );
    let is_free = nearest.tag < TAKEN;
    let may_leave = comptime!(exit == Exit::AtLimit) || among_dead;
    let leaves =
        may_leave && (search.leaving < nearest.value || (search.leaving == nearest.value && !is_free));
    if leaves || (is_free && nearest.value < far) {
        let distance = select(leaves, search.leaving, nearest.value);
        augment::<T, N>(
            problem,
            columns,
            search,
            select(leaves, FREE, nearest.tag),
            distance,
            far,
            matching,
            scratch,
            shape,
        );
        search.stage = stage::SEEKING;
        search.root += 1;
    } else if nearest.value < far {
        let column = (nearest.tag & NUMBER) as usize;
        let index = column / N::value();
        if index % shape.units == UNIT_POS as usize {
            let tags = scratch.tags[columns.first + index];
            scratch.tags[columns.first + index] =
                select_many(tags.equal(Vector::new(nearest.tag)), tags | Vector::new(DONE), tags);
        }
        search.row = matching.mates[problem.first_column + column] as usize;
        search.via = column as i32;
        search.distance = nearest.value;
    } else {
        let has_resort = comptime!(exit == Exit::LastResort) && !among_dead;
        search.stage = select(has_resort, stage::SEARCHING_DEAD, stage::STUCK);
    }
}

/// Advances each problem by one launch's budget, and counts in `reports` those that need another launch.
///
/// It starts from any matching whose pairs are each their row's cheapest at the columns' duals.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn augment_each<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    pass: &Pass,
    matching: &mut Matching<T>,
    scratch: &mut Scratch<T, N>,
    saved: &mut Saved<T>,
    statuses: &mut Array<u32>,
    reports: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(W, T)] _types: [StorageType; 2],
) {
    let number = CUBE_POS;
    if number >= costs.problems {
        terminate!();
    }
    let own = number * comptime!(SAVED.0);
    let own_costs = number * comptime!(SAVED.1);
    let resumes = saved.is_filled != 0;
    let mut search = Search::<T> {
        stage: select(resumes, saved.numbers[own], stage::NEW),
        root: select(resumes, saved.numbers[own + 1], 0i32) as usize,
        row: select(resumes, saved.numbers[own + 2], 0i32) as usize,
        dropped_row: saved.numbers[own + 3] as usize,
        via: saved.numbers[own + 4],
        distance: saved.costs[own_costs],
        leaving: saved.costs[own_costs + 1],
    };
    if search.stage >= stage::SOLVED || statuses[number] != status::OPEN {
        terminate!();
    }
    let far = pass.far.get::<T>();
    let limit = pass.limit.get::<T>();
    let problem = costs.oriented(number, pass.reversed != 0);
    let columns = Columns { first: number * scratch.stride, vectors: problem.columns.div_ceil(N::value()) };
    if search.stage == stage::NEW {
        let reduces = pass.reduces != 0 && problem.rows == problem.columns && problem.rows > 0;
        load::<T, N>(&problem, &columns, matching, reduces, far, scratch);
        search.stage = select(reduces, stage::REDUCING, stage::SEEKING);
    }

    let each = pass.step_cost;
    let mut spent = 0u32;
    while search.stage < stage::SOLVED && spent < pass.budget {
        if search.stage == stage::REDUCING {
            reduce::<W, T, N>(costs, &problem, &columns, search.row, far, scratch, shape);
            search.row += REDUCED_ROWS;
            if search.row.is_multiple_of(FLAT_ROWS) {
                search.row = select(is_flat::<T, N>(&columns, scratch, shape), problem.rows, search.row);
            }
            if search.row >= problem.rows && problem.rows < FEW_ROWS {
                search.stage = stage::SEEKING;
                sync_memory();
            } else if search.row >= problem.rows {
                let is_coarse =
                    vote::<W, T, N>(costs, &problem, &columns, far, pass.cancelled_bits, scratch, shape);
                search.stage = select(is_coarse, stage::COARSE, stage::SEEKING);
            }
            spent += 2 * each;
        } else if search.stage != stage::SEEKING {
            step::<W, T, N>(costs, &problem, &columns, pass, &mut search, matching, scratch, shape);
            spent += each;
        } else if search.root == problem.rows {
            write_duals::<W, T, N>(costs, &problem, &columns, pass, matching, scratch, shape);
            search.stage = stage::SOLVED;
        } else {
            let place = problem.first_row + search.root;
            let is_wanted =
                matching.mates[place] == FREE && (pass.reversed == 0 || matching.duals[place] < limit);
            if is_wanted && problem.columns > 0 {
                search.stage = stage::SEARCHING;
                search.row = search.root;
                search.dropped_row = search.root;
                search.via = FREE;
                search.leaving = limit;
            } else {
                search.root += 1;
            }
            spent += 1;
            // No unit may still be reading the duals when they are written.
            if search.root == problem.rows {
                sync_memory();
            }
        }
    }

    sync_memory();
    if UNIT_POS == 0 {
        saved.numbers[own] = search.stage;
        saved.numbers[own + 1] = search.root as i32;
        saved.numbers[own + 2] = search.row as i32;
        saved.numbers[own + 3] = search.dropped_row as i32;
        saved.numbers[own + 4] = search.via;
        saved.costs[own_costs] = search.distance;
        saved.costs[own_costs + 1] = search.leaving;
        if search.stage < stage::SOLVED {
            reports[report::UNFINISHED].fetch_add(1u32);
        } else {
            let unsolved = select(search.stage == stage::STUCK, status::INFEASIBLE, status::COARSE);
            statuses[number] = select(search.stage == stage::SOLVED, pass.solved, unsolved);
        }
    }
}
