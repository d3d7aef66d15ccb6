//! One route across a grid whose weights span 30 decades, where no one width suits the buckets.

use tutte::{Device, Graph, RouteOptions, Routes, Tensor, check_routes, routes};

use super::load::described;
use super::{Job, Prepared, SEED, Size};
use crate::generate::random;
use crate::{Result, grid};

const DECADES: f32 = 30.0;

struct Crossing {
    graph: Graph,
    pair: Tensor<u32>,
    answer: Option<Routes<f32>>,
}

impl Job for Crossing {
    fn run(&mut self) -> Result<()> {
        self.answer = Some(routes(&self.graph, &self.pair, &RouteOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        Ok(check_routes(&self.graph, &self.pair, &RouteOptions::default(), answer)?.is_none())
    }
}

pub(super) fn prepare(device: &Device, size: Size) -> Result<Prepared> {
    let side = size.root(2, [32, 800, 2048]) as u32;
    let ends: Vec<_> =
        grid(side, side, SEED)?.edges.iter().flat_map(|&[source, target, _]| [source, target]).collect();
    let weight = |edge| 10f32.powf(DECADES * ((random(SEED, edge) >> 40) as f32 / (1 << 24) as f32 - 0.5));
    let weights = Tensor::from_slice(device, &(0..ends.len() as u64 / 2).map(weight).collect::<Vec<_>>())?;
    let edges = Tensor::from_shape(device, &[weights.len(), 2], &ends)?.transposed();
    let graph = Graph::from_weighted_edges(&edges, &weights, None)?;
    let input = described(&format!("grid {side} × {side}"), &graph);
    let pair = Tensor::from_shape(device, &[2, 1], &[0, side * side - 1])?;
    Ok(Prepared::new(device, Crossing { graph, pair, answer: None }, input))
}
