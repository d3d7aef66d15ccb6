//! The host's part of [`tutte_kernels::ops::advance`].

use tutte_kernels::ops::advance::{self, AdvanceLaunch, FrontierEntriesLaunch};

use super::Csr;
use super::tuning::advance_cubes;
use crate::Result;
use crate::device::{Buffer, Portable, run};

/// A frontier and room for the next, as the kernels' `Advance` has them.
pub(crate) struct Worklist<'a> {
    /// Its length bounds the frontier's.
    pub entries: &'a Buffer,
    pub width: usize,
    pub next: &'a Buffer,
    pub counters: &'a Buffer,
    pub side: usize,
    pub round: u32,
}

impl Worklist<'_> {
    /// Scans the frontier's degrees, and has `visit` launch so many cubes over its edges, of which there are at most
    /// `most_edges`. `starts` has room for two more than its entries.
    pub fn advance(
        &self,
        graph: &Csr,
        most_edges: usize,
        starts: &Buffer,
        visit: impl FnOnce(usize, AdvanceLaunch<Portable>) -> Result<()>,
    ) -> Result<()> {
        let (device, graph, shape) = (graph.device(), graph.unweighted(), graph.device().shape());
        let entries = || FrontierEntriesLaunch::new(self.entries.arg(), self.side, self.width);
        let (cubes, counters) = (advance_cubes(device, self.entries.len() / self.width), self.counters);
        let totals = Buffer::indices(device, cubes)?;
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
        let edges = AdvanceLaunch::new(
            graph.arg(),
            entries(),
            starts.arg(),
            self.next.arg(),
            counters.arg(),
            self.round,
        );
        visit(advance_cubes(device, most_edges), edges)
    }
}
