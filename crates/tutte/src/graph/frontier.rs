//! Frontiers, and the operator that advances one.

use std::fmt;

use cubecl::prelude::LaunchArg;
use tutte_kernels::ops::advance::{EdgeOp, advance_by_op, counter};

use super::Graph;
use crate::device::{Buffer, Portable};
use crate::ops::{Worklist, copy_into, read_at, read_indices, zeros};
use crate::{ElementType, Error, Index, Result, Tensor};

/// A set of a graph's vertices, which [`advance`] replaces by the next. Its length stays on the device.
pub struct Frontier {
    /// This frontier and the next, by turns.
    lists: [Buffer; 2],
    starts: Buffer,
    counters: Buffer,
    /// The advances so far.
    round: u32,
}

impl Frontier {
    /// A frontier of these vertices. One that is listed twice counts once.
    pub fn new<I: Index>(graph: &Graph, vertices: &Tensor<I>) -> Result<Self> {
        let (device, count) = (graph.device(), graph.vertex_count());
        vertices.view().require_list("the list of vertices", device)?;
        let listed =
            Tensor::<u32>::vector(read_indices("the vertex at", &vertices.view(), count)?.0).unique()?.values;
        let lists = [Buffer::indices(device, count)?, Buffer::indices(device, count)?];
        let counters = zeros(device, ElementType::U32, counter::LEN + count)?;
        copy_into(listed.buffer(), &lists[0], 0)?;
        copy_into(&Buffer::from_slice(device, &[listed.len() as u32])?, &counters, 0)?;
        Ok(Self { lists, starts: Buffer::indices(device, count + 2)?, counters, round: 0 })
    }

    /// The number of its vertices. This waits for the device, so a search of many short rounds asks only now and then.
    pub fn len(&self) -> Result<usize> {
        Ok(read_at::<u32>(&self.counters, self.side())? as usize)
    }

    /// Whether it has no vertices. This waits for the device too.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// A copy of its vertices, ascending.
    pub fn vertices(&self) -> Result<Tensor<u32>> {
        Tensor::vector(self.lists[self.side()].prefix(self.len()?)).sort(0)
    }

    fn side(&self) -> usize {
        self.round as usize % 2
    }
}

/// Calls [`Op::visit`](EdgeOp::visit) for every edge out of the frontier, and makes the targets that it accepts the new
/// frontier. Every unit takes as many edges, whatever the degrees. It runs with bounds checks, and does not wait.
///
/// ```
/// use tutte::kernel::cubecl::{self, prelude::*};
/// use tutte::kernel::{EdgeOp, Frontier, advance, arg};
/// use tutte::{Device, Graph, Tensor};
///
/// struct Reach;
///
/// #[cube]
/// impl EdgeOp for Reach {
///     type State = Array<Atomic<u32>>;
///
///     fn visit(seen: &mut Self::State, _source: u32, target: u32, _edge: u32) -> bool {
///         seen[target as usize].swap(1) == 0
///     }
/// }
///
/// fn main() -> tutte::Result<()> {
///     let device = Device::auto()?;
///     let graph = Graph::from_edges(&Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 3, /* to */ 1, 2, 2])?, None)?;
///     let seen = Tensor::from_slice(&device, &[1u32, 0, 0, 0])?;
///     let mut frontier = Frontier::new(&graph, &seen.nonzero()?)?;
///     while !frontier.is_empty()? {
///         advance::<Reach>(&graph, &mut frontier, arg(&seen))?;
///     }
///     assert_eq!(seen.to_vec()?, [1, 1, 1, 0]);
///     Ok(())
/// }
/// ```
#[doc(alias = "edge_map")]
pub fn advance<Op: EdgeOp>(
    graph: &Graph,
    frontier: &mut Frontier,
    state: <Op::State as LaunchArg>::RuntimeArg<Portable>,
) -> Result<()> {
    let (device, side, Frontier { lists, starts, counters, round }) =
        (graph.device(), frontier.side(), &*frontier);
    device.require_same(counters.device())?;
    if lists[0].len() != graph.vertex_count() {
        return Err(Error::OtherGraph { what: "the frontier's vertices" });
    }
    Error::at_most("rounds", *round as usize + 1, u32::MAX as usize)?;
    let work = Worklist { graph: &graph.csr, entries: &lists[side], width: 1, starts, counters, side };
    device.exclusive(|| {
        device.launch(work.scan(graph.edge_count())?, |client, count, dim| {
            advance_by_op::launch::<Op, Portable>(
                client,
                count,
                dim,
                state,
                work.advance_arg(&lists[1 - side], round + 1),
            )
        })
    })?;
    frontier.round += 1;
    Ok(())
}

impl fmt::Debug for Frontier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frontier(of {} vertices on {})", self.lists[0].len(), self.counters.device().id())
    }
}
