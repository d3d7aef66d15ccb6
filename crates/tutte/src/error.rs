//! What can go wrong, with the offending value.

use crate::ElementType;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, or a device that cannot do what was asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    #[error("`{name}` is not a device: use auto, cpu, cuda[:N], rocm[:N] or wgpu[:N]")]
    #[non_exhaustive]
    UnknownDevice { name: String },

    #[error("the device `{device}` is not available: {reason}")]
    #[non_exhaustive]
    Unavailable { device: String, reason: String },

    /// A kernel did not compile or run, or a copy failed.
    #[error("{device} failed: {reason}")]
    #[non_exhaustive]
    Device { device: String, reason: String },

    #[error("not enough memory on {device}: this needs {}, and {} is free", bytes(*needed), bytes(*available))]
    #[non_exhaustive]
    OutOfMemory { device: String, needed: u64, available: u64 },

    #[error("the memory budget of {} is too small: this needs at least {}", bytes(*budget), bytes(*needed))]
    #[non_exhaustive]
    OverBudget { needed: u64, budget: u64 },

    #[error("this needs a buffer of {}, and the largest on {device} is {}", bytes(*needed), bytes(*largest))]
    #[non_exhaustive]
    BufferTooLarge { device: String, needed: u64, largest: u64 },

    #[error("{count} {what} are past the limit of {limit}")]
    #[non_exhaustive]
    TooMany { what: &'static str, count: u64, limit: u64 },

    #[error("{device} has no {element}")]
    #[non_exhaustive]
    UnsupportedType { device: String, element: ElementType },

    #[error("{device} cannot do {method}: it has no {lacks}")]
    #[non_exhaustive]
    UnsupportedMethod { device: String, method: &'static str, lacks: &'static str },

    #[error("{what} are {found}, not {expected}")]
    #[non_exhaustive]
    WrongType { what: &'static str, expected: ElementType, found: ElementType },

    #[error("a tensor is on {found}, but this call runs on {expected}")]
    #[non_exhaustive]
    WrongDevice { expected: String, found: String },

    #[error("{what} has the shape {found:?}, but must be {expected}")]
    #[non_exhaustive]
    Shape { what: &'static str, expected: String, found: Vec<usize> },

    #[error("{what} {position} is {value}, but must be at least 0 and below {limit}")]
    #[non_exhaustive]
    OutOfRange { what: &'static str, position: usize, value: i128, limit: u64 },

    #[error("offset {position} is {value}, but offsets must start at 0, never fall, and end at {edges}")]
    #[non_exhaustive]
    Offset { position: usize, value: u64, edges: usize },

    /// A weight is negative, infinite or NaN.
    #[error("{what} {position:?} is {}", bad_weight(*value))]
    #[non_exhaustive]
    Weight { what: &'static str, position: Vec<usize>, value: f64 },

    /// Weights add up to something that the float type cannot work with.
    #[error("{what} must add up to between {least:e} and {most:e} in {element}")]
    #[non_exhaustive]
    WeightTotal { what: &'static str, least: f64, most: f64, element: ElementType },

    /// The same for the weights of the edges that leave one vertex.
    #[error(
        "the out-weights of vertex {vertex} must add up to 0 or to between {least:e} and {most:e} in {element}"
    )]
    #[non_exhaustive]
    OutWeight { vertex: usize, least: f64, most: f64, element: ElementType },

    #[error("the distance of vertex {vertex} is more than {element} can hold")]
    #[non_exhaustive]
    TooFar { vertex: usize, element: ElementType },

    #[error("the cell {x},{y} is off the map, which is {width} wide and {height} high")]
    #[non_exhaustive]
    OffTheMap { x: usize, y: usize, width: usize, height: usize },

    #[error("{what} {position} is the cell {x},{y}, which is blocked")]
    #[non_exhaustive]
    Blocked { what: &'static str, position: usize, x: usize, y: usize },

    #[error("vertex {vertex} is at {position:?}, but coordinates must be {expected}")]
    #[non_exhaustive]
    Position { vertex: usize, position: [f64; 2], expected: &'static str },

    #[error("{what} were made for another graph")]
    #[non_exhaustive]
    OtherGraph { what: &'static str },

    #[error("an estimate for pair {pair} is more than the distance to its goal")]
    #[non_exhaustive]
    Overestimate { pair: usize },

    #[error("the queue overflowed its capacity of {capacity}, and entries were lost")]
    #[non_exhaustive]
    QueueOverflow { capacity: usize },

    #[error("{what} {position:?} is {value}, but must be finite")]
    #[non_exhaustive]
    NotFinite { what: &'static str, position: Vec<usize>, value: f64 },

    /// NaN, or an infinity that would be a gain.
    #[error("the cost {position:?} is {value}; {}", bad_cost(*value))]
    #[non_exhaustive]
    Cost { position: Vec<usize>, value: f64 },

    #[error(
        "the cost {position:?} is {value:e}, but sums of {element} could overflow beyond ±{most:.2e} here"
    )]
    #[non_exhaustive]
    CostRange { position: Vec<usize>, value: f64, most: f64, element: ElementType },

    #[error("the coordinate {position:?} is {value:e}, but distances could overflow beyond ±{most:.2e} here")]
    #[non_exhaustive]
    CoordinateRange { position: Vec<usize>, value: f64, most: f64 },

    #[error("the pattern is {}, but the graph is {}", sense(*pattern_is_directed), sense(!*pattern_is_directed))]
    #[non_exhaustive]
    Directions { pattern_is_directed: bool },

    #[error("{wanted}, but the graph has none")]
    #[non_exhaustive]
    NoLabels { wanted: &'static str },

    #[error("there are more mappings than 64 bits can count; count distinct subgraphs, or set a limit")]
    #[non_exhaustive]
    TooManyMappings,

    /// Items count from 0, and so do the problems of a batch.
    #[error("the {what} of item {item}{} is negative", of_problem(*problem))]
    #[non_exhaustive]
    NegativeItem { what: &'static str, item: usize, problem: Option<usize> },

    #[error("with the {what} of item {item}{}, the sum would overflow 63 bits", of_problem(*problem))]
    #[non_exhaustive]
    ItemOverflow { what: &'static str, item: usize, problem: Option<usize> },

    #[error("edge {position}, from {from} to {to}, cannot be deleted: the graph does not have it")]
    #[non_exhaustive]
    NoSuchEdge { position: usize, from: u32, to: u32 },

    #[error("seed set {set} has no seeds, or their weights add up to zero")]
    #[non_exhaustive]
    NoSeedWeight { set: usize },

    #[error("the left keys have {left} columns, but the right keys have {right}")]
    #[non_exhaustive]
    KeyColumns { left: usize, right: usize },

    #[error("the join has {rows} rows, too many to hold at once, so stream or count them: {reason}")]
    #[non_exhaustive]
    JoinTooLarge { rows: u64, reason: String },

    /// Options that cannot go together.
    #[error("{what}")]
    #[non_exhaustive]
    Conflict { what: &'static str },

    /// Another member of a [`Team`](crate::Team) failed, or the link to it did.
    #[error("rank {rank} failed: {reason}")]
    #[non_exhaustive]
    Member { rank: usize, reason: String },

    #[error("{name} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Option { name: &'static str, value: f64, expected: &'static str },
}

fn bad_weight(value: f64) -> String {
    match value {
        _ if value.is_nan() => "NaN".to_owned(),
        _ if value < 0.0 => format!("negative ({value})"),
        _ => "infinite".to_owned(),
    }
}

fn bad_cost(value: f64) -> &'static str {
    match value {
        _ if value.is_nan() => "a cost must be a number",
        _ if value < 0.0 => "only +inf forbids a pair when minimising",
        _ => "only -inf forbids a pair when maximising, and a computed cost must be finite",
    }
}

fn of_problem(problem: Option<usize>) -> String {
    problem.map(|problem| format!(" of problem {problem}")).unwrap_or_default()
}

fn sense(is_directed: bool) -> &'static str {
    if is_directed { "directed" } else { "undirected" }
}

fn bytes(count: u64) -> String {
    match count.checked_ilog2().unwrap_or(0) {
        ..20 => format!("{count} bytes"),
        20..30 => format!("{:.1} MiB", count as f64 / f64::from(1 << 20)),
        _ => format!("{:.2} GiB", count as f64 / f64::from(1 << 30)),
    }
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
