//! The ranks of an MPI job as a [`Team`](tutte::Team) that shares a graph, a join or a multidimensional assignment.
//!
//! Everything here needs the feature `mpi`, whose build needs MPI's headers and libclang.

#[cfg(feature = "mpi")]
mod job;

#[cfg(feature = "mpi")]
pub use job::{Ended, Job, RankFailure};
