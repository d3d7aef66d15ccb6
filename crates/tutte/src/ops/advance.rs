//! The host's part of [`tutte_kernels::ops::advance`].

use tutte_kernels::ops::advance::{self, AdvanceLaunch, FrontierEdgesLaunch, FrontierEntriesLaunch};

use super::Csr;
use super::tuning::advance_cubes;
use crate::Result;
use crate::device::{Buffer, Portable, run};

/// A frontier, as the kernels' `FrontierEdges` has it.
#[derive(Clone, Copy)]
pub(crate) struct Worklist<'a> {
    pub graph: &'a Csr,
    /// Its length bounds the frontier's.
    pub entries: &'a Buffer,
    pub width: usize,
    /// It has room for two more than the entries.
    pub starts: &'a Buffer,
    pub counters: &'a Buffer,
    pub side: usize,
}

impl Worklist<'_> {
    /// Scans the frontier's degrees, and gives the cubes that should share its edges, of which there are at most `most_edges`.
    pub fn scan(&self, most_edges: usize) -> Result<usize> {
        let Self { starts, counters, .. } = *self;
        let (device, graph, shape) = (starts.device(), self.graph.unweighted(), starts.device().shape());
        let cubes = advance_cubes(device, self.entries.len() / self.width);
        let (totals, entries) = (Buffer::indices(device, cubes)?, || self.entries_arg());
        if cubes > 1 {
            run!(
                device,
                cubes,
                advance::total_degrees(graph.arg(), entries(), counters.arg(), totals.arg(), shape)
            )?;
        }
        run!(
            device,
            cubes,
            advance::scan_degrees(graph.arg(), entries(), totals.arg(), counters.arg(), starts.arg(), shape)
        )?;
        Ok(advance_cubes(device, most_edges))
    }

    pub fn edges_arg(&self) -> FrontierEdgesLaunch<Portable> {
        FrontierEdgesLaunch::new(self.graph.unweighted().arg(), self.entries_arg(), self.starts.arg())
    }

    /// The frontier, with room for the `next`.
    pub fn advance_arg(&self, next: &Buffer, round: u32) -> AdvanceLaunch<Portable> {
        AdvanceLaunch::new(self.edges_arg(), next.arg(), self.counters.arg(), round)
    }

    fn entries_arg(&self) -> FrontierEntriesLaunch<Portable> {
        FrontierEntriesLaunch::new(self.entries.arg(), self.side, self.width)
    }
}
