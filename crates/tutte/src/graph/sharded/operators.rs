//! The two operators on graphs, for one in shards.

use cubecl::prelude::LaunchArg;
use tutte_kernels::ops::advance::EdgeOp;

use super::ShardedGraph;
use crate::device::{Buffer, Portable};
use crate::graph::{Frontier, advance};
use crate::ops::{read_indices, rounded};
use crate::tensor::View;
use crate::{Element, ElementType, Error, Graph, Index, Result, Semiring, Team, Tensor};

impl ShardedGraph {
    /// As [`Graph::spmv`], with the same `x` and `mask` on every member. It pulls along the shards of the
    /// [transpose](Self::transpose), so multiplying a transpose sends no edge again.
    pub fn spmv<T: Element, S: Semiring<T> + Copy + Sync>(
        &self,
        team: &mut dyn Team,
        semiring: S,
        x: &Tensor<T>,
        mask: Option<&Tensor<u32>>,
    ) -> Result<Tensor<T>> {
        self.run(team, |sharding| {
            self.device().require_same(x.device())?;
            mask.map(|mask| mask.view().require_vector("the mask", self.device(), self.vertex_count()))
                .transpose()?;
            sharding.link.require_agreement("tensors' shape and type", (x.shape(), T::TYPE))?;
            self.oriented(sharding, true, |sharding, transpose| {
                let copies = sharding.spread(&x.view().packed()?)?;
                let masks = mask.map(|mask| sharding.spread(&mask.view().packed()?)).transpose()?;
                let parts = sharding.each(|own| {
                    let mask = masks.as_ref().map(|masks| Tensor::vector(masks[own].clone()));
                    let (rows, x) =
                        (transpose.placement.targets(own), Tensor::<T>::new(copies[own].clone(), x.shape()));
                    let product = transpose.shards[own].transpose()?.spmv(semiring, &x, mask.as_ref())?;
                    product.view().narrow(0, rows.start, rows.len()).pack()
                })?;
                let product = sharding.assemble(parts, x.shape()[1..].iter().product())?;
                Ok(Tensor::of(rounded(View::new(product, x.shape()), T::TYPE)?))
            })
        })
    }
}

/// As [`advance`] on a graph in shards. It returns the next frontier, ascending.
///
/// Every member gives the same `frontier`, and its own contiguous copy of the same `values`, one for each vertex. `state` makes the operator's
/// state from a shard and the values on that shard's device. The operator may write only its target's value, and must list a target
/// whose value it changes, since only those reach the other shards. Edges are numbered within their shard.
pub fn advance_in<Op: EdgeOp, I: Index, T: Element>(
    team: &mut dyn Team,
    graph: &ShardedGraph,
    frontier: &Tensor<I>,
    values: &Tensor<T>,
    state: impl Fn(&Graph, &Tensor<T>) -> <Op::State as LaunchArg>::RuntimeArg<Portable> + Sync,
) -> Result<Tensor<u32>> {
    graph.run(team, |sharding| {
        let (device, vertices, what) = (graph.device(), graph.vertex_count(), "the values that shards share");
        frontier.view().require_list("the list of vertices", device)?;
        values.view().require_vector(what, device, vertices)?;
        if !values.view().is_contiguous() {
            return Err(values.wrong_shape(what, "contiguous".to_owned()).into());
        } else if T::TYPE.size() == 2 {
            return Err(Error::WrongType { what, expected: ElementType::F32, found: T::TYPE }.into());
        }
        let lists = sharding.spread(&read_indices("the vertex at", &frontier.view(), vertices)?.0)?;
        let copies = sharding.spread(&values.view().packed()?)?;
        let next = sharding.advance(&copies, |own| {
            let shard = &graph.shards[own];
            let mut frontier = Frontier::new(shard, &Tensor::<u32>::vector(lists[own].clone()))?;
            advance::<Op>(shard, &mut frontier, state(shard, &Tensor::vector(copies[own].clone())))?;
            Ok(frontier.vertices()?.view().packed()?)
        })?;
        Ok(Tensor::vector(Buffer::from_slice(device, &next)?))
    })
}
