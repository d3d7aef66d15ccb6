//! Shortest augmenting paths (Jonker and Volgenant, 1987), a cube for each problem.
//!
//! For each free row, Dijkstra's search scans one row a step and takes the nearest column that is left,
//! a free one if there is a tie. Each unit owns some vectors of columns, so a step needs one reduction
//! and no atomics. A row's dual is not stored: it is its cost less its column's price, which keeps
//! matched pairs exactly tight however floats round.
//!
//! With [`Exit::LastResort`], a search that reaches no free column has found columns that only their
//! present rows can use. They are *dead*: their prices stand for a number less an infinite one, so a
//! search turns to them, and to leaving a row out, only when nothing else is left.

use cubecl::prelude::*;

use super::costs::{Costs, Problem, cost, cost_vector, lane};
use super::{DROPPED, Exit, FREE, Matching, status};
use crate::cube::{Least, cube_least, cube_max, sync_memory};
use crate::tile::CubeShape;

/// A column's tag is its number and these flags. Among equally near columns the least tag is taken.
const NUMBER: i32 = TAKEN - 1;
const TAKEN: i32 = 1 << 28;
const DEAD: i32 = 1 << 29;
/// Its distance is final, or it is padding.
const DONE: i32 = 1 << 30;

/// The rows whose loads overlap while columns are priced.
const REDUCED_ROWS: usize = 4;

mod stage {
    pub const NEW: i32 = 0;
    /// Pricing each column at its least cost.
    pub const REDUCING: i32 = 1;
    pub const SEEKING: i32 = 2;
    pub const SEARCHING: i32 = 3;
    /// The same among dead columns.
    pub const SEARCHING_DEAD: i32 = 4;
    pub const SOLVED: i32 = 5;
    pub const STUCK: i32 = 6;
}

/// The whole numbers and the costs that a problem leaves for the next launch.
pub const SAVED: (usize, usize) = (5, 2);

/// The columns of each problem, `stride` vectors apart, and what it leaves for the next launch.
#[derive(CubeLaunch, CubeType)]
pub struct Scratch<T: Numeric, N: Size> {
    pub prices: Array<Vector<T, N>>,
    pub distances: Array<Vector<T, N>>,
    pub tags: Array<Vector<i32, N>>,
    /// The row that each distance came from.
    pub origins: Array<Vector<i32, N>>,
    pub stride: usize,
    /// This starts as zeros.
    pub saved: Array<i32>,
    pub saved_costs: Array<T>,
}

/// What one pass over the batch is to do.
#[derive(CubeLaunch, CubeType)]
pub struct Pass {
    /// Infinity, or the greatest whole number: the cost of a masked pair, and the distance of the unreached.
    pub far: InputScalar,
    /// The price of an exit, which for a last resort is zero.
    pub limit: InputScalar,
    /// No cost is below this.
    pub least: InputScalar,
    /// Not zero to start square problems from their columns' least costs, and not from their duals.
    pub reduces: u32,
    /// Not zero to work from the other side, on those that are free and priced below the limit.
    pub reversed: u32,
    /// The status of a problem that this pass solves.
    pub solved: u32,
    /// The loop iterations after which a launch ends, and those that a step counts as.
    pub budget: u32,
    pub step_cost: u32,
    #[cube(comptime)]
    pub exit: Exit,
}

/// A search. Every unit has the same.
#[derive(CubeType)]
struct Search<T: Numeric> {
    stage: i32,
    root: usize,
    /// The row to scan, the column that it is matched to, if it is not the root, and their distance.
    row: usize,
    via: i32,
    distance: T,
    /// The scanned row that is cheapest to leave out, and the distance of doing so.
    leaver: usize,
    leaving: T,
}

/// A problem's place in the scratch.
#[derive(CubeType)]
struct Columns {
    first: usize,
    vectors: usize,
}

/// A GPU writes through to its last cache, so there a store is worth a branch. On the CPU it is not.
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

#[cube]
fn load<T: Numeric, N: Size>(
    problem: &Problem,
    columns: &Columns,
    matching: &Matching<T>,
    reduces: bool,
    far: T,
    scratch: &mut Scratch<T, N>,
) {
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let mut prices = Vector::<T, N>::new(far);
        let mut tags = Vector::<i32, N>::new(0i32);
        #[unroll]
        for offset in 0..N::value() {
            let column = index * N::value() + offset;
            let place = problem.first_column + min(column, problem.columns - 1);
            prices[offset] = select(reduces, far, matching.duals[place]);
            let taken = select(matching.mates[place] >= 0, TAKEN, 0i32);
            tags[offset] = column as i32 | select(column < problem.columns, taken, DONE);
        }
        scratch.prices[columns.first + index] = prices;
        scratch.tags[columns.first + index] = tags;
        scratch.distances[columns.first + index] = Vector::new(far);
    }
    sync_memory();
}

/// Lowers the prices to the costs of the next few rows. After the last, a column with no allowed pair gets zero.
#[cube]
fn reduce<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    columns: &Columns,
    row: usize,
    far: T,
    scratch: &mut Scratch<T, N>,
) {
    let unpriced = Vector::<T, N>::new(select(row + REDUCED_ROWS >= problem.rows, T::from_int(0), far));
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let mut price = scratch.prices[columns.first + index];
        #[unroll]
        for later in 0..REDUCED_ROWS {
            let offered =
                cost_vector::<W, T, N>(costs, problem, min(row + later, problem.rows - 1), index, far);
            price = select_many(offered.less_than(price), offered, price);
        }
        scratch.prices[columns.first + index] =
            select_many(price.less_than(Vector::new(far)), price, unpriced);
    }
}

