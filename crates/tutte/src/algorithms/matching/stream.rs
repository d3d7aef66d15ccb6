//! Streaming enumeration of matches, in pieces of bounded size.

use std::fmt;
use std::ops::Range;

use tutte_kernels::algorithms::matching::sink::Purpose;

use super::{MatchGraph, MatchOptions, MatchRun, MatchStatus, Pattern, Start};
use crate::device::Buffer;
use crate::{Device, Result, Tensor};

/// Lists the matches of a pattern in pieces, however many there are, within the memory budget.
///
/// Each piece is a `[matches, pattern's vertices]` tensor, and none is empty. The search stands still between
/// pieces, but its time limit runs on. The order of the matches may differ from run to run.
///
/// ```
/// use tutte::{Device, Graph, MatchLabels, MatchGraph, MatchOptions, MatchStatus, Pattern, Tensor, stream_matches};
///
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 2], &[0u32, 1, /* to */ 1, 2])?;
/// let graph = MatchGraph::directed(&Graph::from_edges(&edges, None)?, &MatchLabels::default())?;
/// let pattern = Pattern::directed(3, &[[2, 1], [1, 0]])?;
/// let mut stream = stream_matches(&graph, &pattern, &MatchOptions::default())?;
/// for piece in &mut stream {
///     assert_eq!(piece?.to_vec()?, [2, 1, 0]);
/// }
/// assert_eq!((stream.listed(), stream.status()), (1, Some(MatchStatus::Complete)));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "subgraph enumeration")]
pub fn stream_matches(graph: &MatchGraph, pattern: &Pattern, options: &MatchOptions) -> Result<MatchStream> {
    let (running, pending_rows, status) = match Start::new(graph, pattern, options, Purpose::List)? {
        Start::Search(running) => (Some(running), 0, None),
        Start::Settled(count) => (None, count.count as usize, Some(count.status)),
    };
    let (device, columns) = (graph.device().clone(), pattern.vertex_count());
    Ok(MatchStream {
        running,
        pending_rows,
        status,
        device,
        columns,
        listed: 0,
        found: 0..0,
        orders_done: 0,
        is_done: false,
        table: None,
    })
}

/// An iterator over pieces of matches, from [`stream_matches`]. It ends after an error.
pub struct MatchStream {
    running: Option<Box<MatchRun>>,
    /// Matches to yield without a search: the empty pattern's one match.
    pending_rows: usize,
    status: Option<MatchStatus>,
    device: Device,
    columns: usize,
    listed: u64,
    /// The listed subgraphs not yet yielded. `orders_done` counts the orders already yielded of the first.
    found: Range<usize>,
    orders_done: u128,
    /// Whether the search will find no more.
    is_done: bool,
    /// The cached table of all column orders, if they fit in one piece.
    table: Option<Buffer>,
}

impl MatchStream {
    /// The matches in the pieces so far.
    pub fn listed(&self) -> u64 {
        self.listed
    }

    /// Why the stream ended. `None` while there may be more matches, and after an error.
    pub fn status(&self) -> Option<MatchStatus> {
        self.status.filter(|_| self.pending_rows == 0)
    }

    fn piece(&mut self) -> Result<Option<Tensor<u32>>> {
        let Some(mut running) = self.running.take() else {
            let rows = std::mem::take(&mut self.pending_rows);
            self.listed += rows as u64;
            return (rows > 0).then(|| Tensor::zeros(&self.device, &[rows, self.columns])).transpose();
        };
        let wanted = running.limit.map_or(u64::MAX, |limit| limit - self.listed);
        let (most, orders) = (wanted.min(running.search.list_rows() as u64) as usize, running.orders.count());
        // Whatever a batch has found is handed over, so rare matches do not wait for the list to fill.
        self.status = running.call.check().err().map(Into::into);
        while self.found.is_empty() && !self.is_done && self.status.is_none() {
            if self.found.end > 0 {
                running.search.empty_list()?;
            }
            let standing = running.advance(u128::from(wanted).div_ceil(orders).min(most as u128) as usize)?;
            (self.found, self.is_done) = (0..standing.listed, standing.is_done);
            self.status =
                running.call.check().err().map(Into::into).filter(|_| self.found.is_empty() && !self.is_done);
        }
        let piece = (!self.found.is_empty() && self.status.is_none())
            .then(|| self.take(&running, most))
            .transpose()?;
        let rows = piece.as_ref().map_or(0, |piece| piece.len() / self.columns);
        self.listed += rows as u64;
        let is_complete = self.is_done && self.found.is_empty();
        let at_limit = (rows as u64 == wanted).then_some(MatchStatus::Limit);
        self.status = at_limit.or(is_complete.then_some(MatchStatus::Complete)).or(self.status);
        self.running = self.status.is_none().then_some(running);
        Ok(piece.map(|piece| Tensor::new(piece, &[rows, self.columns])))
    }

    /// Takes up to `most` matches from `found`: several subgraphs in all their orders, or one in some of its orders.
    fn take(&mut self, running: &MatchRun, most: usize) -> Result<Buffer> {
        let (first, orders) = (self.found.start, running.orders.count());
        let table = |range| Buffer::from_slice(&self.device, &running.orders.table(range));
        if orders <= most as u128 && self.orders_done == 0 {
            let table = self.table.insert(self.table.clone().map_or_else(|| table(0..orders), Ok)?);
            let subgraphs = self.found.len().min(most / orders as usize);
            self.found.start += subgraphs;
            return running.search.listed(first, table, subgraphs * orders as usize);
        }
        let (from, rows) = (self.orders_done, (orders - self.orders_done).min(most as u128));
        self.table = None;
        let piece = running.search.listed(first, &table(from..from + rows)?, rows as usize)?;
        self.orders_done = (from + rows) % orders;
        self.found.start += usize::from(self.orders_done == 0);
        Ok(piece)
    }
}

impl Iterator for MatchStream {
    type Item = Result<Tensor<u32>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.piece().inspect_err(|_| self.status = None).transpose()
    }
}

impl fmt::Debug for MatchStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MatchStream({} listed, {:?})", self.listed, self.status())
    }
}
