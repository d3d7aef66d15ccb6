//! Tutte's benchmark workloads and their seeded generators, shared by `tutte bench` and `cargo bench`.

mod bandwidth;
mod costs;
mod counts;
mod generate;
mod maze;
mod measure;
mod queries;
mod size;
mod views;
mod workloads;

pub use costs::{CostKind, costs};
pub use generate::{Generated, grid, rmat};
pub use maze::maze;
pub use measure::{Bench, Measurement};
pub use size::Size;
pub use views::views;
pub use workloads::{WORKLOADS, Workload};
// For this package's own `cargo bench` and `tutte-peers`. They are no part of its interface.
#[doc(hidden)]
pub use {
    queries::{Queries, Query},
    workloads::{MazeQuestion, Prepared, labelled_queries, subset_sum_question},
};

/// The result of generating or running a workload.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a workload could not be generated or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The graph asked for is past the limits of a graph, or of memory.
    #[error("{0}")]
    TooLarge(String),
    /// What was asked for cannot be made at any size.
    #[error("{0}")]
    Invalid(String),
    /// The library refused or failed.
    #[error(transparent)]
    Library(#[from] tutte::Error),
    /// A generated file could not be read.
    #[error(transparent)]
    Read(#[from] tutte_io::Error),
    /// A generated file could not be written.
    #[error("a temporary file could not be written: {0}")]
    Write(#[from] std::io::Error),
}

impl Error {
    /// Whether the machine is too small for the workload or lacks one of its types, which is no fault.
    pub fn is_beyond_the_device(&self) -> bool {
        use tutte::Error::{BufferTooLarge, OutOfMemory, OverBudget, UnsupportedMethod, UnsupportedType};
        matches!(
            self,
            Self::TooLarge(_)
                | Self::Library(
                    OutOfMemory { .. }
                        | BufferTooLarge { .. }
                        | OverBudget { .. }
                        | UnsupportedType { .. }
                        | UnsupportedMethod { .. }
                )
        )
    }
}
