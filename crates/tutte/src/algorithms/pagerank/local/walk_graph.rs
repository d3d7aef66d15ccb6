//! A graph as walks and pushes read it, kept with the graph. Beside the edges both ways it has only a few numbers
//! for each vertex, and no table to sample from.

use std::sync::Arc;

use tutte_kernels::algorithms::pagerank::push::{self, IncomingLaunch, ResidualSlotsLaunch};
use tutte_kernels::algorithms::pagerank::walks::{WalkEdgesLaunch, Way};

use super::sobol::SEQUENCE;
use crate::algorithms::pagerank::layout::with_out_weights;
use crate::algorithms::pagerank::weight_range::WeightRange;
use crate::device::{Buffer, Portable, run};
use crate::graph::Csr;
use crate::ops::{Nonzero, gather, nonzero, zeros};
use crate::{Device, ElementType, Graph, Result};

pub(super) struct WalkGraph {
    /// Both have their weights as f32.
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
                let (bits, greatest) = (weights.words()?, zeros(device, ElementType::U32, csr.vertices())?);
                run!(
                    device,
                    bits.tiles(),
                    push::find_heaviest(csr.offsets.arg(), bits.arg(), greatest.arg(), shape)
                )?;
                heaviest = Some(greatest.reinterpreted(ElementType::F32));
            }
            let findings = zeros(device, ElementType::U32, 2)?;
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
            })
        })
    }

    pub fn device(&self) -> &Device {
        self.outgoing.device()
    }

    pub fn in_degrees(&self, vertices: &[u32]) -> Result<Vec<u32>> {
        let ends: Vec<u32> = vertices.iter().flat_map(|&vertex| [vertex, vertex + 1]).collect();
        let offsets =
            gather(&self.incoming.offsets, &Buffer::from_slice(self.device(), &ends)?)?.to_vec::<u32>()?;
        Ok(offsets.chunks(2).map(|ends| ends[1] - ends[0]).collect())
    }

    /// The vertices that store a residual.
    pub fn slots(&self, is_reordered: bool) -> usize {
        if is_reordered { self.live.positions.len() } else { self.out_weights.len() }
    }

    pub fn slots_arg(&self, is_reordered: bool) -> ResidualSlotsLaunch<Portable> {
        let ranks = if is_reordered { self.live.ranks.arg() } else { self.live.ranks.empty_arg() };
        ResidualSlotsLaunch::new(ranks, self.slots(is_reordered))
    }

    fn weights_arg(&self, csr: &Csr) -> cubecl::prelude::ArrayArg<Portable> {
        csr.weights.as_ref().map_or_else(|| self.out_weights.empty_arg(), Buffer::arg)
    }

    pub fn edges_arg(&self, is_backward: bool) -> WalkEdgesLaunch<Portable> {
        let (csr, limits, way) = match &self.heaviest {
            _ if is_backward => (&self.incoming, &self.out_weights, Way::Backward),
            None => (&self.outgoing, &self.out_weights, Way::Forward),
            Some(heaviest) => (&self.outgoing, heaviest, Way::Weighted),
        };
        WalkEdgesLaunch::new(csr.offsets.arg(), csr.targets.arg(), self.weights_arg(csr), limits.arg(), way)
    }

    pub fn incoming_arg(&self) -> IncomingLaunch<Portable> {
        let Csr { offsets, targets, .. } = &self.incoming;
        IncomingLaunch::new(
            offsets.arg(),
            targets.arg(),
            self.weights_arg(&self.incoming),
            self.out_weights.arg(),
        )
    }
}
