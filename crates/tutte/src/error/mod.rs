//! What can go wrong, with the offending value.

mod wording;

use self::wording::{
    at, bad_cost, bad_weight, bytes_beside, free, lost_by_cast, of_default, of_problem, of_signed, sense,
};
use crate::ElementType;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, or a device that cannot do what was asked.
///
/// The wording of messages, and of the fields that are words, may change.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No backend has a device of that name.
    #[error("`{name}` is not a device: use auto, cpu, cuda[:N], rocm[:N] or wgpu[:N]")]
    #[non_exhaustive]
    UnknownDevice {
        /// Its name.
        name: String,
    },

    /// The device does not exist, or does not open.
    #[error("the device `{device}` is not available: {reason}")]
    #[non_exhaustive]
    Unavailable {
        /// The device's id.
        device: String,
        /// The cause, in words.
        reason: String,
    },

    /// A kernel did not compile or run, or a copy failed.
    #[error("{device} failed: {reason}")]
    #[non_exhaustive]
    DeviceFailed {
        /// The device's id.
        device: String,
        /// The cause, in words.
        reason: String,
    },

    /// The device's memory is too small, or the host has none for a copy to pass through. The device still works.
    #[error("not enough memory on {device}: this needs {}, and {}", bytes_beside(*needed, *available), free(*available, *needed))]
    #[non_exhaustive]
    OutOfMemory {
        /// The device's id.
        device: String,
        /// The bytes that are needed.
        needed: u64,
        /// The bytes that are free, or 0 if the system refused without saying.
        available: u64,
    },

    /// The call's memory budget is too small.
    #[error("the memory budget of {} is too small: this needs at least {}{}", bytes_beside(*budget, *needed), bytes_beside(*needed, *budget), of_default(*is_default))]
    #[non_exhaustive]
    OverBudget {
        /// The bytes that are needed.
        needed: u64,
        /// The budget, in bytes.
        budget: u64,
        /// Whether the caller set none, so that it is half of the free memory.
        is_default: bool,
    },

    /// One array is larger than the device allows.
    #[error("this needs a buffer of {}, and the largest on {device} is {}", bytes_beside(*needed, *largest), bytes_beside(*largest, *needed))]
    #[non_exhaustive]
    BufferTooLarge {
        /// The device's id.
        device: String,
        /// The bytes that are needed.
        needed: u64,
        /// The bytes of the largest buffer.
        largest: u64,
    },

    /// A count is past its limit.
    #[error("{count} {what} are past the limit of {limit}")]
    #[non_exhaustive]
    TooMany {
        /// What it is, in words.
        what: &'static str,
        /// How many there are.
        count: u64,
        /// The most that there may be.
        limit: u64,
    },

    /// The device lacks an element type.
    #[error("{device} has no {element}")]
    #[non_exhaustive]
    UnsupportedType {
        /// The device's id.
        device: String,
        /// The element type.
        element: ElementType,
    },

    /// The device lacks what a method needs.
    #[error("{device} cannot do {method}: it has no {lacks}")]
    #[non_exhaustive]
    UnsupportedMethod {
        /// The device's id.
        device: String,
        /// The method.
        method: &'static str,
        /// What the device lacks.
        lacks: &'static str,
    },

    /// Values are of a type that the call cannot take.
    #[error("{what} are {found}, not {expected}")]
    #[non_exhaustive]
    WrongType {
        /// What it is, in words.
        what: &'static str,
        /// What it must be.
        expected: ElementType,
        /// What it is.
        found: ElementType,
    },

    /// Tensors of two devices are in one call.
    #[error("a tensor is on {found}, but this call runs on {expected}")]
    #[non_exhaustive]
    WrongDevice {
        /// The id of the call's device.
        expected: String,
        /// The id of the tensor's.
        found: String,
    },

    /// A tensor does not suit the array of your own kernel that it is passed as.
    #[error("array {position} of the kernel `{kernel}` is refused: {reason}")]
    #[non_exhaustive]
    KernelArgument {
        /// The kernel's name.
        kernel: &'static str,
        /// Its place among the kernel's arrays, from 0.
        position: usize,
        /// The cause, in words.
        reason: String,
    },

    /// A tensor or a list has the wrong shape.
    #[error("{what} has the shape {found:?}, but must be {expected}")]
    #[non_exhaustive]
    Shape {
        /// What it is, in words.
        what: &'static str,
        /// What it must be.
        expected: String,
        /// What it is.
        found: Vec<usize>,
    },

    /// A tensor has no such axis.
    #[error("there is no axis {axis} in a tensor of the shape {shape:?}")]
    #[non_exhaustive]
    Axis {
        /// The axis, from 0.
        axis: usize,
        /// The tensor's shape.
        shape: Vec<usize>,
    },

    /// Two shapes do not broadcast to one: aligned at their last axes, sizes must be equal or 1.
    #[error("the shapes {left:?} and {right:?} do not broadcast to one")]
    #[non_exhaustive]
    Broadcast {
        /// The first shape.
        left: Vec<usize>,
        /// The second.
        right: Vec<usize>,
    },

    /// A cast would lose a value.
    #[error("{what} {position:?} is {value}, which {to} {}", lost_by_cast(*is_in_range))]
    #[non_exhaustive]
    Cast {
        /// What it is, in words.
        what: &'static str,
        /// Its index along each axis.
        position: Vec<usize>,
        /// The offending value, as text.
        value: String,
        /// The type that it was cast to.
        to: ElementType,
        /// Whether it only needs rounding.
        is_in_range: bool,
    },

    /// The result of an operator is past its type's range.
    #[error("the {what}{} overflows {element}", at(position))]
    #[non_exhaustive]
    Overflow {
        /// What it is, in words.
        what: &'static str,
        /// Its index along each axis of the result.
        position: Vec<usize>,
        /// The element type.
        element: ElementType,
    },

    /// A whole number is divided by zero.
    #[error("the divisor{} is zero", at(position))]
    #[non_exhaustive]
    DivisionByZero {
        /// Its index along each axis of the result.
        position: Vec<usize>,
    },

    /// A vector that must ascend does not.
    #[error("the vector to search must ascend, but element {position} is less than the one before it")]
    #[non_exhaustive]
    Unsorted {
        /// Its place, from 0.
        position: usize,
    },

    /// An index, such as a vertex, is out of range.
    #[error("{what} {position} is {value}, but must be at least 0 and below {limit}")]
    #[non_exhaustive]
    OutOfRange {
        /// What it is, in words.
        what: &'static str,
        /// Its place, from 0.
        position: usize,
        /// The offending value.
        value: i128,
        /// The least value that is too great.
        limit: u64,
    },

    /// The offsets of rows or of segments are not valid.
    #[error("offset {position} is {value}, but offsets must start at 0, never fall, and end at {edges}")]
    #[non_exhaustive]
    Offset {
        /// Its place, from 0.
        position: usize,
        /// The offending value.
        value: u64,
        /// The number of edges, or of elements.
        edges: usize,
    },

    /// A weight is negative, infinite or NaN.
    #[error("{what} {position:?} is {}{}", bad_weight(*value), of_signed(what, *value))]
    #[non_exhaustive]
    Weight {
        /// What it is, in words.
        what: &'static str,
        /// Its index along each axis.
        position: Vec<usize>,
        /// The offending value.
        value: f64,
    },

    /// Weights add up to something that the float type cannot work with.
    #[error("{what} must add up to between {least:e} and {most:e} in {element}")]
    #[non_exhaustive]
    WeightTotal {
        /// What it is, in words.
        what: &'static str,
        /// The least total.
        least: f64,
        /// The greatest magnitude that is allowed.
        most: f64,
        /// The element type.
        element: ElementType,
    },

    /// The same for the weights of the edges that leave one vertex.
    #[error(
        "the out-weights of vertex {vertex} must add up to 0 or to between {least:e} and {most:e} in {element}"
    )]
    #[non_exhaustive]
    OutWeight {
        /// The vertex.
        vertex: usize,
        /// The least total.
        least: f64,
        /// The greatest magnitude that is allowed.
        most: f64,
        /// The element type.
        element: ElementType,
    },

    /// A distance would overflow its type.
    #[error("the distance of vertex {vertex} is more than {element} can hold")]
    #[non_exhaustive]
    TooFar {
        /// The vertex.
        vertex: usize,
        /// The element type.
        element: ElementType,
    },

    /// A cell is outside its grid.
    #[error("the cell {x},{y} is off the map, which is {width} wide and {height} high")]
    #[non_exhaustive]
    OffTheMap {
        /// The cell's column.
        x: usize,
        /// The cell's row.
        y: usize,
        /// The grid's columns.
        width: usize,
        /// The grid's rows.
        height: usize,
    },

    /// A start or a goal is a blocked cell.
    #[error("{what} {position} is the cell {x},{y}, which is blocked")]
    #[non_exhaustive]
    Blocked {
        /// What it is, in words.
        what: &'static str,
        /// Its place, from 0.
        position: usize,
        /// The cell's column.
        x: usize,
        /// The cell's row.
        y: usize,
    },

    /// A vertex's coordinates are not valid.
    #[error("vertex {vertex} is at {position:?}, but coordinates must be {expected}")]
    #[non_exhaustive]
    Position {
        /// The vertex.
        vertex: usize,
        /// Its two coordinates.
        position: [f64; 2],
        /// What it must be.
        expected: &'static str,
    },

    /// Something that was made for one graph is used with another.
    #[error("{what} were made for another graph")]
    #[non_exhaustive]
    OtherGraph {
        /// What it is, in words.
        what: &'static str,
    },

    /// A caller's estimate for A* proved too great.
    #[error("an estimate for pair {pair} is more than the distance to its goal")]
    #[non_exhaustive]
    Overestimate {
        /// The pair, from 0.
        pair: usize,
    },

    /// A [`kernel::Queue`](crate::kernel::Queue) was given more than it holds.
    #[error("the queue overflowed its capacity of {capacity}, and entries were lost")]
    #[non_exhaustive]
    QueueOverflow {
        /// The entries that it holds.
        capacity: usize,
    },

    /// A value is infinite or NaN.
    #[error("{what} {position:?} is {value}, but must be finite")]
    #[non_exhaustive]
    NotFinite {
        /// What it is, in words.
        what: &'static str,
        /// Its index along each axis.
        position: Vec<usize>,
        /// The offending value.
        value: f64,
    },

    /// A sparse matrix lists a pair twice, with different costs.
    #[error("the pair {position:?} is listed at {} with the cost {}, and at {} with {}", places[0], costs[0], places[1], costs[1])]
    #[non_exhaustive]
    RepeatedPair {
        /// Its index along each axis.
        position: Vec<usize>,
        /// Its two places in the list, from 0.
        places: [usize; 2],
        /// The costs there.
        costs: [f64; 2],
    },

    /// NaN, or an infinity that would be a gain.
    #[error("the cost {position:?} is {value}; {}", bad_cost(*value))]
    #[non_exhaustive]
    Cost {
        /// Its index along each axis.
        position: Vec<usize>,
        /// The offending value.
        value: f64,
    },

    /// A cost is so large that sums could overflow.
    #[error(
        "the cost {position:?} is {value:e}, but sums of {element} could overflow beyond ±{most:.2e} here"
    )]
    #[non_exhaustive]
    CostRange {
        /// Its index along each axis.
        position: Vec<usize>,
        /// The offending value.
        value: f64,
        /// The greatest magnitude that is allowed.
        most: f64,
        /// The element type.
        element: ElementType,
    },

    /// The best total cost, or a dual that proves it, does not fit its type.
    #[error("{what}{} is past the range of {element}; forbid pairs in place of giving them huge costs", of_problem(*problem))]
    #[non_exhaustive]
    TotalRange {
        /// What it is, in words.
        what: &'static str,
        /// In a batch, its problem, from 0.
        problem: Option<usize>,
        /// The element type.
        element: ElementType,
    },

    /// A coordinate is so large that distances could overflow.
    #[error("the coordinate {position:?} is {value:e}, but distances could overflow beyond ±{most:.2e} here")]
    #[non_exhaustive]
    CoordinateRange {
        /// Its index along each axis.
        position: Vec<usize>,
        /// The offending value.
        value: f64,
        /// The greatest magnitude that is allowed.
        most: f64,
    },

    /// An algorithm for undirected graphs is given another.
    #[error(
        "{what} needs an undirected graph, but some edge is not there both ways alike; `undirected` adds the reverses"
    )]
    #[non_exhaustive]
    Directed {
        /// The algorithm, in words.
        what: &'static str,
    },

    /// An edge on a shortest path has no length, so that paths cannot be counted.
    #[error(
        "the edge from {from} to {to} adds no length to a path: its weight is zero, or too small beside the others"
    )]
    #[non_exhaustive]
    NoLength {
        /// Its source.
        from: u32,
        /// Its target.
        to: u32,
    },

    /// A closeness is past the range of f32.
    #[error(
        "the mean distance to vertex {vertex} is not between 1e-38 and 1e28; give the weights in another unit"
    )]
    #[non_exhaustive]
    Closeness {
        /// The vertex.
        vertex: usize,
    },

    /// Only one of a pattern and a graph is directed.
    #[error("the pattern is {}, but the graph is {}", sense(*pattern_is_directed), sense(!*pattern_is_directed))]
    #[non_exhaustive]
    DirectionMismatch {
        /// Whether it is the pattern.
        pattern_is_directed: bool,
    },

    /// A pattern has labels, and the graph has none.
    #[error("{wanted}, but the graph has none")]
    #[non_exhaustive]
    NoLabels {
        /// What asks for labels, in words.
        wanted: &'static str,
    },

    /// A count of mappings would overflow.
    #[error(
        "there are more matches than 64 bits can count; set a limit, or count distinct subgraphs, which are fewer"
    )]
    #[non_exhaustive]
    TooManyMappings,

    /// An item's weight or quantity is negative.
    #[error("the {what} of item {item}{} is negative", of_problem(*problem))]
    #[non_exhaustive]
    NegativeItem {
        /// What it is, in words.
        what: &'static str,
        /// The item, from 0.
        item: usize,
        /// In a batch, its problem, from 0.
        problem: Option<usize>,
    },

    /// The items' total would overflow.
    #[error("with the {what} of item {item}{}, the sum would overflow 63 bits", of_problem(*problem))]
    #[non_exhaustive]
    ItemOverflow {
        /// What it is, in words.
        what: &'static str,
        /// The item, from 0.
        item: usize,
        /// In a batch, its problem, from 0.
        problem: Option<usize>,
    },

    /// No choice is the best, since an item can be taken without end.
    #[error("item {item} has a profit, no weight and no limit on its quantity, so no choice is the best")]
    #[non_exhaustive]
    UnboundedItem {
        /// The item, from 0.
        item: usize,
    },

    /// An edge to delete is not in the graph.
    #[error("edge {position}, from {from} to {to}, cannot be deleted: the graph does not have it")]
    #[non_exhaustive]
    NoSuchEdge {
        /// Its place, from 0.
        position: usize,
        /// Its source.
        from: u32,
        /// Its target.
        to: u32,
    },

    /// Jumps have nowhere to land in a set of seeds.
    #[error("seed set {set} has no seeds, or their weights add up to zero")]
    #[non_exhaustive]
    NoSeedWeight {
        /// The set, from 0.
        set: usize,
    },

    /// The two sides of a join have different numbers of key columns.
    #[error("the left keys have {left} columns, but the right keys have {right}")]
    #[non_exhaustive]
    KeyColumns {
        /// The left's key columns.
        left: usize,
        /// The right's.
        right: usize,
    },

    /// A join's rows do not fit the device at once.
    #[error("the join has {rows} rows, too many to hold at once, so stream or count them: {reason}")]
    #[non_exhaustive]
    JoinTooLarge {
        /// How many rows there are.
        rows: u64,
        /// The cause, in words.
        reason: String,
    },

    /// Options that cannot go together.
    #[error("{what}")]
    #[non_exhaustive]
    Conflict {
        /// The conflict, in words.
        what: &'static str,
    },

    /// Another member of a [`Team`](crate::Team) failed, or the link to it did.
    #[error("rank {rank} failed: {reason}")]
    #[non_exhaustive]
    MemberFailed {
        /// The member, from 0.
        rank: usize,
        /// The cause, in words.
        reason: String,
    },

    /// An option or an argument has a value that it may not have.
    #[error("{name} is {value}, but must be {expected}")]
    #[non_exhaustive]
    BadArgument {
        /// Its name.
        name: &'static str,
        /// The offending value.
        value: f64,
        /// What it must be.
        expected: &'static str,
    },
}

impl Error {
    /// Refuses a count past its limit.
    pub(crate) fn at_most(what: &'static str, count: usize, limit: usize) -> Result<()> {
        if count > limit {
            return Err(Self::TooMany { what, count: count as u64, limit: limit as u64 });
        }
        Ok(())
    }
}
