//! Distances from one source: the first vertex that has an edge, which on a grid is a corner.

use tutte::{Device, Distance, DistanceOptions, Distances, Graph, Tensor, check_distances, distances};

use super::load::{Family, described, load};
use super::{Job, Prepared, Size};
use crate::Result;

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

pub(super) fn prepare(device: &Device, size: Size, family: Family, weighted: bool) -> Result<Prepared> {
    let (name, input) = &family.generate(size)?;
    let no_sources = Tensor::<u32>::zeros(device, &[0])?;
    let first_call =
        |graph: &Graph| Ok(distances::<u32, _>(graph, &no_sources, &DistanceOptions::default()).map(drop)?);
    let (graph, once) = load(device, input, weighted, first_call)?;
    let description = described(name, &graph);
    let job = Search { graph, source: Tensor::from_slice(device, &input.edges[0][..1])?, answer: None };
    Ok(Prepared { once, ..Prepared::new(device, job, description) })
}
