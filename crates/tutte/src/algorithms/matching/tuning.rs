//! The constants of subgraph matching.

use crate::{Device, Limits};

/// The most rounds in which a pattern vertex's candidates are narrowed by its neighbours'.
pub(super) const REGION_ROUNDS: usize = 8;

/// A vertex's neighbours are filtered again if it has lost more than one candidate in this many.
pub(super) const REFILTER_DIVISOR: usize = 32;

/// The shape of a backtracking search. The kernels' `Turns` explains `turn`, `supply`, `most` and `idle_penalty`.
#[derive(Clone, Copy)]
pub(super) struct MatchTuning {
    pub units: usize,
    /// The words of candidates that a unit tests at a time.
    pub chunk: usize,
    pub stacks: usize,
    /// The most bytes of all stacks together. Large patterns get fewer stacks.
    pub stack_bytes: u64,
    pub turn: u32,
    /// The turns per stack in a round.
    pub supply: u32,
    pub most: u32,
    pub idle_penalty: u32,
    /// Whether idle stacks take work from busy ones.
    pub shares: bool,
    /// The words of a seed, and the most seeds of one vertex.
    pub piece: u32,
    pub pieces: usize,
    /// The rounds between two polls by the host.
    pub rounds: u64,
    /// The most bytes of a piece of listed matches.
    pub list_bytes: u64,
}

impl MatchTuning {
    pub fn new(device: &Device, balancing: bool) -> Self {
        let Limits { units, plane, launch_budget, .. } = device.limits();
        // On an H100, `cliques4-rmat20` takes 54 ms with these.
        let gpu = Self {
            // 59 ms with 64.
            units: plane.max(32).min(units),
            // 68 ms with 2, and 56 with 8.
            chunk: 4,
            stacks: 4096,
            stack_bytes: 256 << 20,
            // `labelled-rmat18`: 38 ms, against 37 with 96 and 42 with 512.
            turn: 192,
            supply: 32,
            most: 128,
            // `labelled-rmat18`: 62 ms with 32.
            idle_penalty: 128,
            shares: true,
            piece: 32,
            // `triangles-rmat20`: 6.1 ms, against 6.8 with 1.
            pieces: 64,
            rounds: 16,
            list_bytes: 32 << 20,
        };
        let tuning = if units == 1 {
            let stacks = device.host_threads();
            // Chunks of 8 words take a quarter less time than those of 4.
            Self { stacks, chunk: 8, turn: 1 << 14, piece: 1024, rounds: 4, list_bytes: 4 << 20, ..gpu }
        } else if device.info().software {
            // A step may run a bisection for each unit of its cost, and launches there must be short.
            Self { units: 16, stacks: 16, turn: launch_budget as u32 / 8, most: 1, rounds: 4, ..gpu }
        } else {
            gpu
        };
        if balancing { tuning } else { Self { shares: false, idle_penalty: 0, pieces: 1, ..tuning } }
    }
}
