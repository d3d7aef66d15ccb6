//! A graph as walks and pushes read it, kept with the graph. Beside the edges both ways it has only a few numbers
//! for each vertex, and no table to sample from.

use std::sync::Arc;

use tutte_kernels::algorithms::pagerank::push::{self, ResidualSlotsLaunch};
use tutte_kernels::algorithms::pagerank::walks::{WalkEdgesLaunch, WalkKind};

use crate::ops::{Csr, Nonzero, nonzero, reduce_segments, row_spans, zeros};
use tutte_kernels::ops::number::Operation;

use super::sobol::SEQUENCE;
use crate::algorithms::pagerank::layout::with_out_weights;
use crate::algorithms::pagerank::weight_range::WeightRange;
use crate::device::{Buffer, Portable, run};
use crate::{Device, ElementType, Graph, Result};

pub(super) struct WalkGraph {
    /// The out-edges and the in-edges, both with any weights as f32.
    outgoing: Csr,
    pub incoming: Csr,
    pub out_weights: Buffer,
    heaviest: Option<Buffer>,
    /// The vertices that are not dangling.
    pub live: Nonzero,
    /// Whether the weight of a backward walk never grows.
    pub is_bounded: bool,
    /// Whether any edge leads to a dangling vertex.
    pub has_dead_ends: bool,
    pub greatest_in_degree: usize,
    /// The low-discrepancy sequence, which is here so that it is uploaded once.
    pub sequence: Buffer,
}

impl WalkGraph {
    pub fn of(graph: &Graph) -> Result<Arc<Self>> {
        graph.derive(|csr| {
            let (device, shape) = (csr.device(), csr.device().shape());
            let ((outgoing, out_weights), mut incoming) =
                (with_out_weights(csr, ElementType::F32)?, graph.incoming()?);
            let mut heaviest = None;
            if let (Some(weights), Some(reversed)) = (&outgoing.weights, &mut incoming.weights) {
                *reversed = WeightRange::of(ElementType::F32).cast(reversed)?;
                heaviest = Some(reduce_segments(weights, &csr.offsets, Operation::Max)?);
            }
            let findings = zeros(device, ElementType::U32, 3)?;
            run!(
                device,
                out_weights.tiles(),
                push::survey_degrees(
                    csr.offsets.arg(),
                    incoming.offsets.arg(),
                    out_weights.arg(),
                    findings.arg(),
                    shape
                )
            )?;
            let found = findings.to_vec::<u32>()?;
            let (is_bounded, has_dead_ends) = (heaviest.is_none() && found[0] == 0, found[1] != 0);
            Ok(Self {
                live: nonzero(&out_weights)?,
                sequence: Buffer::from_slice(device, &SEQUENCE[..])?,
                outgoing,
                incoming,
                out_weights,
                heaviest,
                is_bounded,
                has_dead_ends,
                greatest_in_degree: found[2] as usize,
            })
        })
    }

    pub fn device(&self) -> &Device {
        self.outgoing.device()
    }

    pub fn in_degrees(&self, vertices: &[u32]) -> Result<Vec<u32>> {
        Ok(row_spans(&self.incoming.offsets, vertices)?.iter().map(|[start, end]| end - start).collect())
    }

    /// The number of vertices that start walks and store a residual.
    pub fn storing(&self, is_reordered: bool) -> usize {
        if is_reordered { self.live.positions.len() } else { self.out_weights.len() }
    }

    /// The slots of a column of residuals, which are whole groups.
    pub fn slots(&self, is_reordered: bool) -> usize {
        self.storing(is_reordered).next_multiple_of(push::GROUP)
    }

    pub fn slots_arg(&self, is_reordered: bool) -> ResidualSlotsLaunch<Portable> {
        let ranks = if is_reordered { self.live.ranks.arg() } else { self.live.ranks.empty_arg() };
        ResidualSlotsLaunch::new(ranks, self.slots(is_reordered))
    }

    pub fn edges_arg(&self, is_backward: bool) -> WalkEdgesLaunch<Portable> {
        let (csr, limits, way) = match &self.heaviest {
            _ if is_backward => (&self.incoming, &self.out_weights, WalkKind::Backward),
            None => (&self.outgoing, &self.out_weights, WalkKind::Forward),
            Some(heaviest) => (&self.outgoing, heaviest, WalkKind::Weighted),
        };
        WalkEdgesLaunch::new(csr.arg(), limits.arg(), way)
    }
}
