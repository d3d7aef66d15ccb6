//! Distances from one source: the first vertex that has an edge, which on a grid is a corner.

use tutte::{Device, Distance, DistanceOptions, Distances, Graph, Tensor, check_distances, distances};

use super::load::{described, load, shared_rmat};
use super::{Job, Prepared, SEED, Size};
use crate::{Generated, Result, grid};

struct Search {
    graph: Graph,
    source: Tensor<u32>,
    answer: Option<Distances<u32>>,
}

impl Job for Search {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(distances(&self.graph, &self.source, &DistanceOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        // A source outside the giant component would time nothing.
        let reached =
            answer.distances.to_vec()?.into_iter().filter(|&distance| distance != u32::UNREACHED).count();
        let flaw = check_distances(&self.graph, &self.source, &DistanceOptions::default(), answer)?;
        Ok(flaw.is_none() && 4 * reached > self.graph.vertex_count())
    }
}

fn prepare(device: &Device, name: &str, input: &Generated, weighted: bool) -> Result<Prepared> {
    let no_sources = Tensor::<u32>::zeros(device, &[0])?;
    let first_call =
        |graph: &Graph| Ok(distances::<u32, _>(graph, &no_sources, &DistanceOptions::default()).map(drop)?);
    let (graph, once) = load(device, input, weighted, first_call)?;
    let description = described(name, &graph);
    let job = Search { graph, source: Tensor::from_slice(device, &input.edges[0][..1])?, answer: None };
    Ok(Prepared { once, ..Prepared::new(device, job, description) })
}

pub(super) fn on_rmat(device: &Device, size: Size, weighted: bool) -> Result<Prepared> {
    let scale = size.bits([10, 19, 22]);
    prepare(device, &format!("R-MAT {scale}"), &*shared_rmat(scale)?, weighted)
}

pub(super) fn on_grid(device: &Device, size: Size) -> Result<Prepared> {
    let side = size.root(2, [32, 1024, 4096]) as u32;
    prepare(device, &format!("grid {side} × {side}"), &grid(side, side, SEED)?, true)
}
