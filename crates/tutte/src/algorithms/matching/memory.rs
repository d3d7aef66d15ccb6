//! The memory plan: how a search spends its budget, computed before anything is allocated.

use tutte_kernels::algorithms::matching::leaves::MOST_CELLS;
use tutte_kernels::algorithms::matching::plan::{level, test};
use tutte_kernels::algorithms::matching::sink::Purpose;
use tutte_kernels::algorithms::matching::stack::{field, note};

use super::leaves::FORMULA_WORDS;
use super::query::Query;
use super::region::Region;
use super::tuning::MatchTuning;
use super::{MatchGraph, MatchOptions};
use crate::call::Call;
use crate::{ElementType, Result};

#[derive(Clone, Copy)]
pub(super) struct MatchMemoryPlan {
    pub tuning: MatchTuning,
    pub purpose: Purpose,
    pub stacks: usize,
    /// The words of a stack.
    pub stride: usize,
    /// The shape of the output list of matches.
    pub rows: usize,
    pub columns: usize,
    /// The words of the per-vertex match counts.
    pub tallies: usize,
    /// Whether free leaves may be counted in closed form.
    pub counts_leaves: bool,
}

impl MatchMemoryPlan {
    pub fn new(
        graph: &MatchGraph,
        query: &Query,
        options: &MatchOptions,
        purpose: Purpose,
        call: &Call,
    ) -> Result<Self> {
        let budget = call.budget(graph.device())?;
        let tuning = MatchTuning::new(graph.device(), options.balancing);
        let levels = query.len().max(2);
        let tallies = if purpose == Purpose::Tally { 2 * (graph.vertex_count() + 1) } else { 0 };
        let columns = if purpose == Purpose::List { query.len() } else { 0 };
        // Beside its links, a pair of levels has at most three tests.
        let tests = query.links.iter().map(Vec::len).sum::<usize>() + 3 * levels * levels / 2;
        let roots = query.ranges.iter().map(|range| range.len()).max().unwrap_or(0);
        // With the counters, and the sums of a scan's tiles.
        let words = levels * level::LEN + tests * test::LEN + tallies + roots + roots / 256 + 256;

        // Stacks that shared a cache line would slow a CPU's threads.
        let stride = ((levels - 1) * field::len(tuning.chunk) * tuning.units).next_multiple_of(32);
        // A match is stored in the list and in the piece copied from it. The column permutations may take as much
        // again.
        let (stack_bytes, row_bytes) = (4 * (stride + note::LEN) as u64, 3 * 4 * columns as u64);
        let needed = Region::bytes(graph, query) + 4 * words as u64 + stack_bytes + row_bytes;
        let mut spare = budget.require(needed)?;
        let of_cells = MOST_CELLS
            * (level::LEN + test::LEN * (3 * levels + query.links.iter().map(Vec::len).sum::<usize>()));
        let for_leaves = graph.rank_bytes() + 4 * (of_cells + FORMULA_WORDS) as u64;
        let counts_leaves = purpose == Purpose::Count
            && !options.induced
            && query.neighbours.iter().any(|others| others.len() <= 1)
            && graph.device().supports(ElementType::U64)
            && for_leaves <= spare;
        spare -= if counts_leaves { for_leaves } else { 0 };
        let for_stacks = if columns > 0 { spare / 2 } else { spare }.min(tuning.stack_bytes);
        let for_stacks = for_stacks.min(graph.device().largest_indexed().saturating_sub(stack_bytes));
        let more_stacks = (for_stacks / stack_bytes).min(tuning.stacks as u64 - 1);
        let for_rows = (spare - more_stacks * stack_bytes).min(3 * tuning.list_bytes);
        let rows = for_rows.checked_div(row_bytes).map_or(0, |more| 1 + more);
        let rows = rows.min(options.limit.unwrap_or(u64::MAX)) as usize;
        Ok(Self {
            tuning,
            purpose,
            stacks: 1 + more_stacks as usize,
            stride,
            rows,
            columns,
            tallies,
            counts_leaves,
        })
    }
}