/// Lowers distances by way of the search's row, and returns the nearest column with a tag below `bound`.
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
        search.leaver = select(leaving < search.leaving, search.row, search.leaver);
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
        if comptime!(costs.masked) {
            offered = select_many(costs_here.less_than(fars), offered, fars);
        }
        let open = tags.less_than(Vector::new(DONE));
        let lowers = offered.less_than(before).and(open);
        let distances = select_many(lowers, offered, before);
        if is_worth_storing::<N>(lowers, shape) {
            scratch.distances[place] = distances;
            scratch.origins[place] = select_many(lowers, row, scratch.origins[place]);
        }

        let wins_tie = distances.equal(nearest).and(tags.less_than(nearest_tags));
        let wins = distances.less_than(nearest).or(wins_tie).and(tags.less_than(Vector::new(bound)));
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

/// Ends a search at `distance`, in the free column `sink` or, if that is `FREE`, by an exit. It reprices
/// the columns that are done, which makes the path tight, and then turns the path over.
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
            column = matching.mates[problem.first_row + search.leaver];
            matching.mates[problem.first_row + search.leaver] = DROPPED;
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

#[cube]
fn price<T: Numeric, N: Size>(scratch: &Scratch<T, N>, columns: &Columns, column: usize) -> T {
    lane::<T, N>(scratch.prices[columns.first + column / N::value()], column % N::value())
}

#[cube]
fn is_dead<T: Numeric, N: Size>(scratch: &Scratch<T, N>, columns: &Columns, column: usize) -> bool {
    lane::<i32, N>(scratch.tags[columns.first + column / N::value()], column % N::value()) & DEAD != 0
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

/// Writes the duals. The infinite price of a last resort becomes a number just great enough for them to
/// be feasible.
#[cube]
#[allow(clippy::too_many_arguments)]
fn write_duals<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    columns: &Columns,
    pass: &Pass,
    matching: &mut Matching<T>,
    scratch: &Scratch<T, N>,
    #[comptime] shape: CubeShape,
) {
    let zero = T::from_int(0);
    let far = pass.far.get::<T>();
    let mut resort = T::from_int(0);
    if comptime!(pass.exit == Exit::LastResort) {
        let mut live_rows = T::from_int(0);
        let mut dead_columns = T::from_int(0);
        for row in range_stepped(UNIT_POS as usize, problem.rows, shape.units) {
            let mate = matching.mates[problem.first_row + row];
            if mate >= 0 {
                let paid = price::<T, N>(scratch, columns, mate as usize);
                if is_dead::<T, N>(scratch, columns, mate as usize) {
                    dead_columns = max(dead_columns, paid);
                } else {
                    live_rows =
                        max(live_rows, cost::<W, T, N>(costs, problem, row, mate as usize, far) - paid);
                }
            }
        }
        resort = cube_max::<T>(live_rows, shape) + cube_max::<T>(dead_columns, shape)
            - min(pass.least.get::<T>(), zero);
    }
    for column in range_stepped(UNIT_POS as usize, problem.columns, shape.units) {
        let dual = price::<T, N>(scratch, columns, column)
            - select(is_dead::<T, N>(scratch, columns, column), resort, zero);
        let mate = matching.mates[problem.first_column + column];
        matching.duals[problem.first_column + column] = dual;
        if mate >= 0 {
            matching.duals[problem.first_row + mate as usize] =
                cost::<W, T, N>(costs, problem, mate as usize, column, far) - dual;
        }
    }
    for row in range_stepped(UNIT_POS as usize, problem.rows, shape.units) {
        if matching.mates[problem.first_row + row] < 0 {
            matching.duals[problem.first_row + row] = pass.limit.get::<T>() + resort;
        }
    }
}

/// Takes each problem further, and counts in `unfinished` those that need another launch.
///
/// It starts from any matching whose pairs are each their row's cheapest at the columns' duals.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn augment_each<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    pass: &Pass,
    matching: &mut Matching<T>,
    scratch: &mut Scratch<T, N>,
    statuses: &mut Array<u32>,
    unfinished: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(W, T)] _types: [StorageType; 2],
) {
    let number = CUBE_POS;
    if number >= costs.problems {
        terminate!();
    }
    let own = number * comptime!(SAVED.0);
    let own_costs = number * comptime!(SAVED.1);
    let mut search = Search::<T> {
        stage: scratch.saved[own],
        root: scratch.saved[own + 1] as usize,
        row: scratch.saved[own + 2] as usize,
        leaver: scratch.saved[own + 3] as usize,
        via: scratch.saved[own + 4],
        distance: scratch.saved_costs[own_costs],
        leaving: scratch.saved_costs[own_costs + 1],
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
            reduce::<W, T, N>(costs, &problem, &columns, search.row, far, scratch);
            search.row += REDUCED_ROWS;
            if search.row >= problem.rows {
                search.stage = stage::SEEKING;
                sync_memory();
            }
            spent += each;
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
                search.leaver = search.root;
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
        scratch.saved[own] = search.stage;
        scratch.saved[own + 1] = search.root as i32;
        scratch.saved[own + 2] = search.row as i32;
        scratch.saved[own + 3] = search.leaver as i32;
        scratch.saved[own + 4] = search.via;
        scratch.saved_costs[own_costs] = search.distance;
        scratch.saved_costs[own_costs + 1] = search.leaving;
        if search.stage < stage::SOLVED {
            unfinished[0].fetch_add(1u32);
        } else {
            statuses[number] = select(search.stage == stage::SOLVED, pass.solved, status::INFEASIBLE);
        }
    }
}
