//! Candidate filtering, the first phase: narrows each pattern vertex's candidates by degrees and labels, and then by
//! its neighbours' candidates. Self-loops are tested only here; the rest just saves the search work.

use std::collections::BTreeMap;
use std::ops::Range;

use tutte_kernels::algorithms::matching::NONE;
use tutte_kernels::algorithms::matching::explore::{self, DEMANDS, VertexFilterLaunch, demand};

use super::MatchGraph;
use super::query::{Link, Query};
use super::tuning::{REFILTER_DIVISOR, REGION_ROUNDS};
use crate::call::{Call, Interruption};
use crate::device::{Buffer, run};
use crate::ops::zeros;
use crate::{ElementType, Result};

type Demand = [u32; demand::LEN];

pub(super) struct Region {
    /// A set of candidates for each pattern vertex, and a last one that holds only the extra vertex.
    pub sets: Buffer,
    pub sizes: Vec<usize>,
}

fn demand(link: Link, among: &Range<u32>, set: u32, least: u32) -> Demand {
    let mut fields = [0; demand::LEN];
    (fields[demand::ROW], fields[demand::SHIFT]) = (link.row, link.shift);
    (fields[demand::LOW], fields[demand::PAST]) = (among.start, among.end);
    (fields[demand::SET], fields[demand::LEAST]) = (set, least);
    fields
}

impl Region {
    /// The most memory that exploring takes.
    pub fn bytes(graph: &MatchGraph, query: &Query) -> u64 {
        let loops: usize = (0..query.len()).map(|vertex| query.between(vertex, vertex).len()).sum();
        let demands = (loops + query.len() * (DEMANDS + 1)) * demand::LEN;
        4 * ((query.len() + 1) * (graph.words() + 3) + demands) as u64
    }

    /// Filters the candidates of every pattern vertex. Stops as soon as one vertex has none.
    pub fn explore(
        graph: &MatchGraph,
        query: &Query,
        induced: bool,
        call: &Call,
    ) -> Result<Result<Self, Interruption>> {
        let mut region = Self::whole(graph, query)?;
        let own = |vertex| own_demands(graph, query, vertex, induced);
        region.narrow(graph, query, &(0..query.len()).map(own).collect::<Vec<_>>())?;
        let mut has_shrunk = vec![true; query.len()];
        for _ in 0..REGION_ROUNDS {
            if region.sizes.contains(&0) || !has_shrunk.contains(&true) {
                break;
            }
            if let Err(why) = call.check() {
                return Ok(Err(why));
            }
            let demands_on = |vertex: usize| {
                let mut links = query.links[vertex].clone();
                links.retain(|link| link.other != vertex && has_shrunk[link.other]);
                links.sort_by_key(|link| region.sizes[link.other]);
                let set = |link: Link| (link.other * graph.words()) as u32;
                let links = links.into_iter().take(DEMANDS);
                links.map(|link| demand(link, &query.ranges[link.other], set(link), 1)).collect()
            };
            let demands: Vec<_> = (0..query.len()).map(demands_on).collect();
            let dropped = region.narrow(graph, query, &demands)?;
            let is_worthy = |(dropped, left): (u32, &usize)| dropped as usize * REFILTER_DIVISOR > *left;
            has_shrunk = dropped.into_iter().zip(&region.sizes).map(is_worthy).collect();
        }
        Ok(Ok(region))
    }

    fn whole(graph: &MatchGraph, query: &Query) -> Result<Self> {
        let (device, extra) = (graph.device(), graph.vertex_count() as u32);
        let ends = query.ranges.iter().flat_map(|range| [range.start, range.end]).chain([extra, extra + 1]);
        device.exclusive(|| {
            let ends = Buffer::from_slice(device, &ends.collect::<Vec<_>>())?;
            let sets = Buffer::indices(device, (query.len() + 1) * graph.words())?;
            run!(
                device,
                sets.tiles(),
                explore::fill_ranges(ends.arg(), graph.words(), sets.arg(), device.shape())
            )?;
            Ok(Self { sets, sizes: query.ranges.iter().map(Range::len).collect() })
        })
    }

    /// Drops the candidates that fail a demand on their vertex, and returns how many each vertex lost.
    fn narrow(&mut self, graph: &MatchGraph, query: &Query, demands: &[Vec<Demand>]) -> Result<Vec<u32>> {
        let (device, sets) = (graph.device(), &self.sets);
        let shape = device.uneven_shape();
        let dropped = device.exclusive(|| {
            let table = Buffer::from_slice(device, demands.concat().as_flattened())?;
            let dropped = zeros(device, ElementType::U32, query.len())?;
            let mut first = 0;
            for (vertex, (demands, range)) in demands.iter().zip(&query.ranges).enumerate() {
                for some in demands.chunks(DEMANDS) {
                    let (end, words) = (first + some.len(), graph.words());
                    let probe = VertexFilterLaunch::new(
                        table.arg(),
                        first,
                        end,
                        vertex,
                        words,
                        range.start,
                        range.end,
                    );
                    run!(
                        device,
                        shape.tiles(range.len()),
                        explore::explore_region(
                            graph.rows(),
                            probe,
                            sets.arg(),
                            sets.arg(),
                            dropped.arg(),
                            shape
                        )
                    )?;
                    first = end;
                }
            }
            dropped.to_vec::<u32>()
        })?;
        self.sizes.iter_mut().zip(&dropped).for_each(|(size, &dropped)| *size -= dropped as usize);
        Ok(dropped)
    }
}

/// The demands that need no other vertex's candidates: self-loops, and the number of neighbours by direction, edge
/// label and vertex label.
fn own_demands(graph: &MatchGraph, query: &Query, vertex: usize, induced: bool) -> Vec<Demand> {
    let extra = graph.vertex_count() as u32;
    let loops = query.between(vertex, vertex);
    let mut demands: Vec<_> = loops.iter().map(|&link| demand(link, &(extra..extra + 1), NONE, 1)).collect();
    if induced && loops.is_empty() {
        demands.push(demand(Link { other: vertex, row: 0, shift: 0 }, &(extra..extra + 1), NONE, 0));
    }
    let mut groups = BTreeMap::<_, (u32, usize)>::new();
    for link in query.links[vertex].iter().filter(|link| link.other != vertex) {
        for among in [0..extra, query.ranges[link.other].clone()] {
            for shift in [0, link.shift] {
                let (count, last) =
                    groups.entry((among.len(), among.start, shift, link.row)).or_insert((0, vertex));
                *count += u32::from(*last != link.other);
                *last = link.other;
            }
        }
    }
    // The whole degrees come first, as they are the cheapest, and then the rarest labels.
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|&((len, _, shift, _), _)| (len, shift) != (extra as usize, 0));
    demands.extend(groups.into_iter().take(DEMANDS).map(|((len, start, shift, row), (count, _))| {
        demand(Link { other: vertex, row, shift }, &(start..start + len as u32), NONE, count)
    }));
    demands
}
