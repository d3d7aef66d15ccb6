//! The analyses of a graph. Each checker is a serial reference, and is shown to reject a damaged answer.

mod centrality;
mod communities;
mod forest;
pub mod graphs;
mod limits;
mod signed;
mod structure;
mod without_f64;
