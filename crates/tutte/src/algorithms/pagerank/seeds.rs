//! Sets of weighted seed vertices.

use crate::ops::{read_indices, read_weights};
use crate::{Element, Error, Graph, Index, Result, Tensor};

const MOST_SETS: usize = 100_000_000;

/// The teleport distribution of each of a batch of personalised PageRanks. Seeds are few, and are kept on the host.
#[derive(Clone, Debug)]
pub struct Seeds {
    /// A set, a vertex and its share of the set, ascending.
    seeds: Vec<(u32, u32, f32)>,
    /// The greatest seed vertex, and its position in the caller's list.
    highest: Option<(u32, usize)>,
}

impl Seeds {
    /// Seeds of equal weight, from a `[2, seeds]` tensor of sets and vertices. The greatest set named is the last,
    /// and each up to it needs a seed. A seed that is listed twice counts twice.
    pub fn new<I: Index>(pairs: &Tensor<I>) -> Result<Self> {
        let pairs = read_pairs(pairs)?;
        Self::of(&pairs, vec![1.0; pairs.len()])
    }

    /// Weighted seeds, from `pairs` as in [`new`](Self::new) and a weight for each. A set's weights need not add up to
    /// 1, but must not all be 0.
    pub fn weighted<I: Index, W: Element>(pairs: &Tensor<I>, weights: &Tensor<W>) -> Result<Self> {
        let listed = read_pairs(pairs)?;
        weights.view().require_vector("the weight tensor", pairs.device(), listed.len())?;
        Self::of(&listed, read_weights("the weight of seed", &weights.view())?.to_f64()?)
    }

    /// The number of sets.
    pub fn sets(&self) -> usize {
        self.seeds.last().map_or(0, |&(set, ..)| set as usize + 1)
    }

    fn of(pairs: &[(u32, u32)], weights: Vec<f64>) -> Result<Self> {
        let mut listed: Vec<_> = pairs.iter().copied().zip(weights).collect();
        listed.sort_by_key(|&(pair, _)| pair);
        let mut seeds = Vec::new();
        for (set, own) in listed.chunk_by(|a, b| a.0.0 == b.0.0).enumerate() {
            // Scaled first, so that no sum overflows.
            let greatest = own.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
            if own[0].0.0 as usize != set || greatest == 0.0 {
                return Err(Error::NoSeedWeight { set });
            }
            let total = |seeds: &[(_, f64)]| seeds.iter().map(|(_, weight)| weight / greatest).sum::<f64>();
            let all = total(own);
            seeds.extend(
                own.chunk_by(|a, b| a.0 == b.0)
                    .map(|same| (set as u32, same[0].0.1, (total(same) / all) as f32)),
            );
        }
        Ok(Self { seeds, highest: pairs.iter().map(|&(_, vertex)| vertex).zip(0..).max() })
    }

    pub(super) fn require_within(&self, graph: &Graph) -> Result<()> {
        let limit = graph.vertex_count() as u64;
        self.highest.filter(|&(vertex, _)| u64::from(vertex) >= limit).map_or(Ok(()), |(vertex, position)| {
            Err(Error::OutOfRange { what: "the vertex of seed", position, value: vertex.into(), limit })
        })
    }

    /// The seeds of `count` sets from `first` on, as the kernel takes them.
    pub(super) fn words(&self, first: usize, count: usize) -> Vec<u32> {
        let [start, end] =
            [first, first + count].map(|set| self.seeds.partition_point(|seed| (seed.0 as usize) < set));
        self.seeds[start..end]
            .iter()
            .flat_map(|&(set, vertex, share)| [set - first as u32, vertex, share.to_bits()])
            .collect()
    }
}

fn read_pairs<I: Index>(pairs: &Tensor<I>) -> Result<Vec<(u32, u32)>> {
    let [2, _] = pairs.shape() else {
        return Err(pairs
            .wrong_shape("the seed tensor", "[2, seeds]: a row of sets and a row of vertices".to_owned()));
    };
    let row = |what, row, limit| read_indices(what, &pairs.view().row(row), limit)?.0.to_vec::<u32>();
    Ok(row("the set of seed", 0, MOST_SETS)?
        .into_iter()
        .zip(row("the vertex of seed", 1, Graph::MAX_VERTICES)?)
        .collect())
}
